"""A tracker's reports in one SQLite file. The index is made from it, and can always be made again."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.storage.locations import create_private
from pairsift.triage.reports import Report

FORMAT_VERSION = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS reports (id TEXT PRIMARY KEY, digest TEXT NOT NULL, created TEXT, report TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_date ON reports (created);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""
# Unlike a replacement, an update keeps the row's place, which is all the order that undated reports have.
_PUT = """
INSERT INTO reports VALUES (?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET digest = excluded.digest, created = excluded.created, report = excluded.report
"""


class ReportStore:
    """Reports by id, and named notes of where they came from. Only one thread may use it at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        create_private(path)  # the text is not masked
        with self._naming_faults():
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = EXTRA")
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise PairsiftError(f"{path} was written by a newer pairsift. Upgrade pairsift.")
            if version == 0:
                self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The changes made inside are all on disk when it ends, or if it raises, none is."""
        with self._naming_faults(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def put(self, reports: Iterable[Report]) -> None:
        """Add reports, each in the place of any that has its id."""
        for report in reports:
            created = report.created.isoformat() if report.created else None
            self._run(_PUT, report.id, report_digest(report), created, report.model_dump_json())

    def remove(self, report_id: str) -> None:
        self._run("DELETE FROM reports WHERE id = ?", report_id)

    def get(self, report_id: str) -> Report | None:
        rows = self._run("SELECT report FROM reports WHERE id = ?", report_id)
        return Report.model_validate_json(rows[0][0]) if rows else None

    def reports(self) -> Iterator[Report]:
        """Every report, in the order in which they were first stored."""
        rows = self._run("SELECT report FROM reports ORDER BY rowid")
        return (Report.model_validate_json(report) for (report,) in rows)

    def digests(self) -> dict[str, str]:
        """The `report_digest` of each report, by id."""
        return dict(self._run("SELECT id, digest FROM reports ORDER BY rowid"))

    def latest_date(self) -> datetime | None:
        """When the newest report was filed; None if none has a date."""
        [(latest,)] = self._run("SELECT max(created) FROM reports")
        return datetime.fromisoformat(latest) if latest else None

    def note(self, name: str) -> str | None:
        rows = self._run("SELECT value FROM notes WHERE name = ?", name)
        return rows[0][0] if rows else None

    def set_note(self, name: str, value: str) -> None:
        self._run("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, value)

    def _run(self, statement: str, *values: str | None) -> list[tuple]:
        with self._naming_faults():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise PairsiftError(f"Cannot use the reports in {self.path}: {error}.") from error


def report_digest(report: Report) -> str:
    """A short digest that changes with any field."""
    return hashlib.blake2b(report.model_dump_json().encode(), digest_size=8).hexdigest()
