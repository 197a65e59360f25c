"""Confident learning against cleanlab's own loop around the same model."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from sklearn.base import BaseEstimator

from benchmarks.flips import flip_labels
from benchmarks.speed.common import Row, empty_cache, prepare, timed
from benchmarks.speed.folds import TASK, classes, part, requirement_fold
from benchmarks.speed.quality import compare_labels
from pairsift.core.pairs import distinct_texts
from pairsift.denoising.confident import find_issues
from pairsift.models.classifier import fit_classifier, out_of_fold_probabilities, training_data
from pairsift.models.scorer import TrainingData
from pairsift.runs.configuration import resolve
from pairsift.runs.session import packaged_parameters

# The bundled judge's large network would take nearly all of both sides' time, and it learns nothing from the labels.
SETTINGS = resolve(packaged_parameters(), {"task": TASK.name, "sift": {"use_judge": False}})
PAIRS = 2000
WARM_UP_ROWS = 60
FLIPPED_SHARE = 0.15
DRAWS = 5  # of the flips and the folds; the luck of one draw moves either side's F1 by more than they differ


class Refitted(BaseEstimator):
    """Our model as a scikit-learn estimator. When `timing`, it shares nothing between fits, like any other."""

    def __init__(self, context: list[str], timing: bool) -> None:
        self.context = context
        self.timing = timing

    def fit(self, rows: pd.DataFrame, labels: np.ndarray) -> Self:
        """Only keeps the rows, which carry their labels, so that fitting and predicting can share one cache."""
        self.data_ = TrainingData(train=rows.head(0), validation=rows, context=self.context, seed=0)
        return self

    def predict_proba(self, rows: pd.DataFrame) -> np.ndarray:
        with empty_cache() if self.timing else nullcontext():
            model, _ = fit_classifier(SETTINGS.denoise.model, TASK, SETTINGS, self.data_)
            return model.predict(rows).drop(columns="label").to_numpy()

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(rows).argmax(axis=1)


def denoise(data: Path) -> Iterator[Row]:
    """Quality is the F1 with which each side finds the planted flips, over several draws. The first is timed."""
    clean = part(requirement_fold(data, "CDN", PAIRS), "train").reset_index(drop=True)
    draws = [clean.assign(label=flip_labels(clean["label"], TASK.labels, FLIPPED_SHARE, seed)) for seed in range(DRAWS)]

    prepare(SETTINGS.encoder, "encoder")
    if SETTINGS.sift.use_meaning:
        prepare(SETTINGS.sift.inference, "classifier")
    timed(lambda: our_flags(draws[0].head(WARM_UP_ROWS), seed=0))  # loads whatever else both sides need
    ours = timed(lambda: our_flags(draws[0], seed=0))
    peer = timed(lambda: cleanlab_flags(draws[0], seed=0, timing=True))

    our_draws, peer_draws = [ours.result], [peer.result]
    with empty_cache():
        for seed in range(1, DRAWS):
            our_draws.append(our_flags(draws[seed], seed))
            peer_draws.append(cleanlab_flags(draws[seed], seed, timing=False))
    flips = [(noisy["label"] != clean["label"]).to_numpy() for noisy in draws]
    truth = pd.concat(draws, ignore_index=True).assign(label=_verdicts(flips))
    quality = compare_labels(truth, _verdicts(our_draws), _verdicts(peer_draws), ["flipped", "right"], "f1")
    yield Row("denoise: cleanlab's CleanLearning", 3, ours.seconds, peer.seconds, quality, f"{len(clean):,} pairs")


def our_flags(rows: pd.DataFrame, seed: int) -> np.ndarray:
    options = SETTINGS.denoise
    data = training_data(rows, TASK, seed)
    probabilities = out_of_fold_probabilities(options.model, TASK, SETTINGS, data, options.inner_folds)
    return find_issues(classes(rows, "train"), probabilities, options).flagged


def cleanlab_flags(rows: pd.DataFrame, seed: int, timing: bool) -> np.ndarray:
    loop = CleanLearning(
        Refitted(distinct_texts(rows), timing),
        cv_n_folds=SETTINGS.denoise.inner_folds,
        seed=seed,
        find_label_issues_kwargs={"n_jobs": 1},
    )
    return loop.find_label_issues(rows, classes(rows, "train"))["is_label_issue"].to_numpy()


def _verdicts(flags: list[np.ndarray]) -> np.ndarray:
    return np.where(np.concatenate(flags), "flipped", "right")
