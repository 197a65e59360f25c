"""Answers for one new report at a time: a tracker kept on disk, and the ways in which it is filled."""
