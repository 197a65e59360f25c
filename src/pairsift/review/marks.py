"""People's marks as the scans and the training use them: which pairs are settled, and how."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pairsift.core.errors import PairsiftError
from pairsift.core.masking import PLACEHOLDER, mask, mask_table
from pairsift.core.pairs import distinct_texts
from pairsift.readers.labels import read_marks
from pairsift.review.parsing import read_review_sheet
from pairsift.review.rows import IDS, MARK, TEXTS, is_copy, plain_id, text_digest
from pairsift.review.sheet import Review
from pairsift.review.store import Entry

_SHOWN = (*IDS, *TEXTS, "label", "score")
_DIGESTS = ("digest_a", "digest_b")
_ALTERED = re.compile(rf"[^\0-\x7f]|\?|{PLACEHOLDER.pattern}")
_OPENING = 30  # characters by which the texts that a cell may be a copy of are first picked out


def reviewed_rows(sheet: Path) -> pd.DataFrame:
    """The table of marks: a row for each filled `reviewed_label` of a sheet and its store, the most recent last.

    Its texts are masked, so give it to `find_decisions` to learn which pairs it is about.
    """
    return marks_table(Review(sheet).entries())


def marks_table(entries: Iterable[Entry]) -> pd.DataFrame:
    """`reviewed_rows` for entries that have been read already."""
    rows = [
        [*(entry.row.cells.get(name, "") for name in _SHOWN), entry.label, *entry.row.digests, entry.row.exact]
        for entry in entries
        if entry.label
    ]
    return pd.DataFrame(rows, columns=[*_SHOWN, MARK, *_DIGESTS, "exact"])


def write_for_review(findings: pd.DataFrame, sheet: Path) -> None:
    """Write a sheet of pairs to mark, keeping all that people have typed in it."""
    Review(sheet).write(findings)


def refuse_marked(path: Path) -> None:
    """Raise if a file that is about to be replaced by other results is a sheet for review."""
    if path.is_file() and MARK.encode() in path.read_bytes().replace(b"\0", b"").lower():
        raise PairsiftError(f"{path} holds a {MARK} column, and would be replaced. Move it, or write elsewhere.")


def read_sheet(sheet: Path) -> pd.DataFrame:
    """A sheet for review as it stands; it has no rows if it is not one."""
    table = read_review_sheet(sheet)
    return pd.DataFrame(columns=[*TEXTS, MARK], dtype=str) if table is None else table


@dataclass(frozen=True)
class Decision:
    """A known label on two of the items that were given to `find_decisions`, which are named by position."""

    a: int
    b: int
    label: str


@dataclass(frozen=True)
class Decisions:
    """The settled pairs among one input's items."""

    by_pair: Mapping[frozenset[str], Decision]  # by the digests of the two texts
    digests: Sequence[str]  # of each item's text

    def labels_at(self, positions_a: pd.Series, positions_b: pd.Series) -> np.ndarray:
        """The label of each pair of items, in either order; "" for one that is not settled."""
        labels = np.full(len(positions_a), "", dtype=object)
        if self.by_pair:
            for row, (a, b) in enumerate(zip(positions_a, positions_b, strict=True)):
                if decision := self.by_pair.get(frozenset((self.digests[a], self.digests[b]))):
                    labels[row] = decision.label
        return labels

    def confirmed(self, label: str) -> pd.DataFrame:
        """The positions `a` and `b` of each pair with this label, whether or not a scan proposes it."""
        ends = [(one.a, one.b) for one in self.by_pair.values() if one.label == label and one.a != one.b]
        return pd.DataFrame(ends, columns=["a", "b"], dtype=int)

    def confirmed_pairs(self, label: str, items: pd.DataFrame) -> pd.DataFrame:
        """The same pairs with the ids that the items have now, and their masked texts."""
        ends = self.confirmed(label)
        columns = {f"{name}_{side}": items[name].to_numpy()[ends[side]] for name in ("id", "text") for side in "ab"}
        return mask_table(pd.DataFrame(columns))


