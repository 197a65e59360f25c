"""Caspar's extraction against spaCy's full pipeline on every review, with the same rules and classifier."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.events import CASPAR, REVIEWS
from benchmarks.speed.common import Quality, Row, prepare, timed
from pairsift.events.clauses import find_events
from pairsift.events.extract import extract
from pairsift.events.models import chosen_classifier
from pairsift.events.ordering import ordered_pairs
from pairsift.events.parsing import Token
from pairsift.events.passages import key_passages, sentences
from pairsift.models.event_classifier import EventClassifier
from pairsift.readers.options import ReadOptions
from pairsift.readers.reviews import read_reviews
from pairsift.storage.resources import spacy_pipeline

COUNT = 4000  # few enough that ours, like the peer, parses in one process
WARM_UP_REVIEWS = 50
LEAST_SHARE_KEPT = 0.99
COLUMNS = ["review_id", "action", "problem"]
Stories = set[tuple[str, str, str]]  # the values of `COLUMNS`


class Passage(NamedTuple):
    review_id: str
    text: str
    has_key_phrase: bool


def extract_events(data: Path) -> Iterator[Row]:
    reviews = read_reviews([data / REVIEWS], ReadOptions()).table.sample(COUNT, random_state=0)
    classifier = chosen_classifier(CASPAR)
    prepare(classifier.encoder.checkpoint, "encoder")
    few_reviews = reviews.head(WARM_UP_REVIEWS)
    timed(lambda: our_stories(few_reviews, classifier))  # each side loads a spaCy pipeline of its own
    timed(lambda: plain_stories(few_reviews, classifier))

    ours = timed(lambda: our_stories(reviews, classifier))
    peer = timed(lambda: plain_stories(reviews, classifier))
    kept, wanted = len(ours.result & peer.result), len(peer.result)
    quality = Quality(kept >= LEAST_SHARE_KEPT * wanted, f"keeps {kept} of {wanted} pairs")
    note = f"{len(reviews) / ours.seconds:.0f} reviews/s"
    yield Row("extract events: spaCy's full pipeline", 3, ours.seconds, peer.seconds, quality, note)


def our_stories(reviews: pd.DataFrame, classifier: EventClassifier) -> Stories:
    return _as_set(extract(reviews, CASPAR, model=classifier).pairs)


def plain_stories(reviews: pd.DataFrame, classifier: EventClassifier) -> Stories:
    """The plain way: parse everything, classify every event of the sentences that have a key phrase, then pair."""
    events, pairs = _parse_everything(reviews)
    probabilities = classifier.probabilities(events).set_axis(events)
    pairs["p_action"] = pairs["action"].map(probabilities["action"])
    pairs["p_problem"] = pairs["problem"].map(probabilities["problem"])
    is_story = (pairs["p_action"] >= CASPAR.least_action_confidence) & (
        pairs["p_problem"] >= CASPAR.least_problem_confidence
    )
    likeliest_last = pairs[is_story].sort_values("p_action", kind="stable")
    return _as_set(likeliest_last.drop_duplicates(["review_id", "problem"], keep="last"))


def _parse_everything(reviews: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
    """The distinct events, and a table of the pairs of events in a known order."""
    passages = list(_all_passages(reviews))
    docs = spacy_pipeline(exclude=()).pipe((passage.text for passage in passages), batch_size=64)
    events, pairs = set(), []
    for passage, doc in zip(passages, docs, strict=True):
        if not passage.has_key_phrase:
            continue
        tokens = [Token(token.text_with_ws, token.tag_, token.dep_, token.head.i) for token in doc]
        found = find_events(tokens)
        events |= {event.text for event in found if event.text}
        pairs += [(passage.review_id, *pair) for pair in ordered_pairs(found)]
    return sorted(events), pd.DataFrame(pairs, columns=COLUMNS)


def _all_passages(reviews: pd.DataFrame) -> Iterator[Passage]:
    for review in reviews.itertuples():
        with_key_phrase = key_passages(review.text)
        for text in with_key_phrase:
            yield Passage(review.review_id, text, has_key_phrase=True)
        for sentence in sentences(review.text):
            if not any(sentence in text for text in with_key_phrase):
                yield Passage(review.review_id, sentence, has_key_phrase=False)


def _as_set(pairs: pd.DataFrame) -> Stories:
    return set(pairs[COLUMNS].itertuples(index=False, name=None))
