"""Gaussian process classification on top of given log odds, from labels of which a few are wrong.

The fit is expectation propagation, as in chapter 3 of Rasmussen and Williams' "Gaussian Processes for Machine
Learning". Unlike a search for the likeliest function, it lets a label count even where the given odds are long.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.special import ndtr

LOGISTIC_VARIANCE = 8 / np.pi  # of the normal distribution whose integral is closest to the logistic function
ROUNDS = 12
DAMPING = 0.6  # the share of each round's update that is taken
LEAST_PRECISION = 1e-3  # a label that may be wrong can ask for a negative one


@dataclass(frozen=True)
class Posterior:
    """What the labels say of the correction to the log odds."""

    weights: np.ndarray  # a new row's correction is its covariances with the labelled rows, times these
    held_out: np.ndarray  # each labelled row's correction, as the other rows alone would have it


def fit_posterior(covariance: np.ndarray, log_odds: np.ndarray, positive: np.ndarray, error_rate: float) -> Posterior:
    """`covariance` is the prior's between the labelled rows, and `error_rate` the share of labels that are wrong."""
    if not len(positive):
        return Posterior(np.zeros(0), np.zeros(0))
    signs = np.where(positive, 1.0, -1.0)
    # Each label is stood in for by a noisy reading of its row's correction, in natural parameters.
    precision = np.full(len(signs), LEAST_PRECISION)
    shift = np.zeros(len(signs))
    for _ in range(ROUNDS):
        _, mean, variance = _regression(covariance, precision, shift)
        slope, curvature = _evidence(log_odds + mean, variance, signs, error_rate)
        new_precision = np.maximum(curvature / (1 - variance * curvature), LEAST_PRECISION)
        new_shift = slope * (1 + new_precision * variance) + new_precision * mean
        precision += DAMPING * (new_precision - precision)
        shift += DAMPING * (new_shift - shift)
    weights, mean, _ = _regression(covariance, precision, shift)
    return Posterior(weights, mean)


def _regression(
    covariance: np.ndarray, precision: np.ndarray, shift: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights of a regression on the readings, and each row's mean and variance given the other readings."""
    readings, noise = shift / precision, 1 / precision
    inverse_root, _ = dtrtri(cholesky(covariance + np.diag(noise), lower=True), lower=True)
    weights = inverse_root.T @ (inverse_root @ readings)
    inverse_diagonal = np.einsum("ij,ij->j", inverse_root, inverse_root)
    return weights, readings - weights / inverse_diagonal, 1 / inverse_diagonal - noise


def _evidence(
    mean: np.ndarray, variance: np.ndarray, signs: np.ndarray, error_rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The slope and the downward curvature, along the `mean` log odds, of each label's log probability."""
    spread = np.sqrt(LOGISTIC_VARIANCE + variance)
    margin = signs * mean / spread
    probability = error_rate + (1 - 2 * error_rate) * ndtr(margin)
    density = (1 - 2 * error_rate) * np.exp(-(margin**2) / 2) / np.sqrt(2 * np.pi)
    ratio = density / probability
    return signs * ratio / spread, ratio * (ratio + margin) / spread**2
