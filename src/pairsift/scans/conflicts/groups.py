"""A long list as overlapping groups of neighbours, each of which fits in one request.

Every requirement has one home, among others like it. A group is a home and, as guests, the nearest neighbours of its
members. Each choice depends only on the texts near it, so an edit leaves most groups as they were.
"""

import numpy as np
import pandas as pd

from pairsift.core.pairs import text_ids
from pairsift.features.neighbours import Space, nearest

MOST_COST = 4.5  # of a request, in its home's tokens
LEFTOVER_COST = 0.25  # in the list's tokens. The two leave a margin under five times the list
TOKENS_PER_ENTRY = 2.5  # its number and punctuation
TOKENS_PER_HEADING = 8
PIVOT_ONE_IN = 16
NEIGHBOURS = 16


def size_in_request(rows: pd.DataFrame) -> pd.Series:
    """The tokens that each row adds, given its `tokens`, `heading` and `heading_tokens`. A heading is sent once."""
    brings_heading = ~rows["heading"].duplicated()
    return rows["tokens"] + TOKENS_PER_ENTRY + brings_heading * (rows["heading_tokens"] + TOKENS_PER_HEADING)


def overlapping_groups(
    rows: pd.DataFrame, vectors: np.ndarray, request_tokens: int, prompt_tokens: int
) -> list[np.ndarray]:
    """The positions in each group.

    `rows` have `text`, what `size_in_request` needs, and `side`: rows of one side are not each other's neighbours.
    """
    rows = rows.reset_index(drop=True)
    room = request_tokens - prompt_tokens
    # A home must be large enough to pay for the prompt, and leave room for guests.
    homes = _homes(rows, vectors, most_tokens=max(room / MOST_COST, min(room / 2, 2 * prompt_tokens)))
    invitations = _invitations(rows, vectors)
    groups = []
    for home in homes:
        guests = invitations["guest"][invitations["host"].isin(home)]
        queue = rows.iloc[pd.unique(np.concatenate([home, guests]))]
        allowance = min(room, MOST_COST * rows["tokens"].iloc[home].sum() - prompt_tokens)
        fits = size_in_request(queue).cumsum() <= allowance
        groups.append(np.union1d(home, queue.index[fits]))
    return groups


def leftover_group(
    rows: pd.DataFrame, groups: list[np.ndarray], pairs: np.ndarray, request_tokens: int, prompt_tokens: int
) -> np.ndarray:
    """One more group, for as many as fit of those `pairs` of positions that no group holds, from the first."""
    rows = rows.reset_index(drop=True)
    is_held = np.zeros(len(pairs), bool)
    for group in groups:
        is_held |= np.isin(pairs, group).all(axis=1)
    queue = rows.iloc[pd.unique(pairs[~is_held].ravel())]
    allowance = min(request_tokens, LEFTOVER_COST * rows["tokens"].sum()) - prompt_tokens
    return queue.index[size_in_request(queue).cumsum() <= allowance].to_numpy()


def _homes(rows: pd.DataFrame, vectors: np.ndarray, most_tokens: float) -> list[np.ndarray]:
    """Texts gather around the nearest pivot. Pivots are drawn by their digests, so they stay when the list changes."""
    digests = text_ids(rows["text"])
    pivots = np.flatnonzero(digests % PIVOT_ONE_IN == 0)
    if not len(pivots):
        pivots = np.array([digests.argmin()])
    to_pivots = Space(vectors, vectors[pivots])
    closest = nearest(to_pivots.against_all, np.arange(len(rows)), len(pivots), 1)
    line = rows.assign(digest=digests, pivot=digests[pivots[closest.found]]).sort_values(["pivot", "digest"])
    line["size"] = size_in_request(line)
    line["splits_a_cell"] = line["pivot"].duplicated()
    line["cut_order"] = line["digest"].where(line["splits_a_cell"], line["pivot"]) % 1_000_003
    return _cut(line, most_tokens)


def _cut(line: pd.DataFrame, most_tokens: float) -> list[np.ndarray]:
    """Cut until the pieces fit: between two pivots' cells if possible, and at a place that content alone decides."""
    total = line["size"].sum()
    if total <= most_tokens or len(line) == 1:
        return [line.index.to_numpy()]
    before = line["size"].cumsum() - line["size"]
    places = line.assign(
        position=np.arange(len(line)), leaves_a_scrap=np.minimum(before, total - before) < most_tokens / 3
    ).iloc[1:]
    position = places.sort_values(["leaves_a_scrap", "splits_a_cell", "cut_order"])["position"].iloc[0]
    return _cut(line.iloc[:position], most_tokens) + _cut(line.iloc[position:], most_tokens)


def _invitations(rows: pd.DataFrame, vectors: np.ndarray) -> pd.DataFrame:
    """`host` and `guest`: everyone's nearest neighbour, then the second nearest, and so on."""
    space, sides = Space(vectors), rows["side"].to_numpy()

    def cosines(block: np.ndarray) -> np.ndarray:
        return np.where(sides[block, None] == sides, -np.inf, space.against_all(block))

    near = nearest(cosines, np.arange(len(rows)), len(rows), NEIGHBOURS)
    neighbours = pd.DataFrame({"host": near.query, "guest": near.found, "rank": near.rank, "cosine": near.similarity})
    return neighbours.sort_values(["rank", "cosine"], ascending=[True, False], kind="stable")
