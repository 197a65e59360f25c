"""How long one query takes on a large tracker, by the command and from a warm server.

python -m benchmarks.serving --data DATA
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
import requests

from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports

TRACKERS = ("jira_hadoop", "jira_hdfs", "jira_mapreduce", "jira_yarn", "jira_zookeeper")
COMMAND = [sys.executable, "-m", "pairsift"]
COMMANDS, REQUESTS = 5, 50


def time_commands(export: Path, new: pd.DataFrame) -> None:
    """The first command indexes the export, and each later one asks about a report that is new to the cache."""
    times = []
    for report in new.itertuples():
        before = os.times()
        arguments = ["duplicates", str(export), "--query", "-", "--json"]
        text = f"{report.title}\n{report.body}".encode()
        subprocess.run([*COMMAND, *arguments], input=text, stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        processor = after.children_user + after.children_system - before.children_user - before.children_system
        times.append((processor, after.elapsed - before.elapsed))
    processor_times, clock_times = zip(*times[1:], strict=True)
    print(f"first command: {times[0][0]:.1f} s of processor time")
    print(
        f"later commands: median {statistics.median(processor_times):.2f} s of processor time, "
        f"{statistics.median(clock_times):.2f} s by the clock"
    )


def time_requests(server: psutil.Process, url: str, new: pd.DataFrame) -> None:
    """Post each report's id, title and body to one route."""
    before = sum(server.cpu_times()[:2])
    times = []
    for fields in new[["id", "title", "body"]].to_dict("records"):
        start = time.perf_counter()
        requests.post(url, json=fields).raise_for_status()
        times.append(time.perf_counter() - start)
    processor = (sum(server.cpu_times()[:2]) - before) / len(new)
    print(f"{url}: mean {processor * 1000:.0f} ms of processor time, median {statistics.median(times) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the public data sets")
    parser.add_argument("--reports", type=int, default=20_000)
    arguments = parser.parse_args()
    files = [arguments.data / "duplicates" / f"{name}.parquet" for name in TRACKERS]
    reports = read_reports(files, ReadOptions()).table.sort_values("created")
    indexed, new = reports[: arguments.reports], reports[arguments.reports :]
    if len(new) < 1 + COMMANDS + 2 * REQUESTS:
        parser.error(f"the trackers have only {len(reports):,} reports")
    new = new.sample(frac=1, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder) / "export.csv"
        indexed.to_csv(export, index=False)
        time_commands(export, new[-1 - COMMANDS :])
        serve = [*COMMAND, "serve", str(export), "--out", str(Path(folder) / "out"), "--port", "0"]
        with psutil.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                time_requests(server, f"{url}/query", new[:REQUESTS])
                time_requests(server, f"{url}/reports", new[REQUESTS : 2 * REQUESTS])
                print(f"the server's memory: {server.memory_info().rss / 1e9:.1f} GB")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
