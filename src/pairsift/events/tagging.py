"""The default extractor: the span tagger reads each review in windows, and its confident tags are kept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from pairsift.events.models import Evidence
from pairsift.events.options import EventOptions
from pairsift.models.tagger import SpanTagger
from pairsift.models.tagger_decoding import TaggedProblem

WINDOW = 600  # characters; the labelled reviews are a little shorter
OVERLAP = 200  # at most, and half that at least, so that a story across a window's end is whole in the next
# Nearly all the labelled reviews complain. Uncorrected, the tagger would expect that of praise too.
TRAINING_ODDS_OF_COMPLAINT = 50
# The most that the tagger's word counts for against a user's labels.
SUREST = 0.95
_SENTENCE_START = re.compile(r"(?<=[.!?]) (?=\S)")
_WORD_START = re.compile(" ")


class FoundProblem(NamedTuple):
    """A problem of the review in `row`. Its action is empty if the review tells none."""

    row: int
    action: str
    problem: str
    score: float
    action_start: int
    action_end: int
    problem_start: int
    problem_end: int
    main: bool


def tagged_problems(
    texts: list[str], tagger: SpanTagger, options: EventOptions, evidence: Evidence | None = None
) -> pd.DataFrame:
    """A table of `FoundProblem`. The user's own labels may add `evidence` to the tagger's."""
    texts = [" ".join(text.split()) for text in texts]
    tags = [_judged_together(review_tags) for review_tags in _tags_of_reviews(texts, tagger)]
    if evidence is not None:
        tags = _reweighted(tags, texts, evidence)
    found = [problem for row, text in enumerate(texts) for problem in _confident(row, text, tags[row], options)]
    return pd.DataFrame(found, columns=FoundProblem._fields).astype(FoundProblem.__annotations__)


def windows(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of overlapping stretches that cover a single-spaced text, cut between sentences where possible."""
    start = 0
    while len(text) - start > WINDOW:
        end = _breaks(text, start + WINDOW - OVERLAP // 2, start + WINDOW)[-1]
        yield start, end
        start = _breaks(text, end - OVERLAP, end - OVERLAP // 2)[0] + 1
    if text:
        yield start, len(text)


def _breaks(text: str, first: int, last: int) -> list[int]:
    """The best places to cut between two offsets: the spaces after sentences, or else any spaces, or else anywhere."""
    for pattern in (_SENTENCE_START, _WORD_START):
        if spaces := [match.start() for match in pattern.finditer(text, first, last)]:
            return spaces
    return [first, last]


def _tags_of_reviews(texts: list[str], tagger: SpanTagger) -> list[list[TaggedProblem]]:
    """The tags of all the windows of each text, with offsets into the whole text."""
    stretches = [(row, start, end) for row, text in enumerate(texts) for start, end in windows(text)]
    tags_of_windows = tagger.tag([texts[row][start:end] for row, start, end in stretches])
    tags: list[list[TaggedProblem]] = [[] for _ in texts]
    for (row, start, _), window_tags in zip(stretches, tags_of_windows, strict=True):
        tags[row] += [tag.shifted(start) for tag in window_tags]
    return tags


def _judged_together(tags: list[TaggedProblem]) -> list[TaggedProblem]:
    """One review's tags, none of them likelier than that the review complains at all.

    A review can surely complain though no one span is sure, so its chief problem is as likely as the complaint.
    """
    if not tags:
        return []
    chief = max(tags, key=lambda tag: tag.p_main)
    p_complaint = _with_odds_times(chief.p_complaint, 1 / TRAINING_ODDS_OF_COMPLAINT)
    return [tag._replace(p_problem=p_complaint if tag is chief else min(tag.p_problem, p_complaint)) for tag in tags]


def _reweighted(tags: list[list[TaggedProblem]], texts: list[str], evidence: Evidence) -> list[list[TaggedProblem]]:
    """With the odds of each problem and action multiplied by the evidence for it."""
    in_texts = [(tag, text) for text, review_tags in zip(texts, tags, strict=True) for tag in review_tags]
    phrases = sorted({phrase for tag, text in in_texts for phrase in (tag.action_in(text), tag.problem_in(text))})
    ratios = evidence(phrases).set_axis(phrases).to_dict()

    def reweighted(tag: TaggedProblem, text: str) -> TaggedProblem:
        return tag._replace(
            p_problem=_with_evidence(tag.p_problem, ratios["problem"][tag.problem_in(text)]),
            p_action=_with_evidence(tag.p_action, ratios["action"][tag.action_in(text)]),
        )

    return [[reweighted(tag, text) for tag in review_tags] for text, review_tags in zip(texts, tags, strict=True)]


def _with_evidence(probability: float, ratio: float) -> float:
    return _with_odds_times(min(probability, SUREST) if ratio < 1 else probability, ratio)


def _with_odds_times(probability: float, ratio: float) -> float:
    return ratio * probability / (ratio * probability + 1 - probability)


def _confident(row: int, text: str, tags: list[TaggedProblem], options: EventOptions) -> list[FoundProblem]:
    """One review's problems, in the order of the text."""
    if not tags:
        return []
    chief = max(tags, key=lambda tag: tag.p_main)
    confident = [
        tag if tag.p_action >= options.least_action_confidence else tag.without_action()
        for tag in tags
        if tag.p_problem >= options.least_problem_confidence
    ]

    distinct: list[TaggedProblem] = []  # two windows may have found the same problem, and only one of them its action
    for tag in sorted(confident, key=lambda tag: (tag.p_action > 0, tag.p_problem), reverse=True):
        if not any(_repeats(tag, kept, text) for kept in distinct):
            distinct.append(tag)
    main = max(distinct, key=lambda tag: (_repeats(chief.without_action(), tag, text), tag.p_main), default=None)
    return [_found(row, text, tag, main=tag is main) for tag in sorted(distinct)]


def _repeats(tag: TaggedProblem, kept: TaggedProblem, text: str) -> bool:
    """Whether a problem is in the same place as one that is kept, or in the same words and with no other action."""
    overlaps = tag.problem_start < kept.problem_end and kept.problem_start < tag.problem_end
    same_words = tag.problem_in(text).lower() == kept.problem_in(text).lower()
    return overlaps or (same_words and tag.action_in(text).lower() in ("", kept.action_in(text).lower()))


def _found(row: int, text: str, tag: TaggedProblem, main: bool) -> FoundProblem:
    action = tag.action_in(text)
    score = tag.p_action if action else tag.p_problem
    offsets = (tag.action_start, tag.action_end, tag.problem_start, tag.problem_end)
    return FoundProblem(row, action, tag.problem_in(text), score, *offsets, main)
