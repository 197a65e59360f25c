import numpy as np
import pandas as pd
import pytest

from pairsift.features.ranks import FARTHEST_RANK, neighbour_ranks
from pairsift.models.gate import Gate


class Vectors:
    """Stands in for an encoder: a seeded unit vector for each text, which is a number."""

    def run(self, texts):
        vectors = np.array([np.random.default_rng(int(text)).normal(size=8) for text in texts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_ranks_agree_with_sorting_the_whole_list():
    texts = [str(number) for number in range(60)]
    vectors = Vectors().run(texts)
    place = np.argsort(np.argsort(-vectors @ vectors.T, axis=1), axis=1)  # each text is its own place 0
    a, b = np.triu_indices(len(texts), 1)
    expected = np.sort(np.column_stack([place[a, b], place[b, a]]), axis=1).clip(max=FARTHEST_RANK)
    pairs = pd.DataFrame({"text_a": a, "text_b": b}).astype(str)

    assert (neighbour_ranks(pairs, texts, Vectors()) == expected).all()
    assert (neighbour_ranks(pairs.tail(1), texts[::-1] * 2, Vectors()) == expected[-1:]).all()


def test_the_gate_passes_the_share_of_positives_that_was_asked_for():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 3, size=1000)
    ranks = np.sort(rng.integers(1, 9, size=(1000, 2)), axis=1)
    gate = Gate.of(Gate.fit(log_odds, ranks, recall=0.9).arrays())

    assert gate.passes(log_odds, None).mean() == pytest.approx(0.9, abs=0.002)
    assert gate.passes(log_odds, ranks).mean() == pytest.approx(0.9, abs=0.002)


def test_a_nearest_neighbour_always_passes_and_odds_fall_with_the_rank():
    gate = Gate.fit(np.array([-1.0, 2.0]), np.array([[2, 2], [2, 2]]), recall=1)
    ranks = np.array([[1, 16], [2, 2], [8, 8]])

    assert np.exp(gate.log_prior(ranks)) == pytest.approx([1 / 2, 1, 1 / 4])
    assert gate.passes(np.array([-20, -0.5, -0.5]), ranks).tolist() == [True, True, False]
