"""Splits and negatives."""
