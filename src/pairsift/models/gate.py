"""Which pairs a cascade's costly network reads, and what a pair's place in its list says of it.

`ranks` have two columns, as `neighbour_ranks` gives them. Log odds are the screen's, that a pair is not negative.
"""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from pairsift.models.scorer import Arrays


@dataclass(frozen=True)
class Gate:
    """Cuts that let a given share of the positives through."""

    alone: float  # the log odds from which a pair passes when its list is unknown
    in_list: float  # and from which it passes in a list, the prior included
    usual_log_rank: float  # of the positives

    @classmethod
    def fit(cls, log_odds: np.ndarray, ranks: np.ndarray, recall: float) -> Self:
        """The gate that passes `recall` of these positives."""
        open_gate = cls(-np.inf, -np.inf, usual_log_rank=float(np.log(ranks).mean()))
        with_prior = np.where(_is_nearest(ranks), np.inf, log_odds + open_gate.log_prior(ranks))
        alone, in_list = (np.quantile(values, 1 - recall, method="lower") for values in (log_odds, with_prior))
        # A pair that the screen itself takes for a positive must never be turned away.
        return replace(open_gate, alone=min(float(alone), 0.0), in_list=min(float(in_list), 0.0))

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        """Undo `arrays`."""
        return cls(**{name: array.item() for name, array in arrays.items()})

    def arrays(self) -> Arrays:
        return {name: np.array([value]) for name, value in asdict(self).items()}

    def log_prior(self, ranks: np.ndarray) -> np.ndarray:
        """What to add to log odds. In real lists, the odds of a positive fall about as one over the rank."""
        return self.usual_log_rank - np.log(ranks).mean(axis=1)

    def passes(self, log_odds: np.ndarray, ranks: np.ndarray | None) -> np.ndarray:
        """A text and its nearest other always pass: most positives too subtle for the screen are of that kind."""
        if ranks is None:
            return log_odds >= self.alone
        return _is_nearest(ranks) | (log_odds + self.log_prior(ranks) >= self.in_list)


def _is_nearest(ranks: np.ndarray) -> np.ndarray:
    return ranks.min(axis=1) == 1
