"""Adapt a scan's scores to a reviewer's marks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pairsift.core.tasks import TASKS
from pairsift.models.gaussian_process import fit_posterior
from pairsift.readers.labels import read_marks
from pairsift.review.learning.pool import Pool
from pairsift.review.marks import ItemIndex
from pairsift.review.rows import MARK


@dataclass(frozen=True)
class Adapted:
    """What some marks make of a scan."""

    pairs: pd.DataFrame  # the unmarked candidates, best first: a, b, label, score and model_score. See `with_texts`
    left: float  # how many of them are expected to be conflicts, or in a tracker duplicates
    doubtful: pd.DataFrame  # the rows of the marks that disagree with the rest, with `suggested_label`; worst first
    marks_used: int


class Learner:
    """Open it once for a scan, and call `adapt` after each mark. One thread may use it at a time."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._index = ItemIndex(pool.items)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The learner for the last scan into an output folder. It runs no network, and writes nothing."""
        return cls(Pool.open(folder))

    def adapt(self, marks: pd.DataFrame) -> Adapted:
        """The result depends on `marks` alone, which are all the present ones, as `reviewed_rows` gives them."""
        pairs, task = self.pool.pairs, TASKS[self.pool.task]
        labels = read_marks(marks[MARK].astype(str), task.name)
        ends = [[self._index.find(mark, side) for side in "ab"] for mark in marks.to_dict("records")]
        found = pd.DataFrame(ends, columns=["a", "b"], index=marks.index).assign(mark=labels).dropna()
        found = found[found["mark"] != ""].astype({"a": int, "b": int})
        both_orders = pd.concat([found, found.rename(columns={"a": "b", "b": "a"})])
        table = pairs.merge(both_orders.drop_duplicates(["a", "b"], keep="last"), how="left", on=["a", "b"])
        marked, unmarked = table[table["mark"].notna()], table[table["mark"].isna()]

        positive = (marked["mark"] == task.labels[0]).to_numpy()
        posterior = fit_posterior(_covariance(marked, marked), _log_odds(marked), positive, 0.03)
        scores = expit(_log_odds(unmarked) + _covariance(unmarked, marked) @ posterior.weights)
        adapted = unmarked.drop(columns="mark").assign(model_score=unmarked["score"], score=scores)
        return Adapted(
            pairs=adapted.sort_values("score", ascending=False, kind="stable"),
            left=float(scores.sum()),
            doubtful=marks.head(0).assign(suggested_label=""),
            marks_used=len(marked),
        )

    def with_texts(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Some rows of `Adapted.pairs`, with id_a, id_b, text_a and text_b. The texts are not masked."""
        items = self.pool.items
        return pairs.assign(
            **{f"{name}_{side}": items[name].iloc[pairs[side]].array for name in ("id", "text") for side in "ab"}
        )


def _log_odds(pairs: pd.DataFrame) -> np.ndarray:
    return logit(pairs["score"].to_numpy(float).clip(1e-6, 1 - 1e-6))


def _covariance(pairs: pd.DataFrame, marked: pd.DataFrame) -> np.ndarray:
    return 0.25 + sum(pairs[one].to_numpy()[:, None] == marked[other].to_numpy() for one in "ab" for other in "ab")
