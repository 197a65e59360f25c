"""An export's tracker, kept in the cache so that only the first query reads and indexes it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pairsift.core.errors import PairsiftError
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.readers.sources import expand
from pairsift.storage.cache import cache_path, code_version, digest
from pairsift.storage.files import file_digest
from pairsift.triage.reports import from_table
from pairsift.triage.store import ReportStore
from pairsift.triage.tracker import STORE, Ranking, Tracker

KEPT_TRACKERS = 5  # each is larger than its export, and a daily export would add one a day


def export_digest(paths: Sequence[Path], options: ReadOptions) -> str:
    """A digest of all that decides which reports are read."""
    files = [(file.name, file_digest(file)) for file in expand(paths)]
    return digest(files, options, code_version("core", "readers"))


@contextmanager
def cached_tracker(paths: Sequence[Path], options: ReadOptions, ranking: Ranking) -> Iterator[Tracker]:
    """The tracker of exactly these files."""
    folder = cache_path("trackers", digest(export_digest(paths, options), ranking.digest()))
    with FileLock(folder.with_suffix(".lock")):
        try:
            tracker = _open(folder, paths, options, ranking)
        except PairsiftError as error:
            shutil.rmtree(folder, ignore_errors=True)
            if not isinstance(error.__cause__, sqlite3.Error):
                raise
            tracker = _open(folder, paths, options, ranking)  # it was damaged, and the files have it all
        os.utime(folder)
    _prune(folder.parent)
    with closing(tracker.store):
        yield tracker


def _open(folder: Path, paths: Sequence[Path], options: ReadOptions, ranking: Ranking) -> Tracker:
    store = ReportStore(folder / STORE)
    if store.note("filled") is None:
        reports = from_table(read_reports(paths, options).table)
        with store.transaction():
            store.put(reports)
            store.set_note("filled", "yes")
    return Tracker(store, ranking)


def _prune(parent: Path) -> None:
    """Delete all but the trackers that were used last."""
    with suppress(FileNotFoundError):  # another process is pruning too
        folders = sorted(filter(Path.is_dir, parent.iterdir()), key=lambda folder: folder.stat().st_mtime)
        for folder in folders[:-KEPT_TRACKERS]:
            with suppress(Timeout), FileLock(folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
