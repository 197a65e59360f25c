"""Reviews in; action-problem pairs, and problems with no action, out."""

import re
from dataclasses import dataclass

import pandas as pd

from pairsift.core.progress import progress
from pairsift.events.classifier import event_classifier
from pairsift.events.clauses import find_events
from pairsift.events.options import EventOptions
from pairsift.events.ordering import ordered_pairs
from pairsift.events.parsing import parse
from pairsift.events.passages import is_informative, key_passages, other_clauses
from pairsift.models.event_classifier import EventClassifier

REVIEW_COLUMNS = ["review_id", "app", "version", "date"]
PLACE_COLUMNS = ["row", "problem_start", "problem_end", "main"]
InReview = tuple[int, str]  # a review's row, and a part of its text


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
    reviews: pd.DataFrame, options: EventOptions, all_problems: bool = False, model: EventClassifier | None = None
) -> Extraction:
    """Find each user action that an app problem directly followed.

    `problems` holds those that followed something other than an action; with `all_problems`, those in any sentence.
    `model` is the saved classifier that `options` name, if it is open already.
    """
    reviews = reviews.reset_index(drop=True)
    texts = reviews["text"].fillna("").tolist()
    classifier = event_classifier(options, model)
    passages = [(row, passage) for row, text in enumerate(texts) for passage in key_passages(text, options.rules)]
    events, ordered = _read_passages(passages, options.rules)

    candidates = ordered[["row", "problem"]]
    if all_problems:
        events += [(row, clause) for row, text in enumerate(texts) for clause in other_clauses(text, options.rules)]
        others = _table(events, ["problem"])
        is_promising = classifier.may_be_problems(others["problem"].tolist())
        candidates = pd.concat([candidates, others[is_promising]])
    problems = _confident(candidates.drop_duplicates(), "problem", options.problem_confidence, classifier)
    pairs = _confident(ordered.merge(problems), "action", options.action_confidence, classifier)
    pairs = _best_action_of_each_problem(pairs)
    lone_problems = _without_action(problems, pairs)

    funnel = {
        "reviews": len(reviews),
        "with_key_phrase": len({row for row, _ in passages}),
        "with_ordered_events": ordered["row"].nunique(),
        "with_pair": pairs["row"].nunique(),
        "with_problem_only": len(set(lone_problems["row"]) - set(pairs["row"])),
        "pairs": len(pairs),
        "problems": len(lone_problems),
    }
    found = _located(pd.concat([pairs, lone_problems], ignore_index=True), texts)
    has_action = found["action"].notna()
    return Extraction(
        pairs=_with_reviews(found[has_action], ["action", "problem"], reviews),
        problems=_with_reviews(found[~has_action], ["problem"], reviews),
        funnel=funnel,
    )


def _read_passages(passages: list[InReview], rules: str) -> tuple[list[InReview], pd.DataFrame]:
    """Every event, and a table of the pairs of events in a known order, each with its review's row."""
    events, ordered = [], []
    parses = parse(passage for _, passage in passages)
    with progress("finding events", len(passages)) as bar:
        for (row, _), tokens in zip(passages, parses, strict=True):
            found = find_events(tokens, rules)
            events += [(row, event.text) for event in found if is_informative(event.text)]
            ordered += [(row, earlier, later) for earlier, later in ordered_pairs(found, rules)]
            bar.update()
    return events, _table(ordered, ["action", "problem"])


def _table(records: list, text_columns: list[str]) -> pd.DataFrame:
    """A table of a review's `row` and some texts, whose columns have their types even when it is empty."""
    types = {"row": "int"} | dict.fromkeys(text_columns, "str")
    return pd.DataFrame(records, columns=list(types)).astype(types)


def _confident(table: pd.DataFrame, label: str, threshold: float, classifier: EventClassifier) -> pd.DataFrame:
    """The rows whose column `label` holds an event of that class, with its probability as `p_<label>`."""
    probabilities = classifier.probabilities(table[label].tolist())
    probability = probabilities[label].to_numpy()
    scored = table.assign(**{f"p_{label}": probability})
    return scored[probability >= threshold]


def _best_action_of_each_problem(pairs: pd.DataFrame) -> pd.DataFrame:
    """The pair with the highest `score` for each problem of a review, in the order of the text."""
    scored = pairs.assign(score=pairs["p_action"] * pairs["p_problem"])
    best_last = scored.sort_values("score", kind="stable")
    return best_last.drop_duplicates(["row", "problem"], keep="last").sort_index()


def _without_action(problems: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The problems that are in none of the pairs, with their `score`."""
    with_actions = problems.merge(pairs[["row", "problem", "action"]], how="left")
    alone = with_actions[with_actions["action"].isna()]
    return alone.rename(columns={"p_problem": "score"}).sort_values("row", kind="stable")


def _located(found: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    """With each problem's offsets. The first problem that a review tells is taken for its main one."""
    rows = zip(found["row"], found["problem"], strict=True)
    offsets = [_offsets(problem, " ".join(texts[row].split())) for row, problem in rows]
    found = found.join(pd.DataFrame(offsets, columns=["problem_start", "problem_end"], dtype=int))
    return found.assign(main=~found.sort_values("problem_start", kind="stable").duplicated("row"))


def _offsets(event: str, text: str) -> tuple[int, int]:
    """Where an event starts and ends. A clause that interrupts it in the text is no part of `event`."""
    words = [re.escape(word) for word in re.findall(r"\w+", event)]
    match = re.search(re.escape(event), text) or re.search(".*?".join(words), text)
    return match.span() if match else (0, len(text))


def _with_reviews(table: pd.DataFrame, text_columns: list[str], reviews: pd.DataFrame) -> pd.DataFrame:
    joined = table.join(reviews[REVIEW_COLUMNS], on="row").round({"score": 4})
    return joined[[*REVIEW_COLUMNS, *text_columns, "score", *PLACE_COLUMNS]].reset_index(drop=True)
