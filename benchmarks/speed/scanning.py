"""The scan for conflicts against its own scorer on all pairs."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.conflict_scan import OPTIONS, REAL_DOCUMENTS, TEST_DOCUMENTS, as_requirements, scan
from benchmarks.speed.common import Quality, Row, timed
from pairsift.conflicts import scorer
from pairsift.conflicts.evidence import inference_evidence
from pairsift.conflicts.options import ConflictOptions
from pairsift.conflicts.scan import find_candidates, gather_evidence

COUNT, SAMPLED, EXHAUSTED = 1000, 150, 70


def findings(requirements: pd.DataFrame) -> set[tuple[str, str]]:
    return set(scan(requirements).pairs[["text_a", "text_b"]].itertuples(index=False, name=None))


def findings_among_all_pairs(requirements: pd.DataFrame) -> set[tuple[str, str]]:
    candidates = find_candidates(requirements, ConflictOptions(neighbours=len(requirements)))
    texts, evidence, ruled = gather_evidence(requirements, candidates)
    evidence = scorer.with_inference(evidence, texts, evidence.index, OPTIONS)
    chances = scorer.probabilities(evidence, ruled, scorer.bundled_weights())
    labels = scorer.labels(chances, evidence, ruled, OPTIONS.threshold)
    return {pair for pair, label in zip(texts, labels, strict=True) if label != "neutral"}


def scan_specification(data: Path) -> Iterator[Row]:
    """All pairs of 1,000 requirements take hours: their time comes from a sample, their findings from a short list."""
    pure = pd.read_csv(data / "requirements/pure_requirements.csv")
    listed = as_requirements(pure[~pure["document"].isin(TEST_DOCUMENTS + REAL_DOCUMENTS)].head(COUNT))
    listed = listed.assign(document="")
    sampled = [(a, b) for a, b in np.random.default_rng(0).choice(listed["text"].to_numpy(), (SAMPLED, 2))]
    timed(lambda: findings(listed[:10]))  # loads the checkpoints for both
    peer = timed(lambda: inference_evidence(sampled, OPTIONS.inference))[0] / SAMPLED * math.comb(COUNT, 2)
    ours = timed(lambda: findings(listed))[0]

    fazelnia = pd.read_csv(data / "requirements/fazelnia_requirements.csv")
    lists = [as_requirements(rows.assign(document="")) for _, rows in fazelnia.groupby("dataset")]
    short = min(lists, key=len)[:EXHAUSTED]
    mine, every = timed(lambda: (findings(short), findings_among_all_pairs(short)))[1]
    kept = f"keeps {len(mine & every)} of {len(every)} findings among all pairs of {len(short)} requirements"
    same = Quality(len(mine & every) >= 0.98 * len(every), kept)
    yield Row("scan a specification: all pairs", 50, ours, peer, same, f"the peer's time is from {SAMPLED} pairs")
