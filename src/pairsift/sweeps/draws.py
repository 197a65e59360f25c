"""Samples of duplicate reports at the augmentation paper's sizes, whose own samples are not public."""

from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.errors import PairsiftError


def draw_pairs(file: Path, positives: int, neutrals: int, seed: int) -> pd.DataFrame:
    """Duplicates from a list of them, and neutral pairs of other reports of the same tracker."""
    from pairsift.readers.options import ReadOptions
    from pairsift.readers.pairs import read_pairs
    from pairsift.sampling.groups import components

    pairs = read_pairs([file], ReadOptions(), "duplicates").table
    linked = pairs[pairs["label"] == "duplicate"]
    if positives > len(linked):
        raise PairsiftError(f"{file} has {len(linked)} duplicates, fewer than the {positives} to draw.")
    cluster = components(linked["text_a"].tolist(), linked["text_b"].tolist())
    reports = pairs.melt("source", ["text_a", "text_b"], value_name="text").drop_duplicates("text", ignore_index=True)
    texts, sources = reports["text"].tolist(), reports["source"].tolist()
    rng = np.random.default_rng(seed)
    chosen = linked.iloc[rng.permutation(len(linked))[:positives]]
    drawn = {
        (texts[min(first, second)], texts[max(first, second)], "neutral", sources[first]): None
        for first, second in rng.integers(len(texts), size=(20 * neutrals, 2)).tolist()
        if sources[first] == sources[second]
        and cluster.get(texts[first], ~first) != cluster.get(texts[second], ~second)
    }
    columns = ["text_a", "text_b", "label", "source"]
    return pd.concat([chosen[columns], pd.DataFrame(list(drawn)[:neutrals], columns=columns)], ignore_index=True)