def find_decisions(marks: pd.DataFrame | None, items: pd.DataFrame, task: str) -> Decisions:
    """Match marks to the input, and warn of those that are no label of the task.

    `marks` is from `reviewed_rows`, or any table with `text_a`, `text_b` and `reviewed_label`; the later of two marks
    on one pair wins. `items` has the input's original `text`, and may have `id`. A mark on a text that is no longer
    there has no effect.
    """
    if marks is None or marks.empty:
        return Decisions({}, [])
    labels = read_marks(marks[MARK], task)
    index = ItemIndex(items)
    by_pair: dict[frozenset[str], Decision] = {}
    for mark, label in zip(marks.to_dict("records"), labels, strict=True):
        a = index.find(mark, "a")
        b = index.find(mark, "b", other_than=a)
        if a is not None and b is not None and label:
            by_pair[frozenset((index.digests[a], index.digests[b]))] = Decision(a, b, label)
    return Decisions(by_pair, index.digests)


def read_corrections(sheets: Sequence[Path], pairs: pd.DataFrame, task: str) -> pd.DataFrame:
    """The sheets' known marks as `text_a`, `text_b` and `label`, with the original texts where `pairs` has them."""
    marks = pd.concat(map(reviewed_rows, sheets), ignore_index=True)
    texts = distinct_texts(pairs)
    index = ItemIndex(pd.DataFrame({"text": texts}))

    def original(mark: Mapping[str, str], side: str) -> str:
        position = index.find(mark, side)
        return mark[f"text_{side}"] if position is None else texts[position]

    labelled = zip(marks.to_dict("records"), read_marks(marks[MARK].astype(str), task), strict=True)
    rows = [(original(mark, "a"), original(mark, "b"), label) for mark, label in labelled if label]
    return pd.DataFrame(rows, columns=[*TEXTS, "label"], dtype=str)


class ItemIndex:
    """The input's texts, to be looked up by what a mark knows of them."""

    def __init__(self, items: pd.DataFrame) -> None:
        self._texts = items["text"].tolist()
        self._ids = [plain_id(str(one)) for one in items["id"]] if "id" in items else [""] * len(items)
        self.digests = [text_digest(text) for text in self._texts]
        self._masked = cache(lambda position: mask(self._texts[position], tagged=True))
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, digest in enumerate(self.digests):
            self._positions[digest].append(position)

    def find(self, mark: Mapping[str, str], side: str, other_than: int | None = None) -> int | None:
        """The position of one of a mark's two texts. Ids only choose between texts that look the same."""
        cell = mark[f"text_{side}"]
        positions = self._positions.get(mark.get(f"digest_{side}") or text_digest(cell), [])
        if not positions and not mark.get("exact"):
            positions = self._sources_of(cell)
        identifier = plain_id(str(mark.get(f"id_{side}", "")))
        choices = [position for position in positions if self._ids[position] == identifier] or positions
        if len({self.digests[position] for position in choices}) != 1:
            return None
        return next((position for position in choices if position != other_than), choices[0])

    def pair_numbers(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        """A number for each pair of positions. Pairs of the same two texts share it, as they share a mark."""
        first, second = (self.text_numbers[np.asarray(ends, dtype=int)] for ends in (a, b))
        return np.minimum(first, second) * len(self.digests) + np.maximum(first, second)

    @cached_property
    def text_numbers(self) -> np.ndarray:
        """For each item, a number that it shares with its copies."""
        return pd.factorize(np.array(self.digests, dtype=object))[0]

    def _sources_of(self, cell: str) -> list[int]:
        """The texts that, once masked and saved by a spreadsheet, can have become this cell."""
        opening = _opening(cell)
        return [
            position
            for position, start in enumerate(self._openings)
            if (start.startswith(opening) or opening.startswith(start)) and is_copy(cell, self._masked(position))
        ]

    @cached_property
    def _openings(self) -> list[str]:
        return [_opening(text) for text in self._texts]


def _opening(text: str) -> str:
    """A text's first letters and digits, up to where masking or another encoding may have changed it."""
    plain = _ALTERED.split(text[: 3 * _OPENING], maxsplit=1)[0][: 2 * _OPENING]
    return re.sub(r"[\W_]", "", plain).lower()[:_OPENING]
