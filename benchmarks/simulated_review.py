"""A reviewer who answers from gold labels, and always reads the pair that the adapted scan puts first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from pairsift.core.tasks import TASKS
from pairsift.review.learning.learner import Adapted, Learner
from pairsift.review.rows import MARK

SOUGHT_SHARE = 0.8
READS_PER_REFIT = 0.1  # of the pairs read so far; a long review is adapted in batches, to save time


@dataclass(frozen=True)
class Review:
    learner: Learner
    gold: np.ndarray  # by candidate
    answers: np.ndarray

    @classmethod
    def of(cls, learner: Learner, gold: np.ndarray, wrong_share: float = 0.0, seed: int = 0) -> "Review":
        is_wrong = np.random.default_rng(seed).random(len(gold)) < wrong_share
        return cls(learner, gold, gold ^ is_wrong)

    def marks(self, read: list[int]) -> pd.DataFrame:
        task = TASKS[self.learner.pool.task]
        rows = self.learner.with_texts(self.learner.pool.pairs.iloc[read])
        return rows.assign(**{MARK: np.where(self.answers[read], task.labels[0], task.negative)})

    def steps(self) -> Iterator[tuple[list[int], Adapted]]:
        """The candidates read so far, and what their marks make of the scan."""
        read: list[int] = []
        while True:
            adapted = self.learner.adapt(self.marks(read))
            yield read, adapted
            batch = 1 if len(read) < 100 else int(READS_PER_REFIT * len(read))
            read = read + adapted.pairs.index[:batch].tolist()

    def after(self, marks: int) -> tuple[list[int], Adapted]:
        return next((read, adapted) for read, adapted in self.steps() if len(read) >= marks)

    def precisions(self, adapted: Adapted) -> tuple[float, float]:
        """The average precision of the unmarked pairs, before the marks and after them."""
        pairs = adapted.pairs
        truth = self.gold[pairs.index]
        if not truth.any():
            return np.nan, np.nan
        return average_precision_score(truth, pairs["model_score"]), average_precision_score(truth, pairs["score"])

    def reads_in_fixed_order(self) -> np.ndarray:
        return self._reads(np.argsort(-self.learner.pool.pairs["score"].to_numpy(), kind="stable"))

    def reads_in_adapted_order(self) -> np.ndarray:
        return self._reads(next(read for read, _ in self.steps() if self.gold[read].sum() >= self.sought))

    @property
    def sought(self) -> int:
        return int(np.ceil(SOUGHT_SHARE * self.gold.sum()))

    def _reads(self, order: np.ndarray | list[int]) -> np.ndarray:
        """How many pairs have been read when each of the sought positives is found."""
        return np.flatnonzero(self.gold[order])[: self.sought] + 1
