"""A correction to a model's log odds, which a few labelled pairs teach and a prior holds to zero.

It is a Gaussian process with a linear kernel, so it is fitted on the labelled pairs and kept as weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from pairsift.features.siblings import Wording
from pairsift.models.gaussian_process import fit_posterior

ERROR_RATE = 0.05  # the share of labels that are taken to be slips
LEAST_CHANCE = 1e-6
SUREST_LOG_ODDS = 7.0
LOOK_ALIKE_FROM = 0.25  # the similarity of two texts
MOST_LABELS = 800  # a fit takes time with their cube
LATEST_LABELS = 200


@dataclass(frozen=True)
class Prior:
    """The variance of each part of the correction, before any label."""

    bias: float  # of every pair
    slope: float  # of the pairs that the model is sure of
    similarity: float  # of the pairs whose texts look alike
    changed_words: float
    shared_words: float
    texts: float
    fading: float = 0  # a pair's wording counts by its chance to this power


PRIORS = {
    "conflicts": Prior(bias=0.2, slope=0.3, similarity=0.5, changed_words=3, shared_words=2, texts=0.5),
    # Among a tracker's thousands of long shots, siblings' marks would only shuffle the order.
    "duplicates": Prior(bias=0.2, slope=0.3, similarity=0, changed_words=0.5, shared_words=1.2, texts=0, fading=0.5),
}


@dataclass(frozen=True)
class Traits:
    """All that a correction knows of each pair but its log odds, scaled so that every weight has the variance 1."""

    general: np.ndarray
    wording: sparse.csr_array
    prior: Prior

    @classmethod
    def of(cls, texts: Sequence[str], a: np.ndarray, b: np.ndarray, idf: np.ndarray, prior: Prior) -> Self:
        """The pairs of `texts[a[i]]` and `texts[b[i]]`. `idf` is from `word_idf`."""
        wording = Wording.of(texts, a, b, idf)
        # No trait is negative, or rejecting one kind of pair would raise all the others.
        likeness = (wording.similarity - LOOK_ALIKE_FROM).clip(min=0) / (1 - LOOK_ALIKE_FROM)
        general = np.column_stack([np.full(len(a), prior.bias**0.5), prior.similarity**0.5 * likeness])
        blocks = [
            prior.changed_words**0.5 * wording.changed_words,
            prior.shared_words**0.5 * wording.shared_words,
            prior.texts**0.5 * wording.texts,
        ]
        return cls(general, sparse.hstack(blocks, format="csr", dtype=np.float32), prior)

    def rows(self, positions: np.ndarray) -> Self:
        return replace(self, general=self.general[positions], wording=self.wording[positions])

    def with_general(self, columns: np.ndarray) -> Self:
        """The same pairs with further traits."""
        return replace(self, general=np.hstack([self.general, columns]))


@dataclass(frozen=True)
class Correction:
    """The weight of each trait."""

    general: np.ndarray
    wording: np.ndarray

    def shifts(self, traits: Traits, log_odds: np.ndarray) -> np.ndarray:
        """What to add to each pair's log odds."""
        return _general(traits, log_odds) @ self.general + _reach(traits, log_odds) * (traits.wording @ self.wording)


def fit_correction(traits: Traits, log_odds: np.ndarray, positive: np.ndarray) -> tuple[Correction, np.ndarray]:
    """The correction, and each labelled pair's shift as the other pairs alone teach it. The latest pair comes last."""
    used = _worth_fitting(log_odds)
    fitted = traits.rows(used)
    general = _general(fitted, log_odds[used])
    wording = sparse.diags_array(_reach(fitted, log_odds[used]), dtype=np.float32) @ fitted.wording
    covariance = general @ general.T + (wording @ wording.T).toarray()
    posterior = fit_posterior(covariance, log_odds[used], positive[used], ERROR_RATE)

    wording_weights = wording.T @ posterior.weights.astype(np.float32)
    correction = Correction(general.T @ posterior.weights, wording_weights)
    held_out = correction.shifts(traits, log_odds)
    held_out[used] = posterior.held_out
    return correction, held_out


def as_log_odds(chances: np.ndarray) -> np.ndarray:
    """Finite, even for a chance of 0 or 1."""
    return logit(np.asarray(chances, float).clip(LEAST_CHANCE, 1 - LEAST_CHANCE))


def _general(traits: Traits, log_odds: np.ndarray) -> np.ndarray:
    sureness = log_odds.clip(0, SUREST_LOG_ODDS) / (SUREST_LOG_ODDS / 2)
    return np.column_stack([traits.general, traits.prior.slope**0.5 * sureness])


def _reach(traits: Traits, log_odds: np.ndarray) -> np.ndarray:
    """How much each pair's wording counts."""
    return expit(log_odds) ** traits.prior.fading


def _worth_fitting(log_odds: np.ndarray) -> np.ndarray:
    """The positions of the latest pairs and of the likeliest. To choose by label would bias the correction."""
    priority = log_odds.copy()
    priority[-LATEST_LABELS:] = np.inf
    return np.sort(np.argsort(-priority, kind="stable")[:MOST_LABELS])
