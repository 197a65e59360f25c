"""Measure a language model on duplicate reports: python -m benchmarks.llm_duplicates STEP --data DATA

The ranker is the bundled one, or the one in the folder that RANKER names. The first run of a later step writes
requests.jsonl into a folder of its own under the one that BATCHES names. Run it again once responses.jsonl is there.

development  on other trackers, how many reports each `llm.unsure_from` asks about, and the most that asking could gain
mapreduce    a development tracker's linked reports among as many unlinked ones: how often the original comes first
hdfs         the same for 150 linked reports of a tracker that nothing was chosen on
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.llm_batches import batch_options, is_answered
from benchmarks.steps import run_step
from pairsift.models.storage import BUNDLED, load_model
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.scans.duplicates.history import in_filing_order, is_linked, links
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.roots import Roots
from pairsift.scans.duplicates.scoring import score_candidates
from pairsift.scans.duplicates.second_opinion import CANDIDATES, combine, doubts, pick_originals

MOST_LINKED = 150
DEVELOPMENT = ["jira_zookeeper", "jira_mapreduce", "jira_hadoop"]


def scored_sample(data: Path, tracker: str) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """The history, the candidates of linked reports and of as many others with `right`, and the linked reports."""
    reports = read_reports([data / f"duplicates/{tracker}.parquet"], ReadOptions()).table
    history = in_filing_order(reports)
    known = links(history)
    random = np.random.default_rng(0)
    linked = random.permutation(np.unique(known["newer"]))[:MOST_LINKED]
    unlinked = random.permutation(np.setdiff1d(history.index[1:], known[["newer", "older"]]))[: len(linked)]
    ranker = load_model(Path(os.environ.get("RANKER", BUNDLED / "duplicates")), "duplicates")
    scored = score_candidates(reports, DuplicateOptions(), ranker)
    scored = scored[scored["newer"].isin([*linked, *unlinked])]
    roots = Roots(history, known).of(known["older"].to_numpy(), known["newer"].to_numpy())
    return history, scored.assign(right=is_linked(scored, known.assign(older=roots))), linked


def right_within(scored: pd.DataFrame, rank: int, linked: np.ndarray) -> pd.Series:
    """For each linked report, whether its original is among its first candidates."""
    return scored.groupby("newer").head(rank).groupby("newer")["right"].any().reindex(linked, fill_value=False)


def development(data: Path) -> None:
    for tracker in DEVELOPMENT:
        _, scored, linked = scored_sample(data, tracker)
        first = right_within(scored, 1, linked)
        mendable = right_within(scored, CANDIDATES, linked) & ~first
        doubt = doubts(scored.groupby("newer").head(CANDIDATES))
        print(f"{tracker}: {first.mean():.2f} first, and {mendable.mean():.2f} lower in the shortlist")
        for least in (0.06, 0.08, 0.09, 0.1, 0.11, 0.12, 0.15, 0.2):
            asked = doubt.index[doubt >= least]
            gain = (mendable & mendable.index.isin(asked)).mean()
            print(f"  from {least}: asks about {len(asked) / len(doubt):.2f}, and could gain {gain:.2f}")


def mapreduce(data: Path) -> None:
    compare(data, "mapreduce")


def hdfs(data: Path) -> None:
    compare(data, "hdfs")


def compare(data: Path, tracker: str) -> None:
    history, scored, linked = scored_sample(data, f"jira_{tracker}")
    llm = batch_options(tracker)
    verdicts, usage = pick_originals(history, scored, llm)
    if not is_answered(usage):
        return
    print(f"Asked about {usage.requests} of {2 * len(linked)} reports: {usage.summary()['figures']}")
    for system, pairs in [("local", scored), ("combined", combine(scored, verdicts, None, llm.weight))]:
        found = pairs.drop_duplicates("newer").query("label == 'duplicate'")
        findings = f"{found['right'].sum()} right findings, {(~found['newer'].isin(linked)).sum()} on unlinked reports"
        print(f"{system}: the original first for {right_within(pairs, 1, linked).mean():.3f}; {findings}")


if __name__ == "__main__":
    run_step(__doc__, development, mapreduce, hdfs)
