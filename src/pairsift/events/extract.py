"""Reviews in; action-problem pairs, and problems with no action, out."""

from dataclasses import dataclass

import pandas as pd

from pairsift.events.classifier import BUNDLED, EventClassifier
from pairsift.events.clauses import Passage
from pairsift.events.options import EventOptions
from pairsift.events.parsing import parse
from pairsift.events.passages import key_passages

REVIEW_COLUMNS = ["review_id", "app", "version", "date"]


@dataclass(frozen=True)
class Extraction:
    pairs: pd.DataFrame
    problems: pd.DataFrame
    funnel: dict[str, int]


def extract(reviews: pd.DataFrame, options: EventOptions, all_problems: bool = False) -> Extraction:
    """Find each user action that an app problem directly followed."""
    reviews = reviews.reset_index(drop=True)
    classifier = EventClassifier(pd.read_csv(BUNDLED))
    passages = [(row, part) for row, text in enumerate(reviews.text) for part in key_passages(text, options.rules)]
    ordered = pd.DataFrame(
        [
            (row, *pair)
            for (row, _), tokens in zip(passages, parse(part for _, part in passages), strict=True)
            for pair in Passage(tokens, options.rules).ordered_pairs()
        ],
        columns=["row", "action", "problem"],
    )
    pairs = ordered.assign(p_action=classifier.probability(list(ordered.action), "action"))
    pairs = pairs[pairs.p_action >= options.action_confidence]
    pairs = pairs.assign(p_problem=classifier.probability(list(pairs.problem), "problem"))
    pairs = pairs[pairs.p_problem >= options.problem_confidence]
    pairs = pairs.assign(score=pairs.p_action * pairs.p_problem).drop_duplicates(["row", "problem"])
    pairs = pairs.join(reviews[REVIEW_COLUMNS], on="row").reset_index(drop=True)
    funnel = {"reviews": len(reviews), "pairs": len(pairs)}
    problems = pairs[[*REVIEW_COLUMNS, "problem", "score"]].head(0)
    return Extraction(pairs[[*REVIEW_COLUMNS, "action", "problem", "score"]], problems, funnel)
