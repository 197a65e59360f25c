"""Run trials in this process or on a Ray cluster."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import Any

from pairsift.core.errors import PairsiftError
from pairsift.sweeps.study import Resources
from pairsift.sweeps.trials import Trial

Work = Callable[[Trial], None]
Runner = Callable[[list[Trial]], None]
_Executor = Callable[[list[Trial]], Iterator[None]]  # yields as each trial ends
SHARED_VARIABLES = (
    "MLFLOW_TRACKING_URI",
    "PAIRSIFT_CACHE",
    "PAIRSIFT_RESOURCES",
    "PAIRSIFT_PRECISION",
    "PAIRSIFT_CACHE_LIMIT",
    "PAIRSIFT_DEVICE",
)
_RETRIES_AFTER_A_WORKER_DIES = 3
log = logging.getLogger(__name__)


@contextmanager
def runner(work: Work, address: str | None, resources: Resources) -> Iterator[Runner]:
    """A function that does `work` on the trials it is given, except those that have already succeeded.

    `address` is a Ray cluster's; without one, the trials run here, one after another.
    """

    def in_this_process(trials: list[Trial]) -> Iterator[None]:
        return map(work, trials)

    executor = nullcontext(in_this_process) if address is None else _ray_executor(work, address, resources)
    with executor as execute:
        yield lambda trials: _run_pending(trials, execute)


@contextmanager
def _ray_executor(work: Work, address: str, resources: Resources) -> Iterator[_Executor]:
    ray = _connect_to_ray(address)
    task = ray.remote(lambda trial: work(trial))  # Ray takes a function, but not a partial one
    task = task.options(num_cpus=resources.cpus, num_gpus=resources.gpus, max_retries=_RETRIES_AFTER_A_WORKER_DIES)

    def execute(trials: list[Trial]) -> Iterator[None]:
        waiting = [task.remote(trial) for trial in trials]
        while waiting:
            done, waiting = ray.wait(waiting)
            try:
                ray.get(done)
            except ray.exceptions.RayError as error:  # it has no record, so it counts as failed
                log.error("Ray gave up on a trial: %s", error)
            yield

    try:
        yield execute
    finally:
        ray.shutdown()


def _connect_to_ray(address: str) -> Any:
    """The module `ray`, connected."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    variables = {name: os.environ[name] for name in SHARED_VARIABLES if name in os.environ}
    try:
        import ray

        ray.init(address, runtime_env={"env_vars": variables}, logging_level=logging.WARNING)
    except ImportError as error:
        raise PairsiftError("--ray needs the `ray` extra: pip install '.[ray]'") from error
    except (ConnectionError, ValueError) as error:
        raise PairsiftError(f"Cannot reach the Ray cluster at {address}: {error}") from error
    return ray


def _run_pending(trials: list[Trial], execute: _Executor) -> None:
    one_per_folder = {trial.folder: trial for trial in trials if not trial.succeeded}
    pending = list(one_per_folder.values())
    started = time.monotonic()
    for done, _ in enumerate(execute(pending), start=1):
        seconds_per_trial = (time.monotonic() - started) / done
        time_left = timedelta(seconds=round(seconds_per_trial * (len(pending) - done)))
        log.info("== %d of %d trials done, about %s left", done, len(pending), time_left)
