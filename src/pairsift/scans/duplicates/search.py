"""Each query's nearest earlier reports, by shared rare words, sentence vectors, recency and whether they were open."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pairsift.features.neighbours import CELLS_PER_BLOCK, unit
from pairsift.features.terms import with_values
from pairsift.scans.duplicates.profiles import Profiles
from pairsift.scans.duplicates.statistics import Statistics

RECENCY = 0.04  # the similarity that a candidate loses each time the reports filed since it grow by a factor of e
CLOSED = 2 * RECENCY  # and what it loses if it was closed by then, or old reports would crowd out the open ones
GAP_OFFSET = 10  # added to the reports filed in between, so that the last few count as about equally recent
COMMON_FROM = 1000  # a word in more reports than this, and in more than a tenth, slows the search and says little
ANY_TRACKER = -1


@dataclass(frozen=True)
class Queries:
    """Reports whose originals are sought. They need not be in the index."""

    profiles: Profiles
    position: np.ndarray  # how many of the index's reports come before each
    day: np.ndarray
    as_of: np.ndarray  # the day on which the state of an earlier report counts
    tracker: np.ndarray  # the number of the one to search, or ANY_TRACKER
    is_typed: bool = False  # they are questions to the index, and not reports of the tracker


class Candidates(NamedTuple):
    """Parallel arrays, by query."""

    query: np.ndarray
    older: np.ndarray

    @classmethod
    def of(cls, found: list[np.ndarray]) -> "Candidates":
        """From the reports that were found for each query."""
        return cls(np.repeat(np.arange(len(found)), list(map(len, found))), np.concatenate(found))

    def where(self, is_kept: np.ndarray) -> "Candidates":
        return Candidates(self.query[is_kept], self.older[is_kept])


class Search:
    """An exact search among reports in filing order. `trackers` numbers the tracker of each."""

    def __init__(
        self, profiles: Profiles, statistics: Statistics, trackers: np.ndarray, closing_days: np.ndarray
    ) -> None:
        self.statistics = statistics
        self.trackers = trackers
        self.closing_days = closing_days
        self.vectors = profiles.vectors
        self.words = statistics.tfidf(profiles, "words")
        self.reports_by_word = self.words.T.tocsr()
        self._age_penalty = RECENCY * np.log(np.arange(len(profiles) + 1, dtype=np.float32) + GAP_OFFSET)

    def nearest(self, queries: Queries, count: int) -> Candidates:
        """Up to `count` earlier reports for each query."""
        found = [
            self.best(np.arange(len(similarities)), similarities, queries, row, count)
            for row, similarities in enumerate(self._similarities(queries))
        ]
        return Candidates.of(found)

    def best(self, reports: np.ndarray, similarities: np.ndarray, queries: Queries, row: int, count: int) -> np.ndarray:
        """The best `count` of some earlier `reports` for the query in `row`, once their age and state count."""
        scores = similarities - self._age_penalty[queries.position[row] - reports]
        scores[self.closing_days[reports] < queries.as_of[row]] -= CLOSED
        if queries.tracker[row] != ANY_TRACKER:
            scores[self.trackers[reports] != queries.tracker[row]] = -np.inf
        best = np.argpartition(scores, -count)[-count:] if len(reports) > count else np.arange(len(reports))
        return np.sort(reports[best[np.isfinite(scores[best])]])

    def search_words(self, profiles: Profiles) -> sparse.csr_array:
        """The words by which these reports are searched for."""
        return self.rare_words(profiles, max(COMMON_FROM, len(self.vectors) // 10))

    def rare_words(self, profiles: Profiles, most_reports: int) -> sparse.csr_array:
        """The TF-IDF of the words that are in at most so many reports."""
        words = self.statistics.tfidf(profiles, "words")
        is_rare = self.statistics.frequency(profiles, "words") <= most_reports
        rare = with_values(words, words.data * is_rare).copy()
        rare.eliminate_zeros()
        return rare

    def directions(self, profiles: Profiles) -> np.ndarray:
        """Vectors whose products with the reports' own rank them about as whitened cosines would."""
        return unit(self.statistics.whitened(profiles.vectors) @ self.statistics.whitening.T)

    def _similarities(self, queries: Queries) -> Iterator[np.ndarray]:
        """For each query, its similarity to every report before it."""
        words = self.search_words(queries.profiles)
        directions = self.directions(queries.profiles)
        step = max(1, 4 * CELLS_PER_BLOCK // len(self.vectors))
        for start in range(0, len(directions), step):
            block = slice(start, start + step)
            latest = queries.position[block].max()
            by_words = (words[block] @ self.reports_by_word).toarray()
            by_meaning = directions[block] @ self.vectors[:latest].T
            for row, position in enumerate(queries.position[block]):
                yield by_words[row, :position] + by_meaning[row, :position]
