"""Whole commands against those of an earlier release, one after the other, each from an empty results cache.

`git worktree add FOLDER a6d31f1` gives the release. It runs in this environment, and uses the same downloads.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.processes import ROOT, Arguments, Usage, job_arguments, measure
from benchmarks.steps import data_parser

TARGETS = {"conflicts": 4, "duplicates": 2.5, "stories": 2.5, "make_run": 2}


def scanned_rows(job: str, data: Path) -> pd.DataFrame:
    if job == "conflicts":
        requirements = pd.read_csv(data / "requirements/pure_requirements.csv")
        return requirements.query("document == 'elsfork.pdf'")[["text"]]
    if job == "duplicates":
        return pd.read_parquet(data / "duplicates/jira_hdfs.parquet")
    return pd.read_parquet(data / "reviews/low_star_reviews.parquet")[::20]


def arguments_of(job: str, data: Path, work: Path) -> Arguments:
    out = work / "out"
    if job == "make_run":
        return ["-m", "kedro", "run", "--params", f"output={out},tracking.store={work}/mlruns"]
    scanned_rows(job, data).to_parquet(work / "input.parquet")
    return job_arguments("cli", job, work / "input.parquet", out)


def usage_of(job: str, data: Path, checkout: Path) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        return measure(arguments_of(job, data, work), work / "cache", checkout)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--release", type=Path, required=True, help="a checkout of the earlier release")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    arguments = parser.parse_args()

    needs = [job.replace("make_run", "train-stories") for job in arguments.only]
    if "stories" in needs:
        needs.append("languages")  # a few of the reviews are not in English
    subprocess.run([sys.executable, "-m", "pairsift.prefetch", *needs], check=True)
    for job in arguments.only:
        old, new = (usage_of(job, arguments.data, checkout) for checkout in (arguments.release.resolve(), ROOT))
        print(
            f"{job}, target {TARGETS[job]}x: "
            f"{old.processor_seconds / new.processor_seconds:.2f}x in processor time "
            f"({new.processor_seconds:.0f} s against {old.processor_seconds:.0f}), "
            f"{old.seconds / new.seconds:.2f}x in wall time ({new.seconds:.0f} s against {old.seconds:.0f}), "
            f"{new.peak_gb} GB against {old.peak_gb}",
            flush=True,
        )


if __name__ == "__main__":
    main()
