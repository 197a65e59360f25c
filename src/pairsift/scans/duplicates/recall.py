"""How many of an export's own duplicate links a scan finds."""

from typing import TypedDict

import numpy as np
import pandas as pd

RANKS = (1, 5, 10)
SUGGESTIONS_PER_100 = (2, 5, 10, 20, 30, 50, 100)


class OperatingPoint(TypedDict):
    """What a reviewer gets by reading every pair from some `score` upwards."""

    score: float
    suggestions_per_100: float  # pairs to read for every 100 reports
    recall: float


class Recall(TypedDict):
    """Shares of the `linked_reports`, which have an earlier original, for which one is found."""

    linked_reports: int
    top: dict[str, float]  # by each of RANKS: with an original among that many candidates
    at_threshold: OperatingPoint  # of the label `duplicate`
    at_least_related: OperatingPoint
    curve: list[OperatingPoint]  # from the fewest suggestions to the most


def recall_summary(scored: pd.DataFrame, linked_reports: int, duplicate_from: float, related_from: float) -> Recall:
    """Recall over reports with an earlier original. `scored` has `newer`, `score` and `linked`, best first.

    `linked_reports` counts those whose original is not among their candidates too.
    """
    ranked = scored.assign(rank=scored.groupby("newer").cumcount() + 1)
    best_hits = ranked[ranked["linked"]].drop_duplicates("newer")
    scores = scored["score"].to_numpy()
    reports = scored["newer"].nunique()

    def operating_point(least_score: float) -> OperatingPoint:
        suggestions = (scores >= least_score).sum()
        found = (best_hits["score"] >= least_score).sum()
        return OperatingPoint(
            score=float(least_score),
            suggestions_per_100=float(100 * suggestions / reports),
            recall=float(found / linked_reports),
        )

    suggestion_counts = {int(np.clip(rate * reports // 100, 1, len(scores))) for rate in SUGGESTIONS_PER_100}
    return Recall(
        linked_reports=linked_reports,
        top={str(rank): float((best_hits["rank"] <= rank).sum() / linked_reports) for rank in RANKS},
        at_threshold=operating_point(duplicate_from),
        at_least_related=operating_point(related_from),
        curve=[operating_point(scores[count - 1]) for count in sorted(suggestion_counts)],
    )


def ranking_metrics(examples: pd.DataFrame, linked_reports: int, thresholds: tuple[float, float]) -> dict[str, float]:
    """Recall over scored training examples, each of whose reports stands for `weight` of the tracker's."""
    recall = recall_summary(examples.sort_values("score", ascending=False), linked_reports, *thresholds)
    reports = examples.groupby("newer").agg(best=("score", "max"), weight=("weight", "first"))
    return {
        "queries": linked_reports,
        "first": recall["top"]["1"],
        "top_10": recall["top"]["10"],
        "labelled_duplicate": recall["at_threshold"]["recall"],
        "at_least_related": recall["at_least_related"]["recall"],
        "reports_flagged": float(np.average(reports["best"] >= thresholds[0], weights=reports["weight"])),
    }
