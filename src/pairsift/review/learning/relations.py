"""What a mark says about its two texts' other candidates. It depends on the list, so no saved model keeps it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

from pairsift.models.correction import ERROR_RATE, as_log_odds
from pairsift.review.learning.pool import Pool, chance_columns


class Effect(NamedTuple):
    """Something that moves the log odds of candidates, by an amount that the marks can overrule."""

    extent: np.ndarray  # by candidate; mostly from 0 to 1
    expected: float
    deviation: float


@dataclass(frozen=True)
class Relations:
    """The marks on a pool's candidates, seen as edges between its texts."""

    pool: Pool
    marks: pd.Categorical  # by candidate: its label, or ""

    def effects(self, label: str) -> list[Effect]:
        """On each candidate's chance of `label`. No candidate is moved by its own mark."""
        return self._in_tracker() if self.pool.task == "duplicates" else self._in_specification(label)

    def _in_specification(self, label: str) -> list[Effect]:
        confirmed = self._belief(label)
        a_is_taken, b_is_taken = (self._is_in_another(confirmed, side, "ab") for side in "ab")
        other_label = "duplicate" if label == "conflict" else "conflict"
        return [
            # A faulty requirement looks a little wrong beside all its neighbours, and one clash explains that.
            Effect(np.maximum(a_is_taken, b_is_taken), expected=-0.5, deviation=0.5),
            Effect(np.minimum(a_is_taken, b_is_taken), expected=-1.5, deviation=0),
            # What holds for a requirement holds for its duplicates.
            Effect(self._through_duplicates(confirmed), expected=3, deviation=0.5),
            # This reviewer may draw the line between a conflict and a duplicate elsewhere than the model does.
            Effect(np.sqrt(self._chances(other_label)), expected=0, deviation=1.7),
        ]

    def _in_tracker(self) -> list[Effect]:
        """A bug that was reported twice is reported again. `b` is the proposed original."""
        is_original = self._is_in_another(self._belief("duplicate"), "b", "b")
        return [Effect(is_original, expected=1, deviation=0)]

    def _belief(self, label: str) -> np.ndarray:
        """For each candidate that is marked as `label`, the chance that this is no slip; 0 for the rest."""
        return (self.marks == label) * expit(as_log_odds(self._chances(label)) - logit(ERROR_RATE))

    def _is_in_another(self, confirmed: np.ndarray, own_side: str, their_sides: str) -> np.ndarray:
        """The chance that the text on each candidate's `own_side` is on `their_sides` of another `confirmed` pair."""
        by_text = sum(np.bincount(self._texts(side), confirmed, len(self.pool.items)) for side in their_sides)
        return (np.take(by_text, self._texts(own_side)) - confirmed).clip(max=1)

    def _through_duplicates(self, confirmed: np.ndarray) -> np.ndarray:
        """The chance that each candidate is a `confirmed` pair with one text exchanged for its duplicate."""
        alike = np.where(self.marks == "", self._chances("duplicate"), self._belief("duplicate"))
        paths = self._graph(confirmed) @ self._graph(alike)
        return (paths + paths.T)[self._texts("a"), self._texts("b")].clip(max=1)

    def _graph(self, weights: np.ndarray) -> sparse.csr_array:
        """A weight for each candidate, as a symmetric matrix over the texts."""
        size, edges = len(self.pool.items), np.flatnonzero(weights)
        one_way = sparse.csr_array((weights[edges], (self._texts("a")[edges], self._texts("b")[edges])), (size, size))
        return one_way + one_way.T

    def _chances(self, label: str) -> np.ndarray:
        return self.pool.pairs[chance_columns(self.pool.task)[label]].to_numpy(float)

    def _texts(self, side: str) -> np.ndarray:
        return self.pool.pairs[side].to_numpy(int)
