"""A sheet for review, such as pairs.csv: a view of the store of marks, which is read back into it."""

import logging
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.readers.sources import WORKBOOKS
from pairsift.review.copies import warn_of_unread_copies
from pairsift.review.edits import (
    Line,
    find_edits,
    has_only_typed_cells,
    identified,
    replaced_on_page,
    told_apart,
    version_of,
)
from pairsift.review.parsing import read_review_sheet, written_columns
from pairsift.review.records import Findings, Versions, load, save
from pairsift.review.rows import MARK, TEXTS, Row, RowIndex, is_copy, rows_of
from pairsift.review.store import Entry, MarkStore
from pairsift.storage.files import file_digest
from pairsift.storage.locations import LEDGER
from pairsift.storage.spreadsheet import write_csv
from pairsift.storage.versions import keep_quietly

UNMARK = "unmark"  # clears a mark, where a blank cell could be mistaken for that of an old copy
log = logging.getLogger(__name__)


class Review:
    """The marks on one sheet's pairs. Every method may be called while other threads or processes call it too."""

    def __init__(self, sheet: Path) -> None:
        self.sheet = sheet
        self.store = MarkStore(sheet.parent / LEDGER / f"{sheet.stem}.marks.jsonl")
        self._findings_file = sheet.parent / LEDGER / f"{sheet.stem}.findings.json"
        self._versions_file = sheet.parent / LEDGER / f"{sheet.stem}.versions.json"

    def check(self) -> None:
        """Raise if the sheet cannot be read back. Nothing is written."""
        for file in self._files():
            self._read(file)

    def entries(self) -> list[Entry]:
        """The latest entry of each row in which something is typed, once the sheet has been read back."""
        if self.store.path.parent.is_dir():
            with self.store.locked():
                self._take_in()
                entries = list(self.store.current().values())
        else:  # a copy in some other folder, which must not become an output folder by being read
            entries = [entry for file in self._files() for entry in self._new_entries(file, Versions(), {})]
        return [entry for entry in entries if entry.typed]

    def findings(self) -> list[Row]:
        """The rows that the last run put up for review."""
        return load(Findings, self._findings_file).rows

    def mark(self, row: Row, typed: Mapping[str, str], source: str) -> Entry:
        """Store cells for one row, by column: `reviewed_label`, or a note. An empty text clears its cell.

        To undo this, call it again with the cells that the row had before.
        """
        with self.store.locked():
            self._take_in()  # what was typed in the sheet earlier must not come after this
            entry = _updated(self.store.current().get(row.key), row, typed, source)
            self.store.append([entry])
        return entry

    def write(self, pairs: pd.DataFrame | None = None) -> None:
        """Write the findings in which nothing is typed, then each row in which something is.

        `pairs` are a run's findings, with the original texts. Without them, those of the last run are written again.
        """
        with self.store.locked():
            entries = self.entries()
            if pairs is None:
                findings = load(Findings, self._findings_file)
            else:
                findings = Findings(columns=list(pairs.columns), rows=_with_keys_of(entries, rows_of(pairs)))
            lines = _lines(findings.rows, entries)
            own = [*findings.columns, *(name for row, _ in lines for name in row.cells)]
            typed_in = list(dict.fromkeys([MARK, *(name for entry in entries for name in entry.typed)]))
            columns = list(dict.fromkeys([*own, *typed_in]))
            table = pd.DataFrame([row.cells | typed for row, typed in lines], columns=columns, dtype=str)
            versions = load(Versions, self._versions_file)
            latest = versions.latest(self.sheet)
            if self.sheet in self._files() and latest.digest != file_digest(self.sheet):  # saved in the meantime
                return self.write(pairs)
            if latest.is_taken_in:
                keep_quietly(self.sheet.absolute())
            # Our cells are masked already, and people's own stay as they typed them.
            write_csv(table.fillna(""), self.sheet, masked=False)
            save(findings, self._findings_file)
            version = version_of(file_digest(self.sheet), lines, typed_in, is_ours=True)
            versions.remember(self.sheet, version.model_copy(update={"is_interim": pairs is None}))
            versions.remember_order(version, len(self.store.history()))
            save(versions, self._versions_file)
            if pairs is not None:
                warn_of_unread_copies(self.sheet, (entry.row for entry in self.store.current().values()))

    def is_sheet_behind(self) -> bool:
        """Whether the store has marks or notes that the sheet does not show."""
        with self.store.locked():
            stored = {entry.row.key: entry.typed for entry in self.entries()}
            return stored != load(Versions, self._versions_file).latest(self.sheet).typed

    def _files(self) -> list[Path]:
        """The sheet and the workbooks of its name, in the order in which they were saved."""
        files = [self.sheet, *(self.sheet.with_suffix(suffix) for suffix in sorted(WORKBOOKS))]
        filled = [file for file in dict.fromkeys(files) if file.is_file() and file.stat().st_size]
        return sorted(filled, key=lambda file: file.stat().st_mtime)

    def _read(self, file: Path) -> pd.DataFrame | None:
        table = read_review_sheet(file)
        if table is None and file == self.sheet:
            raise PairsiftError(
                f"{file} needs the columns text_a, text_b and {MARK} for its marks to be kept. Restore them, move the "
                "file, or use another output folder."
            )
        return table  # a workbook without those columns is the user's own, and is never written

    def _take_in(self) -> None:
        """Add to the store what has been typed in the sheet since it was last written or read."""
        versions = load(Versions, self._versions_file)
        for file in self._files():
            latest = versions.latest(file)
            is_store_gone = bool(latest.typed) and not self.store.path.exists()
            if is_store_gone or latest.digest != file_digest(file):
                self.store.append(self._new_entries(file, versions, self.store.current()))
                save(versions, self._versions_file)

    def _new_entries(self, file: Path, versions: Versions, current: dict[str, Entry]) -> list[Entry]:
        """The entries for what a file has that the `current` ones lack. The file is remembered in `versions`."""
        digest = file_digest(file)  # first, so that a file which is still being saved is read again later
        table = self._read(file)
        if table is None:
            return []
        findings = load(Findings, self._findings_file)
        own = [name for name in table.columns if name in (*written_columns(list(table.columns)), *findings.columns)]
        known = RowIndex([*findings.rows, *(entry.row for entry in reversed(current.values()))])
        stored = {key: entry.typed for key, entry in current.items()}
        lines = told_apart(identified(table, own, known), known, stored)
        version = version_of(digest, lines, [name for name in table.columns if name not in own])
        replaced = replaced_on_page(self.store.history(), versions.entries_shown(version))
        edits = find_edits(version, versions.of(file), replaced)
        is_taken_in = not edits.outdated_rows and has_only_typed_cells(table, own, known)
        versions.remember(file, version.model_copy(update={"is_taken_in": is_taken_in}))
        if edits.outdated_rows:
            log.warning(
                "%s seems to be an old copy, so later marks stand (rows: %d). "
                "Open it again to change them; %r clears one.",
                file.name,
                edits.outdated_rows,
                UNMARK,
            )
        entries = []
        for key, row in {row.key: row for row, _ in lines}.items():
            earlier = current.get(key)
            # A row that the store lacks is new whatever the versions say: the store may have been deleted.
            changes = edits.made.get(key, {}) if earlier else version.typed.get(key, {})
            if changes:
                entry = _updated(earlier, row, changes, file.name)
                entries += [entry] if entry.typed != (earlier.typed if earlier else {}) else []
        return entries


