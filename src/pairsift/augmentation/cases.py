"""Apply an augmenter to pairs: to the first text (case I), the second (II), both (III), or a union of these."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import pandas as pd
from pydantic import Field

from pairsift.augmentation.options import AugmenterOptions
from pairsift.storage.cache import digest

Variant = tuple[str, str]  # a text and the method that made it
Generate = Callable[[list[str]], list[list[Variant]]]
_ALTERED_COLUMNS = {"I": ["text_a"], "II": ["text_b"], "III": ["text_a", "text_b"]}


class AugmentOptions(AugmenterOptions):
    """Which training rows get altered copies, and how."""

    enabled: bool = Field(True, description="Add altered copies of training rows")
    case: Literal["I", "II", "III", "I+II", "I+III", "II+III", "I+II+III"] = Field(
        "I+II+III", description="Alter the first text (I), the second (II), both (III), or a union of these"
    )
    rows: Literal["minority", "all"] = Field("minority", description="Copy every class but the negative one, or all")


class _AlteredPair(NamedTuple):
    text_a: str
    text_b: str
    method: str


def augment_rows(
    rows: pd.DataFrame, negative: str, options: AugmentOptions, generate: Generate, seed: int
) -> pd.DataFrame:
    """Altered copies of one fold's training rows. Each keeps its parent's label and group.

    `negative` is the task's negative label, and `generate` gives the variants of each of a list of texts.
    """
    parents = _parents(rows, negative, options)
    texts = texts_to_alter(rows, negative, options)
    variants = dict(zip(texts, generate(texts), strict=True))

    records = []
    for position, parent in enumerate(parents.itertuples()):
        for case in options.case.split("+"):
            for pair in _altered(case, parent.text_a, parent.text_b, variants):
                pair_id = digest(parent.pair_id, pair.text_a, pair.text_b)[:12]
                records.append((position, pair_id, *pair))
    copies = pd.DataFrame(records, columns=["parent_position", "pair_id", *_AlteredPair._fields])
    copies = copies.drop_duplicates("pair_id")
    negatives = int((rows["label"] == negative).sum())
    if options.method == "combined" and len(copies) > negatives:
        copies = copies.sample(negatives, random_state=seed)

    parent_of_copy = parents.iloc[copies.pop("parent_position").to_numpy(int)]
    changes = {column: copies[column].to_numpy() for column in copies}
    return parent_of_copy.assign(parent=parent_of_copy["pair_id"], origin="augmented", **changes)


def texts_to_alter(rows: pd.DataFrame, negative: str, options: AugmentOptions) -> list[str]:
    """The texts of which `augment_rows` needs variants."""
    parents = _parents(rows, negative, options)
    columns = {column for case in options.case.split("+") for column in _ALTERED_COLUMNS[case]}
    return sorted({text for column in columns for text in parents[column]})


def _parents(rows: pd.DataFrame, negative: str, options: AugmentOptions) -> pd.DataFrame:
    return rows if options.rows == "all" else rows[rows["label"] != negative]


def _altered(case: str, text_a: str, text_b: str, variants: dict[str, list[Variant]]) -> list[_AlteredPair]:
    if case == "I":
        return [_AlteredPair(new_a, text_b, method) for new_a, method in variants[text_a]]
    if case == "II":
        return [_AlteredPair(text_a, new_b, method) for new_b, method in variants[text_b]]
    pairs = []
    for (new_a, method_a), (new_b, method_b) in zip(variants[text_a], variants[text_b], strict=False):
        method = method_a if method_a == method_b else f"{method_a}+{method_b}"
        pairs.append(_AlteredPair(new_a, new_b, method))
    return pairs
