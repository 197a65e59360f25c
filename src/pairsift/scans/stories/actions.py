"""The actions that lead to each problem."""

import re

import numpy as np
import pandas as pd

from pairsift.models.classifier import Classifier
from pairsift.models.problem_encoder import ProblemEncoder, as_action
from pairsift.scans.stories.linkage import centroids, cluster

SAME_ACTION = 0.6  # the least mean cosine among the wordings of one action
MOST_ACTIONS = 3
SUBJECT = re.compile(r"(?i)(?:i|you|we|\w+ing)\b")  # opens an action that can follow "when"
# What a wording gains or loses, beside its cosine with the others, when one is chosen to stand for them.
SUBJECT_BONUS = 0.05
LENGTH_PENALTY = 0.002  # for each character


def leading_actions(mentions: pd.DataFrame, encoder: ProblemEncoder) -> pd.DataFrame:
    """Each `group`'s most told actions, as a typical wording in `action` with its number of distinct `reviews`."""
    stories = mentions[mentions["action"] != ""].sort_values("key", ignore_index=True)
    vectors = encoder.vectors(stories["action"].map(as_action).tolist())
    kinds, typical = np.zeros(len(stories), int), np.zeros(len(stories))
    for rows in stories.groupby("group").indices.values():
        kinds[rows] = cluster(vectors[rows], SAME_ACTION)
        own_centres = centroids(vectors[rows], kinds[rows])[kinds[rows]]
        typical[rows] = (vectors[rows] * own_centres).sum(axis=1)
    stories = stories.assign(kind=kinds, typical=typical)
    stories["typical"] += SUBJECT_BONUS * stories["action"].str.match(SUBJECT.pattern)
    stories["typical"] -= LENGTH_PENALTY * stories["action"].str.len()

    by_kind = stories.sort_values("typical", ascending=False, kind="stable").groupby(["group", "kind"], sort=False)
    actions = by_kind.agg(action=("action", "first"), reviews=("row", "nunique")).reset_index()
    most_told_first = actions.sort_values("reviews", ascending=False, kind="stable")
    return most_told_first.groupby("group").head(MOST_ACTIONS)[["group", "action", "reviews"]]


def relatedness(model: Classifier, actions: pd.Series | str, problems: pd.Series) -> list[float]:
    """A trained model's probability that each problem follows its action."""
    pairs = pd.DataFrame({"text_a": actions, "text_b": problems}).reset_index(drop=True)
    probabilities = model.predict(pairs)["p_related"]
    return probabilities.astype(float).round(4).tolist()
