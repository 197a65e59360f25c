"""A search whose time grows about in step with the tracker, for scans of very many reports."""

import numpy as np
from scipy import sparse

from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.search import Candidates, Queries, Search

EXACT_UP_TO = 50_000  # queries; with fewer, the graph costs more time than it saves
RECENT = 4000  # reports before a query that are all compared with it
NOMINEES = 100  # earlier reports that the vectors propose, and as many that the words do
RARE_UP_TO = 1000  # reports that a word may be in to propose any


def search_for(index: Index, queries: int) -> "Search | ApproximateSearch":
    """The faster search for so many of the index's own reports."""
    return index.search if queries <= EXACT_UP_TO else ApproximateSearch(index)


class ApproximateSearch:
    """Scores as `Search` does, but of old reports only those that a graph of vectors or a rare word proposes.

    The graph grows as the queries pass, so they must come in filing order.
    """

    def __init__(self, index: Index) -> None:
        import usearch.index

        self._index = index
        self._exact = index.search
        width = index.profiles.vectors.shape[1]
        self._graph = usearch.index.Index(ndim=width, metric="cos", dtype="i8", expansion_add=48)

    def nearest(self, queries: Queries, count: int) -> Candidates:
        """Up to `count` earlier reports for each query."""
        first_recent = max(0, int(queries.position.min()) - RECENT)
        words = self._exact.search_words(queries.profiles)
        directions = self._exact.directions(queries.profiles)
        recent = np.arange(first_recent, queries.position.max())
        recent_similarities = (words @ self._exact.words[recent].T).toarray() + directions @ self._exact.vectors[
            recent
        ].T
        nominees = self._nominees(queries, first_recent, max(count, NOMINEES))

        found = []
        dense_words = np.zeros(words.shape[1], np.float32)
        for row, old in enumerate(nominees):
            entries = slice(words.indptr[row], words.indptr[row + 1])
            dense_words[words.indices[entries]] = words.data[entries]
            old_similarities = self._exact.words[old] @ dense_words + self._exact.vectors[old] @ directions[row]
            dense_words[words.indices[entries]] = 0
            earlier = queries.position[row] - first_recent
            similarities = np.concatenate([old_similarities, recent_similarities[row, :earlier]])
            found.append(self._exact.best(np.concatenate([old, recent[:earlier]]), similarities, queries, row, count))
        return Candidates.of(found)

    def _nominees(self, queries: Queries, before: int, count: int) -> list[np.ndarray]:
        """For each query, promising reports among the first `before`."""
        if before == 0:
            return [np.zeros(0, int)] * len(queries.position)
        statistics = self._index.statistics
        unseen = np.arange(len(self._graph), before)
        if len(unseen):
            # With more threads the graph, and so the findings, would differ from run to run.
            self._graph.add(unseen, statistics.whitened(self._exact.vectors[unseen]), threads=1)
        by_words: sparse.csr_array = self._exact.rare_words(queries.profiles, RARE_UP_TO) @ self._exact.reports_by_word
        nominees = []
        for row, vector in enumerate(statistics.whitened(queries.profiles.vectors)):
            entries = slice(by_words.indptr[row], by_words.indptr[row + 1])
            is_old = by_words.indices[entries] < before
            reports, similarities = by_words.indices[entries][is_old], by_words.data[entries][is_old]
            if len(reports) > count:
                reports = reports[np.argpartition(similarities, -count)[-count:]]
            nominees.append(np.union1d(reports, self._graph.search(vector, count, threads=1).keys.astype(int)))
        return nominees
