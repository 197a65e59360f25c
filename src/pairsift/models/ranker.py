"""Scores each report's candidate originals: a linear model ranks them, and a small network judges each among the rest.

Candidates are a table with a row per pair: `newer`, which numbers the reports in filing order, and the features.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from pairsift.models.report_encoder import ReportEncoder
from pairsift.models.scorer import Arrays, under_prefix, with_prefix

ADAPTATION_L2 = 200.0  # holds the weights that a tracker's links teach towards the model's own
FIRST_ADAPTATION = 10  # linked reports that it takes to start adapting; each later fit has a quarter more
MOST_ADAPTATION = 2000
LEADING_FEATURES = ("own_meaning", "meaning", "bm25")  # the network sees by how much a candidate leads in these
LOWEST_LOGIT = -12.0  # also stands for a rival where there is none
RIVALS = 10
LARGE_TRACKER = 3000  # reports
ENCODER_FOLDER = "encoder"
LINEAR_THRESHOLDS = np.array([0.15, 0.02])  # of a ranker that was saved without a network


class Adaptation(NamedTuple):
    """The linear weights for the reports that come `after` some position."""

    after: int
    weights: np.ndarray  # and last a constant


@dataclass(frozen=True)
class Network:
    """A few networks with one hidden layer each, whose mean is added to a linear function of the same inputs."""

    lowest: np.ndarray  # of each input in training; nothing is known of what lies beyond
    highest: np.ndarray
    hidden: np.ndarray  # a row for each input and one for the bias, and a column for each unit of every network
    output: np.ndarray  # a row for each network
    direct: np.ndarray  # for each input, and the bias

    def log_odds(self, inputs: np.ndarray) -> np.ndarray:
        inputs = inputs.clip(self.lowest, self.highest)
        units = np.maximum(inputs @ self.hidden[:-1] + self.hidden[-1], 0)
        return units @ self.output.ravel() / len(self.output) + inputs @ self.direct[:-1] + self.direct[-1]


@dataclass(frozen=True)
class Ranker:
    """Scores run from 0 to 1, and estimate how often a reader would call such a pair duplicates."""

    encoder: ReportEncoder  # whose vectors the features come from
    features: list[str]
    mean: np.ndarray  # of true links, so that other weights leave their typical logit where it was
    deviation: np.ndarray
    weights: np.ndarray
    thresholds: np.ndarray  # the scores from which a pair is a duplicate and, in a large tracker, related
    network: Network | None = None
    calibration: np.ndarray | None = None  # in place of a network: for the logit, its log softmax, and a constant

    @classmethod
    def untrained(cls, encoder: ReportEncoder) -> Self:
        nothing = np.zeros(0)
        return cls(encoder, [], nothing, nothing, nothing, nothing)

    def scores(self, candidates: pd.DataFrame, adaptations: list[Adaptation]) -> np.ndarray:
        """Each report is ranked by the last of the `adaptations` that it comes after, or by the model's own weights."""
        newer = candidates["newer"].to_numpy()
        values = self.standardised(candidates)
        choices = np.array(
            [np.append(self.weights, 0), *(adaptation.weights for adaptation in adaptations)], np.float32
        )
        chosen = np.searchsorted([adaptation.after for adaptation in adaptations], newer)
        logits = np.vecdot(values, choices[chosen, :-1]) + choices[chosen, -1]
        if self.network:
            return expit(self.network.log_odds(network_inputs(candidates, values, logits)).astype(float))
        assert self.calibration is not None
        by_logit, by_share, constant = self.calibration
        return expit(by_logit * logits + by_share * _log_softmax_by_report(logits, newer) + constant)

    def thresholds_for(self, reports: int) -> tuple[float, float]:
        """The `thresholds` in a tracker of this size. In a small one, the nearest reports have less in common."""
        duplicate, related = self.thresholds.tolist()
        smallness = max(1, LARGE_TRACKER / reports)
        return duplicate, min(related * smallness**0.9, duplicate / 2)

    def adapted(self, candidates: pd.DataFrame, last: int) -> Adaptation:
        """What the links of the reports up to position `last` teach. `same_bug` marks their originals."""
        known = candidates[candidates["newer"] <= last]
        weights = fit_weights(self, known, ADAPTATION_L2)
        # Links teach which candidate is best, and not how good it is: on average its logit stays where it was.
        logits = pd.DataFrame(self.standardised(known) @ np.column_stack([self.weights, weights]))
        before, after = logits.groupby(known["newer"].to_numpy()).max().mean().fillna(0)
        return Adaptation(last, np.append(weights, before - after))

    def with_bias(self, log_odds: float) -> "Ranker":
        """The same ranking, with this added to the log odds of every score."""
        if self.network:
            direct = np.append(self.network.direct[:-1], self.network.direct[-1] + log_odds)
            return replace(self, network=replace(self.network, direct=direct))
        assert self.calibration is not None
        return replace(self, calibration=np.append(self.calibration[:-1], self.calibration[-1] + log_odds))

    def standardised(self, candidates: pd.DataFrame) -> np.ndarray:
        return ((candidates[self.features].to_numpy(np.float32) - self.mean) / self.deviation).astype(np.float32)

    def save(self, folder: Path) -> Arrays:
        """Write the encoder into the model's folder, and return the other weights."""
        self.encoder.english.save(folder / ENCODER_FOLDER)
        arrays = {"mean": self.mean, "deviation": self.deviation, "weights": self.weights}
        arrays |= {"thresholds": self.thresholds}
        optional = {"calibration": self.calibration, "bridge": self.encoder.bridge}
        arrays |= {name: array for name, array in optional.items() if array is not None}
        return arrays | with_prefix("network", asdict(self.network) if self.network else {})

    @classmethod
    def restore(cls, folder: Path, features: list[str], arrays: Arrays) -> Self:
        has_encoder = (folder / ENCODER_FOLDER).is_dir()
        encoder = ReportEncoder(str(folder / ENCODER_FOLDER), arrays.get("bridge")) if has_encoder else ReportEncoder()
        network = under_prefix("network", arrays)
        return cls(
            encoder,
            features,
            arrays["mean"],
            arrays["deviation"],
            arrays["weights"],
            arrays.get("thresholds", LINEAR_THRESHOLDS),
            Network(**network) if network else None,
            arrays.get("calibration"),
        )


