"""The words that may take a parsed word's place."""

import functools
from itertools import pairwise

from lemminflect import getInflection
from spacy.tokens import Token

from pairsift.augmentation import lexicon
from pairsift.augmentation.glossary import SYNONYMS, TERMS

_INFLECTED = {"NNS", "VBZ", "VBD", "VBN", "VBG"}
_TAGS = {"NN", "VB", "VBP", "JJ", "RB", *_INFLECTED}
_UNCOUNTED = {"information", "info", "help", "assistance", "money", "cash", "functionality"}


def fitting_lemmas(token: Token) -> list[str]:
    """Synonyms of the same sense and part of speech that take the same complements."""
    if token.tag_ not in _TAGS or token.pos_ not in lexicon.PARTS_OF_SPEECH or not (use := _use(token)):
        return []
    lemma = token.lemma_.lower()
    if inflect(lemma, token) != token.lower_:  # the parser has mistaken the word's form
        return []
    if lemma in SYNONYMS[use]:
        found = SYNONYMS[use][lemma]
    elif lemma in TERMS or token.is_stop or any(lemma in entries for entries in SYNONYMS.values()):
        return []
    else:
        found = [word for word in lexicon.close_synonyms(lemma, use) if word not in TERMS]
    if not found or _in_expression(token):
        return []
    nearby = {other.lemma_.lower() for other in token.doc[max(0, token.i - 3) : token.i + 4]} - {lemma}
    return [
        word
        for word in found
        if nearby.isdisjoint(word.split()) and (use != "NOUN" or (word in _UNCOUNTED) == (lemma in _UNCOUNTED))
    ]


def inflect(lemma: str, token: Token) -> str:
    """`lemma` in the number, person and tense of `token`."""
    return _inflected(lemma, token.tag_) if token.tag_ in _INFLECTED else lemma


@functools.cache
def _inflected(lemma: str, tag: str) -> str:
    words = lemma.split()
    head = 0 if tag.startswith("V") else -1
    words[head] = getInflection(words[head], tag)[0]
    return " ".join(words)


def _use(token: Token) -> str | None:
    """A word's part of speech and, for a verb, what follows it; None where its neighbours bind it."""
    children = {child.dep_: child for child in token.children if (child.dep_, child.pos_) != ("dative", "ADP")}
    if token.pos_ != "VERB":
        bound = token.dep_ in ("compound", "nmod") or children.keys() & {"xcomp", "ccomp", "acl"}
        return None if bound or (token.pos_ == "ADJ" and "prep" in children) else token.pos_
    if children.keys() & {"prt", "dative", "acomp", "oprd"} or token.dep_ in ("amod", "compound"):
        return None
    if children.keys() & {"dobj", "nsubjpass"}:
        return None if "xcomp" in children else "VERB object"
    if "xcomp" in children:
        return "VERB gerund" if children["xcomp"].tag_ == "VBG" else "VERB infinitive"
    if "ccomp" in children and children["ccomp"].i > token.i:
        return "VERB clause" if token.nbor().lower_ == "that" else None
    leans = token.dep_ in ("relcl", "acl") or token.tag_ == "VBN" or any(c.dep_ == "prep" for c in token.rights)
    return None if leans else "VERB alone"


def _in_expression(token: Token) -> bool:
    window = token.doc[max(0, token.i - 1) : token.i + 2]
    return any(
        lexicon.is_expression(first.lower_ if first.pos_ != "VERB" else first.lemma_, second.lemma_)
        for first, second in pairwise(window)
        if second.pos_ != "PRON"
    )
