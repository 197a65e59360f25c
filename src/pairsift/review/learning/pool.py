"""A scan's scored candidates, in the form in which they are stored for a review."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.tasks import TaskName


@dataclass(frozen=True)
class Pool:
    """All that learning from marks needs, so that it runs no network."""

    task: TaskName
    items: pd.DataFrame  # id and text of each requirement or report
    pairs: pd.DataFrame  # a and b, which are positions in `items`, and the model's label and score
    threshold: float  # the score from which a pair is a finding

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The pool of the last scan into an output folder."""
        for task, scan in (("conflicts", "conflict_scan"), ("duplicates", "duplicate_scan")):
            if (stored := folder / "stages" / scan / "pairs.parquet").is_file():
                return cls.of(task, pd.read_parquet(stored), 0.5)
        raise PairsiftError(f"{folder} holds no scan for conflicts or duplicates. Run one with --out {folder} first.")

    @classmethod
    def of(cls, task: TaskName, scored: pd.DataFrame, threshold: float) -> Self:
        """`scored` has id_a, id_b, text_a, text_b, label and score."""
        sides = [scored[[f"id_{side}", f"text_{side}"]].set_axis(["id", "text"], axis=1) for side in "ab"]
        positions, items = pd.MultiIndex.from_frame(pd.concat(sides)).factorize()
        pairs = scored[["label", "score"]].assign(a=positions[: len(scored)], b=positions[len(scored) :])
        return cls(task, items.to_frame(index=False, name=["id", "text"]), pairs.reset_index(drop=True), threshold)
