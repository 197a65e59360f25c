"""Altered copies of training rows, and confident learning if it is set to come after them."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.augment.nodes import add_copies, denoise_afterwards


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                add_copies,
                inputs=[
                    "denoised_pairs",
                    "params:task",
                    "params:augment",
                    "params:export",
                    "params:seed",
                    "params:llm",
                ],
                outputs=["pairs_with_copies", "copy_summary", "augment_llm_usage"],
                name="add_copies",
            ),
            Node(
                denoise_afterwards,
                inputs=[
                    "pairs_with_copies",
                    "doubtful_pairs",
                    "denoise_summary",
                    "params:task",
                    "params:denoise",
                    "params:denoiser",
                    "params:export",
                    "params:seed",
                ],
                outputs=["augmented_pairs", "final_flagged_sheet", "augment_summary"],
                name="denoise_afterwards",
            ),
        ],
        namespace="augment",
        prefix_datasets_with_namespace=False,
    )
