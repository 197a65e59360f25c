"""What became of earlier reports. A model learns only whether one was closed before the report that it is shown for."""

import numpy as np
import pandas as pd

_CLOSED = r"closed|resolved|verified|done|complete|fixed|released|cancel|reject|declin|duplicate|won.?t"
_OPEN = r"open|reopen|new|assigned|confirmed|unconfirmed|to ?do|backlog|in progress|active"
_FIXED = r"fixed|done|complete|implemented|delivered|released|resolved|solved|verified|closed"


def closing_days(history: pd.DataFrame) -> np.ndarray:
    """The `day` on which each report was closed; NaN if it is open. An undated closing counts from the last day on."""
    status = history["status"].str.lower()
    days = (history["closed"] - history["created"].min()) / pd.Timedelta(days=1)
    is_closed = status.str.match(_CLOSED) | (history["resolution"] != "") | history["closed"].notna()
    is_open = status.str.match(_OPEN) | ~is_closed
    return days.fillna(history["day"].max()).mask(is_open).to_numpy(float)


def possible_regressions(originals: pd.DataFrame, closed_before: np.ndarray, labels: pd.Series) -> np.ndarray:
    """Which matches are to a bug that was fixed before the new report. With no reason given, it may have been."""
    reason = _reason(originals)
    may_be_fixed = (reason.str.match(_FIXED) | (reason == "")).to_numpy()
    return closed_before & may_be_fixed & (labels != "neutral").to_numpy()


def are_closed_as_duplicates(reports: pd.DataFrame) -> np.ndarray:
    return _reason(reports).str.contains("dupli").to_numpy()


def _reason(reports: pd.DataFrame) -> pd.Series:
    return reports["resolution"].mask(reports["resolution"] == "", reports["status"]).str.lower()
