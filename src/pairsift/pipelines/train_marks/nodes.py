"""Nodes of `train_marks`."""

import logging
from pathlib import Path
from typing import cast

import pandas as pd

from pairsift.core.tasks import TASKS, TaskName
from pairsift.evaluation.marks import MarksComparison, compare_on_marks
from pairsift.evaluation.options import ChoiceOptions
from pairsift.models.classifier import Classifier
from pairsift.models.ranker import Ranker
from pairsift.readers.sources import expand
from pairsift.review.learning.training import Candidate, fit_model, held_out_predictions, marked_pairs
from pairsift.runs.records import Skipped, Summary
from pairsift.web.marks_training import marks_training_page

result_log = logging.getLogger("pairsift.result")


def read_marked_pairs(files: list[Path], task: TaskName) -> pd.DataFrame:
    """The marks in the sheets, with those that were made in the browser since a sheet was written."""
    return marked_pairs(expand(files) if files else [], task)


def predict_each_mark(pairs: pd.DataFrame, task: TaskName) -> pd.DataFrame:
    """What the bundled model says of each marked pair, and what it says once the other marks have corrected it."""
    return held_out_predictions(pairs, task)


def compare_with_bundled(
    predictions: pd.DataFrame, task: TaskName, choice: ChoiceOptions
) -> tuple[MarksComparison, Summary]:
    """The bundled model wins unless it is clearly beaten."""
    comparison = compare_on_marks(predictions, TASKS[task], choice)
    best, models = comparison["best"], comparison["models"]
    if best == "bundled":
        result_log.info("The marks do not clearly improve on the bundled model, so the saved model is a copy of it")
    tags = {"best": best, "chosen_by": comparison["chosen_by"]}
    return comparison, {"figures": {**models[best], **models}, "tags": tags}


def fit_chosen_model(
    pairs: pd.DataFrame, comparison: MarksComparison, task: TaskName, export: bool
) -> Classifier | Ranker | Skipped:
    """The winner, fitted on all the marks."""
    if not export:
        return Skipped("export is off")
    return fit_model(cast(Candidate, comparison["best"]), pairs, task)


def report_comparison(comparison: MarksComparison, predictions: pd.DataFrame) -> tuple[MarksComparison, str]:
    """The figures for programs, and the page for people."""
    return comparison, marks_training_page(comparison, predictions)
