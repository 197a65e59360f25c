"""An original that is itself a duplicate, or a word-for-word copy, gives way to its root."""

from collections import defaultdict

import numpy as np
import pandas as pd

from pairsift.scans.duplicates.outcomes import are_closed_as_duplicates

NO_REPORT = -1


class Roots:
    """The reports of a `history`, joined by the `known` links and by having the same text."""

    def __init__(self, history: pd.DataFrame, known: pd.DataFrame) -> None:
        self._is_duplicate = are_closed_as_duplicates(history)
        texts, _ = history["text"].factorize()
        self._first_copy = pd.Series(history.index).groupby([history["tracker"], texts]).transform("first").tolist()
        self._linked: dict[int, list[int]] = defaultdict(list)
        for newer, older in zip(known["newer"].tolist(), known["older"].tolist(), strict=True):
            self._linked[newer].append(older)
            self._linked[older].append(newer)
        self._may_give_way = np.not_equal(self._first_copy, history.index)
        self._may_give_way[list(self._linked)] = True

    def of(self, reports: np.ndarray, positions: np.ndarray, excluded: int = NO_REPORT) -> np.ndarray:
        """The root of each report, as it was known before the one at its position was filed.

        No root is the `excluded` report, or is reached through it.
        """
        roots = reports.copy()
        for row in np.flatnonzero(self._may_give_way[reports]):
            roots[row] = self._root(int(reports[row]), int(positions[row]), excluded)
        return roots

    def _root(self, report: int, position: int, excluded: int) -> int:
        joined, unvisited = {report}, [report]
        while unvisited:
            current = unvisited.pop()
            for other in [self._first_copy[current], *self._linked.get(current, [])]:
                if other < position and other != excluded and other not in joined:
                    joined.add(other)
                    unvisited.append(other)
        # Triage may keep the newer of two reports, and close the older as its duplicate.
        return min(joined, key=lambda member: (self._is_duplicate[member], member))
