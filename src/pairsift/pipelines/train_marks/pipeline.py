"""The bundled model, corrected by a reviewer's marks if that makes it clearly better."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.train_marks.nodes import (
    compare_with_bundled,
    fit_chosen_model,
    predict_each_mark,
    read_marked_pairs,
    report_comparison,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_marked_pairs,
                inputs=["marked_files", "params:task"],
                outputs="marked_pairs",
                name="read_marked_pairs",
            ),
            Node(
                predict_each_mark,
                inputs=["marked_pairs", "params:task"],
                outputs="mark_predictions",
                name="predict_each_mark",
            ),
            Node(
                compare_with_bundled,
                inputs=["mark_predictions", "params:task", "params:choice"],
                outputs=["marks_comparison", "marks_summary"],
                name="compare_with_bundled",
            ),
            Node(
                fit_chosen_model,
                inputs=["marked_pairs", "marks_comparison", "params:task", "params:export"],
                outputs="model",
                name="fit_chosen_model",
            ),
            Node(
                report_comparison,
                inputs=["marks_comparison", "mark_predictions"],
                outputs=["metrics", "report"],
                name="report_comparison",
            ),
        ],
        namespace="train_marks",
        prefix_datasets_with_namespace=False,
    )
