"""Negatives for files that list only positives."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.negative_sampling import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline() -> Pipeline:
    return stage_pipeline(
        "negative_sampling",
        step(
            nodes.sample_negatives,
            ["negative_sampling_plan", "split_pairs"],
            ["pairs_with_negatives", "negative_sampling_summary"],
        ),
    )
