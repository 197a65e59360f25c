"""Event inference: the problems most likely to follow an action."""

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.models.classifier import Classifier
from pairsift.models.problem_encoder import ProblemEncoder, alone, as_action, unit
from pairsift.models.storage import load_problem_encoder
from pairsift.readers.language import is_english
from pairsift.scans.stories.actions import relatedness
from pairsift.scans.stories.grouping import VAGUE_NAME
from pairsift.scans.stories.linkage import centroids, cluster
from pairsift.scans.stories.quoting import excerpt

ALIKE_ACTION = 0.65  # the cosine from which a review's action counts as the one asked about
RELATED_PROBLEM = 0.9  # the probability from which a problem counts though its review tells no such action
SAME_PROBLEM = 0.65  # the least mean cosine at which wordings, or the groups of different apps, are one answer
WORDINGS_READ = 5  # of each named group
MOSTLY_ENGLISH = 0.9  # above this share, the other wordings are not worth a download
MOST_APPS = 3  # named for each problem
MOST_IDS = 5
COLUMNS = ["problem", "score", "reviews", "closest_action", "apps", "review_ids", "quote"]


def likely_problems(action: str, rows: pd.DataFrame, top: int = 10, model: Classifier | None = None) -> pd.DataFrame:
    """The problems that follow an action in `rows` (any problems.csv or stories.csv), likeliest first.

    A review counts if it tells a similar action, or if the encoder is sure that its problem follows this one.
    `score` is a problem's share of those reviews, each weighted by how sure that is, and by `model` if given. If `rows`
    has the reviews' `text`, the quotes come from that.
    """
    if not action.strip():
        raise PairsiftError('The action is empty: give one such as "I upload a photo".')
    rows = _checked(rows)
    if rows.empty:
        return pd.DataFrame(columns=COLUMNS)
    encoder = load_problem_encoder()
    (query,) = encoder.vectors([as_action(action.strip())])
    topic_vectors = _topic_vectors(rows, encoder)
    alike = _beyond(ALIKE_ACTION, _action_cosines(rows, query, encoder))
    related = _beyond(RELATED_PROBLEM, encoder.relatedness(query, topic_vectors))[rows["topic"]]
    found = rows.assign(alike=alike, weight=np.maximum(alike, related)).query("weight > 0")
    if found.empty:
        return pd.DataFrame(columns=COLUMNS)

    found = found.assign(answer=_answers(found, topic_vectors))
    found = found.sort_values(["alike", "weight"], ascending=False, kind="stable")
    found = found.drop_duplicates(["answer", "app", "review_id"])
    if model is not None:
        found["weight"] *= relatedness(model, action, found["problem"])
    scores = found.groupby("answer")["weight"].sum() / (found["weight"].sum() or 1)
    answers = [_described(found[found["answer"] == answer], score) for answer, score in scores.nlargest(top).items()]
    return pd.DataFrame(answers, columns=COLUMNS)


def _checked(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that name a problem, with text in each column, and a `topic`: a named group, or else one wording."""
    if missing := [name for name in ("action", "problem") if name not in rows]:
        raise PairsiftError(f"The stories have no {missing[0]!r} column: use a problems.csv from `pairsift stories`.")
    rows = rows.reset_index(drop=True)
    rows = rows.assign(review_id=rows.get("review_id", rows.index))
    columns = ["review_id", "app", "action", "problem", "group", "name", "text"]
    rows = rows.reindex(columns=columns).astype("str").fillna("")
    rows = rows[(rows["problem"] != "") & (rows["name"] != VAGUE_NAME)].reset_index(drop=True)
    is_named = rows["name"] != ""
    rows = rows.assign(
        name=rows["name"].where(is_named, rows["problem"]), group=rows["group"].where(is_named, ""), named=is_named
    )
    return rows.assign(topic=rows.groupby(["app", "group", "name"]).ngroup())


def _topic_vectors(rows: pd.DataFrame, encoder: ProblemEncoder) -> np.ndarray:
    """A unit vector for each topic, from its name and its first few wordings."""
    names = rows.drop_duplicates("topic").assign(problem=rows["name"])
    wordings = pd.concat([names, rows]).drop_duplicates(["topic", "problem"]).groupby("topic").head(WORDINGS_READ)
    texts = wordings["problem"].reset_index(drop=True)
    english = is_english(texts)
    english |= english.mean() > MOSTLY_ENGLISH
    vectors = encoder.vectors(texts.map(alone).where(english, texts).tolist(), english.to_numpy())
    return unit(centroids(vectors, wordings["topic"].to_numpy()))


def _action_cosines(rows: pd.DataFrame, query: np.ndarray, encoder: ProblemEncoder) -> np.ndarray:
    has_action = (rows["action"] != "").to_numpy()
    cosines = np.zeros(len(rows))
    cosines[has_action] = encoder.vectors(rows.loc[has_action, "action"].map(as_action).tolist()) @ query
    return cosines


def _beyond(least: float, values: np.ndarray) -> np.ndarray:
    """A weight that grows from 0 at `least` to 1 at 1."""
    return np.clip((values - least) / (1 - least), 0, 1)


def _answers(found: pd.DataFrame, topic_vectors: np.ndarray) -> np.ndarray:
    """One app's named groups are answers as they stand. Otherwise like topics are pooled."""
    if found["named"].all() and found["app"].nunique() == 1:
        return found["topic"].to_numpy()
    positions, topics = pd.factorize(found["topic"])
    return cluster(topic_vectors[topics], SAME_PROBLEM)[positions]


def _described(reviews: pd.DataFrame, score: float) -> tuple[str, float, int, str, str, str, str]:
    """One answer's row of `COLUMNS`, from its reviews with the closest action first."""
    closest = reviews.iloc[0]
    name = reviews.groupby("name")["weight"].sum().idxmax()
    apps = ", ".join(app for app in reviews["app"].value_counts().head(MOST_APPS).index if app)
    ids = ", ".join(reviews["review_id"].head(MOST_IDS))
    action, problem = closest["action"], closest["problem"]
    quote = (
        excerpt(closest["text"], action, problem) if closest["text"] else " → ".join(filter(None, [action, problem]))
    )
    return name, round(score, 4), len(reviews), action if closest["alike"] else "", apps, ids, quote
