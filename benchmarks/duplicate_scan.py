"""Measure the scan for duplicates: python -m benchmarks.duplicate_scan STEP --data DATA

test      recall on HDFS, YARN and Rust beside BM25's, by the ranker in $RANKER, which must not have seen their links
sample    the same on the bundled sample, whose duplicates are reworded
findings  50 of that ranker's `duplicate` findings on those trackers, to be read
scale     time, memory and the approximate search's recall on synthetic trackers of up to 200,000 reports
"""

import os
import resource
import time
from dataclasses import replace
from pathlib import Path

import bm25s
import numpy as np
import pandas as pd

from benchmarks.processes import SAMPLES
from benchmarks.steps import run_step
from pairsift.models.ranker import Ranker
from pairsift.models.storage import load_model
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.scans.duplicates.history import in_filing_order, is_linked, links
from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.live import LiveIndex
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.profiles import BUCKETS
from pairsift.scans.duplicates.recall import RANKS, OperatingPoint, Recall
from pairsift.scans.duplicates.roots import Roots
from pairsift.scans.duplicates.scan import list_findings
from pairsift.scans.duplicates.scoring import Scoring, score_candidates, score_index
from pairsift.scans.duplicates.statistics import Statistics

TEST_TRACKERS = ("jira_hdfs", "jira_yarn", "github_rust")
NO_LINKS = DuplicateOptions(learn_from_links=False)
FINDINGS_TO_READ = 50
SIZES = (55_000, 200_000)
COMMON_SHARE = 0.01  # a word in more of the reports than this is the same in every copy of a tracker


def test(data: Path) -> None:
    for name in TEST_TRACKERS:
        _print_recalls(name, _read(data, name))


def sample(data: Path) -> None:
    _print_recalls("sample", read_reports([SAMPLES / "tracker.csv"], ReadOptions()).table)


def findings(data: Path) -> None:
    found = []
    for name in TEST_TRACKERS:
        reports = _read(data, name)
        scan = list_findings(reports, score_candidates(reports, NO_LINKS, _ranker()), NO_LINKS, model=_ranker())
        found.append(scan.pairs[scan.pairs["label"] == "duplicate"])
    for pair in pd.concat(found).sample(FINDINGS_TO_READ, random_state=2).itertuples():
        print(f"{pair.id_a},{pair.id_b}\n  {pair.text_a[:600]!r}\n  {pair.text_b[:600]!r}")


def scale(data: Path) -> None:
    reports = pd.concat([_read(data, name) for name in TEST_TRACKERS])
    scoring = Scoring(NO_LINKS, _ranker())
    real = Index.of(in_filing_order(reports), scoring.encoder)
    for size in SIZES:
        index = synthetic_index(real, size)
        start = time.process_time()
        scored = score_index(index, scoring, top=None)
        list_findings(index.history, scored, NO_LINKS, model=scoring.ranker)
        print(f"{size:,} reports: {time.process_time() - start:.0f} processor-seconds")

        known = index.links[index.links["newer"] >= size - len(reports)]
        linked = np.unique(known["newer"])
        roots = Roots(index.history, known.head(0))
        exact = pd.concat(scoring.best(block, [], roots, 10) for block in scoring.filed_candidates(index, linked))
        for name, table in {"approximate": scored, "exact": exact}.items():
            recall = table.loc[is_linked(table, known), "newer"].nunique() / len(linked)
            print(f"    {name}: top 10 {recall:.3f} of the last {len(linked)} linked reports")
        print(f"    a query: {_query_milliseconds(index, scoring):.0f} processor-milliseconds")
        print(f"    peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB", flush=True)


