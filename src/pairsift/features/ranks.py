"""How far a pair stands out among its texts' other neighbours in the whole list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pairsift.core.pairs import index_texts, text_ids
from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.features.neighbours import Space, nearest
from pairsift.features.similarity import MEASURES, TextSimilarity

RANKED = MEASURES[:3]
NEIGHBOURS = 20
CROWD = 10  # the neighbours whose mean cosine a pair is compared with
TEXTS_PER_BLOCK = 256
FARTHEST_RANK = 32  # any farther counts as this
SUMMING_ERROR = 1e-5  # between two ways of computing one cosine
ROUNDING = 0.01  # the most by which a cosine differs from one processor to another


@dataclass(frozen=True)
class Neighbourhoods:
    """Each text's highest cosines with other texts of a list: by embedding, by words, and by the mean of `RANKED`."""

    ids: np.ndarray
    top: np.ndarray  # by text, measure and rank

    @classmethod
    def of(cls, texts: Sequence[str], context: Sequence[str], similarity: TextSimilarity) -> Self:
        """The neighbourhoods of `texts` within the list `context`."""
        context = sorted(set(context))
        other_ids, first_spellings = np.unique(text_ids(context), return_index=True)
        others = [context[index] for index in first_spellings]
        spaces = [Space(similarity.vectors(texts, measure), similarity.vectors(others, measure)) for measure in RANKED]
        ids = text_ids(texts)
        count = min(NEIGHBOURS, len(others))
        top = np.zeros((len(texts), 3, NEIGHBOURS), np.float32)
        for rows in np.array_split(np.arange(len(texts)), math.ceil(len(texts) / TEXTS_PER_BLOCK)):
            cosines = _ranked_cosines(np.stack([space.against_all(rows) for space in spaces], axis=1))
            is_other = ids[rows, None, None] != other_ids
            highest = np.partition(cosines * is_other, -count)[..., -count:]
            top[rows, :, :count] = np.flip(np.sort(highest), axis=-1)
        return cls(ids, top)

    def features(self, pairs: pd.DataFrame, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features of pairs with these cosines under `MEASURES`, and whether both of a pair's texts are known."""
        position_of = {text_id: position for position, text_id in enumerate(self.ids.tolist())}
        positions = np.array(
            [[position_of.get(text, -1) for text in text_ids(pairs[side]).tolist()] for side in ("text_a", "text_b")]
        )
        own = _ranked_cosines(cosines[:, : len(RANKED)])
        top = self.top[positions]  # by side, pair, measure and rank
        rank = _rank_among(own, top)
        best_rival = np.where(rank == 0, top[..., 1], top[..., 0])
        features = [
            (1 / (1 + rank)).sum(axis=0),
            np.log1p(rank).sum(axis=0),
            own - best_rival.mean(axis=0),
            own - top[..., :CROWD].mean(axis=(0, -1)),
        ]
        return np.hstack(features), np.asarray((positions >= 0).all(axis=0))


def neighbour_ranks(pairs: pd.DataFrame, context: Sequence[str], encoder: FrozenNetwork) -> np.ndarray:
    """Each text's rank, from 1, among its partner's nearest others in the list `context`. The better rank is first."""
    texts, first, second = index_texts(pairs)
    others = sorted(set(context))
    vectors = encoder.run(texts)
    space = Space(vectors, encoder.run(others))
    ids, other_ids = text_ids(texts), text_ids(others)

    def cosines(block: np.ndarray) -> np.ndarray:
        return np.where(ids[block, None] == other_ids, -np.inf, space.against_all(block))

    near = nearest(cosines, np.arange(len(texts)), len(others), FARTHEST_RANK - 1)
    top = np.full((len(texts), FARTHEST_RANK - 1), -np.inf)
    top[near.query, near.rank] = near.similarity
    own = Space(vectors).paired(first, second)[:, None]
    nearer_counts = [(top[side] > own + SUMMING_ERROR).sum(axis=1) for side in (first, second)]
    return 1 + np.sort(np.column_stack(nearer_counts), axis=1)


def _rank_among(own: np.ndarray, top: np.ndarray) -> np.ndarray:
    """How many of `top` are higher. `top` may hold the pair itself, computed elsewhere, which must not outrank it."""
    gaps = np.abs(top - own[..., None])
    is_listed = gaps.min(axis=-1) < ROUNDING
    return np.where(is_listed, gaps.argmin(axis=-1), (top > own[..., None]).sum(axis=-1))


def _ranked_cosines(cosines: np.ndarray) -> np.ndarray:
    """From the cosines of `RANKED` on axis 1: embedding, words, and the mean of all."""
    return np.stack([cosines[:, 0], cosines[:, 1], cosines.mean(axis=1)], axis=1)
