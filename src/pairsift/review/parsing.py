"""One of our sheets as a table, however a spreadsheet has saved it since."""

import csv
import io
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.readers.grids import Grid
from pairsift.readers.sources import MAX_FILE_BYTES, WORKBOOKS, read_text
from pairsift.readers.tables import column_key
from pairsift.readers.workbooks import workbook_sheets
from pairsift.review.rows import IDS, MARK, TEXTS
from pairsift.storage.spreadsheet import unguard

FINDING_COLUMNS = (*IDS, *TEXTS, "label", "score", "reason", "status_b", "resolution_b", "url_b", "possible_regression")
FLAGGED_COLUMNS = (*TEXTS, "label", "suggested_label", "score", "outcome")


def read_review_sheet(path: Path) -> pd.DataFrame | None:
    """The rows of a sheet with a `reviewed_label` column, wherever its header has been sorted to; otherwise None."""
    tables = [table for grid in _grids(path) if (table := _table(grid)) is not None]
    return unguard(pd.concat(tables, ignore_index=True).fillna("")) if tables else None


def written_columns(header: list[str]) -> tuple[str, ...]:
    """The columns that pairsift fills in a sheet of this kind. In the others, people type."""
    return FLAGGED_COLUMNS if "suggestedlabel" in map(column_key, header) else FINDING_COLUMNS


def _grids(path: Path) -> Iterator[Grid]:
    if path.suffix.lower() in WORKBOOKS:
        try:
            yield from (sheet.shown for sheet in workbook_sheets(path) if not sheet.is_hidden)
        except Exception as error:  # each format has exceptions of its own for a damaged file
            raise PairsiftError(f"{path} cannot be read for its marks: {error}. Save it again, or move it.") from error
        return
    csv.field_size_limit(MAX_FILE_BYTES)
    text = read_text(path, None)
    for separator in ",;\t|":
        if any(map(_is_header, csv.reader(io.StringIO(text), delimiter=separator))):
            reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
            try:
                yield list(reader)
            except csv.Error as error:
                raise PairsiftError(
                    f"{path}, line {reader.line_num}: a quotation mark is unclosed or has text after it, or the file "
                    "is cut short. Mend it or move it; the marks that earlier runs read are safe."
                ) from error
            return


def _is_header(row: list[str]) -> bool:
    names = {column_key(cell) for cell in row if len(cell) < 30}
    return column_key(MARK) in names and any(names >= set(map(column_key, sides)) for sides in (TEXTS, IDS))


def _table(grid: Grid) -> pd.DataFrame | None:
    header = next(filter(_is_header, grid), None)
    if header is None:
        return None
    rows = [row for row in grid if "".join(row).strip() and not _is_header(row)]
    width = max(map(len, [header, *rows]))
    padded = [row + [""] * (width - len(row)) for row in [header, *rows]]
    return pd.DataFrame(padded[1:], columns=_column_names(padded[0]), dtype=str)


def _column_names(header: list[str]) -> list[str]:
    """Our columns in our spelling, and a distinct name for each other one."""
    ours = {column_key(name): name for name in (*written_columns(header), MARK) if name not in header}
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        wanted = ours.get(column_key(cell), cell.strip()) or f"column {position}"
        choices = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
        names.append(next(name for name in choices if name not in names))
    return names
