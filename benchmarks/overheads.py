"""What a user waits for besides the work itself: python -m benchmarks.overheads STEP --data DATA

commands   --help, kedro registry list, and predict on 10, 1,000 and 10,000 pairs
framework  the share of a real training run that is spent outside its nodes, and on what
rescan     a scan for conflicts after one requirement is edited, against the first scan
sweeps     the study `smoke`, and 12 trials against 12 separate runs

Times are processor-seconds, from an empty results cache, with the checkpoints already converted.
"""

import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import pairsift
from benchmarks.processes import job_arguments, measure, warm_up
from benchmarks.steps import run_step
from pairsift.runs.session import start_logging

UAV = "requirements/uav_clean_pairs.csv"
WORLD_VISTA = "requirements/world_vista_clean_pairs.csv"
PREDICTED_PAIRS = (10, 1000, 10_000)
EDITS = 5
LEARNING_RATES = [step / 2000 for step in range(1, 13)]


class Stopwatch:
    """Adds up the seconds in some methods. A call made inside another counts for the outer one."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._running = False

    @contextmanager
    def watching(self, owner: type, method_name: str, activity: str) -> Iterator[None]:
        method = getattr(owner, method_name)

        def watched(*arguments: Any, **options: Any) -> Any:
            if self._running:
                return method(*arguments, **options)
            self._running = True
            started = time.process_time()
            try:
                return method(*arguments, **options)
            finally:
                self.seconds[activity] += time.process_time() - started
                self._running = False

        with mock.patch.object(owner, method_name, watched):
            yield


def commands(data: Path) -> None:
    import pandas as pd  # not at the top, where `framework` would get its import for nothing

    print(f"pairsift --help: {_seconds('pairsift', '--help')} s")
    print(f"kedro registry list: {_seconds('kedro', 'registry', 'list')} s")
    pairs = pd.read_csv(data / "requirements/cdn_pairs.csv").sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        # Training also converts the checkpoints that the model predicts with.
        _seconds("pairsift", "train", data / UAV, "--task=conflicts", "--set=models=sift", "--out", work / "trained")
        for count in PREDICTED_PAIRS:
            pairs.head(count).to_csv(work / "pairs.csv", index=False)
            seconds = _seconds("pairsift", "predict", work / "trained", work / "pairs.csv", "--out", work / "out.csv")
            print(f"predict, {count:,} pairs: {seconds} s")


def framework(data: Path) -> None:
    """The hooks hold the output folder, keep the manifests and track the run, which includes importing MLflow."""
    warm_up("train_conflicts")
    started = time.process_time()
    start_logging()  # before any other import of Kedro
    from kedro.io import DataCatalog
    from kedro.pipeline import Node
    from pluggy import HookCaller

    stopwatch = Stopwatch()
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, PAIRSIFT_CACHE=f"{scratch}/cache"),
        stopwatch.watching(Node, "run", "nodes"),
        stopwatch.watching(HookCaller, "__call__", "hooks"),
        stopwatch.watching(DataCatalog, "load", "loading datasets"),
        stopwatch.watching(DataCatalog, "save", "saving datasets"),
    ):
        pairsift.train(data / WORLD_VISTA, "conflicts", f"{scratch}/out")
        total = time.process_time() - started

    overheads = dict(stopwatch.seconds)
    outside_nodes = total - overheads.pop("nodes")
    overheads["imports and configuration"] = outside_nodes - sum(overheads.values())
    print(f"Outside the nodes: {outside_nodes:.1f} s of {total:.1f} s, {outside_nodes / total:.1%}")
    for activity, seconds in overheads.items():
        print(f"  {activity}: {seconds:.1f} s")


def rescan(data: Path) -> None:
    """Each edit is to another requirement, and is followed by a scan into the same folder, with the same cache."""
    from benchmarks.against_release import scanned_rows  # imports pandas

    warm_up("conflicts")
    requirements = scanned_rows("conflicts", data)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)

        def scan() -> float:
            requirements.to_csv(work / "input.csv", index=False)
            arguments = job_arguments("cli", "conflicts", work / "input.csv", work / "out")
            return measure(arguments, work / "cache").processor_seconds

        first = scan()
        later = []
        for row in requirements.sample(EDITS, random_state=0).index:
            requirements.loc[row, "text"] = requirements.loc[row, "text"].rstrip(".") + " within 5 seconds."
            later.append(scan())
    print(f"first scan: {first} s; rescans: {later} s; {first / statistics.mean(later):.1f}x")


def sweeps(data: Path) -> None:
    warm_up("train_conflicts")
    settings = {"models": "bilstm", "export": False}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        print(f"smoke: {_seconds('pairsift', 'sweep', 'smoke', '--out', work / 'smoke')} s")
        together = _as_one_sweep(data / UAV, settings, work)
        apart = _as_separate_runs(data / UAV, settings, work)
    print(f"{len(LEARNING_RATES)} trials: {together:.0f} s as a sweep and {apart:.0f} s apart, {together / apart:.0%}")


def _as_one_sweep(file: Path, settings: dict[str, object], work: Path) -> float:
    study = {
        "title": "Learning rates",
        "settings": settings | {"task": "conflicts", "input": str(file)},
        "grid": {"bilstm.learning_rate": LEARNING_RATES},
        "tables": [{"name": "rates", "title": "Rates", "rows": "bilstm.learning_rate"}],
    }
    (work / "study.yml").write_text(json.dumps(study))
    return _seconds("pairsift", "sweep", work / "study.yml", "--out", work / "sweep")


def _as_separate_runs(file: Path, settings: dict[str, object], work: Path) -> float:
    """They share a results cache, as they do by default."""
    flags = [f"--set={name}={value}" for name, value in settings.items()]
    train = ["-m", "pairsift", "train", file, "--task=conflicts", "--out", work / "run", *flags]
    runs = [measure([*train, f"--set=bilstm.learning_rate={rate}"], work / "cache") for rate in LEARNING_RATES]
    return sum(run.processor_seconds for run in runs)


def _seconds(module: str, *arguments: str | Path) -> float:
    with tempfile.TemporaryDirectory() as empty_cache:
        return measure(["-m", module, *arguments], Path(empty_cache)).processor_seconds


if __name__ == "__main__":
    run_step(__doc__, commands, framework, rescan, sweeps)
