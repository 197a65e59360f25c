"""How each group's rate moves over an app's releases, and which groups jumped by more than chance explains."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from pairsift.scans.stories.options import StoryOptions

LEAST_REVIEWS = 3
LEAST_MONTHS = 3  # an export that touches fewer, and has no versions, is compared by week
MOST_BARS = 12
RECENT_PERIODS = 3  # a rise is news if it began in one of the last so many, or within the latest half of the reviews
SURE_FALL = 0.1  # the p-value under which a jump counts as over
SMALL_PERIOD = 5  # reviews; a smaller period hardly adds to the chances of a false alarm


class Jump(NamedTuple):
    """The run of periods in which a group stands out most from all those before."""

    group: int
    by: str  # version, month or week
    first: str
    last: str
    first_bar: int
    reviews: int
    total: int
    reviews_before: int
    total_before: int
    p_value: float
    state: str  # "rising" if it is recent and goes on, "settled" if it has gone on for long, or "over"


def with_periods(reviews: pd.DataFrame) -> pd.DataFrame:
    """The reviews that can be compared, with their `period`, its `order` in their app, and its `bar` in a chart.

    `by` says what a period is: a version, or for an app whose reviews mostly have none, a month or a week.
    """
    apps = [_periods_of_app(app) for _, app in reviews[["app", "version", "date"]].groupby("app")]
    none = pd.DataFrame(columns=["app", "by", "period", "order", "bar"]).astype({"order": int, "bar": int})
    comparable = [app for app in apps if app["order"].nunique() > 1]
    return pd.concat(comparable) if comparable else none


def bar_totals(periods: pd.DataFrame) -> pd.DataFrame:
    """A row for each `app` and `bar`, with its `first` and `last` period and its `total` of reviews."""
    bars = periods.sort_values("order").groupby(["app", "bar"], as_index=False)
    return bars.agg(by=("by", "first"), first=("period", "first"), last=("period", "last"), total=("order", "size"))


def find_jumps(told: pd.DataFrame, periods: pd.DataFrame, options: StoryOptions) -> pd.DataFrame:
    """A table of `Jump`, the clearest first. `told` has a `row` of `periods` for each review of each `group`.

    Fisher's exact test, corrected for the periods searched, and by Benjamini and Hochberg's method for the groups.
    """
    from scipy.stats import false_discovery_control  # slow to import, and every run imports this module

    dated = told[["group", "row"]].join(periods[["app", "order"]], on="row", how="inner")
    dated = dated[dated.groupby("group")["row"].transform("size") >= LEAST_REVIEWS]
    jumps, chances = [], []
    for app, of_app in dated.groupby("app"):
        by_order = periods[periods["app"] == app].groupby("order")
        timeline = by_order.first().assign(total=by_order.size())
        searches = max(1, (timeline["total"] >= SMALL_PERIOD).sum() - 1)
        for group, orders in of_app.groupby("group")["order"]:
            counts = np.bincount(orders, minlength=len(timeline))
            if jump := _jump(group, counts, timeline, options.rise):
                jumps.append(jump)
                chances.append(min(1.0, jump.p_value * searches))

    groups_without_jump = np.ones(dated["group"].nunique() - len(jumps))
    adjusted = false_discovery_control(np.concatenate([chances, groups_without_jump]))[: len(jumps)]
    table = pd.DataFrame(jumps, columns=Jump._fields).astype(Jump.__annotations__)
    return table[adjusted <= options.false_alarms].sort_values("p_value", kind="stable", ignore_index=True)


def during_jumps(told: pd.DataFrame, periods: pd.DataFrame, jumps: pd.DataFrame) -> pd.DataFrame:
    """The rows of `told` that lie between the first and the last period of their group's jump, in the same order."""
    dated = told[told["group"].isin(jumps["group"])].join(periods[["period", "order"]], on="row", how="inner")
    dated = dated.join(jumps.set_index("group")[["first", "last"]], on="group")
    # A jump begins and ends in periods in which its group is told.
    first, last = (
        dated["order"].where(dated["period"] == dated[end]).groupby(dated["group"]).transform("max")
        for end in ("first", "last")
    )
    return told[told.index.isin(dated.index[dated["order"].between(first, last)])]


