"""Where the processor-seconds go: python -m benchmarks.breakdown STEP --data DATA

stages     each Kedro stage of training, and each node of a scan, on the bundled samples
functions  the Python functions that run no pipeline, on a small input and on one ten times as large

Each starts from an empty results cache, in one process, so only the first to need a library pays for importing it.
"""

import functools
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import pandas as pd

import pairsift
from benchmarks.processes import SAMPLE_OF_JOB
from benchmarks.speed.common import timed
from benchmarks.steps import run_step
from pairsift.models.storage import BUNDLED
from pairsift.runs.session import start_logging

GROWTH = 10


def stages(data: Path) -> None:
    start_logging()  # before any other import of Kedro
    from kedro.pipeline import Node

    seconds: dict[str, float] = defaultdict(float)
    run_node = Node.run

    def timed_run(node: Node, inputs: dict[str, Any]) -> dict[str, Any]:
        started = time.process_time()
        outputs = run_node(node, inputs)
        stage, _, name = node.name.partition(".")
        seconds[name if stage in SAMPLE_OF_JOB else stage] += time.process_time() - started
        return outputs

    for job in SAMPLE_OF_JOB:
        seconds.clear()
        with tempfile.TemporaryDirectory() as out, mock.patch.object(Node, "run", timed_run):
            total = timed(functools.partial(_run_on_sample, job, out)).seconds
        parts = ", ".join(f"{name} {spent:.1f}" for name, spent in seconds.items())
        print(f"{job}: {total:.1f} s, of which {parts}", flush=True)


def functions(data: Path) -> None:
    reports = pd.read_parquet(data / "duplicates/jira_hdfs.parquet")
    requirements = pd.read_csv(data / "requirements/pure_requirements.csv")["text"].sample(frac=1, random_state=0)
    pairs = list(zip(requirements[::2], requirements[1::2], strict=False))
    with tempfile.TemporaryDirectory() as scratch:
        tracker = Path(scratch) / "tracker.parquet"
        stories = pairsift.find_stories(SAMPLE_OF_JOB["stories"], Path(scratch) / "stories")

        def export(count: int) -> Path:
            reports.head(count).to_parquet(tracker)
            return tracker

        _report("read", 300, "reports", lambda count: pairsift.read(export(count), "duplicates"))
        _report("likely_originals", 300, "reports", lambda count: pairsift.likely_originals("It hangs", export(count)))
        _report("likely_problems", 40, "stories", lambda count: pairsift.likely_problems("I log in", stories[:count]))
        _report("predict", 100, "pairs", lambda count: pairsift.load(BUNDLED / "conflicts").predict(pairs[:count]))
        _report("augment", 100, "texts", lambda count: pairsift.augment(requirements[:count].tolist(), "synonym"))


def _run_on_sample(job: str, out: str) -> None:
    task = job.removeprefix("train_")
    if job == task:
        getattr(pairsift, f"find_{task}")(SAMPLE_OF_JOB[job], out)
    else:
        pairsift.train(SAMPLE_OF_JOB[job], task, out)


def _report(name: str, count: int, unit: str, call: Callable[[int], object]) -> None:
    first, small, large = (timed(functools.partial(call, size)).seconds for size in (count, count, GROWTH * count))
    times = f"{count:,} {unit} {small:.2f} s ({first:.2f} at first), {GROWTH * count:,} {large:.2f} s"
    print(f"{name}: {times}", flush=True)


if __name__ == "__main__":
    run_step(__doc__, stages, functions)
