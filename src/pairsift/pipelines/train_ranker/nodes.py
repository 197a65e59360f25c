"""Nodes of `train_ranker`."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.markup import clean_report
from pairsift.encoders.checkpoints import ENCODER
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.features.prose import MAX_TOKENS, prose
from pairsift.models.ranker import Ranker
from pairsift.models.report_encoder import ReportEncoder, fit_bridge
from pairsift.models.storage import bundled_ranker
from pairsift.readers.labels import PAIR_LABELS, read_labels
from pairsift.readers.options import ReadOptions
from pairsift.readers.pair_rows import ID_PAIRS, PAIRS
from pairsift.readers.pairs import holds_pairs, pairs_from
from pairsift.readers.reports import reports_from
from pairsift.readers.tables import load_tables
from pairsift.readers.trackers import REPORTS
from pairsift.runs.records import Summary
from pairsift.scans.duplicates.examples import NOT_FEATURES, tracker_examples, with_some_links_hidden
from pairsift.scans.duplicates.history import in_filing_order, links
from pairsift.scans.duplicates.options import DuplicateOptions, RankerOptions
from pairsift.scans.duplicates.recall import ranking_metrics

LEAST_LINKED_REPORTS = 20
LEAST_TUNING_REPORTS = 100
FOLDS = 3
BRIDGE_TEXTS = 400  # titles of each tracker
STRANGE_TITLES = 100  # of each tracker, which serve as queries without an original in the others
result_log = logging.getLogger("pairsift.result")


def read_trackers(files: list[Path], options: ReadOptions) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The trackers' reports, the pairs of them that files of ids label, and the texts that the encoder is tuned on.

    Those are the reports, and the two sides of each duplicate in any files of text pairs.
    """
    tables = load_tables(files, options, [*PAIRS.names, *REPORTS.names])
    trackers = [table for table in tables if not holds_pairs(table, options)]
    reports = reports_from(trackers or tables, options).table
    if (count := links(in_filing_order(reports))["newer"].nunique()) < LEAST_LINKED_REPORTS:
        raise PairsiftError(f"A ranker needs {LEAST_LINKED_REPORTS} reports that link to an earlier one, not {count}.")
    # The trackers' links are kept from the encoder, or the ranker would find its vectors too good to be true.
    # So are small trackers among large ones, in which the ranker meets text that the encoder has never seen.
    sizes = reports.groupby("tracker")["id"].transform("size")
    taught = reports[sizes >= min(LEAST_TUNING_REPORTS, sizes.max())]
    texts = [taught[["title", "body", "tracker"]].assign(group=taught["id"])]
    judged = [pd.DataFrame(columns=["id_a", "id_b", "label"], dtype="str")]
    for table in tables:
        if PAIRS.fits(table, options):
            texts.append(_paired_reports(pairs_from([table], options, "duplicates").table, table.file))
        elif ID_PAIRS.fits(table, options):
            match = ID_PAIRS.match(table, options)
            labels = read_labels(match, PAIR_LABELS["duplicates"])
            judged.append(pd.DataFrame({"id_a": match["id_a"], "id_b": match["id_b"], "label": labels})[labels != ""])
    return reports, pd.concat(judged, ignore_index=True), pd.concat(texts, ignore_index=True)


def prepare_ranker(texts: pd.DataFrame, options: DuplicateOptions, training: RankerOptions, seed: int) -> Ranker:
    """What training goes on from: the bundled ranker, or one that has only an encoder."""
    if not (training.from_scratch or options.encoder):
        return bundled_ranker()
    encoder = ReportEncoder(options.encoder or ENCODER)
    if training.from_scratch:
        encoder = ReportEncoder(_trained_encoder(texts, encoder.english.checkpoint, training, seed))
    if options.multilingual:
        titles = texts.sample(frac=1, random_state=seed).groupby("tracker").head(BRIDGE_TEXTS)["title"]
        encoder = ReportEncoder(encoder.english, fit_bridge(encoder.english, titles.map(prose).tolist()))
    return Ranker.untrained(encoder)


