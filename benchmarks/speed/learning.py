"""Fit one of our networks, or a peer's, on a fold, and compare the time to the same figure."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.speed.common import Quality, empty_cache, timed
from benchmarks.speed.folds import TASK, classes, labels_of, part
from benchmarks.speed.quality import compare_labels, score
from pairsift.models.calibration import calibrate
from pairsift.models.classifier import fit_classifier, training_data
from pairsift.models.options import ModelName, ModelOptions

LARGEST_SHORTFALL = 0.01


@dataclass(frozen=True)
class Fit:
    seconds: float  # loading, tokenising, training and scoring the validation rows
    epochs: int
    validation: np.ndarray  # a label for each validation row
    test: np.ndarray


def our_fit(name: ModelName, fold: pd.DataFrame, **options: object) -> Fit:
    """Our time includes converting a tuned transformer, since that is how it scores."""
    settings = ModelOptions.model_validate({name: options})
    data = training_data(fold, TASK, seed=0)
    seconds, (model, held_out) = timed(lambda: fit_classifier(name, TASK, settings, data))
    validation = model.decisions(held_out.logits)["label"].to_numpy()
    with empty_cache():
        test = model.predict(part(fold, "test"))["label"].to_numpy()
    return Fit(seconds, len(held_out.history), validation, test)


def peer_fit(fold: pd.DataFrame, epochs: int, train: Callable[[], Callable[[str], np.ndarray]]) -> Fit:
    """`train` returns a function that gives the logits of a split. The peer gets our calibration free of charge."""

    def train_and_validate() -> tuple[Callable[[str], np.ndarray], np.ndarray]:
        logits = train()
        return logits, logits("validation")

    seconds, (logits_of, validation_logits) = timed(train_and_validate)
    calibration = calibrate(validation_logits, classes(fold, "validation"), for_f1=True)
    labels = np.array(labels_of(fold))
    validation, test = (
        labels[calibration.decide(calibration.probabilities(logits))]
        for logits in (validation_logits, logits_of("test"))
    )
    return Fit(seconds, epochs, validation, test)


def compare_fits(fold: pd.DataFrame, ours: Fit, peer: Fit, metric: str) -> Quality:
    return compare_labels(part(fold, "test"), ours.test, peer.test, labels_of(fold), metric)


def shortest_fit(fit_for: Callable[[int], Fit], goal: Fit, fold: pd.DataFrame, metric: str, most: int = 4) -> Fit:
    """The fit of the fewest epochs that matches `goal` on the validation rows, or else of `most`. Each starts anew."""

    def figure(fit: Fit) -> float:
        return score(part(fold, "validation")["label"], fit.validation, labels_of(fold), metric)

    for epochs in range(1, most):
        fit = fit_for(epochs)
        if figure(fit) >= figure(goal) - LARGEST_SHORTFALL:
            return fit
    return fit_for(most)
