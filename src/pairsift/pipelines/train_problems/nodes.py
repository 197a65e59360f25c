"""Nodes of `train_problems`."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.pretrained import embed
from pairsift.models.problem_encoder import ProblemEncoder, as_action
from pairsift.models.problem_examples import UNSPECIFIC, spans, usual_inputs
from pairsift.models.problem_options import ProblemEncoderOptions
from pairsift.readers.language import is_english
from pairsift.readers.review_corpus import NO_COMPLAINT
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


def fit_encoder_of_problems(reviews: pd.DataFrame, options: ProblemEncoderOptions, seed: int) -> ProblemEncoder:
    from pairsift.models.problem_training import fit_problem_encoder  # only training needs torch

    names = sorted(set(reviews["name"]) - set(UNSPECIFIC))
    return replace(fit_problem_encoder(reviews, options, seed), names=names)


def measure_groups_of_unseen_apps(
    encoder: ProblemEncoder, labels: pd.DataFrame, options: ProblemEncoderOptions, similarity: float | None
) -> tuple[dict[str, float], Summary]:
    """Agreement with the labels' names, from the labelled spans, beside that of the untuned checkpoint."""
    specific = labels[~labels["name"].isin(UNSPECIFIC)]
    metrics: dict[str, float] = {}
    for origin, rows in specific.groupby(np.where(specific["written"], "written", "real")):
        figures = _figures(encoder, rows.reset_index(drop=True), options.checkpoint, similarity)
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
