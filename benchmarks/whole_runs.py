"""Wall time and peak memory of whole commands, each from an empty results cache. Run it on an idle machine.

A run is named INTERFACE:JOB:SIZE, such as kedro:conflicts:sample; patterns such as 'cli:*:usual' choose several.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

import pandas as pd
import psutil

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "src/pairsift/samples"
INTERFACES = ("cli", "kedro", "python")


def inputs(data: Path, work: Path) -> dict[str, Path]:
    """The file of each JOB:SIZE. A large one is ten times the usual one."""

    def written(name: str, table: pd.DataFrame) -> Path:
        if not (work / name).is_file():
            table.to_parquet(work / name)
        return work / name

    reviews, requirements = data / "reviews/low_star_reviews.parquet", data / "requirements"
    some_reviews = written("reviews.parquet", pd.read_parquet(reviews)[::10])
    # As one specification, so that any two requirements can be a pair.
    listed = pd.read_csv(requirements / "pure_requirements.csv")[["text"]]
    trackers = [pd.read_parquet(file) for file in sorted((data / "duplicates").glob("jira_*.parquet"))]
    pairs = pd.read_csv(requirements / "cdn_pairs.csv")
    return {
        "stories:sample": SAMPLES / "reviews.csv",
        "stories:usual": some_reviews,
        "stories:large": reviews,
        "conflicts:sample": SAMPLES / "requirements.csv",
        "conflicts:usual": written("389.parquet", listed[:389]),
        "conflicts:large": written("3890.parquet", listed),
        "duplicates:sample": SAMPLES / "tracker.csv",
        "duplicates:usual": written("2269.parquet", pd.concat(rows[: len(rows) // 10] for rows in trackers)),
        "duplicates:large": written("22686.parquet", pd.concat(trackers)),
        "train_stories:sample": SAMPLES / "reviews.csv",
        "train_stories:usual": some_reviews,
        "train_stories:large": reviews,
        "train_conflicts:sample": SAMPLES / "requirement_pairs.csv",
        "train_conflicts:usual": written("1062.parquet", pairs[::10]),
        "train_conflicts:large": requirements / "cdn_pairs.csv",
        "train_conflicts:uav": requirements / "uav_clean_pairs.csv",
        "train_duplicates:bugzilla": data / "duplicates/bugzilla_duplicates.parquet",
    }


def command(interface: str, job: str, file: Path, out: Path) -> list[str | Path]:
    task, trains = job.removeprefix("train_"), job.startswith("train_")
    if interface == "cli":
        return ["-m", "pairsift", *(["train", "--task", task] if trains else [task]), file, "--out", out]
    if interface == "kedro":
        settings = f"task={task},input={file},output={out},tracking.store={out}/mlruns"
        return ["-m", "kedro", "run", "--pipeline", "__default__" if trains else task, "--params", settings]
    call = f"train(sys.argv[1], {task!r}, sys.argv[2])" if trains else f"find_{task}(*sys.argv[1:])"
    return ["-c", f"import sys, pairsift; pairsift.{call}", file, out]


def measure(arguments: list[str | Path], cache: Path) -> dict[str, float]:
    """Run Python with these arguments. Memory is the peak over all its processes."""
    started, peak = time.monotonic(), 0
    environment = os.environ | {"PAIRSIFT_CACHE": str(cache)}
    process = psutil.Popen([sys.executable, *arguments], env=environment, cwd=ROOT, stdout=sys.stderr)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return {"seconds": round(time.monotonic() - started, 2), "peak_gb": round(peak / 1e9, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--work", type=Path, default=Path("data/whole_runs"), help="finished runs here are not repeated"
    )
    parser.add_argument("patterns", nargs="*", default=["*:sample", "cli:*"])
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for case, file in inputs(arguments.data.resolve(), work).items():
        for interface in INTERFACES:
            if any(fnmatch(name := f"{interface}:{case}", pattern) for pattern in arguments.patterns):
                folder = work / name.replace(":", "-")
                if not (record := folder / "time.json").is_file():
                    shutil.rmtree(folder, ignore_errors=True)
                    run = command(interface, case.partition(":")[0], file, folder / "out")
                    record.write_text(json.dumps(measure(run, folder / "cache")))
                print(name, record.read_text(), flush=True)


if __name__ == "__main__":
    main()
