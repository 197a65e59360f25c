"""A scan's scored candidates, in the form in which they are stored for a review."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.tasks import TASKS, TaskName
from pairsift.storage.locations import STAGES

FOLDER = "review_pool"


@dataclass(frozen=True)
class Pool:
    """All that learning from marks needs, so that it runs no network."""

    task: TaskName
    items: pd.DataFrame  # id and text of each requirement or report
    pairs: pd.DataFrame  # a and b, which are positions in `items`, and the model's label and `chance_columns`
    thresholds: dict[str, float]  # the chance from which a pair has each label; the first that it reaches counts

    @classmethod
    def of(cls, task: TaskName, items: pd.DataFrame, scored: pd.DataFrame, thresholds: dict[str, float]) -> Self:
        """Keep only what a pool has. In a tracker, `a` is the newer report."""
        pairs = scored[["a", "b", "label", *chance_columns(task).values()]].reset_index(drop=True)
        return cls(task, items[["id", "text"]].reset_index(drop=True), pairs, thresholds)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The pool of the last scan into an output folder, as the catalog saved it."""
        stored = folder / STAGES / FOLDER
        try:
            task, thresholds = (json.loads((stored / f"{name}.json").read_bytes()) for name in ("task", "thresholds"))
            items, pairs = (pd.read_parquet(stored / f"{name}.parquet") for name in ("items", "pairs"))
        except (OSError, ValueError) as error:
            raise PairsiftError(
                f"{folder} holds no scan for conflicts or duplicates that this version of pairsift can review. "
                f"Run one with --out {folder} first; any marks there are kept."
            ) from error
        return cls(task, items, pairs, thresholds)


def chance_columns(task: TaskName) -> dict[str, str]:
    """For each label that makes a finding, the column that holds its chance."""
    first, *others, _ = TASKS[task].labels
    return {first: "score"} | {label: f"p_{label}" for label in others}
