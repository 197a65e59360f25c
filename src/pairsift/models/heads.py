"""Linear heads over features that are computed once, however often the heads are refitted."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from pairsift.models.scorer import Arrays

ABSENT_CLASS_LOGIT = -20.0


@dataclass(frozen=True)
class FeatureSet:
    """Features of some pairs, for one head. A pair is scored by the first set that is available for it."""

    name: str
    scaled: np.ndarray  # standardised before the fit
    raw: Any = None  # dense or sparse, taken as it is
    available: np.ndarray | None = None  # for which pairs; None is all
    min_rows: int = 1  # that each of two classes needs, for the head to be fitted
    needs_known_texts: bool = False  # whether it is never available for a pair of texts that no labelled pair has


def logistic_regression() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=300, tol=1e-5)


def fit_heads(
    feature_sets: Sequence[FeatureSet],
    classes: np.ndarray,
    class_count: int,
    chosen: np.ndarray,
    new_estimator: Callable[[], Any],
) -> Arrays:
    """A head for each feature set, fitted on the `chosen` rows with a linear scikit-learn estimator.

    A head has a column for each class. Its first row is the intercept; then come the scaled features, then the raw.
    """
    heads = {}
    for features in feature_sets:
        rows = np.flatnonzero(chosen if features.available is None else chosen & features.available)
        classes_with_enough = (np.bincount(classes[rows]) >= features.min_rows).sum()
        if classes_with_enough >= 2:
            heads[features.name] = _fit_head(features, rows, classes[rows], class_count, new_estimator())
    return heads


def apply_heads(heads: Arrays, feature_sets: Sequence[FeatureSet], class_count: int) -> np.ndarray:
    """The logits of each pair."""
    logits = np.zeros((len(feature_sets[0].scaled), class_count))
    for features in reversed(feature_sets):
        if features.name not in heads:
            continue
        intercept, scaled_weights, raw_weights = np.split(heads[features.name], [1, 1 + features.scaled.shape[1]])
        scores = intercept + features.scaled.astype(np.float64) @ scaled_weights
        if features.raw is not None:
            scores += features.raw @ raw_weights.astype(np.float64)
        available = slice(None) if features.available is None else features.available
        logits[available] = scores[available]
    return logits


def _fit_head(features: FeatureSet, rows: np.ndarray, classes: np.ndarray, class_count: int, estimator: Any) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    scaled = features.scaled[rows]
    raw: Any = np.zeros((len(rows), 0)) if features.raw is None else features.raw[rows]
    mean, deviation = _balanced_moments(scaled, classes)
    standardised = (scaled - mean) / deviation
    if sparse.issparse(raw):
        used_columns = np.unique(raw.indices)  # most hash buckets are empty, and would only slow the solver
        matrix = sparse.hstack([standardised, raw[:, used_columns]], format="csr")
    else:
        used_columns = np.arange(raw.shape[1])
        matrix = np.hstack([standardised, raw])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(matrix, classes)

    weights, intercept = _column_per_class(estimator, class_count)
    standardised_weights, used_weights = np.split(weights, [len(mean)])
    scaled_weights = standardised_weights / deviation[:, None]
    raw_weights = np.zeros((raw.shape[1], class_count))
    raw_weights[used_columns] = used_weights
    return np.vstack([intercept - mean @ scaled_weights, scaled_weights, raw_weights]).astype(np.float32)


def _balanced_moments(values: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation with each class weighing the same, or a rare one's features are penalised least."""
    weights = 1 / np.bincount(classes)[classes]
    weights /= weights.sum()
    mean = weights @ values
    return mean, np.sqrt(weights @ (values - mean) ** 2) + 1e-3


def _column_per_class(estimator: Any, class_count: int) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn has one column for two classes, and none for a class that it has not seen."""
    fitted_weights, fitted_intercept = estimator.coef_.T, estimator.intercept_
    if len(estimator.classes_) == 2:
        halves = [-0.5, 0.5]
        fitted_weights, fitted_intercept = fitted_weights * halves, fitted_intercept * halves
    weights = np.zeros((len(fitted_weights), class_count))
    weights[:, estimator.classes_] = fitted_weights
    intercept = np.full(class_count, ABSENT_CLASS_LOGIT)
    intercept[estimator.classes_] = fitted_intercept
    return weights, intercept
