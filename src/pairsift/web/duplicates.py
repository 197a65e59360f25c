"""The page of a scan for duplicate reports."""

from dataclasses import dataclass
from functools import cache

import pandas as pd

from pairsift.core.masking import mask, mask_table
from pairsift.llm.usage import UsageSummary
from pairsift.readers.reading import ReadingSummary
from pairsift.review.learning.summary import LearningSummary
from pairsift.scans.duplicates.scan import DuplicateScan
from pairsift.web.page import render

MOST_ROWS = 1000  # of each table
MOST_MEMBERS = 100  # of a cluster


@dataclass(frozen=True)
class _Report:
    id: str
    title: str
    body: str
    created: str
    state: str  # its status and resolution
    url: str


@dataclass(frozen=True)
class _Cluster:
    size: int
    members: list[_Report]  # from the oldest


@dataclass(frozen=True)
class _Row:
    """A pair. For a cluster it is the best one, and stands for the others."""

    label: str
    score: float
    reason: str
    is_linked: bool
    is_regression: bool
    newer: _Report
    older: _Report
    cluster: _Cluster | None


def duplicates_page(
    scan: DuplicateScan,
    reports: pd.DataFrame,
    reading: ReadingSummary,
    llm: UsageSummary | None = None,
    learning: LearningSummary | None = None,
) -> str:
    """A row for each cluster of duplicates, then the other listed pairs. `reading` is the reader's summary."""
    by_id = reports.set_index("id")
    cluster_of = scan.clusters.set_index("id")["cluster"]
    members_of = scan.clusters.groupby("cluster")["id"].agg(list)

    @cache
    def report(identifier: str) -> _Report:
        return _report(identifier, by_id.loc[identifier])

    def cluster(number: int) -> _Cluster:
        return _Cluster(len(members_of[number]), list(map(report, members_of[number][:MOST_MEMBERS])))

    def rows(pairs: pd.DataFrame) -> list[_Row]:
        return [
            _Row(
                label=pair.label,
                score=pair.score,
                reason=pair.reason,
                is_linked=pair.id_b in by_id["duplicates"][pair.id_a].split(),
                is_regression=pair.possible_regression,
                newer=report(pair.id_a),
                older=report(pair.id_b),
                cluster=cluster(cluster_of[pair.id_a]) if pair.label == "duplicate" else None,
            )
            for pair in mask_table(pairs.head(MOST_ROWS)).assign(id_a=pairs["id_a"], id_b=pairs["id_b"]).itertuples()
        ]

    is_duplicate = scan.pairs["label"] == "duplicate"
    numbers = scan.pairs.loc[is_duplicate, "id_a"].map(cluster_of)
    best_of_clusters = scan.pairs.loc[numbers.drop_duplicates().index]
    confirmed = members_of.index.difference(numbers)
    return render(
        "duplicates.html",
        findings=rows(best_of_clusters),
        open_clusters=len(best_of_clusters),
        others=rows(scan.pairs[~is_duplicate]),
        listed_others=int((~is_duplicate).sum()),
        confirmed=[cluster(number) for number in confirmed[:MOST_ROWS]],
        summary=scan.summary,
        reading=reading,
        llm=llm,
        learning=learning,
    )


def _report(identifier: str, row: pd.Series) -> _Report:
    title, _, body = mask(f"{row['title']}\n{row['body']}").partition("\n")  # together, as a secret may span both
    created = "" if pd.isna(row["created"]) else f"{row['created']:%Y-%m-%d}"
    state = ", ".join(filter(None, [row["status"], row["resolution"]]))
    url = row["url"] if row["url"].startswith(("https://", "http://")) else ""
    return _Report(identifier, title or body[:200], body, created, state, url)
