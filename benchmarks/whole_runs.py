"""Time and peak memory of whole commands, each from an empty results cache. Run it on an idle machine.

A run is named INTERFACE:JOB:SIZE, such as kedro:conflicts:sample; patterns such as 'cli:*:usual' choose several.
Each job first runs once on its sample, untimed, which downloads and converts its checkpoints.
"""

import json
import shutil
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import pandas as pd

from benchmarks.processes import INTERFACES, SAMPLE_OF_JOB, job_arguments, measure, warm_up
from benchmarks.steps import data_parser

GROWTH = 10  # from a usual input to a large one


@dataclass(frozen=True)
class Case:
    job: str
    size: str
    file: Path


def cases(data: Path, work: Path) -> list[Case]:
    """Every job at each of its sizes. Inputs that are cut from the public data are written into `work`."""

    def written(name: str, table: pd.DataFrame) -> Path:
        file = work / f"{name}.parquet"
        if not file.is_file():
            table.to_parquet(file)
        return file

    all_reviews = data / "reviews/low_star_reviews.parquet"
    some_reviews = written("some_reviews", pd.read_parquet(all_reviews)[::GROWTH])
    all_pairs = data / "requirements/cdn_pairs.csv"
    # As one specification, so that any two requirements can be a pair.
    requirements = pd.read_csv(data / "requirements/pure_requirements.csv")[["text"]]
    trackers = [pd.read_parquet(file) for file in sorted((data / "duplicates").glob("jira_*.parquet"))]
    return [
        *(Case(job, "sample", file) for job, file in SAMPLE_OF_JOB.items()),
        Case("stories", "usual", some_reviews),
        Case("stories", "large", all_reviews),
        Case("conflicts", "usual", written("some_requirements", _first_part(requirements))),
        Case("conflicts", "large", written("all_requirements", requirements)),
        Case("duplicates", "usual", written("some_reports", pd.concat(map(_first_part, trackers)))),
        Case("duplicates", "large", written("all_reports", pd.concat(trackers))),
        Case("train_stories", "usual", some_reviews),
        Case("train_stories", "large", all_reviews),
        Case("train_conflicts", "usual", written("some_pairs", pd.read_csv(all_pairs)[::GROWTH])),
        Case("train_conflicts", "large", all_pairs),
        Case("train_conflicts", "uav", data / "requirements/uav_clean_pairs.csv"),
        Case("train_duplicates", "bugzilla", data / "duplicates/bugzilla_duplicates.parquet"),
    ]


def recorded_usage(interface: str, case: Case, folder: Path) -> str:
    """A run's time and memory as JSON. It is measured unless `folder` already holds them."""
    record = folder / "time.json"
    if not record.is_file():
        shutil.rmtree(folder, ignore_errors=True)
        warm_up(case.job)
        usage = measure(job_arguments(interface, case.job, case.file, folder / "out"), folder / "cache")
        record.write_text(json.dumps(usage._asdict()))
    return record.read_text()


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--work", type=Path, default="data/whole_runs", help="finished runs here are not repeated")
    parser.add_argument("patterns", nargs="*", default=["*:sample", "cli:*"])
    arguments = parser.parse_args()

    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for case in cases(arguments.data, work):
        for interface in INTERFACES:
            name = f"{interface}:{case.job}:{case.size}"
            if any(fnmatch(name, pattern) for pattern in arguments.patterns):
                print(name, recorded_usage(interface, case, work / name.replace(":", "-")), flush=True)


def _first_part(table: pd.DataFrame) -> pd.DataFrame:
    return table.head(len(table) // GROWTH)


if __name__ == "__main__":
    main()
