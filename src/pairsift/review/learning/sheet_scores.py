"""What a model said of a marked pair, as far as the pair's row in the sheet tells."""

import numpy as np
import pandas as pd

from pairsift.core.tasks import TASKS, TaskName

UNKNOWN = 0.5
FOUND, NOT_FOUND = 0.7, 0.01  # typical chances of a label that the sheet shows no score for


def chances_in_sheet(marks: pd.DataFrame, label: str, task: TaskName) -> np.ndarray:
    """The chance of `label` for each row of `reviewed_rows`."""
    cells = marks.reindex(columns=["label", "score"], fill_value="").astype(str)
    if label != TASKS[task].labels[0]:
        return np.where(cells["label"] == label, FOUND, NOT_FOUND)
    scores = pd.to_numeric(cells["score"].str.replace(",", "."), errors="coerce")
    return scores.where(scores.between(0, 1), UNKNOWN).to_numpy(float)
