"""Wall time and peak memory of whole commands, each from an empty results cache. Run it on an idle machine."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil


def commands(data: Path, work: Path) -> dict[str, list[str | Path]]:
    reviews, requirements = data / "reviews" / "low_star_reviews.parquet", data / "requirements"
    # As one specification, so that any two requirements can be a pair.
    listed = pd.read_csv(requirements / "pure_requirements.csv")[["text"]]
    listed[:500].to_csv(work / "500.csv", index=False)
    listed.to_csv(work / "3890.csv", index=False)
    return {
        "train_sample": ["train", Path(__file__).parents[1] / "src/pairsift/samples/reviews.csv", "--task", "stories"],
        "train_uav": ["train", requirements / "uav_clean_pairs.csv", "--task", "conflicts"],
        "train_bugzilla": ["train", data / "duplicates" / "bugzilla_duplicates.parquet", "--task", "duplicates"],
        "train_reviews": ["train", reviews, "--task", "stories"],
        "scan_500_requirements": ["conflicts", work / "500.csv"],
        "scan_3890_requirements": ["conflicts", work / "3890.csv"],
        "scan_reports": ["duplicates", *sorted((data / "duplicates").glob("jira_*.parquet"))],
        "scan_reviews": ["stories", reviews],
    }


def measure(arguments: list[str | Path], folder: Path) -> dict[str, float]:
    shutil.rmtree(folder, ignore_errors=True)
    environment = os.environ | {"PAIRSIFT_CACHE": str(folder / "cache")}
    started, peak = time.monotonic(), 0
    process = psutil.Popen([sys.executable, "-m", "pairsift", *arguments, "--out", folder / "out"], env=environment)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return {"seconds": round(time.monotonic() - started), "peak_gb": round(peak / 1e9, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--work", type=Path, default=Path("data/whole_runs"), help="finished runs here are not repeated"
    )
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    known = commands(arguments.data, arguments.work)
    for name in arguments.names or known:
        record = arguments.work / f"{name}.json"
        if not record.is_file():
            record.write_text(json.dumps(measure(known[name], arguments.work / name)))
        print(name, record.read_text(), flush=True)


if __name__ == "__main__":
    main()
