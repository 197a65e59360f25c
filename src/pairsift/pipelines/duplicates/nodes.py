"""Nodes of `duplicates`."""

import logging
from datetime import date
from pathlib import Path

import pandas as pd

from pairsift.llm.options import LlmOptions
from pairsift.llm.teaching import labelled_pairs
from pairsift.llm.usage import UsageSummary
from pairsift.models.classifier import Classifier
from pairsift.models.ranker import Ranker
from pairsift.pipelines.summaries import scan_summary
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import ReadingSummary
from pairsift.readers.reports import read_reports
from pairsift.review.learning.pool import Pool
from pairsift.review.learning.summary import LearningSummary, learn_from_marks
from pairsift.runs.records import Summary
from pairsift.scans.duplicates.history import in_filing_order
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.scan import DuplicateScan, list_findings
from pairsift.scans.duplicates.scoring import Scoring, best_first, score_candidates
from pairsift.scans.duplicates.second_opinion import combine, pick_originals
from pairsift.web.duplicates import duplicates_page

result_log = logging.getLogger("pairsift.result")


def read_report_files(
    files: list[Path], options: ReadOptions, since: date | None
) -> tuple[pd.DataFrame, ReadingSummary]:
    """The reports, and an account of the rows that were skipped."""
    reading = read_reports(files, options, exact_dates=since is not None)
    return reading.table, reading.summary()


def score_report_candidates(
    reports: pd.DataFrame, model: Ranker | Classifier, options: DuplicateOptions, top: int | None, since: date | None
) -> pd.DataFrame:
    """The best earlier candidates of each report, or of each filed from `since` on, with their scores."""
    return score_candidates(reports, options, model, top, _timestamp(since))


def ask_about_reports(
    reports: pd.DataFrame, scored: pd.DataFrame, options: DuplicateOptions, llm: LlmOptions
) -> tuple[pd.DataFrame, pd.DataFrame, UsageSummary]:
    """The pairs with a language model's picks, and its verdicts as labels. Without one, the pairs pass through."""
    if not llm.model:
        return scored, pd.DataFrame(), {}
    verdicts, usage = pick_originals(in_filing_order(reports), scored, llm)
    combined = combine(scored, verdicts, options.threshold, llm.weight)
    return combined, labelled_pairs(verdicts, ["duplicate"], llm.model), usage.summary()


def adapt_duplicates_to_marks(
    reports: pd.DataFrame,
    scored: pd.DataFrame,
    model: Ranker | Classifier,
    marks: pd.DataFrame,
    options: DuplicateOptions,
) -> tuple[pd.DataFrame, LearningSummary, Pool]:
    """The pairs with the scores that a reviewer's `marks` teach, and the pool from which a review goes on."""
    if isinstance(model, Ranker):
        thresholds = Scoring(options, model).thresholds(len(reports))._asdict()
    else:
        thresholds = {"duplicate": model.calibration.threshold or 0.5}
    pairs = scored.rename(columns={"newer": "a", "older": "b"})
    pool = Pool.of("duplicates", in_filing_order(reports), pairs, thresholds)
    adapted, summary = learn_from_marks(pool, scored, marks)
    return best_first(adapted), summary, pool


def list_duplicate_findings(
    reports: pd.DataFrame,
    scored: pd.DataFrame,
    model: Ranker | Classifier,
    marks: pd.DataFrame,
    options: DuplicateOptions,
    top: int | None,
    since: date | None,
) -> DuplicateScan:
    """The findings, less the pairs that a reviewer's `marks` have settled."""
    return list_findings(reports, scored, options, top, model, marks, _timestamp(since))


def report_duplicates(
    scan: DuplicateScan, reports: pd.DataFrame, reading: ReadingSummary, usage: UsageSummary, learning: LearningSummary
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, str, Summary]:
    """The findings as a table, as a sheet for review, as a sheet of clusters and as a page."""
    result_log.info("%d pairs to review", len(scan.pairs))
    page = duplicates_page(scan, reports, reading, usage, learning)
    return scan.pairs, scan.pairs, scan.clusters, page, scan_summary(reading, {**scan.summary, **learning})


def _timestamp(day: date | None) -> pd.Timestamp | None:
    return pd.Timestamp(day) if day else None
