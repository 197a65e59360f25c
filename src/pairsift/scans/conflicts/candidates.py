"""Pairs of requirements that may be about one thing."""

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.pretrained import embed
from pairsift.features.neighbours import Space, nearest
from pairsift.models.adapted import cascade_of
from pairsift.models.classifier import Classifier
from pairsift.models.storage import BUNDLED
from pairsift.scans.conflicts.options import ConflictOptions

BUNDLED_RETRIEVER = str(BUNDLED / "conflicts" / "retriever")


def retriever_of(model: Classifier) -> str:
    """The encoder that finds a model's candidates: its own if it has one, and otherwise the bundled model's."""
    if cascade := cascade_of(model.scorer):
        return cascade.retriever.checkpoint
    return BUNDLED_RETRIEVER


def find_candidates(requirements: pd.DataFrame, options: ConflictOptions, encoder: str) -> pd.DataFrame:
    """Row positions `a` < `b` of each requirement and its nearest others. Row order and ids play no part.

    Nearness is the cosine under `encoder`, unless `options` name another.
    """
    encoder = options.encoder or encoder
    rows = requirements.reset_index(drop=True).sort_values(["text", "file"], kind="stable")
    if options.across_files and rows["file"].nunique() < 2:
        raise PairsiftError("The setting across_files needs at least two files.")
    ends = [_within(members, options, encoder) for _, members in rows.groupby(specifications(rows, options))]
    distinct = np.unique(np.sort(np.concatenate(ends), axis=1), axis=0)
    return pd.DataFrame(distinct, columns=["a", "b"])


def specifications(requirements: pd.DataFrame, options: ConflictOptions) -> pd.Series:
    """Which list each row is checked in. Files are parts of one list, unless a file holds several documents."""
    several = requirements.groupby("file")["document"].transform("nunique") > 1
    return requirements["document"].where(several & (not options.across_files), "")


def with_texts(pairs: pd.DataFrame, requirements: pd.DataFrame) -> pd.DataFrame:
    """Pairs of the positions `a` and `b`, with `id_a`, `id_b`, `text_a` and `text_b`."""
    columns = {f"{name}_{side}": requirements[name].iloc[pairs[side]].array for name in ("id", "text") for side in "ab"}
    return pairs.assign(**columns)


def _within(rows: pd.DataFrame, options: ConflictOptions, encoder: str) -> np.ndarray:
    """The two positions of each candidate pair of one list."""
    # Copies would crowd out every other neighbour, so each is paired with its first and not searched again.
    same = ["file", "text"] if options.across_files else ["text"]
    first_copy = rows.assign(position=rows.index).groupby(same)["position"].transform("min")
    is_first = first_copy == rows.index
    neighbours = _neighbours(rows[is_first], options, encoder)
    if options.across_files:
        return neighbours
    copies = np.column_stack([first_copy[~is_first], rows.index[~is_first]])
    return np.concatenate([neighbours, copies])


def _neighbours(rows: pd.DataFrame, options: ConflictOptions, encoder: str) -> np.ndarray:
    space = Space(embed(rows["text"].tolist(), encoder))
    everyone = np.arange(len(rows))
    sides = rows["file"].factorize()[0] if options.across_files else everyone

    def cosines(block: np.ndarray) -> np.ndarray:
        return np.where(sides[block, None] == sides, -np.inf, space.against_all(block))

    near = nearest(cosines, everyone, len(rows), options.neighbours)
    return np.column_stack([rows.index[near.query], rows.index[near.found]])
