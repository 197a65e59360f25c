"""The tagger's loss: one term for each decision that decoding makes, weighted by the probability of its tag."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from pairsift.encoders.batching import pad
from pairsift.encoders.hardware import device
from pairsift.models.tagger_decoding import Bounds, WordScores, places
from pairsift.models.tagger_examples import MarkedReview, first_and_last

WORD_LOSS_WEIGHT = 0.15  # a review has many words, and few choices
BOUNDS_LOSS_WEIGHT = 0.4  # labellers agree least on where a span ends
ACTION_LOSS_WEIGHT = 1.5  # the hardest of the decisions
OUTCOME_LOSS_WEIGHT = 0.7
IMPOSSIBLE = -1e4


class _Spans(NamedTuple):
    """A row for each story: its problem, or its action."""

    first: Tensor
    last: Tensor
    inside: Tensor  # a flag for each word
    places: Tensor  # of each word, as seen from the span

    @classmethod
    def of(cls, spans: list[range], sentences: np.ndarray) -> Self:
        ends = first_and_last(spans)
        first, last = np.hsplit(ends, 2)
        first_sentence, last_sentence = np.hsplit(np.take_along_axis(sentences, ends, axis=1), 2)
        positions = np.arange(sentences.shape[1])
        inside = (first <= positions) & (positions <= last)
        seen_from_span = places(sentences, first, last, first_sentence, last_sentence)
        return cls(*map(_tensor, (first.ravel(), last.ravel(), inside, seen_from_span)))


def tagging_loss(outputs: Tensor, place_logits: Tensor, batch: list[MarkedReview]) -> Tensor:
    """The sum of the reviews' losses. `outputs` has a row for each review, padded as by `pad`."""
    sentences = pad([review.words.sentence for review in batch], filler=-1)
    is_present = _tensor(sentences >= 0)
    is_none = _tensor(np.arange(sentences.shape[1]) == 0)
    stories = [story for review in batch for story in review.stories]
    review_of_story = np.repeat(np.arange(len(batch)), [len(review.stories) for review in batch])
    problems = _Spans.of([story.problem for story in stories], sentences[review_of_story])
    actions = _Spans.of([story.action for story in stories], sentences[review_of_story])
    rows = _tensor(review_of_story)

    p_complaint = _tensor(np.array([review.p_complaint for review in batch], np.float32))
    chances = np.array([(story.p_problem, story.p_main, story.p_action) for story in stories], np.float32)
    p_problem, p_main, p_action = _tensor(chances.reshape(-1, 3)).T
    p_pair = p_problem * p_action

    scores = WordScores.of(outputs)
    word_loss = _word_loss(scores.in_problem, is_present, rows, p_problem[:, None] * problems.inside)
    word_loss += _word_loss(scores.in_action, is_present, rows, p_pair[:, None] * actions.inside)
    main_loss = (1 - p_complaint) @ _choice_losses(scores.main, is_present, is_none)

    scores, is_present = WordScores.of(outputs[rows]), is_present[rows]
    main_loss += p_main @ _choice_losses(scores.main, is_present, problems.inside)
    action_logits = scores.action + _links(scores.query, problems.inside, scores.key) + place_logits[0][problems.places]
    is_outside = is_present & ~problems.inside
    action_loss = p_pair @ _choice_losses(action_logits, is_outside, actions.inside)
    action_loss += (p_problem - p_pair) @ _choice_losses(action_logits, is_outside, is_none)
    outcome_logits = scores.outcome + _links(scores.key, actions.inside, scores.query) + place_logits[1][actions.places]
    outcome_loss = p_pair @ _choice_losses(outcome_logits, is_present & ~actions.inside, problems.inside)
    bounds_loss = p_problem @ _bounds_losses(scores.problem_bounds, is_present, problems)
    bounds_loss += p_pair @ _bounds_losses(scores.action_bounds, is_present, actions)
    return (
        main_loss
        + WORD_LOSS_WEIGHT * word_loss
        + ACTION_LOSS_WEIGHT * action_loss
        + OUTCOME_LOSS_WEIGHT * outcome_loss
        + BOUNDS_LOSS_WEIGHT * bounds_loss
    )


def _word_loss(logits: Tensor, is_present: Tensor, rows: Tensor, chances_by_story: Tensor) -> Tensor:
    chances = torch.zeros_like(logits).index_add(0, rows, chances_by_story).clamp(max=1)
    return (binary_cross_entropy_with_logits(logits, chances, reduction="none") * is_present).sum()


def _links(asking: Tensor, in_span: Tensor, answering: Tensor) -> Tensor:
    """How well each word's vector answers the mean of a span's."""
    mean = (asking * in_span.unsqueeze(-1)).sum(dim=1) / in_span.sum(dim=1, keepdim=True)
    return torch.einsum("swd,sd->sw", answering, mean)


def _choice_losses(logits: Tensor, is_allowed: Tensor, is_right: Tensor) -> Tensor:
    """Any of the right positions will do, so the network learns for itself which word stands for a span."""
    allowed = logits.masked_fill(~is_allowed, IMPOSSIBLE).logsumexp(dim=1)
    right = logits.masked_fill(~is_right, IMPOSSIBLE).logsumexp(dim=1)
    return allowed - right


def _bounds_losses(bounds: Bounds, is_present: Tensor, spans: _Spans) -> Tensor:
    """For each span, the loss of growing it from a random one of its words."""
    lengths = spans.last + 1 - spans.first
    anchors = spans.first + (torch.rand(len(lengths), device=device()) * lengths).long()
    from_anchor = torch.arange(is_present.shape[1], device=device()) - anchors.unsqueeze(1)
    as_first, as_last = bounds.of_span()
    first_losses = cross_entropy(as_first.masked_fill(from_anchor > 0, IMPOSSIBLE), spans.first, reduction="none")
    is_too_early = (from_anchor < 0) | ~is_present
    return first_losses + cross_entropy(as_last.masked_fill(is_too_early, IMPOSSIBLE), spans.last, reduction="none")


def _tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, device=device())
