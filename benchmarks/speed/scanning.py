"""The scan for conflicts against its own model on all pairs."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.conflict_scan import OPTIONS, fazelnia_lists, scored_candidates
from benchmarks.speed.common import Quality, Row, timed
from pairsift.scans.conflicts.options import ConflictOptions

LEAST_SHARE_KEPT = 0.98


def findings(requirements: pd.DataFrame, options: ConflictOptions) -> set[tuple[int, int]]:
    pairs = scored_candidates(requirements, options).query("label != 'neutral'")
    return set(zip(pairs["a"], pairs["b"], strict=True))


def scan_specification(data: Path) -> Iterator[Row]:
    requirements, _ = fazelnia_lists(data)  # short enough to really score all pairs, and rich in findings
    all_pairs = ConflictOptions(neighbours=len(requirements))
    timed(lambda: findings(requirements.head(10), OPTIONS))  # loads the networks for both
    ours, found = timed(lambda: findings(requirements, OPTIONS))
    peer, everything = timed(lambda: findings(requirements, all_pairs))
    kept = len(found & everything)
    same = Quality(kept >= LEAST_SHARE_KEPT * len(everything), f"keeps {kept} of {len(everything)} findings")
    yield Row("scan a specification: all pairs", 2, ours, peer, same)
