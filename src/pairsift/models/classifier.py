"""A fitted, calibrated model: what `pairsift.load` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import softmax

from pairsift.core.errors import PairsiftError
from pairsift.core.pairs import distinct_texts
from pairsift.core.tasks import Task, prepared
from pairsift.encoders.runtime import arithmetic, in_eight_bits
from pairsift.models.calibration import Calibration, calibrate
from pairsift.models.options import ModelName, ModelOptions
from pairsift.models.registry import new_scorer
from pairsift.models.scorer import HeldOut, Scorer, TrainingData

RAREST_SHARE = 0.2  # of the largest class
Pairs: TypeAlias = pd.DataFrame | Iterable[Sequence[str]]


@dataclass(frozen=True)
class Classifier:
    """A pair model with its calibration."""

    name: ModelName
    scorer: Scorer
    calibration: Calibration
    eight_bits: bool  # whether its networks ran in 8-bit integers when it was fitted

    @property
    def labels(self) -> list[str]:
        return self.scorer.labels

    @property
    def task(self) -> Task:
        return self.scorer.task

    def predict(self, pairs: Pairs, context: Iterable[str] | None = None) -> pd.DataFrame:
        """A row for each pair: `label`, and `p_<label>` for each class.

        `pairs` holds pairs of strings, or is a table with `text_a` and `text_b`. `context` is the whole list that the
        texts come from, if there is one. A pair's result never depends on the other pairs.
        """
        table = _as_table(pairs)
        logits = np.zeros((0, len(self.labels)))
        if len(table):
            listed = None if context is None else [prepared(text, self.task) for text in context]
            texts = table.map(prepared, task=self.task)
            with arithmetic(self.eight_bits):
                logits = self.scorer.logits(_in_order(texts, self.task), listed)
        return self.decisions(logits).set_axis(table.index)

    def decisions(self, logits: np.ndarray) -> pd.DataFrame:
        """The label and the calibrated probabilities for each row of the scorer's logits."""
        probabilities = self.calibration.probabilities(logits)
        table = pd.DataFrame(probabilities, columns=[f"p_{label}" for label in self.labels])
        table.insert(0, "label", np.array(self.labels)[self.calibration.decide(probabilities)])
        return table


def training_data(fold: pd.DataFrame, task: Task, seed: int) -> TrainingData:
    """What a model may learn from in one fold. Test texts count only as unlabelled members of the list."""
    rows = _in_order(fold, task)
    context = distinct_texts(rows[rows["origin"] != "augmented"])
    return TrainingData(rows[rows["split"] == "train"], rows[rows["split"] == "validation"], context, seed)


def fit_classifier(
    name: ModelName, task: Task, options: ModelOptions, data: TrainingData
) -> tuple[Classifier, HeldOut]:
    """A fitted and calibrated model, and the held-out logits that calibrated it."""
    scorer = new_scorer(name, task, task.present(data.validation["label"]), options)
    held_out = scorer.fit(data)
    calibration = Calibration.identity(len(scorer.labels))
    if own := scorer.own_calibration():
        calibration = own
    elif options.calibrate:
        classes = scorer.classes(held_out.rows)
        calibration = calibrate(held_out.logits, classes, for_f1=not task.ordered)
    if "duplicate" in scorer.labels:
        calibration = calibration.with_rarer(scorer.labels.index("duplicate"), options.duplicate_rarity)
    return Classifier(name, scorer, calibration, in_eight_bits()), held_out


def predict_fold(
    name: ModelName, task: Task, options: ModelOptions, fold: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, list[dict[str, float]]]:
    """Fit on one fold, and return predictions for its validation and test rows, with each epoch's losses."""
    data = training_data(fold, task, seed)
    classifier, held_out = fit_classifier(name, task, options, data)
    is_validation = (held_out.rows["split"] == "validation").to_numpy()
    test = _in_order(fold[fold["split"] == "test"], task)
    rows = pd.concat([held_out.rows[is_validation], test], ignore_index=True)
    logits = np.vstack([held_out.logits[is_validation], classifier.scorer.logits(test, data.context)])
    decisions = classifier.decisions(logits).rename(columns={"label": "predicted"})
    return rows[["fold", "split", "pair_id", "group", "label"]].join(decisions), held_out.history


def out_of_fold_probabilities(
    name: ModelName, task: Task, options: ModelOptions, data: TrainingData, folds: int, keep_apart: bool = True
) -> np.ndarray:
    """Probabilities for the training rows, each from a model that has not seen the row's group."""
    scorer = new_scorer(name, task, task.present(data.train["label"]), options)
    logits = scorer.out_of_fold(replace(data, validation=data.validation.head(0)), folds, keep_apart)
    if not options.calibrate:
        return softmax(logits, axis=1)
    classes = scorer.classes(data.train)
    probabilities = calibrate(logits, classes, for_f1=False).probabilities(logits)
    # A model that always names the majority could only flag the minority, so no class counts as very rare.
    class_sizes = np.bincount(classes)
    boosted = probabilities * np.maximum(1, RAREST_SHARE * class_sizes.max() / class_sizes)
    return boosted / boosted.sum(axis=1, keepdims=True)


def _in_order(pairs: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Unordered pairs in one fixed order, so that a mirrored pair gets the very same score."""
    if task.ordered:
        return pairs
    a, b = pairs["text_a"], pairs["text_b"]
    return pairs.assign(text_a=a.where(a <= b, b), text_b=b.where(a <= b, a))


def _as_table(pairs: Pairs) -> pd.DataFrame:
    columns = ["text_a", "text_b"]
    if not isinstance(pairs, pd.DataFrame):
        rows = list(pairs)
        if any(isinstance(row, str) or len(row) != 2 for row in rows):
            raise PairsiftError("`pairs` must hold pairs of two strings, such as [('first text', 'second text')].")
        rows = [[row[name] for name in columns] if isinstance(row, dict) else row for row in rows]
        pairs = pd.DataFrame(rows, columns=columns)
    if not set(columns) <= set(pairs.columns):
        raise PairsiftError(f"`pairs` needs the columns text_a and text_b, and has {list(pairs.columns)}.")
    if (missing := pairs[columns].isna().any(axis=1)).any():
        raise PairsiftError(f"The pair at index {missing.idxmax()!r} lacks a text.")
    return pairs[columns].astype(str)