def _updated(earlier: Entry | None, row: Row, changes: Mapping[str, str], source: str) -> Entry:
    typed = (earlier.typed if earlier else {}) | dict(changes)
    if typed.get(MARK, "").strip().casefold() == UNMARK:
        del typed[MARK]
    return Entry(row=row, typed={name: text for name, text in typed.items() if text.strip()}, source=source)


def _with_keys_of(entries: list[Entry], findings: list[Row]) -> list[Row]:
    """The findings, of which each that somebody has typed in under other ids, or elsewhere, gets that row's key."""
    keys = {row.key for row in findings}
    unplaced = {entry.row.key: entry.row for entry in entries if entry.row.key not in keys}
    by_pair = {frozenset(row.digests): row for row in unplaced.values()}
    from_elsewhere = _copies_by_finding([row for row in unplaced.values() if not row.exact], findings)
    keyed = []
    for row in findings:
        earlier = by_pair.get(frozenset(row.digests)) or from_elsewhere.get(row.key)
        if earlier and unplaced.pop(earlier.key, None):
            row = row.model_copy(update={"key": earlier.key})
        keyed.append(row)
    return keyed


def _copies_by_finding(rows: list[Row], findings: list[Row]) -> dict[str, Row]:
    """Those of the rows that are a copy of a finding, by its key. A row whose text was edited is not."""
    if not rows:
        return {}
    index = RowIndex(findings)
    copies = {}
    for row in rows:
        finding = index.find(row.cells)
        if finding and all(is_copy(row.cells[name], finding.cells[name]) for name in TEXTS):
            copies[finding.key] = row
    return copies


def _lines(findings: list[Row], entries: list[Entry]) -> list[Line]:
    """The findings in which nothing is typed, then the rows in which something is, as they were last found."""
    untouched = {row.key: row for row in findings}
    typed_in = [(untouched.pop(entry.row.key, entry.row), entry.typed) for entry in entries]
    return [*((row, {}) for row in untouched.values()), *typed_in]
