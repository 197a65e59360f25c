"""The encoder that groups problems, from reviews whose problems are named."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.review_corpus import pipeline as review_corpus
from pairsift.pipelines.train_problems.nodes import (
    fit_encoder_of_problems,
    measure_groups_of_unseen_apps,
    set_apps_aside,
    tag_unlabelled_reviews,
)


def create_pipeline() -> Pipeline:
    training = Pipeline(
        [
            Node(
                set_apps_aside,
                inputs=["review_corpus", "params:problem_encoder", "params:seed"],
                outputs=["named_problems", "unseen_named_problems"],
                name="set_apps_aside",
            ),
            Node(
                tag_unlabelled_reviews,
                inputs=["named_problems", "public_reviews", "params:problem_encoder", "params:seed"],
                outputs="unnamed_problems",
                name="tag_unlabelled_reviews",
            ),
            Node(
                fit_encoder_of_problems,
                inputs=["named_problems", "unnamed_problems", "params:problem_encoder", "params:seed"],
                outputs="model",
                name="fit_encoder_of_problems",
            ),
            Node(
                measure_groups_of_unseen_apps,
                inputs=["model", "unseen_named_problems", "params:problem_encoder", "params:stories.similarity"],
                outputs=["metrics", "problem_encoder_summary"],
                name="measure_groups_of_unseen_apps",
            ),
        ],
        namespace="train_problems",
        prefix_datasets_with_namespace=False,
    )
    return review_corpus.create_pipeline("train_problems") + training
