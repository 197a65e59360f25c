"""The classifier that tells actions from problems, from labelled phrases."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.train_events.nodes import fit_on_all_events, measure_on_unseen_events, read_labelled_events


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_labelled_events,
                inputs=["review_corpus_files", "public_reviews"],
                outputs="labelled_events",
                name="read_labelled_events",
            ),
            Node(
                measure_on_unseen_events,
                inputs=["labelled_events", "params:events"],
                outputs=["metrics", "events_summary"],
                name="measure_on_unseen_events",
            ),
            Node(
                fit_on_all_events,
                inputs=["labelled_events", "params:events"],
                outputs="model",
                name="fit_on_all_events",
            ),
        ],
        namespace="train_events",
        prefix_datasets_with_namespace=False,
    )
