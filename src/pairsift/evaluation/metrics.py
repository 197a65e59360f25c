"""Figures for one fold, and their means over folds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def fold_metrics(rows: pd.DataFrame, labels: Sequence[str]) -> dict[str, float]:
    """Figures for rows with `label`, `predicted` and `p_<label>`. Those of one class are for the first label."""
    from sklearn import metrics

    actual, predicted = (rows[name].map(labels.index).to_numpy(int) for name in ("label", "predicted"))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(len(labels)), zero_division=0
    )
    positive, found, score = actual == 0, predicted == 0, rows[f"p_{labels[0]}"].to_numpy()
    figures = {
        "accuracy": (actual == predicted).mean(),
        "precision": precision[0],
        "recall": recall[0],
        "f1": f1[0],
        "macro_precision": precision.mean(),
        "macro_recall": recall.mean(),
        "macro_f1": f1.mean(),
        "auc": metrics.roc_auc_score(positive, score),
        "average_precision": metrics.average_precision_score(positive, score),
        "false_positive_share": (found & ~positive).mean(),  # of all rows, as in EDA-AREI's equations 15 and 16
        "false_negative_share": (positive & ~found).mean(),
        "log_loss": log_losses(rows, labels).mean(),
        "calibration_error": calibration_error(score, positive),
        **{f"f1_{label}": value for label, value in zip(labels, f1, strict=True)},
    }
    return {name: float(value) for name, value in figures.items()}


def log_losses(rows: pd.DataFrame, labels: Sequence[str]) -> pd.Series:
    given = sum(rows[f"p_{label}"] * (rows["label"] == label) for label in labels)
    return -np.log(np.maximum(given, 1e-12))


def metrics_by_fold(rows: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame([fold_metrics(part, labels) for _, part in rows.groupby("fold")])


def reliability(score: np.ndarray, positive: np.ndarray) -> pd.DataFrame:
    """Mean probability, observed share and number of rows in each tenth of the scale that has any."""
    bins = pd.DataFrame({"stated": score, "observed": positive}).groupby(np.minimum((score * 10).astype(int), 9))
    return bins.mean().assign(rows=bins.size())


def calibration_error(score: np.ndarray, positive: np.ndarray) -> float:
    """Expected calibration error over ten equal bins."""
    bins = reliability(score, positive)
    return float(np.average((bins["stated"] - bins["observed"]).abs(), weights=bins["rows"]))
