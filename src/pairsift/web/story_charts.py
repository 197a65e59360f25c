"""The bars of the stories page: how often a group is told in each of its app's versions, months or weeks."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Bar:
    number: int
    label: str  # a period, or a range of them
    reviews: int  # that tell the group
    total: int

    @property
    def rate(self) -> float:
        return self.reviews / self.total


@dataclass(frozen=True)
class Trend:
    by: str  # version, month or week
    bars: list[Bar]  # from oldest to newest

    @property
    def peak(self) -> float:
        return max(bar.rate for bar in self.bars) or 1


def trends(listed: pd.DataFrame, bars: pd.DataFrame, bar_counts: pd.DataFrame) -> dict[int, Trend]:
    """The trend of each listed group whose app has several periods, from the scan's tables of those names."""
    table = listed[["group", "app"]].merge(bars).merge(bar_counts, how="left").fillna({"reviews": 0})
    table["label"] = table["first"].where(table["first"] == table["last"], table["first"] + " to " + table["last"])
    by_group: dict[int, Trend] = {}
    for row in table.sort_values("bar", kind="stable").itertuples():
        trend = by_group.setdefault(row.group, Trend(row.by, []))
        trend.bars.append(Bar(row.bar, row.label, int(row.reviews), row.total))
    return by_group
