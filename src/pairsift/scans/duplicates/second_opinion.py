"""Where the local model is unsure of a report, a language model picks among its best candidates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pairsift.llm.asking import ask
from pairsift.llm.duplicates import DUPLICATES, Earlier, Shortlist
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import sendable
from pairsift.llm.usage import Usage

CANDIDATES = 10
CANDIDATE_TOKENS = 180  # and twice as many for the report itself
LEADER_WEIGHT = 0.1
ALWAYS_ALLOWED = 20  # reports; beyond that, at most half are asked about
THRESHOLD = 0.5
RELATED_THRESHOLD = 0.2
PAIR = ["newer", "older"]


def doubts(shortlists: pd.DataFrame) -> pd.Series:
    """By `newer`, and greatest first: the chance that the wrong candidate leads, and a little for a doubtful leader."""
    scores = shortlists.groupby("newer")["score"]
    best = scores.max()
    doubt = scores.sum() - best + LEADER_WEIGHT * np.minimum(best, 1 - best)
    return doubt.sort_values(ascending=False, kind="stable")


def pick_originals(history: pd.DataFrame, scored: pd.DataFrame, llm: LlmOptions) -> tuple[pd.DataFrame, Usage]:
    """A verdict on each candidate that the model saw.

    `history` has each report's `id`, `text` and `created`, and `scored` the positions `newer` and `older` and a
    `score`, best first. A verdict has the positions, ids and texts, the chance `duplicate`, a `reason` and the `local`
    score.
    """
    shortlists = scored.groupby("newer").head(CANDIDATES)
    doubt = doubts(shortlists)
    unsure = doubt.index[doubt >= llm.unsure_from]
    if llm.unsure_from > 0:  # some trackers' scores, and some models', run higher than others
        unsure = unsure[: max(ALWAYS_ALLOWED, len(doubt) // 2)]
    # In filing order, so that a request stays the same when the scores shift a little.
    candidates_of = shortlists[shortlists["newer"].isin(unsure)].groupby("newer")["older"].agg(sorted)
    answers, usage = ask(DUPLICATES, [_question(history, row, candidates_of[row], llm) for row in unsure], llm)

    rows = []
    for newer, answer in zip(unsure, answers, strict=True):
        if answer is None:
            continue
        picks = {pick.candidate: (pick.confidence / 100, pick.reason) for pick in reversed(answer.items)}
        rows += [(newer, older, *picks.get(number, (0, ""))) for number, older in enumerate(candidates_of[newer], 1)]
    types = {"newer": int, "older": int, "duplicate": float, "reason": str}
    verdicts = pd.DataFrame(rows, columns=list(types)).astype(types)
    verdicts = verdicts.merge(shortlists[[*PAIR, "score"]].rename(columns={"score": "local"}))
    for side, position in zip("ab", PAIR, strict=True):
        for name in ("id", "text"):
            verdicts[f"{name}_{side}"] = history[name].iloc[verdicts[position]].array
    return verdicts, usage


def combine(scored: pd.DataFrame, verdicts: pd.DataFrame, threshold: float | None, weight: float) -> pd.DataFrame:
    """The `scored` pairs, best first again, with a `reason`. A report without a verdict keeps its scores and labels."""
    pairs = scored.merge(verdicts[[*PAIR, "duplicate", "reason"]], how="left", on=PAIR)
    was_answered = pairs["newer"].isin(verdicts["newer"])
    scores = weight * pairs["duplicate"].fillna(0) + (1 - weight) * pairs["score"]
    grades = [scores >= (threshold or THRESHOLD), scores >= RELATED_THRESHOLD]
    pairs = pairs.drop(columns="duplicate").assign(
        score=pairs["score"].astype(float).mask(was_answered, scores),
        label=pairs["label"].mask(was_answered, np.select(grades, ["duplicate", "related"], "neutral")),
        reason=pairs["reason"].fillna(""),
    )
    return pairs.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _question(history: pd.DataFrame, newer: int, candidates: Sequence[int], llm: LlmOptions) -> Shortlist:
    shares = CANDIDATES + 3  # two for the report, and one for the numbers and dates
    tokens = min(CANDIDATE_TOKENS, (llm.request_tokens - DUPLICATES.tokens) // shares)
    texts, dates = history["text"], history["created"]
    earlier = {}
    for number, older in enumerate(candidates, start=1):
        is_dated = pd.notna(dates.iloc[newer]) and pd.notna(dates.iloc[older])
        days = (dates.iloc[newer] - dates.iloc[older]).days if is_dated else None
        earlier[number] = Earlier(days_earlier=days, text=_opening(texts.iloc[older], tokens))
    return Shortlist(report=_opening(texts.iloc[newer], 2 * tokens), candidates=earlier)


def _opening(text: str, tokens: int) -> str:
    """The end of the title stays visible when the lines are joined."""
    return sendable(text.replace("\n", " | \n", 1), tokens)