def synthetic_index(real: Index, size: int) -> Index:
    """Copies of the real reports, interleaved in time. Each copy has rare words and a tilt of the vectors of its own.

    So a report keeps its original, and gains look-alikes in the other copies. No network runs.
    """
    rng = np.random.default_rng(0)
    copies = -(-size // len(real.history))
    rows = np.repeat(np.arange(len(real.history)), copies)[-size:]
    copy = np.tile(np.arange(copies), len(real.history))[-size:]
    profiles = real.profiles.take(rows)
    for kind, counts in profiles.counts.items():
        is_rare = real.statistics.frequency(profiles, kind) <= COMMON_SHARE * len(real.history)
        shifts = np.repeat(7919 * copy.astype(np.int32), np.diff(counts.indptr))
        counts.indices[:] = (counts.indices + is_rare * shifts) % BUCKETS
        counts.has_canonical_format = counts.has_sorted_indices = False
        counts.sum_duplicates()
    for number in range(copies):
        signs = rng.choice(np.float32([1, -1]), profiles.vectors.shape[1], p=[0.85, 0.15])
        for vectors in (profiles.vectors, profiles.title_vectors):
            vectors[copy == number] *= signs

    history = real.history.iloc[rows].reset_index(drop=True)
    names = pd.Series(copy).astype("str") + ":"
    duplicates = [
        " ".join(name + other for other in cell.split())
        for name, cell in zip(names, history["duplicates"], strict=True)
    ]
    history = history.assign(id=names + history["id"], title=names + history["title"], duplicates=duplicates)
    history = in_filing_order(
        history.assign(created=history["created"].min() + pd.to_timedelta(history.index * 20, unit="min"))
    )
    return replace(real, history=history, profiles=profiles, statistics=Statistics.of(profiles))


def _print_recalls(name: str, reports: pd.DataFrame) -> None:
    print(f"{name}, BM25: {_describe_ranks(bm25_recall(reports))}")
    for mode, options in [("no links", NO_LINKS), ("links", DuplicateOptions())]:
        scored = score_candidates(reports, options, _ranker())
        summary = list_findings(reports, scored, options, model=_ranker()).summary
        print_recall(f"{name}, {mode}", summary["recall"])
        print(f"    {summary['findings']} findings, for {summary['with_likely_duplicate']} reports")
    print(f"{name}, titles as queries: {_describe_ranks(one_line_recall(reports))}")


def _query_milliseconds(index: Index, scoring: Scoring) -> float:
    live = LiveIndex(pd.DataFrame(), scoring.options, scoring.ranker)
    live._use(index, [])
    seconds = []
    for report in index.history.sample(20, random_state=0).itertuples():
        start = time.process_time()
        live.query(report.title, report.body, 5)
        seconds.append(time.process_time() - start)
    return 1000 * float(np.median(seconds))


def one_line_recall(reports: pd.DataFrame) -> dict[str, float]:
    """As `bm25_recall`, when only the title is asked for, and the index has every earlier report but no link."""
    history = in_filing_order(reports)
    live = LiveIndex(reports, NO_LINKS, _ranker())
    ranks = []
    for newer, originals in links(history).groupby("newer")["older"]:
        report = history.loc[newer]
        matches = live.query(report["title"], "", max(RANKS), report["id"], report["created"])
        hits = [rank for rank, match in enumerate(matches) if match.id in set(history["id"][originals])]
        ranks.append(min(hits, default=np.inf))
    return {str(rank): float(np.mean(np.array(ranks) < rank)) for rank in RANKS}


def _read(data: Path, name: str) -> pd.DataFrame:
    return read_reports([data / f"duplicates/{name}.parquet"], ReadOptions()).table


def _ranker() -> Ranker:
    return load_model(Path(os.environ["RANKER"]), "duplicates")


def bm25_recall(reports: pd.DataFrame) -> dict[str, float]:
    """For each of `RANKS`, the share of linked reports that have an original among so many of the earlier reports."""
    history = in_filing_order(reports)
    tokens = bm25s.tokenize(history["text"].tolist(), return_ids=False, show_progress=False)
    index = bm25s.BM25()
    index.index(tokens, show_progress=False)
    reports_ahead = []
    for newer, originals in links(history).groupby("newer")["older"]:
        earlier_scores = index.get_scores(tokens[newer])[:newer]
        best_original = earlier_scores[originals].max()
        reports_ahead.append((earlier_scores > best_original).sum())
    return {str(rank): float(np.mean(np.array(reports_ahead) < rank)) for rank in RANKS}


def print_recall(title: str, recall: Recall) -> None:
    ranks = _describe_ranks(recall["top"])
    duplicate, related = _describe_point(recall["at_threshold"]), _describe_point(recall["at_least_related"])
    print(f"{title} ({recall['linked_reports']} reports): {ranks}; duplicate {duplicate}, at least related {related}")
    print("    " + ", ".join(_describe_point(point) for point in recall["curve"]))


def _describe_ranks(recall_by_rank: dict[str, float]) -> str:
    return ", ".join(f"top {rank} {recall:.3f}" for rank, recall in recall_by_rank.items())


def _describe_point(point: OperatingPoint) -> str:
    return f"{point['recall']:.2f} at {point['suggestions_per_100']:.0f}"


if __name__ == "__main__":
    run_step(__doc__, test, sample, findings, scale)
