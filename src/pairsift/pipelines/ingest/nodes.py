"""Nodes of `ingest`."""

import logging
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.schema import FINAL_FOLD, count_rows, pair_table
from pairsift.core.tasks import TASKS, TaskName, prepared
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.runtime import runtime_identity
from pairsift.events.models import EventModel
from pairsift.events.options import EventOptions
from pairsift.pipelines.summaries import IngestSummary, InputSummary
from pairsift.readers.options import ReadOptions
from pairsift.readers.reviews import mask_contacts
from pairsift.readers.sources import expand
from pairsift.readers.training import read_training
from pairsift.sampling.groups import contradictions, group_pairs, linked_pairs
from pairsift.sampling.options import SplitOptions
from pairsift.sampling.splits import split_pairs, without_scarce_side_labels
from pairsift.storage.cache import TABLE, cached, code_version
from pairsift.storage.files import file_digest

log = logging.getLogger(__name__)


def read_labelled_pairs(
    files: list[Path], event_model: EventModel, task: TaskName, read: ReadOptions, events: EventOptions
) -> tuple[pd.DataFrame, InputSummary]:
    """Pairs as the files list them, or as reviews tell them, or as a tracker links them."""
    names = ", ".join(file.name for file in files)
    reading = read_training(files, read, task)
    account = reading.summary()
    if reading.kind == "reviews":
        pairs = _action_problem_pairs(reading.table, event_model, events)
        account["funnel"] = pairs.attrs.pop("funnel")
    elif reading.kind == "reports":
        pairs = linked_pairs(reading.table)
    else:
        pairs = reading.table
    if pairs.empty:
        lacks = "tells an action and the problem that followed it" if reading.kind == "reviews" else "links to another"
        raise PairsiftError(f"No pairs found in {names}: none of its {len(reading.table):,} {reading.kind} {lacks}.")

    texts = pairs[["text_a", "text_b"]].map(prepared, task=TASKS[task])
    if task == "stories":  # pairs cut from reviews elsewhere reach the report too
        texts = texts.apply(mask_contacts)
    labelled = texts.join(pairs[["label", "group", "source"]]).reset_index(drop=True)
    return labelled, {"files": names, "reading": account}


def split_into_folds(
    labelled: pd.DataFrame, reading: InputSummary, task: TaskName, split: SplitOptions, folds: int | None, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, IngestSummary]:
    """The pair table, and the pairs that the file labels in two ways."""
    pairs = group_pairs(labelled, TASKS[task], split)
    repeats = len(labelled) - len(pairs)
    pairs = without_scarce_side_labels(pairs, TASKS[task], split)
    pairs = pairs.assign(given_label=pairs["label"], origin="original", parent="", method="")
    try:
        *test_folds, final_fold = split_pairs(pairs, TASKS[task], folds, split, seed)
    except PairsiftError as error:
        raise PairsiftError(f"Cannot train on {reading['files']}: {error}.") from error
    numbered = [rows.assign(fold=number) for number, rows in enumerate(test_folds)]
    table = pair_table(final_fold.assign(fold=FINAL_FOLD), *numbered)

    disputed = contradictions(pairs, TASKS[task])
    log.info("%d pairs; %d repeats dropped; %d rows contradict another", len(pairs), repeats, len(disputed))
    summary: IngestSummary = {
        **reading,
        "labels": pairs["label"].value_counts().to_dict(),
        "split_by": split.by,
        "seed": seed,
        "rows": count_rows(table),
        "figures": {"ingest": {"pairs": len(pairs), "repeats_dropped": repeats, "contradictory_rows": len(disputed)}},
    }
    return table, disputed, summary


def _action_problem_pairs(reviews: pd.DataFrame, model: EventModel, options: EventOptions) -> pd.DataFrame:
    """Sweeps read the same reviews for every trial, and even from cached tags extraction takes a while."""

    def extract_pairs() -> pd.DataFrame:
        from pairsift.events.extract import extract

        extraction = extract(reviews, options, model=model)
        names = {"action": "text_a", "problem": "text_b", "review_id": "group", "app": "source"}
        pairs = extraction.pairs[list(names)].rename(columns=names).assign(label="related")
        pairs.attrs["funnel"] = extraction.funnel
        return pairs

    label_files = expand([Path(options.labels_file)]) if options.labels_file else []
    labels = [file_digest(file) for file in label_files]
    weights = [
        fingerprint(options.checkpoint),
        runtime_identity(model.encoder.checkpoint, model.encoder.kind),
        model.head,
    ]
    key = ("extracted", reviews, options, labels, weights, code_version())
    return cached(key, extract_pairs, TABLE)
