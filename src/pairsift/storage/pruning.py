"""What the cache holds, and deleting the least recently used of it."""

import atexit
import logging
import os
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.storage.database import PAID, cohorts, database_file, delete_rows
from pairsift.storage.limit import size_limit
from pairsift.storage.locations import PARTIAL, RESULTS, cache_dir, entry_folders
from pairsift.storage.running import guard, hold, live_sessions

SHARE_AFTER_PRUNING = 0.8  # of the limit, so that the next runs need not prune again
SECONDS_BETWEEN_CHECKS = 600
LONGEST_HOLD = 24 * 3600  # on results; a server that runs for months has them in memory
# A digest, or a draft of one. Anything with another name is not pairsift's.
_ENTRY_NAME = re.compile(rf"({re.escape(PARTIAL)})?(?P<digest>[0-9a-f]{{24}})(\.safetensors)?(?(1)-\w+)")
_checked_at: float | None = None
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A file or folder in the cache, or the results that were last used at one moment."""

    kind: str
    last_used: float
    size: int
    path: Path | None = None  # None for results


def use(path: Path) -> None:
    """Call this before reading or making a file or folder of the cache. It then stays while this process runs."""
    if path.parent in entry_folders():
        watch_size()
        hold(path.parent.parent, path.stem)
        with suppress(OSError):  # it is yet to be made, or is read-only
            os.utime(path)


def watch_size() -> None:
    """Have the limit enforced when this process ends, and now and then if it runs for long."""
    global _checked_at
    if _checked_at is None:
        size_limit()  # a mistyped limit stops the run now, and not after its work
        _checked_at = time.monotonic()
        atexit.register(_prune_if_possible)
    elif time.monotonic() - _checked_at > SECONDS_BETWEEN_CHECKS:
        _checked_at = time.monotonic()
        _prune_if_possible()


def sizes() -> dict[str, int]:
    """The bytes on disk of each kind of entry."""
    totals = dict.fromkeys([RESULTS, *entry_folders().values()], 0)
    totals[RESULTS] = size_on_disk(database_file())
    for entry in _files_and_folders():
        totals[entry.kind] += entry.size
    return totals


def prune() -> None:
    """If the cache is over its limit, delete what was used longest ago, until there is room again."""
    limit, total = size_limit(), sum(sizes().values())
    if total <= limit:
        return
    results_held_since = _results_held_since()
    results = [entry for entry in _results() if entry.last_used < results_held_since]
    latest_to_go = None
    for entry in sorted([*_files_and_folders(), *results], key=lambda entry: entry.last_used):
        if total <= SHARE_AFTER_PRUNING * limit:
            break
        if entry.path is None:
            latest_to_go = entry.last_used
            total -= entry.size
        elif _delete_unless_held(entry.path):
            total -= entry.size
    if latest_to_go is not None:
        delete_rows(latest_to_go)


def clear(kinds: Collection[str]) -> bool:
    """Delete the entries of these kinds, and say whether all could go. Those that a process is using stay."""
    deleted = [_delete_unless_held(entry.path) for entry in _files_and_folders() if entry.path and entry.kind in kinds]
    if RESULTS not in kinds or not database_file().exists():
        return all(deleted)
    delete_rows(_results_held_since())  # after the files, since SQLite needs free space to delete
    return all(deleted) and not cohorts()


def size_on_disk(path: Path) -> int:
    """The bytes of a file, or of the files in a folder."""
    size = 0
    with suppress(FileNotFoundError):  # it is missing, or another process has just deleted it
        for file in path.rglob("*") if path.is_dir() else [path]:
            size += file.stat().st_size if file.is_file() else 0
    return size


def _prune_if_possible() -> None:
    try:
        prune()
    except (OSError, PairsiftError) as error:  # the run's own work is sound
        log.debug("Cannot prune the cache: %s", error)


def _results() -> list[Entry]:
    return [Entry(RESULTS, cohort.last_used, cohort.size) for cohort in cohorts()]


def _results_held_since() -> float:
    """Results count as in use if they have been used since the oldest running process began."""
    with guard(cache_dir()):
        starts = [max(session.started, time.time() - LONGEST_HOLD) for session in live_sessions(cache_dir())]
    return min(starts, default=PAID)


def _files_and_folders() -> list[Entry]:
    entries = []
    for folder, kind in entry_folders().items():
        for path in folder.glob("*"):
            if _ENTRY_NAME.fullmatch(path.name) and not path.is_symlink():
                with suppress(FileNotFoundError):
                    entries.append(Entry(kind, path.stat().st_mtime, size_on_disk(path), path))
    return entries


def _delete_unless_held(path: Path) -> bool:
    name = _ENTRY_NAME.fullmatch(path.name)
    assert name
    root = path.parent.parent
    # Renamed first, so that a kill leaves a draft to be cleared, and never half an entry.
    doomed = path.with_name(f"{PARTIAL}{name['digest']}-{time.time_ns()}")
    with guard(root), suppress(FileNotFoundError):
        if any(name["digest"] in session.held for session in live_sessions(root)):
            return False
        path.rename(doomed)
        path.with_name(f"{name['digest']}.lock").unlink()
    if doomed.is_dir():
        shutil.rmtree(doomed, ignore_errors=True)
    else:
        doomed.unlink(missing_ok=True)
    return True
