"""Labels as people type them."""

import logging
from collections.abc import Mapping

import pandas as pd

from pairsift.core.masking import mask
from pairsift.readers.layouts import Match
from pairsift.readers.tables import column_key

logger = logging.getLogger(__name__)

_YES = "1, yes, y, true, t, positive, pos, x, ✓, wahr, vrai, verdadero"
_NO = "0, -1, no, n, false, f, negative, neg, none, neither, falsch, faux, falso"
_DUPLICATE = "duplicate, duplicates, duplicated, dup, dupe, is duplicate, same"
_NEUTRAL = f"neutral, unrelated, different, not duplicate, non-duplicate, no duplicate, not a duplicate, non-dup, {_NO}"

# For each task, the spellings of each label. The positive label comes first.
PAIR_LABELS: Mapping[str, Mapping[str, str]] = {
    "stories": {
        "related": f"related, relevant, match, {_YES}",
        "unrelated": f"unrelated, not related, non-related, irrelevant, no match, neutral, random, {_NO}",
    },
    "conflicts": {
        "conflict": f"conflict, conflicts, conflicting, contradiction, contradictory, {_YES}",
        "duplicate": f"{_DUPLICATE}, redundant, paraphrase, entailment",
        "neutral": f"{_NEUTRAL}, no conflict, not conflict, non-conflict, not a conflict, non-conflicting, compatible",
    },
    "duplicates": {"duplicate": f"{_DUPLICATE}, {_YES}", "neutral": f"{_NEUTRAL}, related, similar"},
}


def read_labels(match: Match, spellings: Mapping[str, str]) -> pd.Series:
    """The `label` role in standard spelling, "" where it is blank. An unknown label is an error."""
    labels = _standard(match["label"], spellings)
    if labels.isna().any():
        raise match.fault("label", labels.isna(), f"is not a known label. Use {', '.join(spellings)}.")
    return labels.astype("str")


def read_marks(cells: pd.Series, task: str, warn: bool = True) -> pd.Series:
    """A `reviewed_label` column in standard spelling. Anything but a sure label is named in a warning, and gives ""."""
    typed = cells.str.strip()
    labels = _standard(typed, PAIR_LABELS[task]).mask(typed.str.contains("?", regex=False))
    if warn and labels.isna().any():
        named = ", ".join(f'"{mask(text)}"' for text in typed[labels.isna()].unique())
        known = ", ".join(PAIR_LABELS[task])
        logger.warning("These marks are no label, so their pairs stay open: %s. Use %s.", named, known)
    return labels.fillna("").astype("str")


def holds_labels(cells: pd.Series, spellings: Mapping[str, str]) -> bool:
    """Whether a column is nearly all labels, of more than one kind."""
    labels = _standard(cells[cells != ""], spellings)
    return bool(labels.nunique() > 1 and labels.notna().mean() > 0.9 and cells.duplicated().any())


def _standard(cells: pd.Series, spellings: Mapping[str, str]) -> pd.Series:
    """Each cell's label; NaN for one that is not known."""
    known = {"": ""}
    for label, words in spellings.items():
        known |= {_label_key(word): label for word in words.split(", ")}
    return cells.map({cell: known.get(_label_key(cell)) for cell in cells.unique()})


def _label_key(cell: str) -> str:
    try:
        return f"{float(cell.replace(',', '.').replace('−', '-')):g}"
    except ValueError:
        return column_key(cell)
