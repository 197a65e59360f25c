"""Where the local model is unsure of a report, a language model picks among its best candidates."""

from collections.abc import Sequence
from itertools import groupby, islice

import numpy as np
import pandas as pd

from pairsift.llm.asking import ask
from pairsift.llm.duplicates import DUPLICATES, Earlier, Shortlist
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import sendable
from pairsift.llm.trust import BENEFIT_OF_THE_DOUBT, TRUSTED_FROM, pooled, trust_from
from pairsift.llm.usage import Usage
from pairsift.scans.duplicates.clues import frames

CANDIDATES = 10
CANDIDATE_TOKENS = 250  # and twice as many for the report itself
FRAMES_SHOWN = 3  # of each stack trace
ALWAYS_ALLOWED = 20  # reports; beyond that, at most half are asked about
THRESHOLD = 0.5
RELATED_THRESHOLD = 0.2
PAIR = ["newer", "older"]


def doubts(shortlists: pd.DataFrame) -> pd.Series:
    """By `newer`, and greatest first: the scores behind the best one, over the root of all the scores.

    That lies between the chance that the wrong candidate leads, and that chance given that there is an original. The
    first alone would pass over the originals that score low, and the second would ask about reports that have none.
    """
    scores = shortlists.groupby("newer")["score"]
    doubt = ((scores.sum() - scores.max()) / np.sqrt(scores.sum())).fillna(0)
    return doubt.sort_values(ascending=False, kind="stable")


def pick_originals(
    history: pd.DataFrame, scored: pd.DataFrame, llm: LlmOptions, earlier_agreements: Sequence[float] = ()
) -> tuple[pd.DataFrame, Usage]:
    """A verdict on each candidate that the model saw.

    `history` has each report's `id`, `text` and `created`, and `scored` the positions `newer` and `older` and a
    `score`, best first. A verdict has the positions, ids and texts, the chance `duplicate`, a `reason`, the `local`
    score and its `trust`. That rests on the `agreements` of these verdicts and of any earlier ones.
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
        if answer is None or all(pick.confidence <= 1 for pick in answer.items):  # small models grade from 0 to 1
            continue
        picks = {pick.candidate: (pick.confidence / 100, pick.reason) for pick in reversed(answer.items)}
        rows += [(newer, older, *picks.get(number, (0, ""))) for number, older in enumerate(candidates_of[newer], 1)]
    types = {"newer": int, "older": int, "duplicate": float, "reason": str}
    verdicts = pd.DataFrame(rows, columns=list(types)).astype(types)
    verdicts = verdicts.merge(shortlists[[*PAIR, "score"]].rename(columns={"score": "local"}))
    for side, position in zip("ab", PAIR, strict=True):
        for name in ("id", "text"):
            verdicts[f"{name}_{side}"] = history[name].iloc[verdicts[position]].array
    record = [*[1.0] * BENEFIT_OF_THE_DOUBT, *earlier_agreements, *agreements(verdicts)]
    trust = trust_from(float(np.mean(record)), llm)
    if len(verdicts):
        usage.note_trust(trust)
    return verdicts.assign(trust=trust), usage


def agreements(verdicts: pd.DataFrame) -> list[float]:
    """For each report, where the local model ranks the pick: from 1 for first to -1 for last, and 0 by chance."""
    reports = verdicts.groupby("newer")
    others_ahead, others = reports["local"].rank(ascending=False) - 1, reports["local"].transform("size") - 1
    is_pick = verdicts["duplicate"] == reports["duplicate"].transform("max")
    agreement = (1 - 2 * others_ahead / others)[is_pick & (others > 0)]
    return agreement.groupby(verdicts["newer"]).mean().tolist()


def combine(scored: pd.DataFrame, verdicts: pd.DataFrame, threshold: float | None, weight: float) -> pd.DataFrame:
    """The `scored` pairs, best first again, with a `reason`. A report without a verdict keeps its scores and labels."""
    pairs = scored.merge(verdicts[[*PAIR, "duplicate", "reason"]], how="left", on=PAIR)
    trust = pairs["newer"].map(verdicts.groupby("newer")["trust"].first())
    scores = pooled(pairs["score"], pairs["duplicate"].fillna(0), weight * trust)
    grades = [scores >= (threshold or THRESHOLD), scores >= RELATED_THRESHOLD]
    pairs = pairs.drop(columns="duplicate").assign(
        score=scores,
        label=pairs["label"].mask(trust >= TRUSTED_FROM, np.select(grades, ["duplicate", "related"], "neutral")),
        reason=pairs["reason"].where(trust > 0).fillna(""),
    )
    return pairs.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _question(history: pd.DataFrame, newer: int, candidates: Sequence[int], llm: LlmOptions) -> Shortlist:
    shares = CANDIDATES + 3  # two for the report, and one for the numbers and dates
    tokens = min(CANDIDATE_TOKENS, (DUPLICATES.request_tokens(llm) - DUPLICATES.tokens) // shares)
    texts, dates = history["text"], history["created"]
    earlier = {}
    for number, older in enumerate(candidates, start=1):
        is_dated = pd.notna(dates.iloc[newer]) and pd.notna(dates.iloc[older])
        days = (dates.iloc[newer] - dates.iloc[older]).days if is_dated else None
        earlier[number] = Earlier(days_earlier=days, text=_opening(texts.iloc[older], tokens))
    return Shortlist(report=_opening(texts.iloc[newer], 2 * tokens), candidates=earlier)


def _opening(text: str, tokens: int) -> str:
    """Long stack traces make way for what follows them. The end of the title stays visible when lines are joined."""
    lines: list[str] = []
    for is_trace, run in groupby(text.split("\n"), lambda line: bool(frames(line))):
        lines += islice(run, FRAMES_SHOWN if is_trace else None)
    return sendable("\n".join(lines).replace("\n", " | \n", 1), tokens)
