"""Each text's nearest others, found a block at a time so that memory grows with the list and not with its square."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pairsift.core.progress import progress

CELLS_PER_BLOCK = 1 << 21
PAIRS_PER_BLOCK = 1 << 14


class Neighbours(NamedTuple):
    """Parallel arrays, by query and then best first."""

    query: np.ndarray
    found: np.ndarray
    similarity: np.ndarray
    rank: np.ndarray


class Space:
    """Texts as dense or sparse rows, whose products say how alike they are."""

    def __init__(self, queries: Any, documents: Any = None) -> None:
        self.queries = queries
        self.documents = queries if documents is None else documents
        self._columns: Any = None

    def against_all(self, rows: np.ndarray) -> np.ndarray:
        """A line for each of `rows`, and a column for every text."""
        if not sparse.issparse(self.queries):
            return self.queries[rows] @ self.documents.T
        if self._columns is None:
            self._columns = self.documents.T.tocsr()
        return (self.queries[rows] @ self._columns).toarray()

    def paired(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The similarity of each `a[i]` to `b[i]`."""
        products = np.zeros(len(a), np.float32)
        for start in range(0, len(a), PAIRS_PER_BLOCK):
            block = slice(start, start + PAIRS_PER_BLOCK)
            products[block] = (self.queries[a[block]] * self.documents[b[block]]).sum(axis=1)
        return products


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to a length of one, so that products are cosines. A row of zeros stays so."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def nearest(similarity: Callable[[np.ndarray], np.ndarray], queries: np.ndarray, size: int, count: int) -> Neighbours:
    """Up to `count` of `size` texts for each query.

    `similarity` takes a block of queries and gives a row for each, with -inf for the pairs that are barred.
    """
    count = min(count, size)
    nothing = np.zeros(0, int)
    blocks = [Neighbours(nothing, nothing, np.zeros(0, np.float32), nothing)]
    step = max(1, CELLS_PER_BLOCK // size)
    with progress("searching", len(queries)) as bar:
        for start in range(0, len(queries), step):
            rows = queries[start : start + step]
            blocks.append(_best_of_block(rows, similarity(rows), count))
            bar.update(len(rows))
    return Neighbours(*(np.concatenate(field) for field in zip(*blocks, strict=True)))


def _best_of_block(queries: np.ndarray, similarities: np.ndarray, count: int) -> Neighbours:
    columns = np.argpartition(-similarities, count - 1, axis=1)[:, :count]
    columns = np.sort(columns, axis=1)  # so that a tie goes to the earlier text
    values = np.take_along_axis(similarities, columns, axis=1)
    best_first = np.argsort(-values, axis=1, kind="stable")
    columns = np.take_along_axis(columns, best_first, axis=1)
    values = np.take_along_axis(values, best_first, axis=1)
    row, rank = np.nonzero(np.isfinite(values))
    return Neighbours(queries[row], columns[row, rank], values[row, rank], rank)
