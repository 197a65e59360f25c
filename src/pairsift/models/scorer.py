"""The protocol of every pair model: it is fitted on labelled pairs, and gives a logit for each class."""

from abc import ABCMeta, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.core.tasks import Task
from pairsift.features.words import StemmerName
from pairsift.models.calibration import Calibration
from pairsift.models.options import ModelOptions
from pairsift.sampling.borrowing import apart_from
from pairsift.sampling.splits import assign_folds

Context = Sequence[str] | None  # the whole list that some pairs' texts come from
Arrays = dict[str, np.ndarray]
STOPPING_PARTS = 10  # an inner fit stops on one of this many parts of its rows


@dataclass(frozen=True)
class TrainingData:
    """Rows of the pair table to learn from. It never holds test rows."""

    train: pd.DataFrame
    validation: pd.DataFrame
    context: Context
    seed: int


@dataclass(frozen=True)
class HeldOut:
    """Logits for rows from a fit that did not see them. They cover at least the validation rows."""

    rows: pd.DataFrame
    logits: np.ndarray
    history: list[dict[str, float]] = field(default_factory=list)


def with_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays under the names `prefix/...`."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """Undo `with_prefix`, leaving out all other arrays."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


class Scorer(metaclass=ABCMeta):
    """An uncalibrated pair model. Its classes are numbered as in `labels`."""

    stemmer: StemmerName = "snowball"

    def __init__(self, task: Task, labels: list[str], options: ModelOptions) -> None:
        self.task = task
        self.labels = labels
        self.options = options

    @abstractmethod
    def fit(self, data: TrainingData) -> HeldOut:
        """Learn, and return logits that are fit for calibration."""

    @abstractmethod
    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        """A row for each pair of `text_a` and `text_b`, which must not depend on the other pairs."""

    @abstractmethod
    def save(self, folder: Path) -> Arrays:
        """Write any networks under `folder`, and return the rest of what was learnt."""

    @abstractmethod
    def restore(self, folder: Path, arrays: Arrays) -> None:
        """Undo `save`."""

    def own_calibration(self) -> Calibration | None:
        """A fitted model's calibration, if it brings one that no held-out rows should replace."""
        return None

    def out_of_fold(self, data: TrainingData, folds: int, keep_apart: bool) -> np.ndarray:
        """Logits for each training row from a fit on other groups. It uses no validation row.

        With `keep_apart`, a fit also does without the rows that sampled negatives tie to those that it is judged on.
        """
        rows = data.train
        fold_of_row = self.inner_folds(rows, folds, data.seed)
        logits = np.zeros((len(rows), len(self.labels)))
        for fold in np.unique(fold_of_row):
            held = fold_of_row == fold
            rest = apart_from(rows[~held], rows[held]) if keep_apart else rows[~held]
            is_stopping = self.inner_folds(rest, STOPPING_PARTS, data.seed) == 0
            train, stopping = rest[~is_stopping], rest[is_stopping]
            self.fit(replace(data, train=apart_from(train, stopping) if keep_apart else train, validation=stopping))
            logits[held] = self.logits(rows[held], data.context)
        return logits

    def classes(self, rows: pd.DataFrame) -> np.ndarray:
        """The number of each row's label."""
        return rows["label"].map(self.labels.index).to_numpy(np.int64, copy=True)

    def inner_folds(self, rows: pd.DataFrame, count: int, seed: int) -> np.ndarray:
        """A fold for each row. A row's augmented copies share its group, and so its fold."""
        return assign_folds(rows["group"].to_numpy(), self.classes(rows), count, seed)
