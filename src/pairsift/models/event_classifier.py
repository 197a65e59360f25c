"""Tell user actions from app problems and from everything else: a tuned sentence encoder with a linear head."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.features.terms import count_matrix, hash_terms, tfidf
from pairsift.models.scorer import Arrays

EVENT_LABELS = ["action", "neither", "problem"]
MAX_TOKENS = 48
SIEVE_BUCKETS = 1 << 17


@dataclass(frozen=True)
class EventClassifier:
    """`head` and `sieve` hold an intercept, then a weight for each feature."""

    encoder: FrozenNetwork
    head: np.ndarray
    sieve: np.ndarray
    sieve_idf: np.ndarray

    def probabilities(self, texts: Sequence[str]) -> pd.DataFrame:
        """A row for each phrase, and a column for each of `EVENT_LABELS`."""
        if not len(texts):
            return pd.DataFrame(columns=EVENT_LABELS, dtype=float)
        logits = self.head[0] + self.encoder.run(texts).astype(float) @ self.head[1:]
        return pd.DataFrame(softmax(logits, axis=1), columns=EVENT_LABELS)

    def classes(self, texts: Sequence[str]) -> list[str]:
        """The likeliest of `EVENT_LABELS` for each phrase."""
        return [EVENT_LABELS[best] for best in self.probabilities(texts).to_numpy().argmax(axis=1)]

    def may_be_problems(self, texts: Sequence[str]) -> np.ndarray:
        """A sieve over words and word pairs, far cheaper than `probabilities`."""
        if not len(texts):
            return np.zeros(0, bool)
        return self.sieve[0] + tfidf(sieve_counts(texts), self.sieve_idf) @ self.sieve[1:] > 0

    def save(self, folder: Path) -> Arrays:
        self.encoder.save(folder / "encoder")
        return {"head": self.head, "sieve": self.sieve, "sieve_idf": self.sieve_idf}

    @classmethod
    def restore(cls, folder: Path, arrays: Arrays) -> Self:
        return cls(FrozenNetwork(str(folder / "encoder"), "encoder", MAX_TOKENS), **arrays)


def sieve_counts(texts: Sequence[str]) -> sparse.csr_array:
    """Counts of each text's words and pairs of adjacent words."""
    hashed = []
    for text in texts:
        words = re.findall(r"\w+", text.lower())
        hashed.append(hash_terms([*words, *map(" ".join, pairwise(words))], SIEVE_BUCKETS))
    return count_matrix(hashed, SIEVE_BUCKETS)
