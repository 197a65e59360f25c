"""Nodes of `stories`."""

import logging
from pathlib import Path

import pandas as pd

from pairsift.events.extract import Extraction, extract
from pairsift.events.models import EventModel
from pairsift.events.options import EventOptions
from pairsift.llm.options import LlmOptions
from pairsift.llm.usage import UsageSummary
from pairsift.models.classifier import Classifier
from pairsift.models.problem_encoder import ProblemEncoder
from pairsift.pipelines.summaries import scan_summary
from pairsift.readers.language import is_english
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import ReadingSummary
from pairsift.readers.reviews import read_reviews
from pairsift.runs.records import Summary
from pairsift.scans.stories.grouping import group_mentions
from pairsift.scans.stories.groups import ProblemGroups
from pairsift.scans.stories.mentions import Mentions, find_mentions
from pairsift.scans.stories.options import StoryOptions
from pairsift.scans.stories.scan import StoryScan, rank_problems
from pairsift.scans.stories.second_opinion import revise_groups
from pairsift.web.stories import stories_page

result_log = logging.getLogger("pairsift.result")


def read_review_files(files: list[Path], options: ReadOptions) -> tuple[pd.DataFrame, ReadingSummary]:
    """The reviews, each flagged if it is in `english`, and an account of the rows that were skipped."""
    reading = read_reviews(files, options)
    return reading.table.assign(english=is_english(reading.table["text"])), reading.summary()


def extract_events(reviews: pd.DataFrame, model: EventModel, options: EventOptions) -> Extraction:
    """The English reviews' problems, each with the action that led to it if the review tells one."""
    return extract(reviews[reviews["english"]], options, all_problems=True, model=model)


def encode_problems(events: Extraction, reviews: pd.DataFrame, encoder: ProblemEncoder) -> Mentions:
    """A vector for each extracted problem, and for each other review that complains."""
    return find_mentions(events, reviews, encoder)


def group_and_name_problems(
    mentions: Mentions, known: ProblemGroups | None, encoder: ProblemEncoder, similarity: float | None
) -> ProblemGroups:
    """The groups, which go on from those that the output folder knows."""
    return group_mentions(mentions, known, encoder, similarity)


def ask_about_groups(
    mentions: Mentions, groups: ProblemGroups, reviews: pd.DataFrame, listed: int, llm: LlmOptions
) -> tuple[ProblemGroups, UsageSummary]:
    """The groups as a language model names, merges and splits them. Without one, they pass through."""
    if not llm.model:
        return groups, {}
    revised, usage = revise_groups(mentions, groups, reviews, listed, llm)
    return revised, usage.summary()


def rank_and_compare_problems(
    mentions: Mentions,
    groups: ProblemGroups,
    reviews: pd.DataFrame,
    encoder: ProblemEncoder,
    model: Classifier | None,
    options: StoryOptions,
) -> tuple[StoryScan, ProblemGroups]:
    """The findings, and the groups to keep for the next scan."""
    return rank_problems(mentions, groups, reviews, encoder, options, model), groups


def tabulate_problems(scan: StoryScan) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The action-problem pairs and all the problems, each as a table and as a sheet."""
    return scan.stories, scan.stories, scan.problems, scan.problems


def report_stories(scan: StoryScan, reading: ReadingSummary, usage: UsageSummary) -> tuple[str, Summary]:
    """The findings as a page, and in figures."""
    result_log.info("%d problems, and %d action-problem pairs", scan.funnel["problem_groups"], len(scan.stories))
    return stories_page(scan, reading, usage), scan_summary(reading, scan.funnel)
