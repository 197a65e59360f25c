"""Event inference: the problems most likely to follow an action."""

import re

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.features.neighbours import unit
from pairsift.models.classifier import Classifier
from pairsift.models.problem_encoder import ProblemEncoder, alone, as_action
from pairsift.models.storage import load_problem_encoder
from pairsift.readers.language import is_english
from pairsift.scans.stories.actions import relatedness
from pairsift.scans.stories.grouping import VAGUE_NAME
from pairsift.scans.stories.linkage import centroids, cluster
from pairsift.scans.stories.phrases import topic_words
from pairsift.scans.stories.quoting import excerpt

ALIKE_ACTION = 0.65  # the cosine from which a review's action counts as the one asked about
FAILED_ACTION = 0.6  # the cosine with "can't do it" from which a problem counts though its review tells no action
WITHOUT_ITS_WORDS = 0.2  # what is left of the weight of a review that shares no word with the action
LEAST_WEIGHT = 0.04
SAME_PROBLEM = 0.65  # the least mean cosine at which wordings, or the groups of different apps, are one answer
WORDINGS_READ = 5  # of each named group
MOSTLY_ENGLISH = 0.9  # above this share, the other wordings are not worth a download
MOST_APPS = 3  # named for each problem
MOST_IDS = 5
_SUBJECT = re.compile(r"(?i)^(?:when |after )?(?:i |you |we )?(?:(?:try|tried|trying) to )?")
COLUMNS = ["problem", "score", "reviews", "closest_action", "apps", "review_ids", "quote"]


def likely_problems(action: str, rows: pd.DataFrame, top: int = 10, model: Classifier | None = None) -> pd.DataFrame:
    """The problems that follow an action in `rows` (any problems.csv or stories.csv), likeliest first.

    A review counts if it tells a similar action, or if its problem is the failure of this one.
    `score` is a problem's share of those reviews, each weighted by the encoder's judgement of that, by the words that
    it shares with the action, and by `model` if given. If `rows` has the reviews' `text`, the quotes come from that.
    """
    if not action.strip():
        raise PairsiftError('The action is empty: give one such as "I upload a photo".')
    rows = _checked(rows)
    if rows.empty:
        return pd.DataFrame(columns=COLUMNS)
    encoder = load_problem_encoder()
    query, failure = encoder.vectors([as_action(action.strip()), alone(f"can't {_SUBJECT.sub('', action.strip())}")])
    topic_vectors = _topic_vectors(rows, encoder)
    alike = _beyond(ALIKE_ACTION, _action_cosines(rows, query, encoder))
    related = encoder.relatedness(query, topic_vectors) * _beyond(FAILED_ACTION, topic_vectors @ failure)
    weights = np.maximum(alike, related[rows["topic"]]) * _word_factors(action, rows)
    found = rows.assign(alike=alike, weight=weights).query("weight > @LEAST_WEIGHT")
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


def _word_factors(action: str, rows: pd.DataFrame) -> np.ndarray:
    """A factor up to 1 for each row, by how many of the action's words it uses. A word that most use counts little."""
    wanted = sorted(topic_words(action))
    if not wanted:
        return np.ones(len(rows))
    told = [topic_words(text) for text in (rows["action"] + " " + rows["problem"]).tolist()]
    uses = np.array([[word in words for word in wanted] for words in told])
    idf = np.log((len(rows) + 2) / (uses.sum(axis=0) + 1))
    return WITHOUT_ITS_WORDS + (1 - WITHOUT_ITS_WORDS) * (uses @ idf) / idf.sum()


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
