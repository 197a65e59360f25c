"""Confident learning. It takes probabilities and knows no model."""
