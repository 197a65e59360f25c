"""The tagger that finds actions and problems, from reviews in which they are marked."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.train_tagger.nodes import (
    choose_reviews_to_teach,
    fit_span_tagger,
    hold_out_apps,
    measure_on_unseen_apps,
    read_marked_reviews,
    tag_with_teacher,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_marked_reviews,
                inputs=["review_corpus_files", "public_reviews"],
                outputs="review_corpus",
                name="read_marked_reviews",
            ),
            Node(
                hold_out_apps,
                inputs=["review_corpus", "params:tagger", "params:seed"],
                outputs=["training_reviews", "held_out_reviews"],
                name="hold_out_apps",
            ),
            Node(
                choose_reviews_to_teach,
                inputs=["training_reviews", "public_reviews", "params:tagger", "params:seed"],
                outputs="reviews_to_teach",
                name="choose_reviews_to_teach",
            ),
            Node(
                tag_with_teacher,
                inputs=["training_reviews", "reviews_to_teach", "params:tagger", "params:seed"],
                outputs="teachers_tags",
                name="tag_with_teacher",
            ),
            Node(
                fit_span_tagger,
                inputs=["training_reviews", "teachers_tags", "params:tagger", "params:seed"],
                outputs="model",
                name="fit_span_tagger",
            ),
            Node(
                measure_on_unseen_apps,
                inputs=["model", "held_out_reviews", "params:events"],
                outputs=["metrics", "tagger_summary"],
                name="measure_on_unseen_apps",
            ),
        ],
        namespace="train_tagger",
        prefix_datasets_with_namespace=False,
    )
