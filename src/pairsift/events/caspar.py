"""Caspar's extractor (Guo and Singh, ICSE 2020): key phrases order parsed clauses, and a classifier sorts them."""

import re

import pandas as pd

from pairsift.core.progress import progress
from pairsift.events.clauses import find_events
from pairsift.events.options import EventOptions
from pairsift.events.ordering import ordered_pairs
from pairsift.events.parsing import parse
from pairsift.events.passages import is_informative, key_passages, other_clauses
from pairsift.models.event_classifier import EventClassifier

InReview = tuple[int, str]  # a review's row, and a part of its text


def caspar_problems(
    texts: list[str], classifier: EventClassifier, options: EventOptions, all_problems: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """A row for each problem, whose action may be empty, and how many reviews passed each of the first steps.

    A problem must follow another event, unless `all_problems` asks for those in any sentence.
    """
    passages = [(row, passage) for row, text in enumerate(texts) for passage in key_passages(text)]
    events, ordered = _read_passages(passages)

    candidates = ordered[["row", "problem"]]
    if all_problems:
        events += [(row, clause) for row, text in enumerate(texts) for clause in other_clauses(text)]
        others = _table(events, ["problem"])
        is_promising = classifier.may_be_problems(others["problem"].tolist())
        candidates = pd.concat([candidates, others[is_promising]])
    problems = _confident(candidates.drop_duplicates(), "problem", options.least_problem_confidence, classifier)
    pairs = _confident(ordered.merge(problems), "action", options.least_action_confidence, classifier)
    best_pairs = pairs.sort_values("p_action", kind="stable").drop_duplicates(["row", "problem"], keep="last")

    found = problems.merge(best_pairs, how="left").fillna({"action": "", "p_action": 1.0})
    found["score"] = found["p_action"] * found["p_problem"]
    steps = {"with_key_phrase": len({row for row, _ in passages}), "with_ordered_events": ordered["row"].nunique()}
    return _located(found, texts), steps


def event_offsets(event: str, text: str) -> tuple[int, int]:
    """Where an event starts and ends in a single-spaced text, with any clause that interrupts it there."""
    if (start := text.find(event)) >= 0:
        return start, start + len(event)
    words = [re.escape(word) for word in re.findall(r"\w+", event)]
    # Atomic groups, so that a text which lacks the event costs no search through every way to skip words.
    match = re.search(words[0] + "".join(f"(?>.*?{word})" for word in words[1:]), text) if words else None
    return match.span() if match else (0, len(text))


def _read_passages(passages: list[InReview]) -> tuple[list[InReview], pd.DataFrame]:
    """Every event, and a table of the pairs of events in a known order, each with its review's row."""
    events, ordered = [], []
    parses = parse(passage for _, passage in passages)
    with progress("finding events", len(passages)) as bar:
        for (row, _), tokens in zip(passages, parses, strict=True):
            found = find_events(tokens)
            events += [(row, event.text) for event in found if is_informative(event.text)]
            ordered += [(row, earlier, later) for earlier, later in ordered_pairs(found)]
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


def _located(found: pd.DataFrame, texts: list[str]) -> pd.DataFrame:
    """With the offsets, in the order of the text. The first problem that a review tells is taken for its chief one."""
    reviews = [" ".join(texts[row].split()) for row in found["row"]]
    for span in ("action", "problem"):
        offsets = [event_offsets(event, text) for event, text in zip(found[span], reviews, strict=True)]
        found = found.join(pd.DataFrame(offsets, columns=[f"{span}_start", f"{span}_end"], dtype=int))
    found = found.sort_values(["row", "problem_start"], ignore_index=True)
    return found.assign(main=~found.duplicated("row"))
