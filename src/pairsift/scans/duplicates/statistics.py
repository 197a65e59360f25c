"""What is usual in one tracker: how many reports have each term, and how its sentence vectors are spread."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from pairsift.features.terms import smoothed_idf, unit_rows, with_values
from pairsift.scans.duplicates.profiles import BUCKETS, Profiles

STEADY_FROM = 500  # reports that it takes to trust a tracker's own average vector
# A title's terms are as rare as they are in whole reports.
_COUNTED_AS = {"title_words": "words", "title_names": "names"}


@dataclass(frozen=True)
class Statistics:
    """Sums over the reports, so that one can be added or taken away."""

    reports: int
    words: float
    frequencies: dict[str, np.ndarray]  # by kind of term, the reports that have each
    vector_sum: np.ndarray
    vector_products: np.ndarray

    @classmethod
    def of(cls, profiles: Profiles) -> Self:
        width = profiles.vectors.shape[1]
        frequencies = {kind: np.zeros(BUCKETS, np.int32) for kind in profiles.counts if kind not in _COUNTED_AS}
        return cls(0, 0, frequencies, np.zeros(width), np.zeros((width, width))).plus(profiles)

    def plus(self, profiles: Profiles, times: int = 1) -> Self:
        """With more reports, or with `times` -1 without them."""
        frequencies = {kind: counts.copy() for kind, counts in self.frequencies.items()}
        for kind, counts in frequencies.items():
            np.add.at(counts, profiles.counts[kind].indices, np.int32(times))
        return type(self)(
            reports=self.reports + times * len(profiles),
            words=self.words + times * float(profiles.counts["words"].data.sum(dtype=float)),
            frequencies=frequencies,
            vector_sum=self.vector_sum + times * profiles.vectors.sum(axis=0, dtype=float),
            vector_products=self.vector_products + times * (profiles.vectors.T @ profiles.vectors),
        )

    def frequency(self, profiles: Profiles, kind: str) -> np.ndarray:
        """For each entry of the profiles' counts, how many reports have its term."""
        return self.frequencies[_COUNTED_AS.get(kind, kind)][profiles.counts[kind].indices]

    def idf(self, profiles: Profiles, kind: str) -> np.ndarray:
        """For each entry of the profiles' counts."""
        return smoothed_idf(self.frequency(profiles, kind), self.reports)

    def tfidf(self, profiles: Profiles, kind: str) -> sparse.csr_array:
        """Unit rows, whose products are cosines."""
        counts = profiles.counts[kind]
        return unit_rows(with_values(counts, (1 + np.log(counts.data)) * self.idf(profiles, kind)))

    @property
    def mean_vector(self) -> np.ndarray:
        """Shrunk towards none, the more so the fewer reports there are."""
        return (self.vector_sum / (self.reports + STEADY_FROM)).astype(np.float32)

    @cached_property
    def whitening(self) -> np.ndarray:
        """A matrix that turns down what the whole tracker has in common. It is shrunk as the mean is."""
        mean = self.mean_vector.astype(float)
        cross = np.outer(mean, self.vector_sum)
        scatter = self.vector_products - cross - cross.T + self.reports * np.outer(mean, mean)
        shrinkage = scatter.diagonal().mean() * (1 + 4 * STEADY_FROM / self.reports)
        factor = np.linalg.cholesky(scatter + shrinkage * np.eye(len(mean)))
        return np.linalg.inv(factor).T.astype(np.float32)

    def whitened(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors in which a report's own subject stands out."""
        whitened = (vectors - self.mean_vector) @ self.whitening
        whitened /= np.linalg.norm(whitened, axis=1, keepdims=True)
        return whitened