def chance_of_so_many(
    reviews: np.ndarray, total: np.ndarray, others: np.ndarray, other_total: np.ndarray
) -> np.ndarray:
    """Fisher's one-sided p-value that `reviews` of `total` is no higher a rate than `others` of `other_total`."""
    from scipy.stats import hypergeom

    return hypergeom.sf(reviews - 1, total + other_total, reviews + others, total)


def release_order(version: str) -> tuple[list[tuple[int, ...]], str]:
    """A key by which 2.10 follows 2.9, and a leading "v" does not count. It puts ISO dates in order too."""
    return [tuple(map(int, numbers.split("."))) for numbers in re.findall(r"\d+(?:\.\d+)*", version)], version


def _periods_of_app(reviews: pd.DataFrame) -> pd.DataFrame:
    versions = reviews.loc[reviews["version"] != "", "version"]
    dates = reviews["date"].dropna()
    months = dates.dt.strftime("%Y-%m")
    if versions.nunique() > 1 and 2 * len(versions) >= len(dates):
        by, periods = "version", versions
    elif months.nunique() >= LEAST_MONTHS:
        by, periods = "month", months
    else:
        mondays = dates - pd.to_timedelta(dates.dt.day_of_week, unit="D")
        by, periods = "week", mondays.dt.strftime("%Y-%m-%d")

    totals = periods.value_counts().reindex(sorted(periods.unique(), key=release_order))
    orders = pd.Series(range(len(totals)), index=totals.index)
    share_before = (totals.cumsum() - totals) / len(periods)
    bars = orders if len(totals) <= MOST_BARS else (MOST_BARS * share_before).astype(int)
    columns = {"app": reviews["app"], "by": by, "period": periods, "order": periods.map(orders)}
    return pd.DataFrame(columns | {"bar": periods.map(bars)}, index=periods.index)


def _jump(group: int, counts: np.ndarray, timeline: pd.DataFrame, rise: float) -> Jump | None:
    """`counts` has the group's reviews in each period of `timeline`."""
    totals = timeline["total"].to_numpy()
    run = _clearest_run(counts, totals, rise)
    if run is None:
        return None
    start, stop = run
    before, during, after = (
        (counts[part].sum(), totals[part].sum()) for part in (slice(start), slice(start, stop), slice(stop, None))
    )
    has_fallen = after[1] > 0 and rise * after[0] / after[1] <= during[0] / during[1]
    if has_fallen and chance_of_so_many(*during, *after) <= SURE_FALL:
        state = "over"
    else:
        is_recent = start >= len(totals) - RECENT_PERIODS or 2 * before[1] >= totals.sum()
        state = "rising" if is_recent else "settled"
    first, last = timeline.iloc[start], timeline.iloc[stop - 1]
    p_value = float(chance_of_so_many(*during, *before))
    return Jump(group, first["by"], first["period"], last["period"], first["bar"], *during, *before, p_value, state)


def _clearest_run(counts: np.ndarray, totals: np.ndarray, rise: float) -> tuple[int, int] | None:
    """The start and stop of the steep run of periods that a single rate for it and its past explains least."""
    told = np.flatnonzero(counts)
    starts, stops = (grid.ravel() for grid in np.meshgrid(told[told > 0], told + 1))
    counts_before, totals_before = (np.concatenate([[0], np.cumsum(each)]) for each in (counts, totals))
    earlier, earlier_total = counts_before[starts], totals_before[starts]
    reviews, total = counts_before[stops] - earlier, totals_before[stops] - earlier_total
    is_steep = (reviews >= LEAST_REVIEWS) & (reviews * earlier_total >= rise * earlier * total)
    if not is_steep.any():
        return None
    starts, stops, earlier, earlier_total, reviews, total = (
        each[is_steep] for each in (starts, stops, earlier, earlier_total, reviews, total)
    )
    two_rates = _log_likelihood(reviews, total) + _log_likelihood(earlier, earlier_total)
    best = np.argmax(two_rates - _log_likelihood(reviews + earlier, total + earlier_total))
    return starts[best], stops[best]


def _log_likelihood(reviews: np.ndarray, total: np.ndarray) -> np.ndarray:
    return xlogy(reviews, reviews / total) + xlogy(total - reviews, 1 - reviews / total)
