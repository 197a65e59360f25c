"""Reviews in; action-problem pairs, and problems with no action, out."""

from dataclasses import dataclass

import pandas as pd

from pairsift.events.caspar import caspar_problems
from pairsift.events.models import EventModel, chosen_classifier, chosen_tagger, own_evidence
from pairsift.events.options import EventOptions
from pairsift.events.tagging import tagged_problems

REVIEW_COLUMNS = ["review_id", "app", "version", "date"]
PLACE_COLUMNS = ["row", "problem_start", "problem_end", "main"]


@dataclass(frozen=True)
class Extraction:
    """Each problem of a review is a row of one of the two tables.

    `score` is the model's confidence, and `row` the review's position in the table of reviews. `problem_start` and
    `problem_end` are offsets into `" ".join(text.split())`. `main` is true for one row of a review in the two tables
    together: its chief problem. `funnel` counts reviews at each step, then the pairs and problems.
    """

    pairs: pd.DataFrame  # review_id, app, version, date, action, problem, score, row, problem_start, problem_end, main
    problems: pd.DataFrame  # the same, without action
    funnel: dict[str, int]


def extract(
    reviews: pd.DataFrame, options: EventOptions, all_problems: bool = False, model: EventModel | None = None
) -> Extraction:
    """Find each review's problems, and the user action that led to each where the review tells it.

    `all_problems` makes Caspar's rules look for problems in sentences without a key phrase too, as the tagger always
    does. `model` is the saved model that `options` name, if it is open already.
    """
    reviews = reviews.reset_index(drop=True)
    texts = reviews["text"].fillna("").tolist()
    if options.rules == "caspar":
        found, steps = caspar_problems(texts, chosen_classifier(options, model), options, all_problems)
    else:
        found = tagged_problems(texts, chosen_tagger(options, model), options, own_evidence(options, model))
        steps = {}

    has_action = found["action"] != ""
    pairs, lone_problems = found[has_action], found[~has_action]
    funnel = {
        "reviews": len(reviews),
        **steps,
        "with_pair": pairs["row"].nunique(),
        "with_problem_only": len(set(lone_problems["row"]) - set(pairs["row"])),
        "pairs": len(pairs),
        "problems": len(lone_problems),
    }
    return Extraction(
        pairs=_with_reviews(pairs, ["action", "problem"], reviews),
        problems=_with_reviews(lone_problems, ["problem"], reviews),
        funnel=funnel,
    )


def _with_reviews(table: pd.DataFrame, text_columns: list[str], reviews: pd.DataFrame) -> pd.DataFrame:
    joined = table.join(reviews[REVIEW_COLUMNS], on="row").round({"score": 4})
    return joined[[*REVIEW_COLUMNS, *text_columns, "score", *PLACE_COLUMNS]].reset_index(drop=True)