def label_report_candidates(
    reports: pd.DataFrame, judged: pd.DataFrame, start: Ranker, options: DuplicateOptions, seed: int
) -> pd.DataFrame:
    """The examples of each tracker that has links. Reports without a link stay in, or the ranker would flag all."""
    tables = []
    earlier_queries = 0
    largest = reports["tracker"].value_counts().max()
    titled = reports[reports["title"] != ""].sample(frac=1, random_state=seed)
    titles_by_tracker = titled.groupby("tracker").head(STRANGE_TITLES).set_index("tracker")["title"]
    for name, tracker in reports.groupby("tracker"):
        if len(links(in_filing_order(tracker))):
            other_titles = titles_by_tracker.drop(name, errors="ignore")
            examples = tracker_examples(tracker, judged, other_titles, start.encoder, options.candidates, seed)
            # Or the large trackers would decide every score, and those in a small one would be too low.
            weight = examples["weight"] * np.cbrt(largest / len(tracker))
            tables.append(examples.assign(tracker=name, weight=weight, query=examples["query"] + earlier_queries))
            earlier_queries += examples["query"].nunique()
    if not tables:
        raise PairsiftError("A ranker needs links between the reports of one tracker, and all these join two.")
    return pd.concat(tables, ignore_index=True)


def measure_on_unseen_reports(
    examples: pd.DataFrame, reports: pd.DataFrame, start: Ranker, seed: int
) -> tuple[dict[str, dict[str, float]], Summary]:
    """How often the original comes first, and in the top ten, for reports that the weights were not fitted on."""
    metrics = {}
    for is_held_out, tests in _held_out_parts(examples, reports):
        ranker = fit_on_all_trackers(examples[~is_held_out], start, seed)
        for name, (filed, queries) in tests.items():
            scored = filed.assign(score=ranker.scores(filed.assign(duplicated_before=False), []))
            metrics[name] = found = ranking_metrics(scored, queries, ranker.thresholds_for(filed["newer"].max()))
            result_log.info("%s: first for %.3f, in the top ten for %.3f", name, found["first"], found["top_10"])
    return metrics, {"figures": dict(metrics)}


def fit_on_all_trackers(examples: pd.DataFrame, start: Ranker, seed: int) -> Ranker:
    from pairsift.models.ranker_training import fit_ranker

    features = examples.columns.drop(NOT_FEATURES).tolist()
    return fit_ranker(start, with_some_links_hidden(examples, seed), features, seed)


def _trained_encoder(texts: pd.DataFrame, checkpoint: str, training: RankerOptions, seed: int) -> TrainedNetwork:
    from pairsift.models.report_distilling import distil_report_encoder
    from pairsift.models.report_tuning import as_prose, tune_report_encoder

    texts = as_prose(texts)
    encoder = tune_report_encoder(texts, checkpoint, seed)
    if training.layers and training.layers < len(encoder.layers):
        encoder = distil_report_encoder(encoder, texts, training.layers, training.epochs, seed)
    return TrainedNetwork.of(encoder, "encoder", MAX_TOKENS)


def _held_out_parts(
    examples: pd.DataFrame, reports: pd.DataFrame
) -> Iterator[tuple[pd.Series, dict[str, tuple[pd.DataFrame, int]]]]:
    """Which examples to leave out, and by name the filed reports among them and how many have an original.

    Trackers are left out in `FOLDS` groups. Of a single one, the later third is.
    """
    filed = examples[examples["kind"] == "filed"]
    linked = {
        name: links(in_filing_order(rows))["newer"].drop_duplicates() for name, rows in reports.groupby("tracker")
    }
    names = sorted(filed["tracker"].unique(), key=lambda name: len(linked[name]))
    if len(names) == 1:
        last = linked[names[0]].quantile(2 / 3)
        later = filed[filed["newer"] > last], int((linked[names[0]] > last).sum())
        # The other kinds of query are made from the whole tracker.
        yield (examples["kind"] != "filed") | (examples["newer"] > last), {"later reports": later}
        return
    for fold in (names[first::FOLDS] for first in range(min(FOLDS, len(names)))):
        tests = {name: (filed[filed["tracker"] == name], len(linked[name])) for name in fold}
        yield examples["tracker"].isin(fold), tests


def _paired_reports(pairs: pd.DataFrame, file: str) -> pd.DataFrame:
    """The two reports of each duplicate pair, with one `group`."""
    duplicates = pairs[pairs["label"] == "duplicate"]
    parts = pd.concat([duplicates["text_a"], duplicates["text_b"]]).map(clean_report).str.partition("\n")
    groups = [f"{file} {row}" for row in parts.index]
    return pd.DataFrame({"title": parts[0], "body": parts[2], "tracker": file, "group": groups})
