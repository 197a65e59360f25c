"""The one cache under every expensive function: keyed by content, written in transactions."""

import functools
import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from pairsift.core.progress import progress
from pairsift.storage.database import read_rows, write_rows
from pairsift.storage.locations import cache_dir
from pairsift.storage.pruning import use, watch_size

SECONDS_BETWEEN_SAVES = 4
SECONDS_PER_BATCH = 8  # one that takes twice as long is still saved within 20 seconds
FIRST_BATCH = 8
FASTEST_GROWTH = 4
LARGEST_BATCH = 4096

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
    chunk: int | None = None,
) -> list[Value]:
    """One value per item, computing only distinct items that are not stored under `key`.

    Items are strings or tuples of them. Values are saved every few seconds, so an interrupted run resumes. `compute`
    gets as many items at a time as it can do in that time, or exactly `chunk`, for work that needs fixed batches.
    """
    watch_size()
    prefix = digest(key)
    items = list(items)
    addresses = {item: _address(prefix, item) for item in items}
    stored = read_rows(list(addresses.values()))
    missing = [item for item, address in addresses.items() if address not in stored]
    with progress(label, len(missing) if len(missing) > 1 else 0) as bar, _saving() as save:
        for batch in _fixed_batches(missing, chunk) if chunk else _timed_batches(missing):
            fresh = {addresses[item]: codec.encode(value) for item, value in zip(batch, compute(batch), strict=True)}
            save(fresh)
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
    return {item_at[address]: codec.decode(raw) for address, raw in read_rows(list(item_at)).items()}


def store(key: Any, item: Any, value: Value, codec: Codec[Value]) -> None:
    """Keep one item's value for `look_up`. It was paid for, so the size limit never deletes it."""
    write_rows({_address(digest(key), item): codec.encode(value)}, paid=True)


def cache_path(folder: str, name: str) -> Path:
    """The place for a cached file or folder, which stays while this process runs.

    `folder` is one of `locations.entry_folders`, and `name` a `digest`, which may end in `.safetensors`.
    """
    path = cache_dir() / folder / name
    use(path)
    return path


def _address(prefix: str, item: Any) -> bytes:
    return hashlib.blake2b(repr((prefix, item)).encode(), digest_size=16).digest()


def _fixed_batches(items: list[Item], size: int) -> Iterator[list[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _timed_batches(items: list[Item]) -> Iterator[list[Item]]:
    """Batches that grow or shrink until the caller takes `SECONDS_PER_BATCH` for each."""
    longest_first = sorted(items, key=lambda item: -len(repr(item)))  # so no batch is far slower than the one before
    start, size = 0, FIRST_BATCH
    while start < len(items):
        began = monotonic()
        yield longest_first[start : start + size]
        seconds = max(monotonic() - began, 1e-6)
        start += size
        growth = min(SECONDS_PER_BATCH / seconds, FASTEST_GROWTH)
        size = min(max(1, int(growth * size)), LARGEST_BATCH)


@contextmanager
def _saving() -> Iterator[Callable[[dict[bytes, bytes]], None]]:
    """Yield a function that takes rows. It writes them when a few seconds have passed, and when the block ends."""
    unsaved: dict[bytes, bytes] = {}
    saved_at = monotonic()

    def save(rows: dict[bytes, bytes]) -> None:
        nonlocal saved_at
        unsaved.update(rows)
        if monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
            write_rows(unsaved)
            unsaved.clear()
            saved_at = monotonic()

    try:
        yield save
    finally:
        if unsaved:
            write_rows(unsaved)
