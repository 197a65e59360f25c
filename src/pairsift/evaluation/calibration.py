"""Turn a model's scores into probabilities and labels, using only rows that it was not fitted on.

Throughout, classes are numbered in the task's order: the class of interest first, the negative last.
"""

from dataclasses import dataclass

import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    scaled = np.exp(logits - logits.max(1, keepdims=True))
    return scaled / scaled.sum(1, keepdims=True)


@dataclass(frozen=True)
class Calibration:
    scale: float
    bias: list[float]
    threshold: float | None  # how likely the other classes together must be to beat the negative; None is the argmax

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return softmax(self.scale * logits.astype(np.float64) + self.bias)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        if self.threshold is None:
            return probabilities.argmax(1)
        negative = probabilities.shape[1] - 1
        return np.where(1 - probabilities[:, -1] >= self.threshold, probabilities[:, :-1].argmax(1), negative)


def calibrate(logits: np.ndarray, labels: np.ndarray, for_f1: bool) -> Calibration:
    """Platt scaling, with one scale and a bias per class."""
    from scipy.optimize import minimize

    classes = logits.shape[1]
    logits = logits.astype(np.float64)
    # Platt's softened targets: a handful of well-separated positives must not yield certainty.
    doubt = 1 / (np.bincount(labels, minlength=classes)[labels] + 2)
    targets = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt[:, None], doubt[:, None] / (classes - 1))

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(parameters[0] * logits + parameters[1:])
        error = probabilities - targets
        return -(targets * np.log(probabilities + 1e-300)).sum(), np.r_[(error * logits).sum(), error.sum(0)]

    bounds = [(1e-3, None)] + [(None, None)] * classes
    scale, *bias = minimize(loss, np.r_[1.0, np.zeros(classes)], jac=True, bounds=bounds).x.tolist()
    found = 1 - softmax(scale * logits + bias)[:, -1]
    return Calibration(scale, bias, best_f1(found, labels != classes - 1) / 2 if for_f1 else None)


def best_f1(scores: np.ndarray, positive: np.ndarray) -> float:
    """The highest F1 of any cut. For calibrated scores the best cut is half of it, a steadier estimate."""
    order = np.argsort(-scores, kind="stable")
    f1 = 2 * np.cumsum(positive[order]) / (np.arange(1, len(order) + 1) + positive.sum())
    return float(f1[np.r_[np.diff(scores[order]) < 0, True]].max())
