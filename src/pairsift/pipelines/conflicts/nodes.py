"""Nodes of `conflicts`."""

import logging
from pathlib import Path

import pandas as pd

from pairsift.llm.options import LlmOptions
from pairsift.llm.teaching import labelled_pairs
from pairsift.llm.usage import UsageSummary
from pairsift.models.classifier import Classifier
from pairsift.pipelines.summaries import scan_summary
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import ReadingSummary
from pairsift.readers.requirements import read_requirements
from pairsift.review.learning.pool import Pool
from pairsift.review.learning.summary import LearningSummary, learn_from_marks
from pairsift.runs.records import Summary
from pairsift.scans.conflicts.candidates import find_candidates, retriever_of
from pairsift.scans.conflicts.languages import judgeable, require_english
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.conflicts.scan import ConflictScan, list_findings, score_candidates
from pairsift.scans.conflicts.second_opinion import combine, read_lists
from pairsift.web.conflicts import conflicts_page

result_log = logging.getLogger("pairsift.result")


def read_requirement_files(files: list[Path], options: ReadOptions) -> tuple[pd.DataFrame, ReadingSummary]:
    """The requirements, and an account of the rows that were skipped."""
    reading = read_requirements(files, options)
    return reading.table, reading.summary()


def find_requirement_candidates(
    requirements: pd.DataFrame, model: Classifier, options: ConflictOptions
) -> pd.DataFrame:
    """The pairs that may be about one thing."""
    return find_candidates(requirements, options, retriever_of(model))


def score_requirement_candidates(
    requirements: pd.DataFrame,
    candidates: pd.DataFrame,
    model: Classifier,
    options: ConflictOptions,
    own_model: str | None,
) -> pd.DataFrame:
    """Every candidate with the model's label and score. The bundled model is given only English."""
    return score_candidates(
        requirements, candidates if own_model else judgeable(candidates, requirements), model, options
    )


def ask_about_requirements(
    requirements: pd.DataFrame, scored: pd.DataFrame, options: ConflictOptions, llm: LlmOptions, own_model: str | None
) -> tuple[pd.DataFrame, pd.DataFrame, UsageSummary]:
    """The pairs with a language model's findings, and its verdicts as labels. Without one, the pairs pass through."""
    if not llm.model:
        if not own_model:
            require_english(requirements)
        return scored, pd.DataFrame(), {}
    verdicts, usage = read_lists(requirements, scored, options, llm)
    combined = combine(requirements, scored, verdicts, options.threshold, llm.weight)
    return combined, labelled_pairs(verdicts, ["conflict", "duplicate"], llm.model), usage.summary()


def adapt_conflicts_to_marks(
    requirements: pd.DataFrame, scored: pd.DataFrame, model: Classifier, marks: pd.DataFrame, options: ConflictOptions
) -> tuple[pd.DataFrame, LearningSummary, Pool]:
    """The pairs with the scores that a reviewer's `marks` teach, and the pool from which a review goes on."""
    own = model.calibration.threshold or 0.5
    pool = Pool.of("conflicts", requirements, scored, {"conflict": options.threshold or own, "duplicate": own})
    return *learn_from_marks(pool, scored, marks), pool


def list_conflicts(
    requirements: pd.DataFrame,
    scored: pd.DataFrame,
    model: Classifier,
    marks: pd.DataFrame,
    options: ConflictOptions,
    top: int | None,
) -> ConflictScan:
    """The findings, less the pairs that a reviewer's `marks` have settled."""
    return list_findings(requirements, scored, model, options, top, marks)


def report_conflicts(
    scan: ConflictScan, reading: ReadingSummary, usage: UsageSummary, learning: LearningSummary
) -> tuple[pd.DataFrame, pd.DataFrame, str, Summary]:
    """The findings as a table, as a sheet for review and as a page."""
    result_log.info("%d pairs to review", len(scan.pairs))
    page = conflicts_page(scan, reading, usage, learning)
    return scan.pairs, scan.pairs, page, scan_summary(reading, {**scan.summary, **learning})
