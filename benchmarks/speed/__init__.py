"""The rows of `python -m benchmarks`: pairsift and a peer on the same work, in the same run."""
