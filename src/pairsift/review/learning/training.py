"""A model from a reviewer's marks: the bundled one, as it is or corrected.

Marks are on the pairs that a model ranked highest. They say nothing of the many other candidates, so no comparison on
them could show that a model trained from scratch would flood the next scan.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from pairsift.core.errors import PairsiftError
from pairsift.core.pairs import distinct_texts, pair_keys
from pairsift.core.tasks import TASKS, TaskName, prepared
from pairsift.encoders.runtime import in_eight_bits
from pairsift.models.adapted import Adapted, Bundled
from pairsift.models.classifier import Classifier
from pairsift.models.correction import ERROR_RATE, as_log_odds
from pairsift.models.gaussian_process import Posterior, fit_posterior
from pairsift.models.options import ModelOptions
from pairsift.models.ranker import Ranker
from pairsift.models.storage import bundled_ranker
from pairsift.readers.labels import read_marks
from pairsift.review.learning.sheet_scores import chances_in_sheet
from pairsift.review.marks import reviewed_rows
from pairsift.review.rows import IDS, MARK, TEXTS

Candidate = Literal["bundled", "adapted"]
Model = TypeVar("Model", bound=Bundled)
RANKER_BIAS_VARIANCE = 0.5
MOST_RANKER_MARKS = 800


def marked_pairs(sheets: Sequence[Path], task: TaskName) -> pd.DataFrame:
    """The last mark on each pair as its `label`, with ids, texts and the `score` that the sheet shows."""
    if task == "stories":
        raise PairsiftError("Marks on pairs train a model for conflicts or for duplicates. Name one as the task.")
    if not sheets:
        raise PairsiftError("Name the pairs.csv that holds the marks as the input.")
    marks = pd.concat(map(reviewed_rows, sheets), ignore_index=True)
    pairs = marks[list(IDS)].join(marks[list(TEXTS)].map(prepared, task=TASKS[task])).astype(str)
    pairs["label"] = read_marks(marks[MARK].astype(str), task)
    pairs["score"] = chances_in_sheet(marks, TASKS[task].labels[0], task)
    pairs = pairs[(pairs["label"] != "") & (pairs[list(TEXTS)] != "").all(axis=1)]
    if pairs.empty:
        raise PairsiftError(
            f"No pair is marked in {', '.join(sheet.name for sheet in sheets)}. "
            f"Mark some with `pairsift review`, or fill {MARK} with {' or '.join(TASKS[task].labels)}."
        )
    return pairs[~pair_keys(pairs, ordered=False).duplicated(keep="last")].reset_index(drop=True)


def held_out_predictions(pairs: pd.DataFrame, task: TaskName) -> pd.DataFrame:
    """For each `model`, the `p_<label>` of each of the `marked_pairs`, as learnt from the other pairs alone."""
    if task == "conflicts":
        context = distinct_texts(pairs)
        chances = {
            "bundled": softmax(_started(Bundled).logits(pairs, context), axis=1),
            "adapted": softmax(_started(Adapted).learn(pairs, context), axis=1),
        }
    else:
        pairs = pairs.tail(MOST_RANKER_MARKS)
        adapted = expit(as_log_odds(pairs["score"]) + _ranker_bias(pairs).held_out)
        chances = {
            "bundled": np.column_stack([pairs["score"], 1 - pairs["score"]]),
            "adapted": np.column_stack([adapted, 1 - adapted]),
        }
    columns = [f"p_{label}" for label in TASKS[task].labels]
    tables = [
        pairs.join(pd.DataFrame(table, pairs.index, columns)).assign(model=name) for name, table in chances.items()
    ]
    return pd.concat(tables, ignore_index=True)


def fit_model(name: Candidate, pairs: pd.DataFrame, task: TaskName) -> Classifier | Ranker:
    """One of the two models, from all the `marked_pairs`."""
    if task == "duplicates":
        ranker = bundled_ranker()
        if name == "bundled":
            return ranker
        return ranker.with_bias(RANKER_BIAS_VARIANCE * _ranker_bias(pairs.tail(MOST_RANKER_MARKS)).weights.sum())
    scorer = _started(Adapted if name == "adapted" else Bundled)
    if isinstance(scorer, Adapted):
        scorer.learn(pairs, distinct_texts(pairs))
    return Classifier(name, scorer, scorer.own_calibration(), in_eight_bits())


def _started(kind: type[Model]) -> Model:
    task = TASKS["conflicts"]
    scorer = kind(task, list(task.labels), ModelOptions())
    scorer.start()
    return scorer


def _ranker_bias(pairs: pd.DataFrame) -> Posterior:
    """A ranker's features need the whole tracker, so a sheet can only teach it to be more strict or less."""
    covariance = np.full((len(pairs), len(pairs)), RANKER_BIAS_VARIANCE)
    positive = (pairs["label"] == "duplicate").to_numpy()
    return fit_posterior(covariance, as_log_odds(pairs["score"]), positive, ERROR_RATE)
