"""The record of people's marks: a file of JSON lines that only grows."""

import logging
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from pairsift.core.errors import PairsiftError
from pairsift.review.rows import MARK, Row
from pairsift.storage.locations import create_private

PAGE = "review page"  # the source of the entries that were made in the browser
log = logging.getLogger(__name__)


class Entry(BaseModel, frozen=True):
    """All that is typed in one row from some moment on. An entry in which nothing is typed clears the row."""

    row: Row
    typed: dict[str, str]  # by column: `reviewed_label`, and any that people have added
    source: str  # the name of the sheet, or of the page, in which it was typed
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def label(self) -> str:
        """The mark as it was typed, which need not be a known label."""
        return self.typed.get(MARK, "")


class MarkStore:
    """Entries in the order in which they were made. Any number of threads and processes may share the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_suffix(".lock"))

    def locked(self) -> FileLock:
        """The lock, to hold around a read and the write that depends on it. Its holder may take it again."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock

    def append(self, entries: Sequence[Entry]) -> None:
        """Add entries. They are on the disk when this returns."""
        if not entries:
            return
        lines = "".join(entry.model_dump_json() + "\n" for entry in entries).encode()
        with self.locked():
            is_new = not self.path.exists()
            create_private(self.path)
            with self.path.open("a+b") as stream:
                stream.seek(max(stream.tell() - 1, 0))
                is_torn = stream.read(1) not in (b"", b"\n")
                stream.write(b"\n" + lines if is_torn else lines)
                stream.flush()
                os.fsync(stream.fileno())
            if is_new:
                _sync_folder(self.path.parent)

    def history(self) -> list[Entry]:
        """Every entry, oldest first. A line that a crash cut short was never reported as saved, and is passed over."""
        if not self.path.exists():
            return []
        with self.locked():
            lines = self.path.read_bytes().splitlines()
        entries = []
        for number, line in enumerate(lines, 1):
            try:
                entries.append(Entry.model_validate_json(line))
            except ValidationError as error:
                if error.errors()[0]["type"] != "json_invalid":
                    raise PairsiftError(
                        f"{self.path}, line {number}, is not a mark that this version of pairsift knows."
                    ) from error
                log.debug("%s, line %d, is cut short.", self.path, number)
        return entries

    def current(self) -> dict[str, Entry]:
        """The latest entry of each row, by the row's key. The most recent comes last."""
        latest: dict[str, Entry] = {}
        for entry in self.history():
            latest.pop(entry.row.key, None)
            latest[entry.row.key] = entry
        return latest


def _sync_folder(folder: Path) -> None:
    """A new file's name is on the disk only once its folder is. Windows needs no such step, and has none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