def adaptation_sizes(linked_reports: int) -> list[int]:
    """After how many of a tracker's linked reports the weights are fitted again."""
    sizes, size = [], FIRST_ADAPTATION
    while size <= min(linked_reports, MOST_ADAPTATION):
        sizes.append(size)
        size += size // 4
    return sizes


def fit_weights(ranker: Ranker, candidates: pd.DataFrame, l2: float) -> np.ndarray:
    """The linear weights, near the ranker's own, that give each report's `same_bug` candidates the largest share.

    A report counts as much as its `weight`, if there is that column.
    """
    from scipy.optimize import minimize

    candidates = candidates[candidates.groupby("newer")["same_bug"].transform("any")]
    if candidates.empty:
        return ranker.weights
    values, same_bug = ranker.standardised(candidates).astype(float), candidates["same_bug"].to_numpy()
    report, _ = candidates["newer"].factorize()
    counts_as = candidates["weight"].groupby(report).first().to_numpy() if "weight" in candidates else 1.0

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares = np.exp(_log_softmax_by_report(values @ weights, report))
        right_share = np.bincount(report, shares * same_bug)
        errors = (shares - shares * same_bug / right_share[report]) * np.broadcast_to(counts_as, len(right_share))[
            report
        ]
        drift = weights - ranker.weights
        loss = -(counts_as * np.log(right_share)).sum() + l2 * drift @ drift / 2
        return loss, errors @ values + l2 * drift

    return minimize(loss_and_gradient, ranker.weights, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x


def network_inputs(candidates: pd.DataFrame, standardised: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """The features, how each candidate stands among its rivals, and last the linear model's logit and log softmax."""
    report, _ = candidates["newer"].factorize()
    logits = logits.clip(min=LOWEST_LOGIT)
    leads = []
    for name in LEADING_FEATURES:
        similarities = candidates[name].to_numpy()
        leads.append(10 * _lead(similarities, _highest(similarities, report, 0)).clip(-0.3, 0.3))
    highest = _highest(logits, report, LOWEST_LOGIT)
    above_the_crowd = logits - highest[:, 2:].mean(axis=1)
    standing = [_lead(logits, highest).clip(-6, 6), above_the_crowd, logits, _log_softmax_by_report(logits, report)]
    return np.column_stack([standardised, *leads, *(column / 3 for column in standing)]).astype(np.float32)


def _highest(values: np.ndarray, report: np.ndarray, filler: float) -> np.ndarray:
    """For each row, the `RIVALS` highest values of its report, from the highest."""
    ranks = pd.Series(values).groupby(report).rank(method="first", ascending=False).to_numpy(int) - 1
    is_high = ranks < RIVALS
    table = np.full((report.max(initial=0) + 1, RIVALS), filler, np.float32)
    table[report[is_high], ranks[is_high]] = values[is_high]
    return table[report]


def _lead(values: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """Each value less the highest of the other candidates'."""
    return values - np.where(values >= highest[:, 0], highest[:, 1], highest[:, 0])


def _log_softmax_by_report(logits: np.ndarray, report: np.ndarray) -> np.ndarray:
    totals = np.bincount(report, np.exp(logits, dtype=float))
    return logits - np.log(totals[report])
