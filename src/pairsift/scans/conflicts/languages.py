"""Which requirements the local judge cannot read."""

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.pairs import text_key
from pairsift.readers.language import is_english

FOREIGN_SHARE = 0.2  # in an English document, a few rows of names and figures are taken for another language
LEAST_WORDS = 5


def is_foreign(requirements: pd.DataFrame) -> pd.Series:
    """True for the rows of a document of which a good part is not in English."""
    texts = requirements["text"]
    # A few Latin words say too little about their language.
    is_telling = (texts.str.count(r"[A-Za-z]{2,}") >= LEAST_WORDS) | ~texts.map(str.isascii)
    foreign = ~is_english(texts[is_telling])
    documents = [requirements["file"], requirements["document"]]
    share = foreign.astype(float).reindex(texts.index).groupby(documents).transform("mean")
    return share > FOREIGN_SHARE


def judgeable(candidates: pd.DataFrame, requirements: pd.DataFrame) -> pd.DataFrame:
    """The candidates that lie wholly in English documents, and the word-for-word copies."""
    foreign, keys = is_foreign(requirements).to_numpy(), requirements["text"].map(text_key).to_numpy()
    a, b = candidates["a"], candidates["b"]
    return candidates[~(foreign[a] | foreign[b]) | (keys[a] == keys[b])]


def require_english(requirements: pd.DataFrame) -> None:
    """Refuse a document in another language, on which the judge's findings would be noise."""
    foreign = requirements[is_foreign(requirements)]
    if len(foreign):
        example = foreign["id"][~is_english(foreign["text"])].iloc[0]
        raise PairsiftError(
            f"{foreign['document'].iloc[0] or 'The specification'} is not in English (see requirement {example}), and "
            "the bundled model reads only English. Name a language model with --llm (see docs/llm.md), or give a "
            "--model that was trained on this language."
        )
