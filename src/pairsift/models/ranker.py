"""A linear model that ranks each report's candidate originals, and adapts to a tracker's own links.

Candidates are a table with a row per pair: `newer`, which numbers the reports in filing order, and the features.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from pairsift.models.scorer import Arrays

L2 = 10.0
ADAPTATION_L2 = 30.0  # holds the weights that a tracker's links teach towards the model's own
FIRST_ADAPTATION = 10  # linked reports that it takes to start adapting; each later fit has a quarter more
LINKED_SHARE = 0.2  # even of the closest pairs, triage links only about this share


@dataclass(frozen=True)
class Ranker:
    """Gives each candidate a logit, which a softmax over its report's candidates turns into a ranking."""

    features: list[str]
    mean: np.ndarray  # of true links, so that other weights leave their typical logit where it was
    deviation: np.ndarray
    weights: np.ndarray
    calibration: np.ndarray  # for the logit, its log softmax, and a constant

    def logits(self, candidates: pd.DataFrame, linked: np.ndarray | None = None) -> np.ndarray:
        """Higher for a likelier original. With `linked`, each report is ranked by what earlier reports' links teach."""
        values = self.standardised(candidates)
        logits = values @ self.weights.astype(np.float32)
        if linked is None:
            return logits
        newer = candidates["newer"].to_numpy()
        linked_reports = np.unique(newer[linked])
        known = FIRST_ADAPTATION
        while known <= len(linked_reports):
            earlier = np.isin(newer, linked_reports[:known])
            weights = _fit_weights(values[earlier], newer[earlier], linked[earlier], self.weights, ADAPTATION_L2)
            later = newer > linked_reports[known - 1]
            logits[later] = values[later] @ weights
            known += known // 4
        return logits

    def scores(self, logits: np.ndarray, newer: np.ndarray) -> np.ndarray:
        """From 0 to 1, in proportion to how often triage linked such pairs in the training trackers."""
        return expit(_calibration_inputs(logits, newer) @ self.calibration)

    def with_bias(self, log_odds: float) -> "Ranker":
        """The same ranking, with this added to the log odds of every score."""
        return replace(self, calibration=np.append(self.calibration[:-1], self.calibration[-1] + log_odds))

    def standardised(self, candidates: pd.DataFrame) -> np.ndarray:
        values = candidates[self.features].to_numpy(np.float32, copy=True)
        values -= self.mean  # in place: a large tracker has a million candidates
        values /= self.deviation
        return values

    def save(self, folder: Path) -> Arrays:
        return {
            "mean": self.mean,
            "deviation": self.deviation,
            "weights": self.weights,
            "calibration": self.calibration,
        }


def fit_ranker(candidates: pd.DataFrame, features: list[str], never_negative: set[str]) -> Ranker:
    """Learn from candidates with the column `linked`. A feature in `never_negative` cannot count against a pair."""
    has_original = candidates.groupby("newer")["linked"].transform("any")
    queries = candidates[has_original]
    mean = queries.loc[queries["linked"], features].mean().to_numpy()
    deviation = queries[features].std().clip(lower=1e-3).to_numpy()
    ranker = Ranker(features, mean, deviation, weights=np.zeros(len(features)), calibration=np.zeros(3))
    bounds = [(0 if name in never_negative else None, None) for name in features]
    newer, linked = queries["newer"].to_numpy(), queries["linked"].to_numpy()
    weights = _fit_weights(ranker.standardised(queries), newer, linked, ranker.weights, L2, bounds)
    ranker = replace(ranker, weights=weights)
    return replace(ranker, calibration=_fit_calibration(ranker, candidates))


def _fit_weights(
    values: np.ndarray, newer: np.ndarray, linked: np.ndarray, prior: np.ndarray, l2: float, bounds: Any = None
) -> np.ndarray:
    """The weights, near `prior`, that give each report's linked candidates the largest share. Each report has one."""
    from scipy.optimize import minimize

    reports = np.unique(newer)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = np.exp(_log_softmax_by_report(values @ weights, newer))
        linked_share = np.bincount(newer, shares * linked)
        errors = shares - shares * linked / linked_share[newer]
        drift = weights - prior
        loss = -np.log(linked_share[reports]).sum() + l2 * drift @ drift / 2
        return loss, errors @ values + l2 * drift

    return minimize(loss_and_gradient, prior, jac=True, method="L-BFGS-B", bounds=bounds).x


def _fit_calibration(ranker: Ranker, candidates: pd.DataFrame) -> np.ndarray:
    """It sees the candidates of every report, most of which have no duplicate."""
    from scipy.optimize import minimize

    inputs = _calibration_inputs(ranker.logits(candidates), candidates["newer"].to_numpy())
    linked = candidates["linked"].to_numpy()

    def loss(calibration: np.ndarray) -> float:
        log_odds = inputs @ calibration
        return -np.where(linked, log_expit(log_odds), np.log1p(-LINKED_SHARE * expit(log_odds))).sum()

    return minimize(loss, [0, 1, 0]).x


def _calibration_inputs(logits: np.ndarray, newer: np.ndarray) -> np.ndarray:
    return np.column_stack([logits, _log_softmax_by_report(logits, newer), np.ones(len(logits))])


def _log_softmax_by_report(logits: np.ndarray, newer: np.ndarray) -> np.ndarray:
    totals = np.bincount(newer, np.exp(logits))
    return logits - np.log(totals[newer])
