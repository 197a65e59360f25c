"""The ranker that the scan for duplicates uses, from trackers with duplicate links."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.train_ranker.nodes import (
    fit_on_all_trackers,
    label_report_candidates,
    measure_on_unseen_reports,
    prepare_ranker,
    read_trackers,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_trackers,
                inputs=["report_files", "params:read"],
                outputs=["linked_reports", "judged_pairs", "encoder_texts"],
                name="read_trackers",
            ),
            Node(
                prepare_ranker,
                inputs=["encoder_texts", "params:duplicates", "params:ranker", "params:seed"],
                outputs="starting_ranker",
                name="prepare_ranker",
            ),
            Node(
                label_report_candidates,
                inputs=["linked_reports", "judged_pairs", "starting_ranker", "params:duplicates", "params:seed"],
                outputs="labelled_candidates",
                name="label_report_candidates",
            ),
            Node(
                measure_on_unseen_reports,
                inputs=["labelled_candidates", "linked_reports", "starting_ranker", "params:seed"],
                outputs=["metrics", "ranker_summary"],
                name="measure_on_unseen_reports",
            ),
            Node(
                fit_on_all_trackers,
                inputs=["labelled_candidates", "starting_ranker", "params:seed"],
                outputs="model",
                name="fit_on_all_trackers",
            ),
        ],
        namespace="train_ranker",
        prefix_datasets_with_namespace=False,
    )
