"""Which processes are using a folder of the cache, and which of its entries, so that those are never deleted.

Each process keeps a lock in the folder's `running/`, with a list of entries beside it. The system frees the lock when
the process ends, however it ends.
"""

import functools
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from pairsift.storage.locations import cache_dir

_RUNNING = "running"
_LOCK_NAME = re.compile(r"pairsift-(?P<started>\d+)-\d+\.lock")


@dataclass
class Session:
    """One process's use of one folder."""

    started: float
    record: Path  # lists the held entries, one a line
    held: set[str] = field(default_factory=set)
    lock: BaseFileLock | None = None


def session(folder: Path) -> Session:
    """This process's session, which the first call starts."""
    return _start_session(folder, os.getpid())  # a forked child needs its own


def hold(folder: Path, name: str) -> None:
    """Keep the entry with this name from being deleted until this process ends."""
    own = session(folder)
    if name not in own.held:
        with suppress(OSError), guard(folder), own.record.open("a", encoding="ascii") as record:
            record.write(name + "\n")
        own.held.add(name)


def guard(folder: Path) -> BaseFileLock:
    """While this lock is held, no session starts in the folder, and none takes hold of an entry."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700 if folder == cache_dir() else 0o777)
    (folder / _RUNNING).mkdir(exist_ok=True)
    return FileLock(folder / _RUNNING / "guard.lock", mode=0o600)


def live_sessions(folder: Path) -> list[Session]:
    """The sessions of running processes, this one included. It clears away the others, so hold the `guard`."""
    sessions = []
    for lock in (folder / _RUNNING).iterdir():
        if not (name := _LOCK_NAME.fullmatch(lock.name)):
            continue
        record = lock.with_suffix(".txt")
        if _is_locked(lock):
            held = set(record.read_text(encoding="ascii").split()) if record.exists() else set()
            sessions.append(Session(int(name["started"]) / 1e6, record, held))
        else:
            record.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
    return sessions


@functools.cache
def _start_session(folder: Path, process: int) -> Session:
    microseconds = time.time_ns() // 1000
    own = Session(microseconds / 1e6, folder / _RUNNING / f"pairsift-{microseconds}-{process}.txt")
    with suppress(OSError), guard(folder):  # a read-only folder, as in a container's image, still serves
        own.lock = FileLock(own.record.with_suffix(".lock"), mode=0o600, thread_local=False)
        own.lock.acquire()
        own.record.touch(mode=0o600)
        live_sessions(folder)
    return own


def _is_locked(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0, mode=0o600):
            return False
    except Timeout:
        return True
