"""The plots and the page of a training run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pairsift.evaluation.comparison import Comparison
from pairsift.evaluation.metrics import reliability
from pairsift.web.page import png, render

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MISTAKES = 30
DESCRIPTIONS = {
    "sift": "linear head on similarity, rank in the list and meaning",
    "towers": "small networks on frozen sentence vectors",
    "bi_encoder": "tuned sentence encoder, with the towers",
    "cross_encoder": "transformer fine-tuned on both texts",
    "cascade": "small cross-encoder that screens pairs for a large one",
    "bundled": "the bundled model, unchanged",
    "adapted": "the bundled model with a correction from your labels",
    "bilstm": "Bi-LSTM on word vectors",
    "tfidf_svm": "SVM on TF-IDF",
    "embedding_svm": "SVM on sentence vectors",
    "tfidf_cosine": "baseline: shared words",
    "embedding_cosine": "baseline: cosine of sentence vectors",
    "text_a_only": "leak check: one text alone",
    "text_b_only": "leak check: the other text alone",
}


def training_plots(
    predictions: pd.DataFrame, comparison: Comparison, denoising: Mapping[str, Any] | None
) -> dict[str, bytes]:
    """PNG images by name. `denoising` holds confident learning's `confident_joint` and `joint`, if it ran."""
    labels, best = comparison["labels"], comparison["best"]
    test = predictions[predictions["split"] == "test"]
    by_model = {name: test[test["model"] == name] for name in comparison["models"]}
    roc, precision_recall = _curves(by_model, best, labels[0])
    plots = {
        "roc": roc,
        "precision_recall": precision_recall,
        "confusion": _confusion(by_model[best], best, labels),
        "reliability": _reliability(by_model[best], best, labels[0]),
    }
    if denoising:
        plots["confident_joint"] = _joint("Confident joint", denoising["confident_joint"], labels, "{:,}")
        plots["joint"] = _joint("Estimated joint distribution", denoising["joint"], labels, "{:.3f}")
    return {name: png(axes.figure) for name, axes in plots.items()}  # type: ignore[arg-type]


def _canvas(title: str, x_label: str, y_label: str) -> "Axes":
    from matplotlib.figure import Figure

    return Figure((4, 3.6), layout="constrained").add_subplot(title=title, xlabel=x_label, ylabel=y_label)


def _curves(by_model: dict[str, pd.DataFrame], best: str, label: str) -> tuple["Axes", "Axes"]:
    from sklearn.metrics import precision_recall_curve, roc_curve

    roc = _canvas(f"ROC for {label}", "false positive rate", "true positive rate")
    precision_recall = _canvas(f"Precision and recall for {label}", "recall", "precision")
    for name, rows in by_model.items():
        positive, score = rows["label"] == label, rows[f"p_{label}"]
        width = 2.5 if name == best else 1
        false_positive_rate, true_positive_rate, _ = roc_curve(positive, score)
        roc.plot(false_positive_rate, true_positive_rate, label=name, linewidth=width)
        precision, recall, _ = precision_recall_curve(positive, score)
        precision_recall.plot(recall, precision, drawstyle="steps-post", label=name, linewidth=width)
    roc.legend(fontsize=8, loc="lower right")
    return roc, precision_recall


def _confusion(rows: pd.DataFrame, model: str, labels: list[str]) -> "Axes":
    from sklearn.metrics import confusion_matrix

    axes = _canvas(f"Test rows, by {model}", "predicted", "labelled")
    heat_map(axes, confusion_matrix(rows["label"], rows["predicted"], labels=labels), labels, labels, "{:,}")
    return axes


def _reliability(rows: pd.DataFrame, model: str, label: str) -> "Axes":
    axes = _canvas(f"Reliability of {model}", f"stated probability of {label}", "observed share")
    bins = reliability(rows[f"p_{label}"].to_numpy(), (rows["label"] == label).to_numpy())
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.scatter(bins["stated"], bins["observed"], s=12 + 25 * np.log(bins["rows"]))
    return axes


def _joint(title: str, matrix: list[list[float]], labels: list[str], pattern: str) -> "Axes":
    axes = _canvas(title, "estimated true label", "given label")
    heat_map(axes, np.array(matrix), labels, labels, pattern)
    return axes


def heat_map(axes: "Axes", values: np.ndarray, rows: list[str], columns: list[str], pattern: str) -> None:
    """Draw `values` as shaded cells, each with its number in the format `pattern`."""
    low, high = np.nanmin(values), np.nanmax(values)
    axes.imshow(values, cmap="Blues", aspect="auto")
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if value > low + 0.6 * (high - low) else "black"
        axes.text(column, row, "" if np.isnan(value) else pattern.format(value), ha="center", va="center", color=colour)


def training_page(
    comparison: Comparison,
    predictions: pd.DataFrame,
    pairs: pd.DataFrame,
    stages: Mapping[str, Any],
    plots: dict[str, bytes],
) -> str:
    """`stages` holds the summaries of ingest, negative_sampling, denoise and augment."""
    is_best_on_test = (predictions["split"] == "test") & (predictions["model"] == comparison["best"])
    test = predictions[is_best_on_test]
    wrong = test[test["label"] != test["predicted"]]
    chance_of_given_label = sum(wrong[f"p_{label}"] * (wrong["label"] == label) for label in comparison["labels"])
    most_confident = wrong.assign(chance=chance_of_given_label).nsmallest(MISTAKES, "chance")
    mistakes = most_confident.merge(pairs[["fold", "pair_id", "text_a", "text_b", "origin"]])
    return render(
        "training.html",
        run=comparison,
        stages=stages,
        plots=plots,
        mistakes=mistakes.to_dict("records"),
        wrong=len(wrong),
        descriptions=DESCRIPTIONS,
    )
