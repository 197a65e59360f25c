"""Altered copies of training rows, and denoising again if it is set to come after."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.augment import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline() -> Pipeline:
    return stage_pipeline(
        "augment",
        step(nodes.add_copies, ["augment_plan", "denoised_pairs"], ["pairs_with_copies", "copy_counts"]),
        step(
            nodes.denoise_afterwards,
            ["augment_plan", "pairs_with_copies", "copy_counts"],
            ["augmented_pairs", "flagged_after_augmenting", "augment_summary"],
        ),
    )
