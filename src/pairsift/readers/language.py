"""Which texts are English, judged by the text alone."""

import functools
import re
from typing import Any

import pandas as pd

from pairsift.storage.cache import JSON, cached_map, code_version

# Frequent in English and no word of a neighbouring language. Two of them settle most reviews at almost no cost.
_ENGLISH_WORD = (
    r"\b(?:the|and|this|that|with|you|your|have|when|what|it|not|but|can|can.?t|don.?t|won.?t|doesn.?t|they|from|"
    r"just|very|even|after|please|work|works|working|keeps|because|why|now|there|would|any|my|get|are|out|bad|worst|"
    r"shall|should)\b"
)
_SAMPLE_CHARACTERS = 400
_LATIN = re.compile(r"[a-z\u00df-\u024f]")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff\uff00-\uffef]")


def is_english(texts: pd.Series) -> pd.Series:
    """True unless a text is clearly in another language, so that short English reviews stay."""
    samples = texts.str.slice(0, _SAMPLE_CHARACTERS).str.lower()
    english = samples.str.contains(f"(?s){_ENGLISH_WORD}.*{_ENGLISH_WORD}")
    key = ("english", code_version("readers/language.py"))
    doubtful = samples[~english]
    verdicts = cached_map(key, doubtful, lambda batch: map(_judge, batch), JSON, "checking language")
    return pd.Series(verdicts, index=doubtful.index, dtype=bool).reindex(texts.index, fill_value=True)


def _judge(text: str) -> bool:
    if len(_OTHER_SCRIPT.findall(text)) > len(_LATIN.findall(text)):
        return False
    text = _OTHER_SCRIPT.sub("", text)  # a few such signs would outweigh whole sentences of English
    words = re.findall(r"[^\W\d]+", text)
    chances = dict(_identifier().rank(" ".join(words)))
    # How many times likelier than English another language must be; a few plain words are weak evidence.
    odds = 100 if len(words) <= 3 and "".join(words).isascii() else 10
    return max(chances.values()) < odds * chances["en"]


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
