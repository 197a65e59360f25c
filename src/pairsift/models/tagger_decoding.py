"""From the tagger's scores for each word to the problems of a text, each with its action.

A span is found in two steps: the word that most surely lies in it is its anchor, and it then grows to the likeliest
first and last words on either side. A choice among words is a softmax in which position 0 means "none".
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from pairsift.encoders.words import Words

LINK_WIDTH = 32
_SINGLE_OUTPUTS = 11
OUTPUTS = _SINGLE_OUTPUTS + 2 * LINK_WIDTH
LEAST_CONFIDENCE = 0.1  # of a further problem that is worth decoding
MOST_ANCHORS = 8
WORD_BONUS = 0.25  # for each word of a span, since a reader loses more by a word too few than by one too many
_DISTANCE_STEPS = np.array([2, 3, 5, 8, 13, 21])  # words
_MOST_SENTENCES_APART = 2
_PLACES_ON_A_SIDE = (len(_DISTANCE_STEPS) + 1) * (_MOST_SENTENCES_APART + 1)
PLACES = 1 + 2 * _PLACES_ON_A_SIDE

Ends = tuple[np.ndarray, np.ndarray]  # as `Bounds.of_span` gives them, with the bonus for each word


class Bounds(NamedTuple):
    """Logits that a word is a span's first, that it is its last, and that the span runs over it."""

    first: Any
    last: Any
    inside: Any

    def of_span(self) -> tuple[Any, Any]:
        """What each word adds to a span's score as its first word, and as its last."""
        running = self.inside.cumsum(-1)
        return self.first + self.inside - running, self.last + running


class WordScores(NamedTuple):
    """The tagger's outputs by name, as arrays or tensors with an entry for each word."""

    in_problem: Any
    in_action: Any
    main: Any  # chooses a word of the chief problem
    action: Any  # with the links, chooses a word of a problem's action
    outcome: Any  # with the links, chooses a word of an action's problem
    problem_bounds: Bounds
    action_bounds: Bounds
    query: Any  # a problem's words ask for their action with these vectors
    key: Any  # and an action's words answer with these

    @classmethod
    def of(cls, outputs: Any) -> Self:
        """`outputs` has `OUTPUTS` numbers in its last axis."""
        in_problem, in_action, main, action, outcome, *bounds = (outputs[..., i] for i in range(_SINGLE_OUTPUTS))
        links = outputs[..., _SINGLE_OUTPUTS:] / LINK_WIDTH**0.25
        query, key = links[..., :LINK_WIDTH], links[..., LINK_WIDTH:]
        return cls(in_problem, in_action, main, action, outcome, Bounds(*bounds[:3]), Bounds(*bounds[3:]), query, key)


class TaggedProblem(NamedTuple):
    """A possible problem and its likeliest action, by their offsets. With no room for an action, it is empty."""

    problem_start: int
    problem_end: int
    p_problem: float  # that it is one of the text's problems
    p_main: float  # that it is the chief one
    p_complaint: float  # that the text reports any problem
    action_start: int
    action_end: int
    p_action: float  # that it is an action, and led to this problem

    def problem_in(self, text: str) -> str:
        return text[self.problem_start : self.problem_end]

    def action_in(self, text: str) -> str:
        return text[self.action_start : self.action_end]

    def without_action(self) -> Self:
        return self._replace(action_start=0, action_end=0, p_action=0.0)

    def shifted(self, characters: int) -> Self:
        """The same tag in a longer text, which has that many characters before this one."""
        offsets = ("problem_start", "problem_end", "action_start", "action_end")
        return self._replace(**{name: getattr(self, name) + characters for name in offsets})


def places(sentences: np.ndarray, first: Any, last: Any, first_sentence: Any, last_sentence: Any) -> np.ndarray:
    """Where each word is as seen from a span, as one of `PLACES`: its side, distance and sentences apart.

    `sentences` numbers each word's sentence. The rest are numbers for one span, or columns with a row for each span.
    """
    positions = np.arange(sentences.shape[-1])
    distance = _DISTANCE_STEPS.searchsorted(np.maximum(first - positions, positions - last), side="right")
    apart = np.maximum(np.maximum(first_sentence - sentences, sentences - last_sentence), 0)
    place = 1 + (positions > last) * _PLACES_ON_A_SIDE + distance * (_MOST_SENTENCES_APART + 1)
    place += np.minimum(apart, _MOST_SENTENCES_APART)
    place[..., 0] = 0
    return place


