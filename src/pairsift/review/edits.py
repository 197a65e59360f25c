"""What a person has changed in a sheet, found by comparing it with the versions that came before."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from pydantic import BaseModel

from pairsift.review.rows import IDS, MARK, TEXTS, Cells, Row, RowIndex, is_copy, plain_id, rows_of
from pairsift.review.store import PAGE, Entry

Cell = tuple[str, str]  # a row's key and a column's name
Line = tuple[Row, dict[str, str]]  # a row, and the cells that are typed in it
log = logging.getLogger(__name__)


class Version(BaseModel, frozen=True):
    """A sheet as pairsift once wrote it or read it."""

    digest: str = ""  # of the file
    is_ours: bool = False  # written by pairsift, not saved by a person
    is_interim: bool = False  # written between runs, to show what was marked in the browser
    order: list[str] = []  # the rows' keys
    columns: list[str] = []  # those in which people type
    typed: dict[str, dict[str, str]] = {}  # the filled cells of those columns, by row
    is_taken_in: bool = False  # every change that a person made to it has reached the store

    def value(self, cell: Cell) -> str:
        row, column = cell
        return self.typed.get(row, {}).get(column, "")


@dataclass(frozen=True)
class Edits:
    made: dict[str, dict[str, str]]  # the new content of cells, by row and column
    outdated_rows: int  # how many rows differ only because the sheet is an old copy


def identified(table: pd.DataFrame, own: list[str], known: RowIndex) -> list[Line]:
    """Each line of a sheet, as a `known` row or a new one. `own` names the columns that pairsift fills."""
    lines: list[Line] = []
    mistaken = 0
    records = table.to_dict("records")
    found = [known.find(cells) for cells in records]
    unknown = [position for position, row in enumerate(found) if row is None and _has_texts(records[position])]
    new_rows = dict(zip(unknown, rows_of(table[own].iloc[unknown], original=False), strict=True))
    for position, cells in enumerate(records):
        typed = {name: text for name, text in cells.items() if name not in own and text.strip()}
        row = found[position] or new_rows.get(position)
        if row is not None:
            lines.append((row, typed))
            mistaken += MARK not in typed and cells.get("label") not in (None, row.cells.get("label"))
        elif MARK in typed:
            log.warning("The mark %r is in a row without two texts, and is not used.", typed[MARK])
    if mistaken:
        log.warning("`label` was changed in %d rows, which settles nothing: a mark goes in `%s`.", mistaken, MARK)
    return lines


def told_apart(lines: list[Line], known: RowIndex, stored: Mapping[str, dict[str, str]]) -> list[Line]:
    """Share out rows that look alike among their lines: by the cells that are `stored` for each key, then by order."""
    positions_by_key: dict[str, list[int]] = {}
    for position, (row, _) in enumerate(lines):
        positions_by_key.setdefault(row.key, []).append(position)
    placed: dict[int, Row] = {}
    for positions in positions_by_key.values():
        rows = known.look_alikes(lines[positions[0]][0])
        matches = []
        for line_number, position in enumerate(positions):
            for row_number, row in enumerate(rows):
                changes = lines[position][1].items() ^ stored.get(row.key, {}).items()
                matches.append((len(changes), line_number != row_number, position, row_number))
        taken = set()
        for _, _, position, row_number in sorted(matches):
            if position not in placed and row_number not in taken:
                placed[position] = rows[row_number]
                taken.add(row_number)
    return [(placed.get(position, row), typed) for position, (row, typed) in enumerate(lines)]


def has_only_typed_cells(table: pd.DataFrame, own: list[str], known: RowIndex) -> bool:
    """Whether each line of a sheet is a `known` row, in whose `own` columns nobody has changed anything."""
    for cells in table.to_dict("records"):
        row = known.find(cells)
        if row is None or not all(_is_as_written(name, cells[name], row.cells.get(name, "")) for name in own):
            return False
    return True


def version_of(digest: str, lines: list[Line], columns: list[str], is_ours: bool = False) -> Version:
    """The version that a file with this digest and these lines is. People type in its `columns`."""
    texts_by_cell: dict[Cell, list[str]] = {}
    for row, typed in lines:
        for column, text in typed.items():
            texts_by_cell.setdefault((row.key, column), []).append(text)
    filled: dict[str, dict[str, str]] = {}
    for (key, column), texts in texts_by_cell.items():
        filled.setdefault(key, {})[column] = _joined(texts, column)
    order = [row.key for row, _ in lines]
    return Version(digest=digest, is_ours=is_ours, order=order, columns=columns, typed=filled)


def replaced_on_page(history: list[Entry], shown: int) -> dict[Cell, set[str]]:
    """The texts, blanks included, that the browser has replaced in each cell after the first `shown` entries."""
    replaced: dict[Cell, set[str]] = {}
    typed_by_row: dict[str, dict[str, str]] = {}
    for position, entry in enumerate(history):
        before = typed_by_row.get(entry.row.key, {})
        typed_by_row[entry.row.key] = entry.typed
        if position >= shown and entry.source == PAGE:
            for column in {column for column, _ in before.items() ^ entry.typed.items()}:
                replaced.setdefault((entry.row.key, column), set()).add(before.get(column, ""))
    return replaced


def find_edits(sheet: Version, versions: list[Version], replaced: Mapping[Cell, set[str]]) -> Edits:
    """Compare a sheet with its earlier versions, oldest first. Deleting a row or a column changes nothing.

    `replaced` is from `replaced_on_page`: a spreadsheet that was open meanwhile still holds those texts.
    """
    latest = versions[-1] if versions else Version()
    changed = _differences(sheet, latest, within=sheet)
    outdated: set[Cell] = set()
    if latest.is_ours or not versions:  # against a person's own last save, every change is meant
        outdated = {cell for cell in changed if sheet.value(cell) in replaced.get(cell, ())}
    for earlier in reversed(versions[:-1]):
        newer = _differences(earlier, latest, within=sheet)
        undone = {cell for cell in newer if sheet.value(cell) == earlier.value(cell)}
        has_nothing_newer = newer <= changed
        if undone and has_nothing_newer and _descends_from(earlier, sheet, latest, changed):
            outdated |= undone
    made: dict[str, dict[str, str]] = {}
    for row, column in sorted(changed - outdated, key=lambda cell: sheet.columns.index(cell[1])):
        made.setdefault(row, {})[column] = sheet.value((row, column))
    return Edits(made, len({row for row, _ in outdated}))


def _joined(texts: list[str], column: str) -> str:
    """One cell for all that is typed in the copies of a row, as when two people's sheets are pasted together."""
    distinct = list({text.strip().casefold(): text for text in texts}.values())
    if len(distinct) == 1:
        return distinct[0]
    # The question mark leaves the pair open.
    return " or ".join(distinct) + "?" if column == MARK else "; ".join(distinct)


