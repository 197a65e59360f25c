"""The SQLite file of cached results, and when each was last used."""

import math
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pairsift.core.errors import PairsiftError
from pairsift.storage.locations import cache_dir, create_private, restrict_to_owner
from pairsift.storage.running import session

PAID = math.inf  # as a time of last use, it keeps a result out of the size limit's reach
_SECONDS_BETWEEN_MARKS = 3600  # so that a server's reads seldom write
_BYTES_PER_ROW = 80  # beyond its value: the address three times, the time, and SQLite's own
# The times have a table of their own, so that other releases can share the file. What those store counts as oldest.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, used REAL) WITHOUT ROWID;
"""
_ROWS = "entries LEFT JOIN uses USING (key)"
_LAST_USED = "IFNULL(used, 0)"


class Cohort(NamedTuple):
    """The results that were last used at one moment."""

    last_used: float
    size: int  # in bytes, roughly


def database_file() -> Path:
    return cache_dir() / "cache.sqlite"


def read_rows(addresses: Sequence[bytes]) -> dict[bytes, bytes]:
    """The values that are stored at any of these addresses, which now count as used."""
    marked_since = max(session(cache_dir()).started, time.time() - _SECONDS_BETWEEN_MARKS)
    rows: list[tuple[bytes, bytes, float]] = []
    with _database() as database:
        for start in range(0, len(addresses), 900):  # under SQLite's limit on parameters
            batch = addresses[start : start + 900]
            query = f"SELECT key, value, {_LAST_USED} FROM {_ROWS} WHERE key IN ({','.join('?' * len(batch))})"
            rows += database.execute(query, batch)
    if unmarked := [address for address, _, last_used in rows if last_used < marked_since]:
        with suppress(PairsiftError), _database() as database:  # a full disk must not stop a read
            _mark(database, unmarked, time.time())
    return {address: value for address, value, _ in rows}


def write_rows(values: Mapping[bytes, bytes], paid: bool = False) -> None:
    """Store all of the values, or none. Those that were `paid` for go only when the cache is cleared."""
    session(cache_dir())
    with _database() as database:
        database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", values.items())
        _mark(database, values, PAID if paid else time.time())


def cohorts() -> list[Cohort]:
    """All stored results, by when they were last used."""
    if not database_file().exists():
        return []
    with _database() as database:
        query = f"SELECT {_LAST_USED}, SUM(LENGTH(value) + {_BYTES_PER_ROW}) FROM {_ROWS} GROUP BY 1"
        return [Cohort(*row) for row in database.execute(query)]


def delete_rows(last_used: float) -> None:
    """Delete the results that were last used at that time or before, and give their space back."""
    with _database() as database:
        old = f"SELECT key FROM {_ROWS} WHERE {_LAST_USED} <= ?"
        database.execute(f"DELETE FROM entries WHERE key IN ({old})", [last_used])
        database.execute("DELETE FROM uses WHERE used <= ?", [last_used])
        database.commit()
        database.execute("VACUUM")


def _mark(database: sqlite3.Connection, addresses: Iterable[bytes], when: float) -> None:
    database.executemany("INSERT OR REPLACE INTO uses VALUES (?, ?)", ((address, when) for address in addresses))


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = database_file()
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    create_private(path)  # it holds users' text; SQLite gives new side files the same mode
    for ending in ("-journal", "-wal", "-shm"):
        restrict_to_owner(path.with_name(path.name + ending))
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except sqlite3.DatabaseError as error:
        raise PairsiftError(
            f"Cannot use the cache {path}: {error}. Free some space, delete that file or set PAIRSIFT_CACHE."
        ) from error
