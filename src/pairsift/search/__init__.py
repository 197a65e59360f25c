"""Candidate pairs: the few texts near each text, so that no scan scores all pairs."""