def _is_as_written(column: str, cell: str, written: str) -> bool:
    """Whether a cell is what pairsift wrote, or what a spreadsheet makes of that."""
    if cell == written or is_copy(cell, written):
        return True
    if column in IDS:
        return plain_id(cell) == plain_id(written)
    try:
        return math.isclose(float(cell.replace(",", ".")), float(written), rel_tol=1e-5, abs_tol=1e-9)
    except ValueError:
        return False


def _has_texts(cells: Cells) -> bool:
    return all(cells.get(name, "").strip() for name in TEXTS)


def _differences(one: Version, other: Version, within: Version) -> set[Cell]:
    rows = (one.typed.keys() | other.typed.keys()) & set(within.order)
    cells = {(row, column) for row in rows for column in within.columns}
    return {cell for cell in cells if one.value(cell) != other.value(cell)}


def _descends_from(earlier: Version, sheet: Version, latest: Version, changed: set[Cell]) -> bool:
    """Whether a sheet without the latest marks is a copy of an earlier version, or has had them taken out by hand."""
    like_earlier, like_latest = sheet.order == earlier.order, sheet.order == latest.order
    if like_earlier != like_latest:  # each run moves the marked rows to the end
        return like_earlier
    has_later_rows = bool((set(sheet.order) & set(latest.order)) - set(earlier.order))
    if has_later_rows:
        return False
    # In doubt, one changed row is a change of mind, and several are an old copy.
    is_untouched_copy = earlier.is_ours and sheet.digest == earlier.digest
    return is_untouched_copy or len({row for row, _ in changed}) > 1
