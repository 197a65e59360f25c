"""Nodes of `train_events`."""

import logging
from pathlib import Path

import pandas as pd

from pairsift.core.pairs import text_ids
from pairsift.events.models import BUNDLED_EVENTS, read_all_classes
from pairsift.events.options import EventOptions
from pairsift.models.event_classifier import EventClassifier
from pairsift.readers.review_corpus import read_cited_clauses
from pairsift.runs.records import Summary
from pairsift.sampling.splits import assign_folds

PARTS = 5  # one of which is held out
result_log = logging.getLogger("pairsift.result")


def read_labelled_events(folders: list[Path], public: pd.DataFrame) -> pd.DataFrame:
    """The corpus's clauses of real reviews, and the written phrases that ship with pairsift."""
    return pd.concat([read_cited_clauses(folders, public), read_all_classes(BUNDLED_EVENTS)], ignore_index=True)


def measure_on_unseen_events(events: pd.DataFrame, options: EventOptions) -> tuple[dict[str, float], Summary]:
    """The accuracy on a fifth of the phrases of a classifier that is fitted on the rest."""
    is_test = assign_folds(text_ids(events["text"]), events["label"].to_numpy(), PARTS, options.seed) == 0
    test = events[is_test]
    predicted = fit_on_all_events(events[~is_test], options).classes(test["text"].tolist())
    metrics = {"accuracy": float((test["label"] == predicted).mean()), "test_rows": len(test)}
    result_log.info("Accuracy on %d unseen phrases: %.3f", len(test), metrics["accuracy"])
    return metrics, {"figures": dict(metrics)}


def fit_on_all_events(events: pd.DataFrame, options: EventOptions) -> EventClassifier:
    from pairsift.models.event_training import fit_event_classifier  # only training needs torch

    return fit_event_classifier(events, options.checkpoint, options.seed)
