"""Nodes of `denoise`."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.core.schema import FINAL_FOLD, count_rows, pair_table
from pairsift.core.tasks import TASKS, Task, TaskName
from pairsift.denoising.confident import LabelIssues, find_issues
from pairsift.denoising.corrections import correct_labels
from pairsift.denoising.options import DenoiseOptions
from pairsift.denoising.rows import clean_rows, for_review
from pairsift.encoders.checkpoints import fingerprint
from pairsift.models.classifier import out_of_fold_probabilities, training_data
from pairsift.pipelines.summaries import DenoiseSummary, Findings
from pairsift.readers.sources import expand
from pairsift.review.marks import read_corrections
from pairsift.runs.selection import ModelSelection
from pairsift.storage.cache import VECTOR, cached, code_version

log = logging.getLogger(__name__)


def apply_corrections(pairs: pd.DataFrame, files: list[Path], task: TaskName) -> pd.DataFrame:
    """Give training and validation rows the labels that a person has marked. Without a file, rows pass through."""
    if not files:
        return pairs
    corrections = read_corrections(expand(files), pairs, task)
    return pair_table(correct_labels(pairs, corrections, TASKS[task]))


def find_wrong_labels(
    pairs: pd.DataFrame, task: TaskName, options: DenoiseOptions, denoiser: ModelSelection, export: bool, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, DenoiseSummary]:
    """The cleaned table, and the doubtful rows twice: for the next stage, and for a person."""
    if options.enabled and options.when == "before":
        pairs, doubtful, summary = denoise_folds(pairs, TASKS[task], options, denoiser, export, seed)
    else:
        doubtful, summary = for_review([]), {"rows": count_rows(pairs)}
    return pairs, doubtful, doubtful, summary


def denoise_folds(
    pairs: pd.DataFrame, task: Task, options: DenoiseOptions, denoiser: ModelSelection, export: bool, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, DenoiseSummary]:
    """Confident learning on each fold's training rows. The final fold is needed only to `export` a model."""
    if options.action == "flag":
        wanted = {FINAL_FOLD}  # listing changes no fold, so one pass over all rows will do
    elif export:
        wanted = set(pairs["fold"])
    else:
        wanted = set(pairs["fold"]) - {FINAL_FOLD}

    labels = task.present(pairs["label"])
    parts, flagged_by_fold, findings_by_fold = [], [], []
    for number, fold in pairs.groupby("fold"):
        if number not in wanted:
            parts.append(fold)
            continue
        train = fold[fold["split"] == "train"]
        classes = train["label"].map(labels.index).to_numpy(int)
        probabilities = _out_of_fold(fold, task, denoiser, options, seed)
        issues = find_issues(classes, probabilities, options)
        cleaned, flagged = clean_rows(train, labels, issues, options)
        parts += [cleaned, fold[fold["split"] != "train"]]
        flagged_by_fold.append(flagged)
        findings_by_fold.append(_findings(labels, issues, flagged))

    table = pair_table(*parts)
    findings = findings_by_fold[0]
    log.info("Confident learning flagged %(flagged)d of %(rows)d training rows", findings["counts"])
    summary: DenoiseSummary = {"findings": findings, "rows": count_rows(table)}
    summary["figures"] = {"denoise": dict(findings["counts"])}
    return table, for_review(flagged_by_fold), summary


def _out_of_fold(
    fold: pd.DataFrame, task: Task, denoiser: ModelSelection, options: DenoiseOptions, seed: int
) -> np.ndarray:
    """Cached, so that trials that differ only in how they act on the probabilities share them."""
    (model,) = denoiser.names
    data = training_data(fold, task, seed)
    rows = data.train[["text_a", "text_b", "label", "group", "origin", "source"]]
    checkpoints = {name: fingerprint(checkpoint) for name, checkpoint in denoiser.checkpoints().items()}
    folding = (options.inner_folds, options.keep_apart)
    key = ("out of fold", rows, data.context, task.name, seed, denoiser, checkpoints, folding, code_version())
    flat = cached(key, lambda: out_of_fold_probabilities(model, task, denoiser.options, data, *folding), VECTOR)
    return flat.reshape(len(rows), -1).astype(np.float64)


def _findings(labels: list[str], issues: LabelIssues, flagged: pd.DataFrame) -> Findings:
    outcomes = flagged["outcome"].value_counts().to_dict()
    return {
        "labels": labels,
        "confident_joint": issues.confident_joint.tolist(),
        "joint": issues.joint.tolist(),
        "thresholds": issues.thresholds.tolist(),
        "counts": {"rows": len(issues.flagged), "flagged": len(flagged), **outcomes},
    }
