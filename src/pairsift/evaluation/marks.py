"""Whether a reviewer's marks have made a model clearly better than the bundled one."""

from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from pairsift.core.tasks import Task
from pairsift.evaluation.comparison import Choice, winner
from pairsift.evaluation.metrics import log_losses
from pairsift.evaluation.options import ChoiceOptions

LEAST_TOTAL_LEAD = float(np.log(20))  # the marks must be twenty times as likely, however steady a small lead is


class MarksComparison(TypedDict):
    """The content of metrics.json."""

    task: str
    best: str
    chosen_by: Literal["held-out log_loss", "favourite"]
    choice: Choice
    headline: str
    labels: list[str]
    marks: dict[str, int]  # by label
    models: dict[str, dict[str, float]]  # each one's log_loss and accuracy on marks that it has not seen
    warnings: list[str]


def compare_on_marks(predictions: pd.DataFrame, task: Task, options: ChoiceOptions) -> MarksComparison:
    """`predictions` has the same marked pairs, in the same order, for the models `bundled` and `adapted`."""
    labels = list(task.labels)
    rows = {name: part.reset_index(drop=True) for name, part in predictions.groupby("model", sort=False)}
    losses = {name: log_losses(part, labels) for name, part in rows.items()}
    lead_by_mark = losses["bundled"] - losses["adapted"]
    by_luck = options.standard_errors * lead_by_mark.sem() if len(lead_by_mark) > 1 else 0
    choice = Choice(
        lowest_log_loss="adapted" if lead_by_mark.mean() > 0 else "bundled",
        favourite="bundled",
        lead=max(float(lead_by_mark.mean()), 0.0),
        lead_needed=max(float(by_luck), LEAST_TOTAL_LEAD / len(lead_by_mark)),
    )
    best = winner(choice)

    def figures(name: str) -> dict[str, float]:
        likeliest = rows[name][[f"p_{label}" for label in labels]].set_axis(labels, axis=1).idxmax(axis=1)
        return {"log_loss": float(losses[name].mean()), "accuracy": float((likeliest == rows[name]["label"]).mean())}

    return MarksComparison(
        task=task.name,
        best=best,
        chosen_by="held-out log_loss" if best == choice["lowest_log_loss"] else "favourite",
        choice=choice,
        headline="accuracy",
        labels=labels,
        marks={label: int((rows["bundled"]["label"] == label).sum()) for label in labels},
        models={name: figures(name) for name in dict.fromkeys([best, *rows])},
        warnings=[],
    )
