"""Nodes of `train_problems`."""

import logging

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import whole
from pairsift.encoders.pretrained import embed
from pairsift.events.models import chosen_tagger
from pairsift.events.options import EventOptions
from pairsift.events.tagging import tagged_problems
from pairsift.models.problem_encoder import ProblemEncoder, as_action
from pairsift.models.problem_examples import UNSPECIFIC, spans, usual_inputs
from pairsift.models.problem_options import ProblemEncoderOptions
from pairsift.readers.language import is_english
from pairsift.readers.review_corpus import NO_COMPLAINT, OFFSETS, reviews_of_same_apps
from pairsift.runs.records import Summary
from pairsift.scans.stories.agreement import action_agreement, group_agreement

BASELINE_SIMILARITIES = np.arange(0.3, 0.8, 0.05)  # a baseline gets whichever suits the held-out apps best
result_log = logging.getLogger("pairsift.result")


def set_apps_aside(
    corpus: pd.DataFrame, options: ProblemEncoderOptions, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The reviews to train on, and those of a few whole apps, real and written, to measure on."""
    # The labellers also wrote `none` for a real review that was not in English, whatever it said.
    is_unread = ~corpus["written"] & (corpus["name"] == NO_COMPLAINT) & ~is_english(corpus["text"])
    corpus = corpus[~is_unread]
    rng = np.random.default_rng(seed)
    held_out: list[str] = []
    for _, apps in corpus.groupby("written")["app"]:
        shuffled = rng.permutation(sorted(apps.unique()))
        count = max(1, round(options.held_out_share * len(shuffled)))
        held_out += list(shuffled[: min(count, len(shuffled) - 1)])
    if not held_out:
        raise PairsiftError("The encoder needs labelled reviews of two apps or more: one is kept to measure on.")
    is_held_out = corpus["app"].isin(held_out)
    return corpus[~is_held_out], corpus[is_held_out]


def tag_unlabelled_reviews(
    labelled: pd.DataFrame, public: pd.DataFrame, options: ProblemEncoderOptions, seed: int
) -> pd.DataFrame:
    """More reviews of the apps that are trained on, with a row for each problem that the bundled tagger finds."""
    reviews = reviews_of_same_apps(labelled, public, options.taught_reviews, seed)
    found = tagged_problems(reviews["text"].tolist(), chosen_tagger(EventOptions()), EventOptions())
    offsets = found[OFFSETS].astype("Int64")
    offsets.loc[found["action"] == "", ["action_start", "action_end"]] = pd.NA
    rows = reviews.join(offsets.assign(main=found["main"]).set_index(found["row"]))
    return rows.assign(main=rows["main"].fillna(True).astype(bool)).reset_index(drop=True)


def fit_encoder_of_problems(
    named: pd.DataFrame, unnamed: pd.DataFrame, options: ProblemEncoderOptions, seed: int
) -> ProblemEncoder:
    from pairsift.models.problem_training import fit_problem_encoder  # only training needs torch

    return fit_problem_encoder(named, unnamed, options, seed)


def measure_groups_of_unseen_apps(
    encoder: ProblemEncoder, labels: pd.DataFrame, options: ProblemEncoderOptions, similarity: float | None
) -> tuple[dict[str, float], Summary]:
    """Agreement with the labels' names, from the labelled spans, beside that of the untuned checkpoint."""
    specific = labels[~labels["name"].isin(UNSPECIFIC)]
    metrics: dict[str, float] = {}
    for origin, rows in specific.groupby(np.where(specific["written"], "written", "real")):
        figures = _figures(encoder, rows.reset_index(drop=True), whole(options.english.checkpoint), similarity)
        metrics |= {f"{origin}_{name}": round(figure, 4) for name, figure in figures.items()}
        result_log.info("Adjusted mutual information in unseen %s apps: %.3f", origin, figures["groups"])
    return metrics, {"figures": dict(metrics), "tags": {"held_out_apps": ", ".join(sorted(set(labels["app"])))}}


def _figures(
    encoder: ProblemEncoder, labels: pd.DataFrame, checkpoint: str, similarity: float | None
) -> dict[str, float]:
    vectors = encoder.vectors(usual_inputs(labels).tolist(), (labels["language"] == "en").to_numpy())
    untuned_problems = embed(spans(labels, "problem").combine_first(labels["text"]), checkpoint)
    untuned_reviews = embed(labels["text"], checkpoint)
    figures = {
        "groups": group_agreement(labels, vectors, similarity),
        "groups_of_untuned_problems": _best_agreement(labels, untuned_problems),
        "groups_of_untuned_reviews": _best_agreement(labels, untuned_reviews),
    }
    if len(actions := spans(labels, "action")):
        stories = actions.index.to_numpy()
        tuned_actions = encoder.vectors(actions.map(as_action).tolist())
        figures["actions"] = action_agreement(labels, vectors, stories, tuned_actions)
        figures["actions_untuned"] = action_agreement(labels, untuned_problems, stories, embed(actions, checkpoint))
    return figures


def _best_agreement(labels: pd.DataFrame, vectors: np.ndarray) -> float:
    return max(group_agreement(labels, vectors, similarity) for similarity in BASELINE_SIMILARITIES)
