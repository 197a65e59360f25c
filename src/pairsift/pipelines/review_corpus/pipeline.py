"""The first step of a pipeline that learns from the labelled reviews."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.review_corpus.nodes import read_labelled_reviews


def create_pipeline(namespace: str) -> Pipeline:
    """It makes `review_corpus`, under the `namespace` of the pipeline that goes on from there."""
    return Pipeline(
        [
            Node(
                read_labelled_reviews,
                inputs=["review_corpus_files", "public_reviews"],
                outputs="review_corpus",
                name="read_labelled_reviews",
            )
        ],
        namespace=namespace,
        prefix_datasets_with_namespace=False,
    )
