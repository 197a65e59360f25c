"""Compare the trained models, save the best, and report."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.evaluate.nodes import (
    compare_models,
    draw_plots,
    fit_best_model,
    gather_predictions,
    write_report,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                gather_predictions,
                inputs=[
                    "bilstm_predictions",
                    "bilstm_summary",
                    "bert_predictions",
                    "bert_summary",
                    "baselines_predictions",
                    "baselines_summary",
                ],
                outputs=["predictions", "trained_models"],
                name="gather_predictions",
            ),
            Node(
                compare_models,
                inputs=[
                    "predictions",
                    "augmented_pairs",
                    "trained_models",
                    "sampling_summary",
                    "params:task",
                    "params:choice",
                ],
                outputs=["comparison", "evaluate_summary"],
                name="compare_models",
            ),
            Node(
                draw_plots,
                inputs=["predictions", "comparison", "augment_summary"],
                outputs="plots",
                name="draw_plots",
            ),
            Node(
                fit_best_model,
                inputs=[
                    "augmented_pairs",
                    "comparison",
                    "trained_models",
                    "params:task",
                    "params:export",
                    "params:seed",
                ],
                outputs="model",
                name="fit_best_model",
            ),
            Node(
                write_report,
                inputs=[
                    "comparison",
                    "predictions",
                    "augmented_pairs",
                    "plots",
                    "ingest_summary",
                    "sampling_summary",
                    "denoise_summary",
                    "augment_summary",
                ],
                outputs=["metrics", "report"],
                name="write_report",
            ),
        ],
        namespace="evaluate",
        prefix_datasets_with_namespace=False,
    )
