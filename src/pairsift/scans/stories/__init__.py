"""Extracted problems in; their groups, ranks and trends, and the problems likely to follow an action, out."""
