"""Reports in the order in which they were filed, and the duplicate links between them."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

UNDATED_DAYS_APART = 0.5
# 12, #12, WEB-12, "Bug 12", 12.0 or 1,024; a reader adds "#2" to an id that two reports share.
_COUNTING_ID = r"^(?P<project>[A-Za-z]\w*-|\D*)(?P<number>\d[\d,]{0,17})(?:\.0)?(?:#\d+)?$"
_GENERATED = "row-"


def in_filing_order(reports: pd.DataFrame) -> pd.DataFrame:
    """The reports, oldest first and numbered from 0, with their `text` and the `day` counted from the first.

    Exports often list the newest first, so where dates are missing or equal, the higher number is the newer report.
    """
    reports = reports.reset_index(drop=True)
    day = (reports["created"] - reports["created"].min()) / pd.Timedelta(days=1)
    keys = _id_numbers(reports["id"], is_newest_first=_runs_backwards(day)).assign(day=day, id=reports["id"])
    if day.isna().all():
        order = keys.sort_values(["number", "project"], kind="stable").index
        days = UNDATED_DAYS_APART * np.arange(len(reports))
    else:
        keys = keys.assign(day=_with_neighbours_days(keys)).sort_values(["day", "number", "id"])
        order, days = keys.index, keys["day"].to_numpy()
    history = reports.loc[order].reset_index(drop=True)
    return history.assign(text=history["title"] + "\n" + history["body"], day=days)


def links(history: pd.DataFrame) -> pd.DataFrame:
    """Each link once, as the positions of the `newer` and the `older` report."""
    positions = dict(zip(history["id"].tolist(), range(len(history)), strict=True))
    found: set[tuple[int, int]] = set()
    for own, cell in enumerate(history["duplicates"].tolist()):
        others = [positions[other] for other in cell.split() if other in positions]
        found.update((max(own, other), min(own, other)) for other in others if other != own)
    return pd.DataFrame(sorted(found), columns=["newer", "older"], dtype=int)


def is_linked(pairs: pd.DataFrame, known: pd.DataFrame) -> np.ndarray:
    """Whether each pair of positions is among the `known` links."""
    return pd.MultiIndex.from_frame(pairs[["newer", "older"]]).isin(pd.MultiIndex.from_frame(known))


def duplicated_before(pairs: pd.DataFrame, known: pd.DataFrame) -> np.ndarray:
    """Whether a report filed before `newer` is linked to `older` as its duplicate."""
    first_duplicate = known.groupby("older")["newer"].min()
    return (pairs["older"].map(first_duplicate) < pairs["newer"]).to_numpy()


def joined_groups(pairs: pd.DataFrame, reports: int) -> np.ndarray:
    """For each of so many reports, a number that it shares with all to which a chain of pairs joins it."""
    graph = coo_array((np.ones(len(pairs)), (pairs["newer"], pairs["older"])), shape=(reports, reports))
    return connected_components(graph, directed=False)[1].astype(int)


def _runs_backwards(day: pd.Series) -> bool:
    dated = day.dropna()
    return dated.nunique() > 1 and dated.is_monotonic_decreasing


def _id_numbers(ids: pd.Series, is_newest_first: bool) -> pd.DataFrame:
    """Each id's `project` and `number`. Where most ids do not count, as with hashes, the file's order stands in."""
    parts = ids.str.extract(_COUNTING_ID)
    numbers = parts["number"].str.replace(",", "").astype(float).mask(parts["project"] == _GENERATED)
    if numbers.notna().mean() >= 0.5:
        projects = parts["project"].where(numbers.notna()).str.upper()
        return pd.DataFrame({"project": projects, "number": numbers}).ffill().bfill()
    positions = np.arange(len(ids))
    return pd.DataFrame({"project": "", "number": -positions if is_newest_first else positions})


def _with_neighbours_days(keys: pd.DataFrame) -> pd.Series:
    """An undated report takes the day of the one numbered before it in its project or, failing that, after it."""
    by_number = keys.sort_values("number", kind="stable")
    projects = by_number["project"]
    days = by_number["day"].groupby(projects).ffill().groupby(projects).bfill()
    return days.ffill().bfill().sort_index()
