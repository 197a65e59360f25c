"""The page of a scan for conflicts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pairsift.core.masking import mask_table
from pairsift.llm.usage import UsageSummary
from pairsift.readers.reading import ReadingSummary
from pairsift.review.learning.summary import LearningSummary
from pairsift.sampling.groups import components
from pairsift.scans.conflicts.scan import ConflictScan
from pairsift.web.page import render
from pairsift.web.word_diff import Marked, word_diff

MOST_ROWS = 1000


@dataclass(frozen=True)
class _Side:
    id: str
    pieces: Marked


def conflicts_page(
    scan: ConflictScan,
    reading: ReadingSummary,
    llm: UsageSummary | None = None,
    learning: LearningSummary | None = None,
) -> str:
    """The open findings, and the conflicts that people have confirmed. `reading` is the reader's summary."""
    return render(
        "conflicts.html",
        rows=_rows(grouped(scan.pairs.head(MOST_ROWS))),
        listed=len(scan.pairs),
        confirmed=_rows(pd.DataFrame(scan.summary.get("confirmed_pairs", []))),
        summary=scan.summary,
        reading=reading,
        llm=llm,
        learning=learning,
    )


def grouped(pairs: pd.DataFrame) -> pd.DataFrame:
    """Findings that share a requirement side by side, each group where its best one stood, with `group_size`."""
    if pairs.empty:
        return pairs
    group_of = components(pairs["id_a"].tolist(), pairs["id_b"].tolist())
    group, _ = pd.factorize(pairs["id_a"].map(group_of))
    pairs = pairs.assign(group=group + 1, group_size=np.bincount(group)[group])
    return pairs.sort_values("group", kind="stable")


def _rows(pairs: pd.DataFrame) -> list[dict[str, Any]]:
    rows = mask_table(pairs).to_dict("records")  # first, because the texts are about to be cut into words
    for row in rows:
        pieces_a, pieces_b = word_diff(row["text_a"], row["text_b"])
        row["sides"] = [_Side(row["id_a"], pieces_a), _Side(row["id_b"], pieces_b)]
    return rows
