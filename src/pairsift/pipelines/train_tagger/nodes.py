"""Nodes of `train_tagger`."""

import logging
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.events.agreement import Agreement, agreement
from pairsift.events.options import EventOptions
from pairsift.events.tagging import tagged_problems
from pairsift.models.tagger import SpanTagger
from pairsift.models.tagger_examples import labels_as_tags
from pairsift.models.tagger_options import TaggerOptions
from pairsift.readers.review_corpus import (
    NO_COMPLAINT,
    VAGUE,
    read_action_labels,
    read_review_corpus,
    reviews_of_same_apps,
)
from pairsift.runs.records import Summary

result_log = logging.getLogger("pairsift.result")


def read_marked_reviews(folders: list[Path], public: pd.DataFrame) -> pd.DataFrame:
    """The corpus, with the further reviews that were labelled for their actions."""
    return pd.concat([read_review_corpus(folders, public), *read_action_labels(folders, public)], ignore_index=True)


def hold_out_apps(corpus: pd.DataFrame, options: TaggerOptions, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The marked English reviews to train on, and the real reviews of a few whole apps to measure on."""
    is_marked = corpus["problem_start"].notna() | corpus["name"].isin([NO_COMPLAINT, VAGUE])
    corpus = corpus[(corpus["language"] == "en") & is_marked]
    apps = sorted(corpus.loc[~corpus["written"], "app"].unique())
    if len(apps) < 2:
        raise PairsiftError("The tagger needs labelled real reviews of two apps or more: one is kept to measure on.")
    count = np.clip(round(options.held_out_share * len(apps)), 1, len(apps) - 1)
    is_held_out = corpus["app"].isin(np.random.default_rng(seed).permutation(apps)[:count])
    return corpus[~is_held_out], corpus[is_held_out & ~corpus["written"]]


def choose_reviews_to_teach(
    labelled: pd.DataFrame, public: pd.DataFrame, options: TaggerOptions, seed: int
) -> pd.DataFrame:
    """`review_id` and `text` of reviews of the apps that are trained on."""
    return reviews_of_same_apps(labelled, public, options.taught_reviews, seed)


def tag_with_teacher(labelled: pd.DataFrame, reviews: pd.DataFrame, options: TaggerOptions, seed: int) -> pd.DataFrame:
    """Train the teacher on the labels, and give its tags for `reviews`."""
    from pairsift.models.tagger_training import fit_tagging_network, teach  # only training needs torch

    tags = labels_as_tags(labelled)
    if reviews.empty:
        return tags.head(0)
    return teach(fit_tagging_network(tags, options.teacher, seed), reviews)


def fit_span_tagger(labelled: pd.DataFrame, taught: pd.DataFrame, options: TaggerOptions, seed: int) -> SpanTagger:
    """A labelled review that the teacher has tagged too counts twice."""
    from pairsift.models.tagger_training import as_span_tagger, fit_tagging_network

    tags = pd.concat([labels_as_tags(labelled), taught.assign(review_id="taught-" + taught["review_id"])])
    return as_span_tagger(fit_tagging_network(tags, options.student, seed))


def measure_on_unseen_apps(
    tagger: SpanTagger, labels: pd.DataFrame, options: EventOptions
) -> tuple[Agreement, Summary]:
    """How well the tagger agrees with the labels, at the confidences that a scan would use."""
    reviews = labels.drop_duplicates("review_id", ignore_index=True)
    found = tagged_problems(reviews["text"].tolist(), tagger, options.model_copy(update={"rules": "extended"}))
    metrics = agreement(found.join(reviews["review_id"], on="row"), labels)
    figures = (100 * metrics["story_recall"], 100 * metrics["pair_precision"])
    result_log.info(
        "In unseen apps, %.0f%% of the stories are found, and %.0f%% of the pairs are as labelled", *figures
    )
    return metrics, {"figures": cast(dict, metrics), "tags": {"held_out_apps": ", ".join(sorted(set(labels["app"])))}}
