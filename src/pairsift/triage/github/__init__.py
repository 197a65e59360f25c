"""The GitHub Action: keep a copy of a repository's issues, and comment on a new one with its likely originals."""
