"""A teacher's unsure tag must teach what a mix of sure labels would."""

import numpy as np
import pytest
import torch

from pairsift.encoders.batching import padded_length
from pairsift.encoders.hardware import device
from pairsift.encoders.tokens import Tokens
from pairsift.encoders.words import Words
from pairsift.models.tagger_decoding import OUTPUTS, PLACES
from pairsift.models.tagger_examples import MarkedReview, Story
from pairsift.models.tagger_loss import tagging_loss

POSITIONS = np.arange(7)
WORDS = Words(Tokens([], []), POSITIONS, POSITIONS, POSITIONS + 1, POSITIONS // 4)


def loss(stories, p_complaint):
    torch.manual_seed(0)
    outputs = torch.randn(1, padded_length(len(POSITIONS)), OUTPUTS, device=device())
    place_logits = torch.randn(2, PLACES, device=device())
    return tagging_loss(outputs, place_logits, [MarkedReview(WORDS, stories, p_complaint)]).item()


def test_the_loss_of_an_unsure_tag_is_the_expected_loss_of_sure_ones():
    problem, action = range(1, 3), range(4, 6)
    with_action = loss([Story(problem, action, 1, 1, 1)], 1)
    alone = loss([Story(problem, action, 1, 1, 0)], 1)
    no_complaint = loss([], 0)

    unsure = loss([Story(problem, action, 0.8, 0.8, 0.25)], 0.8)

    assert len({with_action, alone, no_complaint}) == 3
    assert unsure == pytest.approx(0.2 * with_action + 0.6 * alone + 0.2 * no_complaint, rel=1e-5)
