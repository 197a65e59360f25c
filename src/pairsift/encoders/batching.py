"""Batches of similar length, so that little time goes on padding."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

BATCHES_PER_WINDOW = 50


def padded_length(length: int) -> int:
    """The next of a few widths, at most about an eighth above `length`."""
    step = 2 if length <= 16 else 4 if length <= 32 else 8 if length <= 128 else 16
    return math.ceil(length / step) * step


def equal_batches(lengths: Sequence[int], tokens: int) -> Iterator[np.ndarray]:
    """Indices in batches of about `tokens` tokens, whose rows all have the same length."""
    widths = np.array(lengths)
    for width in np.unique(widths):
        members = np.flatnonzero(widths == width)
        batches = math.ceil(len(members) * width / tokens)
        yield from np.array_split(members, np.clip(batches, 1, len(members)))


def padded_batches(lengths: Sequence[int], tokens: int) -> Iterator[np.ndarray]:
    """Indices in batches of one padded length, so that a row's padding never depends on other rows."""
    return equal_batches([padded_length(length) for length in lengths], tokens)


def training_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Indices in shuffled batches. Rows are sorted by length only within a window of batches."""
    order = rng.permutation(len(lengths))
    batches = []
    for start in range(0, len(order), BATCHES_PER_WINDOW * size):
        window = order[start : start + BATCHES_PER_WINDOW * size]
        window = window[np.argsort(lengths[window], kind="stable")]
        batches += [window[first : first + size] for first in range(0, len(window), size)]
    return [batches[index] for index in rng.permutation(len(batches))]


def pad(
    rows: Sequence[Sequence[int] | np.ndarray], filler: int, limit: int | None = None, left: bool = False
) -> np.ndarray:
    """Rows of token ids as one matrix of the padded length, which is at most `limit`."""
    width = padded_length(max(map(len, rows)))
    width = min(width, limit or width)
    matrix = np.full((len(rows), width), filler, dtype=np.int64)
    for line, row in zip(matrix, rows, strict=True):
        start = width - len(row) if left else 0
        line[start : start + len(row)] = row
    return matrix