def decode_all(
    texts: Sequence[Words], outputs: Iterable[np.ndarray], place_logits: np.ndarray
) -> list[list[TaggedProblem]]:
    """As `decode`, from the outputs for the words of each text, which may be padded."""
    scores = (WordScores.of(rows[: len(words.start)]) for words, rows in zip(texts, outputs, strict=True))
    return [decode(words, its_scores, place_logits) for words, its_scores in zip(texts, scores, strict=True)]


def decode(words: Words, scores: WordScores, place_logits: np.ndarray) -> list[TaggedProblem]:
    """The problems that a text may report, which do not overlap.

    `place_logits` has a column for each of `PLACES`, and two rows: one to choose an action, and one its outcome.
    """
    p_inside, p_main = expit(scores.in_problem), _softmax(scores.main)
    problems = _problem_spans(np.maximum(p_inside, p_main), _ends(scores.problem_bounds))
    action_ends = _ends(scores.action_bounds)
    choices = {problem: _action_of(problem, words, scores, action_ends, place_logits[0]) for problem in problems}
    found = []
    for problem, (action, p_action) in choices.items():
        rivals = [other for other, (its_action, _) in choices.items() if set(its_action) & set(action)]
        if len(rivals) > 1:
            p_action *= _outcome_shares(action, rivals, words, scores, place_logits[1])[problem]
        tagged = TaggedProblem(
            *_offsets(problem, words),
            float(p_inside[_at(problem)].max()),
            float(p_main[_at(problem)].sum()),
            float(1 - p_main[0]),
            *_offsets(action, words),
            p_action,
        )
        found.append(tagged)
    return found


def _problem_spans(promise: np.ndarray, ends: Ends) -> list[range]:
    """Spans around the most promising words. One that grows into an earlier span only repeats it."""
    every_word = range(1, len(promise))
    is_untried = np.arange(len(promise)) > 0
    spans: list[range] = []
    for _ in range(MOST_ANCHORS):
        anchor = int((promise * is_untried).argmax())
        if not is_untried[anchor] or (spans and promise[anchor] < LEAST_CONFIDENCE):
            break
        span = _grown(anchor, ends, every_word)
        is_untried[_at(span)] = False
        if all(span.stop <= other.start or other.stop <= span.start for other in spans):
            spans.append(span)
    return spans


def _action_of(
    problem: range, words: Words, scores: WordScores, ends: Ends, place_logits: np.ndarray
) -> tuple[range, float]:
    logits = (
        scores.action + scores.key @ scores.query[_at(problem)].mean(axis=0) + place_logits[_seen_from(problem, words)]
    )
    logits[_at(problem)] = -np.inf
    probabilities = _softmax(logits)
    probabilities[0] = 0
    anchor = int(probabilities.argmax())
    if anchor == 0:
        return range(0), 0.0
    its_side = range(1, problem.start) if anchor < problem.start else range(problem.stop, len(logits))
    action = _grown(anchor, ends, its_side)
    # Even a remedy or the company's deed can be the likeliest choice, so its words must also read as an action.
    p_is_action = expit(scores.in_action[_at(action)]).mean()
    return action, float(probabilities[_at(action)].sum() * p_is_action)


def _outcome_shares(
    action: range, problems: list[range], words: Words, scores: WordScores, place_logits: np.ndarray
) -> dict[range, float]:
    """For problems that chose the same action, the probability of each that it is the one that the action led to."""
    logits = (
        scores.outcome + scores.query @ scores.key[_at(action)].mean(axis=0) + place_logits[_seen_from(action, words)]
    )
    shares = _softmax(np.array([np.logaddexp.reduce(logits[_at(problem)]) for problem in problems]))
    return dict(zip(problems, shares.tolist(), strict=True))


def _seen_from(span: range, words: Words) -> np.ndarray:
    return places(words.sentence, span[0], span[-1], words.sentence[span[0]], words.sentence[span[-1]])


def _ends(bounds: Bounds) -> Ends:
    return bounds._replace(inside=bounds.inside + WORD_BONUS).of_span()


def _grown(anchor: int, ends: Ends, room: range) -> range:
    """The likeliest span within `room` that holds the anchor."""
    as_first, as_last = ends
    first = room.start + int(as_first[room.start : anchor + 1].argmax())
    last = anchor + int(as_last[anchor : room.stop].argmax())
    return range(first, last + 1)


def _at(span: range) -> slice:
    """numpy would turn a range into an array of indices, which takes longer than the arithmetic."""
    return slice(span.start, span.stop)


def _offsets(span: range, words: Words) -> tuple[int, int]:
    return (int(words.start[span[0]]), int(words.end[span[-1]])) if span else (0, 0)


def _softmax(logits: np.ndarray) -> np.ndarray:
    """scipy's costs several times as much on arrays this small."""
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()
