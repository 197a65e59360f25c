"""What the span tagger learns from: tags with probabilities. A teacher's are in between, and a label's are 0 or 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from pairsift.encoders.words import Words
from pairsift.models.tagger_decoding import TaggedProblem

NONE = range(1)  # the choice of position 0


class Story(NamedTuple):
    """A problem and its action, as positions of words. The action may be `NONE`."""

    problem: range
    action: range
    p_problem: float
    p_main: float
    p_action: float


class MarkedReview(NamedTuple):
    words: Words
    stories: list[Story]
    p_complaint: float


def labels_as_tags(corpus: pd.DataFrame) -> pd.DataFrame:
    """The corpus's rows with the fields of `TaggedProblem`. An absent span is empty."""
    offsets = corpus[["action_start", "action_end", "problem_start", "problem_end"]].fillna(0).astype(int)
    has_problem = corpus["problem_start"].notna()
    is_first = has_problem & (has_problem.groupby(corpus["review_id"]).cumsum() == 1)
    return offsets.assign(
        review_id=corpus["review_id"],
        text=corpus["text"],
        p_problem=has_problem.astype(float),
        p_main=is_first.astype(float),
        p_complaint=has_problem.groupby(corpus["review_id"]).transform("any").astype(float),
        p_action=corpus["action_start"].notna().astype(float),
    )


def tags_by_review(table: pd.DataFrame) -> tuple[list[str], list[list[TaggedProblem]]]:
    """The text and the tags of each review of a table with `review_id`, `text` and the fields of `TaggedProblem`."""
    texts = table["text"].tolist()
    tags = list(map(TaggedProblem, *(table[field].tolist() for field in TaggedProblem._fields)))
    rows_of_reviews = table.groupby("review_id", sort=False).indices.values()
    return [texts[rows[0]] for rows in rows_of_reviews], [[tags[row] for row in rows] for rows in rows_of_reviews]


def marked(words: Words, tags: list[TaggedProblem]) -> MarkedReview:
    """The tags as positions of words, less those that the network's tokens do not reach."""
    stories = []
    for tag in tags:
        problem = words.covering(tag.problem_start, tag.problem_end)
        action = words.covering(tag.action_start, tag.action_end)
        if not problem:
            continue
        if action and set(action).isdisjoint(problem):
            stories.append(Story(problem, action, tag.p_problem, tag.p_main, tag.p_action))
        else:
            stories.append(Story(problem, NONE, tag.p_problem, tag.p_main, 0.0))
    return MarkedReview(words, stories, tags[0].p_complaint if stories else 0.0)


def first_and_last(spans: list[range]) -> np.ndarray:
    """A row for each span."""
    return np.array([(span[0], span[-1]) for span in spans], np.int64).reshape(-1, 2)
