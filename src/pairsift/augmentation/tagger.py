"""Finds a requirement's actor, action, object, property, metric and operator."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from pairsift.augmentation.parsing import parse
from pairsift.augmentation.tagged import Tagged, entities_of, read_tagged

Tagger = Callable[[Doc], list[Span]]

_OPERATOR = re.compile(
    r"\b(?:(?:more|less|fewer|greater|higher|lower|longer|shorter) than(?: or equal to)?|at (?:least|most)|equal to"
    r"|(?:up to|within|above|below|under|over|between|exceeds?|exactly)(?= \W?\d))\b|[<>]=?|[≤≥]",
    re.IGNORECASE,
)
_AGENTS = re.compile(r"(?:system|user|administrator|operator|customer|client|pilot|patient)s?", re.IGNORECASE)
_EMPTY_NOUNS = {"ability", "capability", "possibility", "order", "purpose", "way", "regard", "respect", "case"}


def load_tagger(file: str | None) -> Tagger:
    """The tagger trained on a tagged file or, without one, the rules."""
    return train_tagger(read_tagged(Path(file))) if file else tag_by_rules


def tag_by_rules(doc: Doc) -> list[Span]:
    """Entities read off the dependency parse, in order."""
    operators = [doc.char_span(*found.span(), "Operator") for found in _OPERATOR.finditer(doc.text)]
    spans = [span for span in operators if span is not None]
    for token in doc:
        if token.like_num and (token.text[-1].isdigit() or any(span.end == token.i for span in spans)):
            has_unit = token.dep_ == "nummod" and token.head.i == token.i + 1
            spans.append(Span(doc, token.i, token.i + 1 + has_unit, "Metric"))
        elif _is_action(token):
            spans.append(Span(doc, token.i, token.i + 1, "Action"))
    taken = {token.i for span in spans for token in span}
    # The parser often finds that an identifier is the subject without finding that it is a noun.
    subjects = [doc[token.i : token.i + 1] for token in doc if token.dep_ == "nsubj" and not token.is_stop]
    for chunk in [*doc.noun_chunks, *subjects]:
        head = chunk.root
        if head.pos_ == "PRON" or head.i in taken or head.lemma_.lower() in _EMPTY_NOUNS:
            continue
        start = head.i
        while start > chunk.start and start - 1 not in taken and _names_a_kind(doc[start - 1]):
            start -= 1
        spans.append(Span(doc, start, head.i + 1, _role(head)))
    return filter_spans(spans)


def _is_action(token: Token) -> bool:
    if token.pos_ != "VERB" or token.lemma_ in ("be", "have"):
        return False
    if token.dep_ == "conj":
        return _is_action(token.head)
    return token.dep_ in ("ROOT", "xcomp") or any(child.tag_ in ("MD", "TO") for child in token.children)


def _names_a_kind(token: Token) -> bool:
    return token.pos_ not in ("DET", "PRON", "NUM", "PART", "CCONJ") and (not token.is_punct or token.text == "-")


def _role(head: Token) -> str:
    if _AGENTS.fullmatch(head.text) or head.dep_ == "dative" or head.head.dep_ == "agent":
        return "Actor"
    if head.dep_ == "nsubj" and head.head.pos_ == "VERB":
        return "Actor"
    # In "the speed of the fan", the fan is the object and its speed a property.
    owns = head.head.lower_ in ("of", "from") and head.head.head.pos_ in ("NOUN", "PROPN")
    return "Object" if owns else "Property"


def train_tagger(sentences: Sequence[Tagged]) -> Tagger:
    """A logistic regression on each word, its neighbours, its place in the parse and the rules' verdict."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    features, tags = [], []
    for sentence, doc in zip(sentences, parse(sentence.text for sentence in sentences), strict=True):
        features += _features(doc)
        tags += _token_tags(sentence, doc)
    model = make_pipeline(DictVectorizer(), LogisticRegression(C=3, max_iter=500)).fit(features, tags)

    def tag(doc: Doc) -> list[Span]:
        predicted = list(model.predict(_features(doc))) if len(doc) else []
        return [Span(doc, start, end, str(label)) for label, start, end in entities_of(predicted)]

    return tag


def word_numbers(sentence: Tagged, doc: Doc) -> list[int]:
    """For each of spaCy's tokens, which of the sentence's own words it lies in."""
    ends = list(accumulate(len(word) + 1 for word in sentence.tokens))
    return [bisect_right(ends, token.idx) for token in doc]


def _token_tags(sentence: Tagged, doc: Doc) -> list[str]:
    """The sentence's tags on spaCy's finer tokens. Punctuation at an entity's edge is left outside it."""
    numbers = word_numbers(sentence, doc)
    spans = []
    for label, start, end in entities_of(sentence.tags):
        if inside := [token.i for token in doc if start <= numbers[token.i] < end and not token.is_punct]:
            spans.append(Span(doc, inside[0], inside[-1] + 1, label))
    return _bio(doc, spans)


def _bio(doc: Doc, spans: list[Span]) -> list[str]:
    tags = ["O"] * len(doc)
    for span in spans:
        tags[span.start : span.end] = [f"B-{span.label_}"] + [f"I-{span.label_}"] * (len(span) - 1)
    return tags


def _features(doc: Doc) -> list[dict[str, str]]:
    rules = _bio(doc, tag_by_rules(doc))
    phrase_heads = {token.i: chunk.root for chunk in doc.noun_chunks for token in chunk}
    rows = []
    for token in doc:
        head = phrase_heads.get(token.i, token)
        row = {
            "lemma": token.lemma_.lower(),
            "shape": token.shape_,
            "ending": token.lower_[-3:],
            "link": f"{token.dep_} {token.head.dep_}",
            "phrase": f"{head.lemma_.lower()} {rules[token.i][0]}",
            "phrase link": f"{head.dep_} {head.head.lower_}",
        }
        for offset in range(max(-2, -token.i), min(3, len(doc) - token.i)):
            other = token.nbor(offset)
            row |= {f"word {offset}": other.lower_, f"tag {offset}": other.tag_, f"rule {offset}": rules[other.i]}
        rows.append(row)
    return rows
