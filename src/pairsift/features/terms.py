"""Sparse term vectors: counts, TF-IDF and BM25.

Terms are hashed into buckets. A text's counts so do not depend on its list, and a term never seen counts as rare.
"""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

BUCKETS = 1 << 18


def hashes(terms: Iterable[str], buckets: int = BUCKETS) -> np.ndarray:
    """The bucket of each term."""
    return np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.int64) % buckets


def hash_terms(terms: Iterable[str], buckets: int = BUCKETS) -> np.ndarray:
    """Two rows: the buckets that one text's terms fall in, and how many fall in each."""
    return np.array(np.unique(hashes(terms, buckets), return_counts=True), np.int32)


def count_matrix(hashed: Sequence[np.ndarray], buckets: int = BUCKETS) -> sparse.csr_array:
    """A row of counts for each text, from the results of `hash_terms`."""
    columns, counts = np.concatenate([np.zeros((2, 0), np.int32), *hashed], axis=1)
    row_starts = np.cumsum([0, *(entries.shape[1] for entries in hashed)], dtype=np.int32)
    return sparse.csr_array((counts.astype(np.float32), columns, row_starts), (len(hashed), buckets))


def inverse_document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """The smoothed idf of each column, as scikit-learn defines it."""
    return smoothed_idf(document_frequency(counts), counts.shape[0])


def smoothed_idf(frequencies: np.ndarray, texts: int) -> np.ndarray:
    """The idf of terms that occur in so many of the `texts`."""
    return (1 + np.log((1 + texts) / (1 + frequencies))).astype(np.float32)


def tfidf(counts: sparse.csr_array, idf: np.ndarray | None = None) -> sparse.csr_array:
    """Unit rows, whose products are cosines. Without `idf`, it is that of these rows."""
    if idf is None:
        idf = inverse_document_frequency(counts)
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * idf[counts.indices]))


def unit_rows(weights: sparse.csr_array) -> sparse.csr_array:
    return rows_divided(weights, np.sqrt(weights.power(2).sum(axis=1)))


def saturated(counts: sparse.csr_array, mean_length: float, k1: float = 1.5, b: float = 0.75) -> sparse.csr_array:
    """BM25's weight of each count, from 0 to 1, which falls with the length of its text."""
    damping = k1 * (1 - b + b * counts.sum(axis=1) / max(mean_length, 1))
    return with_values(counts, counts.data / (counts.data + _for_each_entry(damping, counts)))


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """How many rows have each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _for_each_entry(row_values: np.ndarray, matrix: sparse.csr_array) -> np.ndarray:
    return np.repeat(row_values, np.diff(matrix.indptr))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same entries with other values."""
    return sparse.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def rows_divided(matrix: sparse.csr_array, divisors: np.ndarray) -> sparse.csr_array:
    return with_values(matrix, matrix.data / _for_each_entry(divisors, matrix))
