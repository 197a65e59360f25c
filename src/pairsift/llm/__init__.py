"""Asking a language model that the user names: requests, answers and their checks."""
