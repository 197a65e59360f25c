"""Confident learning on the training rows."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.denoise import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline() -> Pipeline:
    return stage_pipeline(
        "denoise",
        step(
            nodes.find_wrong_labels,
            ["denoise_plan", "pairs_with_negatives"],
            ["denoised_pairs", "flagged_rows", "denoise_summary"],
        ),
    )
