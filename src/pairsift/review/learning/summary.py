"""What a scan tells of the marks that it learnt from."""

import logging
from typing import TypedDict

import pandas as pd

from pairsift.core.masking import mask
from pairsift.review.learning.learner import Learner
from pairsift.review.learning.pool import Pool, chance_columns
from pairsift.review.rows import IDS, MARK

log = logging.getLogger(__name__)


class LearningSummary(TypedDict):
    """For the page and for MLflow."""

    marks_used: int
    findings_dropped: int  # unmarked pairs that the model alone would have listed
    findings_added: int
    doubtful_marks: list[dict[str, str]]  # id_a, id_b, reviewed_label and suggested_label


def learn_from_marks(pool: Pool, scored: pd.DataFrame, marks: pd.DataFrame) -> tuple[pd.DataFrame, LearningSummary]:
    """The table that the pool was made of, with the labels and chances that the marks lead to."""
    adapted = Learner(pool).adapt(marks)
    finding_labels = list(chance_columns(pool.task))  # most of a tracker's related pairs are never listed
    was_found, is_found = (
        pairs["label"].isin(finding_labels) & ~adapted.is_marked for pairs in (pool.pairs, adapted.every_pair)
    )
    doubtful = adapted.doubtful[[*IDS, MARK, "suggested_label"]]
    summary = LearningSummary(
        marks_used=adapted.marks_used,
        findings_dropped=int((was_found & ~is_found).sum()),
        findings_added=int((is_found & ~was_found).sum()),
        doubtful_marks=doubtful.map(mask).to_dict("records"),
    )
    if adapted.marks_used:
        log.info(
            "Learnt from the marks (%(marks_used)d): findings dropped %(findings_dropped)d, added %(findings_added)d",
            summary,
        )
    if len(doubtful):
        log.info("Marks that disagree with the rest: %d. The report lists them.", len(doubtful))
    changed = ["label", *chance_columns(pool.task).values()]
    return scored.assign(**{column: adapted.every_pair[column].array for column in changed}), summary
