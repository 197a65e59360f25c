"""What two reports share, in words that a triager can check."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from pairsift.scans.duplicates import clues

EVIDENCE = ["frames", "names", "meaning"]  # the features that a reason draws on
READ = ["id", "title", "text", "components", "created"]  # and the columns of the reports that it does
MOST_TERMS = 3  # shown of each kind
MOST_FRAMES = 2
LONGEST_NAME = 40  # characters
LEAST_SIMILARITY = 0.4  # of names or frames, for them to be worth a mention


class _Terms:
    """The terms that `analyse` finds in one column of the reports. A report is analysed once, when it is needed."""

    def __init__(self, column: pd.Series, analyse: Callable[[str], Iterable[str]]) -> None:
        self._cells = column.array
        self._analyse = analyse
        self._by_row: dict[int, dict[str, None]] = {}

    def shared(self, newer: int, older: int) -> list[str]:
        """The terms of both reports, in the order of the newer."""
        older_terms = self._of(older)
        return [term for term in self._of(newer) if term in older_terms]

    def _of(self, row: int) -> dict[str, None]:
        if row not in self._by_row:
            self._by_row[row] = dict.fromkeys(self._analyse(self._cells[row]))  # a set that keeps its order
        return self._by_row[row]


def reasons(newer_reports: pd.DataFrame, history: pd.DataFrame, pairs: pd.DataFrame) -> list[str]:
    """One line for each of the scored `pairs`. Their `newer` is a label in the index of `newer_reports`."""
    # Only the reports that occur are copied, and `newer_reports` may be the history itself.
    newer_rows, newer_labels = pairs["newer"].factorize()
    matched_rows, matched_labels = pairs["matched"].factorize()
    reports = pd.concat([newer_reports.loc[newer_labels, READ], history.loc[matched_labels, READ]], ignore_index=True)
    matched_rows = matched_rows + len(newer_labels)
    frames = _Terms(reports["text"], clues.frames)
    names = _Terms(reports["text"], clues.names)
    title_words = _Terms(reports["title"], _title_words)
    components = _Terms(reports["components"], clues.components)
    ids = reports["id"].tolist()
    text_numbers, _ = reports["text"].factorize()
    created = reports["created"].to_numpy()
    days_apart = (created[newer_rows] - created[matched_rows]) / np.timedelta64(1, "D")

    lines = []
    evidence = pairs[["older", "matched", *EVIDENCE]].itertuples()
    for pair, newer, matched, days in zip(evidence, newer_rows, matched_rows, days_apart, strict=True):
        shared = {}
        if pair.frames >= LEAST_SIMILARITY:
            shared["stack frames"] = frames.shared(newer, matched)[:MOST_FRAMES]
        if pair.names >= LEAST_SIMILARITY:
            shared["names"] = _whole_names(names.shared(newer, matched))
        shared["title words"] = title_words.shared(newer, matched)

        notes = [f"same {kind}: {', '.join(terms[:MOST_TERMS])}" for kind, terms in shared.items() if terms]
        if text_numbers[newer] == text_numbers[matched]:
            notes = ["the same text"]
        elif not notes:
            cosine = pair.meaning**2  # the feature is its square root
            notes = [f"similarity of meaning {cosine:.2f}"]
        if shared_components := components.shared(newer, matched):
            notes.append(f"both in {shared_components[0]}")
        if pd.notna(days):
            notes.append(_interval(days))
        if pair.matched != pair.older:
            notes.append(f"matched through its duplicate {ids[matched]}")
        lines.append("; ".join(notes))
    return lines


def _whole_names(names: list[str]) -> list[str]:
    """Short names, without those that are part of one before them."""
    short = [name for name in names if len(name) <= LONGEST_NAME]
    whole: list[str] = []
    for name in short[: 4 * MOST_TERMS]:  # enough to leave some
        if not any(name in earlier for earlier in whole):
            whole.append(name)
    return whole


def _title_words(title: str) -> list[str]:
    return [word for word in re.findall(r"\w{3,}", title.lower()) if clues.content_words(word)]


def _interval(days: float) -> str:
    return "filed within a day" if days < 1.5 else f"filed {days:,.0f} days apart"
