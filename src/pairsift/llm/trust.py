"""How far a language model is believed, and how its confidence is pooled with a local score.

A run has no labels, so the model is judged by what the local one is sure of. A large model bears most of that out. A
weak one agrees no more often than chance, and then has no say.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pairsift.llm.options import LlmOptions

NO_TRUST_BELOW = 0.25
FULL_TRUST_FROM = 0.5
BENEFIT_OF_THE_DOUBT = 3  # cases that count as agreeing, so that a few real ones cannot discredit a model
TRUSTED_FROM = 0.5  # for what cannot be done by halves: clearing a finding, teaching, and changing groups
LEAST_CHANCE = 0.01  # neither model is so sure that the other cannot outweigh it


def trust_from(agreement: float, llm: LlmOptions) -> float:
    """From 0 to 1, for an `agreement` that is about 0 by chance and 1 at best. The user's `llm.trust` comes first."""
    if llm.trust is not None:
        return llm.trust
    return float(np.interp(agreement, [NO_TRUST_BELOW, FULL_TRUST_FROM], [0, 1]))


def pooled(local: pd.Series, confidence: pd.Series, weight: pd.Series) -> pd.Series:
    """The weighted mean of two chances' log-odds. Where `weight` is 0 or missing, it is exactly the `local` one."""
    mean = weight * _log_odds(confidence) + (1 - weight) * _log_odds(local)
    chance = expit(mean) * (1 + 2 * LEAST_CHANCE) - LEAST_CHANCE
    return local.astype(float).mask(weight > 0, chance.clip(0, 1).round(9))


def _log_odds(chance: pd.Series) -> pd.Series:
    return logit((chance.astype(float) + LEAST_CHANCE) / (1 + 2 * LEAST_CHANCE))
