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
from pairsift.models.tagger_options import TaggerOptions
from pairsift.readers.review_corpus import NO_COMPLAINT, VAGUE, read_action_labels, read_review_corpus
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


def fit_span_tagger(reviews: pd.DataFrame, options: TaggerOptions, seed: int) -> SpanTagger:
    from pairsift.models.tagger_training import fit_tagger  # only training needs torch

    return fit_tagger(reviews, options, seed)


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
