"""The one cache under every expensive function: keyed by content, written in transactions."""

import functools
import hashlib
import io
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.progress import progress
from pairsift.storage.locations import cache_dir, create_private, restrict_to_owner

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Codec(Generic[Value]):
    """How a value becomes bytes and back. Never a pickle."""

    encode: Callable[[Value], bytes]
    decode: Callable[[bytes], Value]


JSON: Codec[Any] = Codec(lambda value: json.dumps(value).encode(), json.loads)
VECTOR: Codec[np.ndarray] = Codec(
    lambda vector: vector.astype(np.float32).tobytes(), lambda raw: np.frombuffer(raw, np.float32)
)
TABLE: Codec[pd.DataFrame] = Codec(lambda table: table.to_parquet(), lambda raw: pd.read_parquet(io.BytesIO(raw)))


def digest(*parts: Any) -> str:
    """A short digest of tables, arrays, pydantic models and anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_as_json).encode()).hexdigest()[:24]


def _as_json(part: Any) -> Any:
    if isinstance(part, pd.DataFrame):
        return [list(part.columns), pd.util.hash_pandas_object(part, index=False).to_numpy()]
    if isinstance(part, np.ndarray):
        return hashlib.sha256(part.tobytes()).hexdigest()
    return part.model_dump(mode="json")


@functools.cache
def code_version(*names: str) -> str:
    """A digest of the named modules or folders of this package for use in keys; by default all, with its data."""
    package = Path(__file__).parents[1]
    files: list[Path] = []
    for root in [package / name for name in names] or [package]:
        files += [root] if root.is_file() else sorted(root.rglob("*.py"))
    if not names:
        files += sorted([*package.rglob("*.csv"), *package.rglob("*.json")])
    return digest([file.read_text(encoding="utf-8") for file in files])


def cached_map(
    key: Any,
    items: Iterable[Item],
    compute: Callable[[list[Item]], Iterable[Value]],
    codec: Codec[Value],
    label: str = "computing",
    chunk: int = 4096,
) -> list[Value]:
    """One value per item, computing only distinct items that are not stored under `key`.

    Items are strings or tuples of them. Each chunk is stored as it ends, so an interrupted run resumes.
    """
    prefix = digest(key)
    items = list(items)
    addresses = {item: _address(prefix, item) for item in items}
    stored = _read(list(addresses.values()))
    missing = [item for item, address in addresses.items() if address not in stored]
    with progress(label, len(missing) if len(missing) > 1 else 0) as bar:
        for start in range(0, len(missing), chunk):
            batch = missing[start : start + chunk]
            fresh = {addresses[item]: codec.encode(value) for item, value in zip(batch, compute(batch), strict=True)}
            with _database() as database:
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", fresh.items())
            stored.update(fresh)
            bar.update(len(batch))
    values = {item: codec.decode(stored[address]) for item, address in addresses.items()}
    return [values[item] for item in items]


def cached(key: Any, compute: Callable[[], Value], codec: Codec[Value]) -> Value:
    """The value stored under `key`, computed first if there is none."""
    return cached_map(key, [""], lambda _: [compute()], codec)[0]


def look_up(key: Any, items: Iterable[Item], codec: Codec[Value]) -> dict[Item, Value]:
    """The values of those items that are stored under `key`, for work that may fail and so cannot be a `cached_map`."""
    prefix = digest(key)
    item_at = {_address(prefix, item): item for item in items}
    return {item_at[address]: codec.decode(raw) for address, raw in _read(list(item_at)).items()}


def store(key: Any, item: Any, value: Value, codec: Codec[Value]) -> None:
    """Keep one item's value for `look_up`."""
    with _database() as database:
        entry = (_address(digest(key), item), codec.encode(value))
        database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?)", entry)


def _address(prefix: str, item: Any) -> bytes:
    return hashlib.blake2b(repr((prefix, item)).encode(), digest_size=16).digest()


def _read(addresses: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    with _database() as database:
        for start in range(0, len(addresses), 900):  # under SQLite's limit on parameters
            batch = addresses[start : start + 900]
            found.update(database.execute(f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(batch))})", batch))
    return found


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_dir() / "cache.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    create_private(path)  # it holds users' text; SQLite gives new side files the same mode
    for ending in ("-journal", "-wal", "-shm"):
        restrict_to_owner(path.with_name(path.name + ending))
    try:
        with closing(sqlite3.connect(path, timeout=600)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
            yield database
    except sqlite3.DatabaseError as error:
        raise PairsiftError(
            f"Cannot use the cache {path}: {error}. Free some space, delete that file or set PAIRSIFT_CACHE."
        ) from error
