"""What every row has: its record, and the clock."""

import functools
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar
from unittest import mock

from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import device
from pairsift.encoders.runtime import Kind, load_runtime

Result = TypeVar("Result")


@dataclass(frozen=True)
class Quality:
    same: bool  # whether ours is no worse than the peer's
    text: str


@dataclass(frozen=True)
class Row:
    name: str
    target: float  # the least ratio that counts as met
    ours: float  # seconds
    peer: float
    quality: Quality
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def met(self) -> bool:
        return self.quality.same and self.ratio >= self.target

    def record(self) -> dict[str, str | float | bool]:
        return {
            "name": self.name,
            "ratio": round(self.ratio, 2),
            "target": self.target,
            "ours_seconds": round(self.ours, 2),
            "peer_seconds": round(self.peer, 2),
            "same_quality": bool(self.quality.same),
            "quality": self.quality.text,
            "note": self.note,
        }


class Timing(NamedTuple, Generic[Result]):
    seconds: float
    result: Result


def prepare(checkpoint: str, kind: Kind | None = None) -> None:
    """Do now what a user waits for only once: download a checkpoint and digest its files.

    A checkpoint that will run frozen, as a network of some `kind`, is also converted and loaded.
    """
    with mock.patch.dict(os.environ, PAIRSIFT_CACHE=_digests_only().name):
        fingerprint(checkpoint)
        if kind:
            load_runtime(checkpoint, kind)


@contextmanager
def empty_cache() -> Iterator[None]:
    """Use a new results cache, which holds nothing but the digests of the prepared checkpoints."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, PAIRSIFT_CACHE=folder):
        shutil.copytree(_digests_only().name, folder, dirs_exist_ok=True)
        yield


def timed(work: Callable[[], Result]) -> Timing[Result]:
    """The seconds and the result, from an empty results cache. They are processor-seconds, unless a GPU is in use."""
    clock = time.process_time if device().type == "cpu" else time.perf_counter
    with empty_cache():
        started = clock()
        result = work()
        return Timing(clock() - started, result)


@functools.cache
def _digests_only() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()
