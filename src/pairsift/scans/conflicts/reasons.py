"""Why a pair was found: the two spans that clash, or nothing where they cannot be told."""

import re
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from pairsift.core.masking import mask
from pairsift.core.pairs import text_key
from pairsift.features.differences import conversions, differences
from pairsift.features.vocabulary import FILLERS, requirement_stem
from pairsift.models.adapted import cascade_of
from pairsift.models.cascade import LONGEST_PAIR, Cascade
from pairsift.models.classifier import Classifier

EDITED_FROM = 0.7  # the share of words in common from which one text reads as an edit of the other
MOST_EDITS = 2
LEAST_DROP = 1.0  # in the log odds of a conflict, for a phrase to count as its cause
LEAST_LOG_ODDS = -1.0  # below this the screen does not see the clash itself, and cannot point at it
_WORD = re.compile(r"\S+")
_LETTERS_OR_DIGITS = re.compile(r"[^\W_]+")
_PHRASE_START = re.compile(
    r"(?<=[,;:.])\s+|\s+(?=(?:shall|must|should|will|may|can|and|or|but|if|when|while|unless|until|before|after|"
    r"within|without|with|only|which|that|so|for|from|in|on|at|by|via|using|through|during)\b)",
    re.IGNORECASE,
)


def reasons(pairs: pd.DataFrame, model: Classifier) -> list[str]:
    """A line for each pair of `text_a` and `text_b` with its `label`. Reasons never change a score."""
    lines = []
    for text_a, text_b, label in zip(pairs["text_a"], pairs["text_b"], pairs["label"], strict=True):
        # Masked first, or a quoted piece of a secret would no longer be known for one.
        a, b = (" ".join(mask(text).split()) for text in (text_a, text_b))
        if text_key(text_a) == text_key(text_b):
            lines.append("the same text")
        elif label == "duplicate":
            lines.append(_sameness(a, b))
        else:
            lines.append(_edits(a, b) or (_decisive_phrases(a, b, model) if label == "conflict" else ""))
    return lines


def _sameness(a: str, b: str) -> str:
    equal_quantities = [f'"{mine}" equals "{theirs}"' for mine, theirs in conversions(a, b)[:2]]
    return "; ".join(["says much the same", *equal_quantities])


def _edits(a: str, b: str) -> str:
    """Where one text is a light edit of the other, the edit is all that the model can have seen."""
    words_a, words_b = _WORD.findall(a.rstrip(".")), _WORD.findall(b.rstrip("."))
    matcher = SequenceMatcher(None, [word.lower() for word in words_a], [word.lower() for word in words_b], False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    if matcher.ratio() < EDITED_FROM or not 0 < len(edits) <= MOST_EDITS:
        return ""
    named = [difference for difference in differences(a, b) if difference.kind in ("quantity", "negation")]
    if named and len(edits) == 1:
        return str(named[0])
    spans = []
    for kind, start_a, end_a, start_b, end_b in edits:
        margin = 0 if kind == "replace" else 1  # an insertion is quoted with the words around it
        first = words_a[max(0, start_a - margin) : end_a + margin]
        second = words_b[max(0, start_b - margin) : end_b + margin]
        spans.append(_against(" ".join(first), " ".join(second)))
    return "; ".join(spans)


def _decisive_phrases(a: str, b: str, model: Classifier) -> str:
    """Of each text, the phrase without which the screen sees the least conflict."""
    cascade = cascade_of(model.scorer)
    if not cascade:
        return ""
    if b < a:  # the model reads a pair in this order
        second, first = _cause(b, a, cascade)
    else:
        first, second = _cause(a, b, cascade)
    return _against(first, second) if first else ""


def _cause(a: str, b: str, cascade: Cascade) -> tuple[str, str]:
    a, b = cascade.telling_passages(a, b)
    phrases_a, phrases_b = _phrases(a[:LONGEST_PAIR]), _phrases(b[:LONGEST_PAIR])
    variants = [(a, b)]
    variants += [(_without(phrases_a, index), b) for index in range(len(phrases_a))]
    variants += [(a, _without(phrases_b, index)) for index in range(len(phrases_b))]
    logits = cascade.screen_logits(pd.DataFrame(variants, columns=["text_a", "text_b"]))
    log_odds = logits[:, 0] - logsumexp(logits[:, 1:], axis=1)
    drops_a, drops_b = np.split(log_odds[0] - log_odds[1:], [len(phrases_a)])
    # Leaving out the subject that both texts share ends any conflict too, but that is not where they clash.
    drops_a = np.where([_says_more(phrase, b) for phrase in phrases_a], drops_a, -np.inf)
    drops_b = np.where([_says_more(phrase, a) for phrase in phrases_b], drops_b, -np.inf)
    if log_odds[0] < LEAST_LOG_ODDS or min(drops_a.max(), drops_b.max()) < LEAST_DROP:
        return "", ""
    return phrases_a[drops_a.argmax()], phrases_b[drops_b.argmax()]


def _says_more(phrase: str, other_text: str) -> bool:
    """Whether a phrase has a word or figure of substance that the other text lacks."""
    own_words = _stems(phrase) - _stems(other_text)
    return bool(own_words - FILLERS)


def _stems(text: str) -> set[str]:
    return {requirement_stem(word) for word in _LETTERS_OR_DIGITS.findall(text)}


def _phrases(text: str) -> list[str]:
    """A text cut before its modal verbs, conjunctions and prepositions. A lone word joins what follows it."""
    phrases: list[str] = []
    for piece in _PHRASE_START.split(text):
        if phrases and " " not in phrases[-1]:
            phrases[-1] += f" {piece}"
        else:
            phrases.append(piece)
    return phrases


def _without(phrases: list[str], index: int) -> str:
    return " ".join([*phrases[:index], *phrases[index + 1 :]])


def _against(first: str, second: str) -> str:
    return f'"{first.strip(",;:.")}" against "{second.strip(",;:.")}"'
