"""Nodes of `conflicts`."""

import logging
from pathlib import Path

import pandas as pd

from pairsift.models.classifier import Classifier
from pairsift.pipelines.summaries import scan_summary
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import ReadingSummary
from pairsift.readers.requirements import read_requirements
from pairsift.runs.records import Summary
from pairsift.scans.conflicts.candidates import find_candidates, retriever_of
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.conflicts.scan import ConflictScan, list_findings, score_candidates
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
    requirements: pd.DataFrame, candidates: pd.DataFrame, model: Classifier, options: ConflictOptions
) -> pd.DataFrame:
    """Every candidate with the model's label and score."""
    return score_candidates(requirements, candidates, model, options)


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


def report_conflicts(scan: ConflictScan, reading: ReadingSummary) -> tuple[pd.DataFrame, pd.DataFrame, str, Summary]:
    """The findings as a table, as a sheet for review and as a page."""
    result_log.info("%d pairs to review", len(scan.pairs))
    return scan.pairs, scan.pairs, conflicts_page(scan, reading), scan_summary(reading, scan.summary)
