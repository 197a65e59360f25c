"""Run a job as a user would, in a process of its own, and measure it."""

import functools
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "src/pairsift/samples"
SAMPLE_OF_JOB = {
    "stories": SAMPLES / "reviews.csv",
    "conflicts": SAMPLES / "requirements.csv",
    "duplicates": SAMPLES / "tracker.csv",
    "train_stories": SAMPLES / "reviews.csv",
    "train_conflicts": SAMPLES / "requirement_pairs.csv",
    "train_duplicates": SAMPLES / "tracker.csv",
}
INTERFACES = ("cli", "kedro", "python")
SECONDS_BETWEEN_SAMPLES = 0.25
Arguments = list[str | Path]  # for the Python interpreter


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_gb: float  # of the process and its children together


def job_arguments(interface: str, job: str, file: Path, out: Path) -> Arguments:
    """What runs a job of `SAMPLE_OF_JOB` on `file`, through one of `INTERFACES`."""
    task = job.removeprefix("train_")
    trains = job != task
    if interface == "cli":
        command = ["train", "--task", task] if trains else [task]
        return ["-m", "pairsift", *command, file, "--out", out]
    if interface == "kedro":
        pipeline = "__default__" if trains else task
        settings = f"task={task},input={file},output={out},tracking.store={out}/mlruns"
        return ["-m", "kedro", "run", "--pipelines", pipeline, "--params", settings]
    call = f"train(sys.argv[1], {task!r}, sys.argv[2])" if trains else f"find_{task}(sys.argv[1], sys.argv[2])"
    return ["-c", f"import sys, pairsift; pairsift.{call}", file, out]


@functools.cache
def warm_up(job: str) -> None:
    """Run a job on its sample, so that no timed run downloads or converts a frozen checkpoint."""
    with tempfile.TemporaryDirectory() as scratch:
        arguments = job_arguments("cli", job, SAMPLE_OF_JOB[job], Path(scratch) / "out")
        measure(arguments, cache=Path(scratch) / "cache")


def measure(arguments: Arguments, cache: Path, checkout: Path = ROOT) -> Usage:
    """Run Python with these arguments and this results cache, on the pairsift in `checkout`."""
    environment = os.environ | {"PAIRSIFT_CACHE": str(cache), "PYTHONPATH": str(checkout / "src")}
    peak_bytes = 0
    started, processor_before = time.monotonic(), _childrens_processor_seconds()
    process = psutil.Popen([sys.executable, *arguments], env=environment, cwd=checkout, stdout=sys.stderr)
    while process.poll() is None:
        with suppress(psutil.Error):  # a process may end while it is being read
            family = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(SECONDS_BETWEEN_SAMPLES)
    seconds = time.monotonic() - started
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    processor_seconds = _childrens_processor_seconds() - processor_before
    return Usage(round(seconds, 2), round(processor_seconds, 2), round(peak_bytes / 1e9, 1))


def _childrens_processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
