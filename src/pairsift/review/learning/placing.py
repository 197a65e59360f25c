"""Which of a scan's candidates each mark is about."""

import numpy as np
import pandas as pd

from pairsift.core.tasks import TASKS
from pairsift.readers.labels import read_marks
from pairsift.review.learning.pool import Pool
from pairsift.review.marks import ItemIndex
from pairsift.review.rows import MARK, text_digest

NOWHERE = -1


class Placer:
    """Pairs of the same two texts are one pair here, as they share a mark."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._index = ItemIndex(pool.items)
        a, b = pool.pairs["a"].to_numpy(int), pool.pairs["b"].to_numpy(int)
        self.is_copy = self._index.text_numbers[a] == self._index.text_numbers[b]  # by candidate
        self._pair_numbers = self._index.pair_numbers(a, b)
        self._first_candidates = pd.Series(np.arange(len(a)), self._pair_numbers).groupby(level=0).first()

    def place(self, marks: pd.DataFrame) -> pd.DataFrame:
        """The last known mark on each pair, with its standard spelling as `mark`, and with its positions.

        `a` and `b` are among the items, and `candidate` is among the pairs. Each is `NOWHERE` if it is not there.
        """
        labels = read_marks(marks[MARK].astype(str), self._pool.task, warn=False)  # the scan warns as it settles pairs
        marks = marks.assign(mark=labels).query("mark != ''")
        ends, keys = [], []
        for mark in marks.to_dict("records"):
            a = self._index.find(mark, "a")
            b = self._index.find(mark, "b", other_than=a)
            ends.append([NOWHERE if end is None else end for end in (a, b)])
            keys.append(frozenset([self._digest(a, mark["text_a"]), self._digest(b, mark["text_b"])]))
        first, second = np.array(ends, dtype=int).reshape(-1, 2).T
        numbers = self._index.pair_numbers(first, second)
        candidates = self._first_candidates.reindex(numbers, fill_value=NOWHERE).to_numpy()
        is_present = (first != NOWHERE) & (second != NOWHERE)
        placed = marks.assign(a=first, b=second, candidate=np.where(is_present, candidates, NOWHERE))
        return placed[~pd.Index(keys, dtype=object).duplicated(keep="last")]

    def is_marked(self, placed: pd.DataFrame) -> np.ndarray:
        """For each candidate, whether one of the `placed` marks is about it."""
        candidates = placed["candidate"].to_numpy()
        return np.isin(self._pair_numbers, self._pair_numbers[candidates[candidates != NOWHERE]])

    def marks_by_candidate(self, placed: pd.DataFrame) -> pd.Categorical:
        """Each candidate's mark, or "". Of several candidates with the same two texts, only the first has it."""
        on_candidates = placed[placed["candidate"] != NOWHERE]
        marks = pd.Categorical.from_codes(np.zeros(len(self._pair_numbers), int), ["", *TASKS[self._pool.task].labels])
        marks[on_candidates["candidate"].to_numpy()] = on_candidates["mark"].to_numpy()
        return marks

    def _digest(self, position: int | None, cell: str) -> str:
        return text_digest(cell) if position is None else self._index.digests[position]
