"""The page that an app team reads: one ranked list of problems, and what is new among them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pairsift.core.masking import mask
from pairsift.llm.usage import UsageSummary
from pairsift.readers.reading import ReadingSummary
from pairsift.scans.stories.scan import StoryScan
from pairsift.scans.stories.trends import Jump, release_order
from pairsift.web.page import render
from pairsift.web.story_charts import Trend, trends

MOST_RISING = 8
MOST_CHANGES = 10  # of each kind


@dataclass(frozen=True)
class _Quote:
    pieces: list[tuple[str, str | None]]  # each with its role, if it is the action or the problem
    source: str


@dataclass(frozen=True)
class _Row:
    group: int
    app: str
    name: str
    vague: bool
    reviews: int
    total: int  # of its app's reviews
    actions: list[tuple[str, int]]  # each with its reviews
    quotes: list[_Quote]
    slices: list[tuple[int, int]]  # each slice in which it is told, with its reviews there
    trend: Trend | None
    jump: Jump | None
    jump_quotes: list[_Quote]
    change: str | None  # since the last scan


def stories_page(scan: StoryScan, reading: ReadingSummary, llm: UsageSummary | None = None) -> str:
    """A self-contained page, whose size depends on the number of groups listed and not on the number of reviews."""
    rows = _rows(scan)
    rising = scan.jumps.loc[scan.jumps["state"] == "rising", "group"]
    slices = scan.slices.assign(app=scan.slices["app"].map(mask), version=scan.slices["version"].map(mask))
    return render(
        "stories.html",
        reading=reading,
        llm=llm,
        funnel=scan.funnel,
        apps=_values(scan.slices["app"]),
        app_count=scan.slices["app"].nunique(),
        months=_values(scan.slices["month"]),
        slices=sorted(slices.reset_index(names="number").to_dict("records"), key=_newest_last),
        comparable=not scan.bars.empty,
        rows=list(rows.values()),
        rising=[rows[group] for group in rising.head(MOST_RISING)],
        rising_count=len(rising),
        changes={change: list(part.itertuples()) for change, part in scan.changes.groupby("change")},
        most_changes=MOST_CHANGES,
        dismissed=list(scan.dismissed.itertuples()),
    )


def _rows(scan: StoryScan) -> dict[int, _Row]:
    """The listed groups in their order, by number."""
    totals = scan.slices.groupby("app")["total"].sum().to_dict()
    actions, quotes, slices = _by_group(scan.actions), _by_group(scan.quotes), _by_group(scan.slice_counts)
    trend_of = trends(scan.listed, scan.bars, scan.bar_counts)
    jumps = {jump.group: Jump(*jump) for jump in scan.jumps.itertuples(index=False)}
    jump_quotes = _by_group(scan.jump_quotes)
    changes = scan.changes.set_index("group")["change"].to_dict()
    return {
        row.group: _Row(
            **row._asdict(),
            total=totals[row.app],
            actions=[(each.action, each.reviews) for each in actions[row.group]],
            quotes=[_quote(each) for each in quotes[row.group]],
            slices=[(each.slice, each.reviews) for each in slices[row.group]],
            trend=trend_of.get(row.group),
            jump=jumps.get(row.group),
            jump_quotes=[_quote(each) for each in jump_quotes[row.group]],
            change=changes.get(row.group),
        )
        for row in scan.listed.itertuples(index=False)
    }


def _by_group(table: pd.DataFrame) -> defaultdict[int, list[Any]]:
    rows = defaultdict(list)
    for row in table.itertuples(index=False):
        rows[row.group].append(row)
    return rows


def _values(column: pd.Series) -> list[str]:
    return sorted(set(column) - {""})


def _newest_last(slice_: dict[str, Any]) -> tuple:
    return release_order(slice_["version"])


def _quote(row: Any) -> _Quote:
    """A quote in pieces, so that the template can mark its action and problem and still escape all of it."""
    roles = {phrase: role for role, phrase in (("action", row.action), ("problem", row.problem)) if phrase}
    any_phrase = "|".join(map(re.escape, roles))
    pieces = re.split(f"({any_phrase})", row.quote) if roles else [row.quote]
    date = "" if pd.isna(row.date) else pd.Timestamp(row.date).strftime("%Y-%m-%d")
    source = [row.version, date, f"review {row.review_id}"]
    return _Quote([(piece, roles.get(piece)) for piece in pieces], ", ".join(filter(None, source)))
