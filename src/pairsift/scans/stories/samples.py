"""Which groups a language model is shown, and by which of their quotes."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from pairsift.llm.prompts import count_tokens, sendable
from pairsift.scans.stories.mentions import Mentions
from pairsift.scans.stories.quoting import excerpt

LEAST_SAMPLES = 4  # of one group
MOST_CONSIDERED = 300  # members of one group, among which its samples are chosen
QUOTE_TOKENS = 100
SHORT_QUOTE_TOKENS = 15
TOKENS_PER_ENTRY = 3


def sample_quotes(members: pd.DataFrame, mentions: Mentions, review_texts: pd.Series, room: int) -> pd.DataFrame:
    """As many of the `members` as might fit in `room` tokens, with `quote`, `tokens` and their `rank` in the group.

    `members` are rows of `mentions.table` with a `group`.
    """
    short_quotes = pd.DataFrame({"rank": members.groupby("group").cumcount(), "tokens": SHORT_QUOTE_TOKENS})
    count = _samples_per_group(short_quotes, room)
    chosen = []
    for _, group in members.sort_values("key").groupby("group"):
        considered = group.head(MOST_CONSIDERED)
        positions = _representatives(mentions.vectors[considered.index].astype(np.float32), count)
        chosen.append(considered.iloc[positions].assign(rank=range(len(positions))))
    samples = pd.concat(chosen)
    quotes = [_quote(review_texts.iloc[row.row], row.problem, row.whole) for row in samples.itertuples()]
    return samples.assign(quote=quotes, tokens=[count_tokens(quote) + TOKENS_PER_ENTRY for quote in quotes])


def fit_requests(samples: pd.DataFrame, vectors: np.ndarray, room: int) -> list[pd.DataFrame]:
    """One app's samples in requests of `room` tokens, with like groups side by side.

    Only groups in one request can be compared, so large groups give up samples before the app is divided.
    """
    samples = samples[samples["rank"] < _samples_per_group(samples, room)]
    leaders = samples[samples["rank"] == 0].sort_values("key")
    order = leaves_list(linkage(vectors[leaders.index].astype(float), "ward")) if len(leaders) > 1 else [0]
    requests: list[list[pd.DataFrame]] = []
    tokens = room
    for number in leaders["group"].iloc[order]:
        group = samples[samples["group"] == number]
        tokens += group["tokens"].sum()
        if tokens > room:
            requests.append([])
            tokens = group["tokens"].sum()
        requests[-1].append(group)
    return [pd.concat(groups) for groups in requests]


def _samples_per_group(samples: pd.DataFrame, room: int) -> int:
    tokens_up_to_rank = samples.groupby("rank")["tokens"].sum().cumsum()
    return max(LEAST_SAMPLES, int((tokens_up_to_rank <= room).sum()))


def _representatives(vectors: np.ndarray, count: int) -> list[int]:
    """The most central member, and then each time the one that best stands for those not yet well represented."""
    similarities = vectors @ vectors.T
    represented = np.full(len(vectors), -1.0)
    chosen: list[int] = []
    for _ in range(min(count, len(vectors))):
        gains = np.maximum(similarities, represented).sum(axis=1)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        represented = np.maximum(represented, similarities[chosen[-1]])
    return chosen


def _quote(review: str, problem: str, is_whole: bool) -> str:
    """A review may tell several problems, so the one that is meant is marked. The reader has masked it."""
    quote = review if is_whole else excerpt(review, "", problem).replace(problem, f"*{problem}*", 1)
    return sendable(quote, QUOTE_TOKENS)
