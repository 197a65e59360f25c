"""Whether a difference between two models is more than noise."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

RESAMPLES = 1000
PAIRED_METRICS = ("accuracy", "f1", "macro_f1")


def paired_interval(first: pd.DataFrame, second: pd.DataFrame, labels: Sequence[str], metric: str) -> list[float]:
    """First less second in one of `PAIRED_METRICS`, with a 95% interval: [difference, low, high].

    Both tables hold predictions for the same test rows. Whole groups are resampled, the same ones for both.
    """
    rows = first.merge(second[["fold", "pair_id", "predicted"]], on=["fold", "pair_id"], validate="1:1")
    if not len(rows) == len(first) == len(second):
        raise ValueError("a paired interval needs the same test rows on both sides")
    rng, classes = np.random.default_rng(0), len(labels)
    differences = []
    for _, fold in rows.groupby("fold"):
        group = pd.factorize(fold["group"], sort=True)[0]
        actual = fold["label"].map(labels.index).to_numpy(int)
        cells = np.zeros((group.max() + 1, 2, classes, classes))
        for side, column in enumerate(["predicted_x", "predicted_y"]):
            np.add.at(cells, (group, side, actual, fold[column].map(labels.index).to_numpy(int)), 1)
        # Groups with the same outcomes are interchangeable, so draw counts of each kind and not of each group.
        kinds, sizes = np.unique(cells, axis=0, return_counts=True)
        draws = np.vstack([sizes, rng.multinomial(len(cells), sizes / len(cells), RESAMPLES)])
        values = _from_confusion(np.tensordot(draws, kinds, 1), metric)
        differences.append(values[:, 0] - values[:, 1])
    observed, *resampled = np.mean(differences, axis=0)
    return [float(observed), *np.quantile(resampled, [0.025, 0.975]).tolist()]


def _from_confusion(confusion: np.ndarray, metric: str) -> np.ndarray:
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    f1 = 2 * right / np.maximum(confusion.sum(-1) + confusion.sum(-2), 1)
    return {"accuracy": right.sum(-1) / confusion.sum((-1, -2)), "f1": f1[..., 0], "macro_f1": f1.mean(-1)}[metric]


def compare_repeats(first: Sequence[float], second: Sequence[float]) -> dict[str, float]:
    """One-way analysis of variance over repeated runs, and the effect size r = d / sqrt(d² + 4)."""
    from scipy.stats import f_oneway

    d = abs(np.mean(first) - np.mean(second)) / np.sqrt((np.var(first, ddof=1) + np.var(second, ddof=1)) / 2)
    return {"p_value": float(f_oneway(first, second).pvalue), "effect_size": float(d / np.sqrt(d**2 + 4))}
