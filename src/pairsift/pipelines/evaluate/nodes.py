"""Nodes of `evaluate`."""

import logging
from typing import Any, TypedDict, cast

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.schema import FINAL_FOLD
from pairsift.core.tasks import TASKS, TaskName
from pairsift.evaluation.comparison import Comparison, compare
from pairsift.evaluation.favourite import choice_for
from pairsift.evaluation.options import ChoiceOptions
from pairsift.models.classifier import Classifier, fit_classifier, training_data
from pairsift.models.options import ModelName, ModelOptions
from pairsift.pipelines.summaries import DenoiseSummary, IngestSummary, SamplingSummary, TestSet, TrainingSummary
from pairsift.runs.records import Skipped, Summary
from pairsift.web.training import training_page, training_plots

TRACKED_METRICS = ("accuracy", "precision", "recall", "f1", "macro_f1", "auc", "average_precision", "calibration_error")
log = logging.getLogger(__name__)
result_log = logging.getLogger("pairsift.result")


class TrainedModels(TypedDict):
    options: dict[str, dict[str, Any]]  # by model: the `ModelOptions` that it was fitted with
    skipped: dict[str, str]  # by trainer: why its models are left out


class Metrics(Comparison):
    """The content of metrics.json."""

    task: str
    folds: int
    test_set: TestSet
    skipped: dict[str, str]


def gather_predictions(
    bilstm: pd.DataFrame | Skipped,
    bilstm_summary: TrainingSummary | Skipped,
    bert: pd.DataFrame | Skipped,
    bert_summary: TrainingSummary | Skipped,
    baselines: pd.DataFrame | Skipped,
    baselines_summary: TrainingSummary | Skipped,
) -> tuple[pd.DataFrame, TrainedModels]:
    """One table of every model's predictions. A trainer that has not run on the current data is `Skipped`."""
    trainers = {
        "train_bilstm": (bilstm, bilstm_summary),
        "train_bert": (bert, bert_summary),
        "train_baselines": (baselines, baselines_summary),
    }
    tables = []
    trained: TrainedModels = {"options": {}, "skipped": {}}
    for trainer, (predictions, summary) in trainers.items():
        if isinstance(predictions, Skipped):
            trained["skipped"][trainer] = predictions.reason
        elif isinstance(summary, Skipped):
            trained["skipped"][trainer] = summary.reason
        elif len(predictions):
            tables.append(predictions)
            trained["options"] |= dict.fromkeys(predictions["model"].unique(), summary["options"])
    if not tables:
        raise PairsiftError(f"No model has been trained on the current data. Run {' or '.join(trainers)} first.")
    return pd.concat(tables, ignore_index=True), trained


def compare_models(
    predictions: pd.DataFrame,
    pairs: pd.DataFrame,
    trained: TrainedModels,
    sampling: SamplingSummary,
    task: TaskName,
    choice: ChoiceOptions,
) -> tuple[Metrics, Summary]:
    """Choose the best model on validation rows, and measure them all on test rows."""
    choice = choice_for(pairs, TASKS[task], trained["options"], choice)
    metrics: Metrics = {
        **compare(predictions, TASKS[task], choice),
        "task": task,
        "folds": sampling["rows"]["folds"],
        "test_set": sampling["test_set"],
        "skipped": trained["skipped"],
    }
    best, headline = metrics["best"], metrics["headline"]
    result_log.info("Chose %s on validation; its test %s is %.3f", best, headline, metrics["models"][best][headline])
    for warning in metrics["warnings"]:
        log.warning("Warning: %s", warning)

    by_model = {name: {key: scores[key] for key in TRACKED_METRICS} for name, scores in metrics["models"].items()}
    tags = {"best": best, "chosen_by": metrics["chosen_by"]}
    return metrics, {"figures": {**by_model[best], **by_model}, "tags": tags}


def draw_plots(predictions: pd.DataFrame, metrics: Metrics, denoising: DenoiseSummary) -> dict[str, bytes]:
    """PNG images by name."""
    return training_plots(predictions, metrics, denoising.get("findings"))


def fit_best_model(
    pairs: pd.DataFrame, metrics: Metrics, trained: TrainedModels, task: TaskName, export: bool, seed: int
) -> Classifier | Skipped:
    """Fit the best model once more, on all rows and with the options that it won with."""
    if not export:
        return Skipped("export is off")  # the catalog then keeps `model` in memory, and any earlier one stays
    best = cast(ModelName, metrics["best"])
    log.info("Fitting %s on all rows", best)
    options = ModelOptions.model_validate(trained["options"][best])
    data = training_data(pairs[pairs["fold"] == FINAL_FOLD], TASKS[task], seed)
    model, _ = fit_classifier(best, TASKS[task], options, data)
    return model


def write_report(
    metrics: Metrics,
    predictions: pd.DataFrame,
    pairs: pd.DataFrame,
    plots: dict[str, bytes],
    ingest: IngestSummary,
    sampling: SamplingSummary,
    denoise: DenoiseSummary,
    augment: DenoiseSummary,
) -> tuple[Metrics, str]:
    """The figures for programs, and the page for people."""
    stages = {"ingest": ingest, "negative_sampling": sampling, "denoise": denoise, "augment": augment}
    return metrics, training_page(metrics, predictions, pairs, stages, plots)
