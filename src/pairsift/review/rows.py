"""A row of a sheet for review, and how it is known again after a spreadsheet has saved it."""

import functools
import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd
from pydantic import BaseModel

from pairsift.core.masking import PLACEHOLDER, mask_table
from pairsift.core.pairs import text_key

MARK = "reviewed_label"
TEXTS = ("text_a", "text_b")
IDS = ("id_a", "id_b")
Cells = Mapping[str, str]

_CELL_LIMITS = (255, 256, 1024, 8192, 32_759, 32_767, 50_000)  # at which spreadsheets cut a cell's text
_ERROR_CELLS = ("", "#NAME?", "#VALUE!", "#ERROR!", "#REF!", "Err:509")
_CODE_PAGES = ("cp1252", "mac_roman", "cp850", "cp1250", "cp1251")
_LOOK_ALIKES = {"'": "‘’′", '"': "“”„″", "-": "‐‑–—−", "=": "≤≥≡", "l": "ł", "µ": "μ"}


class Row(BaseModel, frozen=True):
    """The cells that pairsift wrote for one pair, and digests that stand for the pair's original texts."""

    key: str
    cells: dict[str, str]  # masked
    digests: tuple[str, str]
    exact: bool  # false for a row from elsewhere, whose digests may be those of masked or damaged text


def text_digest(text: str) -> str:
    """What a mark knows a text by. Letter case and spacing make no difference."""
    return hashlib.sha256(text_key(text).encode(errors="replace")).hexdigest()[:32]


def pair_key(digests: tuple[str, str]) -> str:
    """What the rows with the same two texts share, whatever their ids and order."""
    return text_digest(" ".join(sorted(digests)))[:16]


def rows_of(pairs: pd.DataFrame, original: bool = True) -> list[Row]:
    """A row for each pair. `original` is false if the texts were read from a sheet, and so may have been altered."""
    cells = pairs.astype(object).where(pairs.notna(), "").map(str)
    rows = []
    for given, shown in zip(cells.to_dict("records"), mask_table(cells).to_dict("records"), strict=True):
        digests = text_digest(given["text_a"]), text_digest(given["text_b"])
        key = text_digest(" ".join([*digests, *_ids(given)]))[:16]
        exact = original or not any(_may_be_altered(given[name]) for name in TEXTS)
        rows.append(Row(key=key, cells=shown, digests=digests, exact=exact))
    return rows


class RowIndex:
    """Finds the row of which a sheet's row is a copy. Of rows that look alike, the one given first wins."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._by_texts: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        self._by_ids: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for row in rows:
            self._by_ids[_plain_ids(row.cells)].append(row)
            self._by_texts[_texts(row.cells)].append(row)

    def find(self, cells: Cells) -> Row | None:
        """The known row, or None for one that was typed in or comes from elsewhere."""
        ids = _plain_ids(cells)
        same_texts = self._by_texts.get(_texts(cells), [])
        exact = (row for row in same_texts if _ids(row.cells) == _ids(cells))
        renumbered = (row for row in same_texts if _plain_ids(row.cells) == ids or not any(ids))
        damaged = (row for row in self._by_ids.get(ids, []) if _is_damaged_row(cells, row, has_ids=any(ids)))
        return next(exact, None) or next(renumbered, None) or next(damaged, None)

    def look_alikes(self, row: Row) -> list[Row]:
        """The distinct rows that show this one's ids and texts, as those do that differ only in a password."""
        same_texts = self._by_texts.get(_texts(row.cells), [])
        by_key: dict[str, Row] = {}
        for other in same_texts:
            if _ids(other.cells) == _ids(row.cells):
                by_key.setdefault(other.key, other)
        return list(by_key.values())


def is_copy(cell: str, text: str, cut_anywhere: bool = False) -> bool:
    """Whether a spreadsheet could have made `cell` of `text`, by another encoding or by cutting it short."""
    is_cut = bool(cell.strip()) and (cut_anywhere or _is_at_limit(cell))
    cell = _squeezed(cell).lstrip("'")
    ends = {0}  # the places in the cell that the text so far can have reached
    for found in re.finditer(r"[\0-\x7f]{1,200}|.", text.lstrip("'")):
        piece = found[0]
        forms = {_squeezed(piece)} if piece.isascii() else _forms(piece)
        if is_cut and any(form.startswith(cell[end:]) for end in ends for form in forms):
            return True
        ends = {end + len(form) for end in ends for form in forms if cell.startswith(form, end)}
        if not ends:
            return False
    return len(cell) in ends


def plain_id(identifier: str) -> str:
    """An id as it is after a spreadsheet has taken it for a number, as with 007 and 1.10."""
    try:
        return repr(float(identifier.replace(",", ".")))
    except ValueError:
        return identifier.strip().casefold()


def _is_damaged_row(cells: Cells, row: Row, has_ids: bool) -> bool:
    for name in TEXTS:
        cell = cells.get(name, "")
        is_lost = has_ids and cell.strip() in _ERROR_CELLS
        if not is_lost and not is_copy(cell, row.cells[name], cut_anywhere=has_ids):
            return False
    return True


def _may_be_altered(cell: str) -> bool:
    return not cell.isascii() or "?" in cell or _is_at_limit(cell) or bool(PLACEHOLDER.search(cell))


def _is_at_limit(cell: str) -> bool:
    return any(abs(len(cell) - limit) <= 1 + cell.count("\n") for limit in _CELL_LIMITS)


@functools.cache
def _forms(character: str) -> frozenset[str]:
    """What saving in one encoding and opening in another can make of a character."""
    forms = {character, "?", "\ufffd"}
    forms |= {"??"} if ord(character) > 0xFFFF else set()
    forms |= {plain for plain, fancy in _LOOK_ALIKES.items() if character in fancy}
    forms |= {unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"}
    for page in _CODE_PAGES:
        forms.add(character.encode(page, "replace").decode("cp1252", "replace"))
        forms.add(character.encode(errors="replace").decode(page, "replace"))
    return frozenset(map(_squeezed, forms))


@functools.lru_cache(maxsize=1024)
def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _texts(cells: Cells) -> tuple[str, ...]:
    return tuple(text_key(cells.get(name, "")) for name in TEXTS)


def _ids(cells: Cells) -> tuple[str, ...]:
    return tuple(cells.get(name, "") for name in IDS)


def _plain_ids(cells: Cells) -> tuple[str, ...]:
    return tuple(map(plain_id, _ids(cells)))
