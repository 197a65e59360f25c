"""Mark each problem in a text, and the action that led to it: a tuned encoder with a linear head on each word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.encoders.runtime import runtime_identity
from pairsift.encoders.words import split_into_words
from pairsift.models.scorer import Arrays
from pairsift.models.tagger_decoding import TaggedProblem, decode_all
from pairsift.storage.cache import JSON, cached_map, code_version

SPAN_LABELS = ["action", "problem"]
MAX_TOKENS = 256


@dataclass(frozen=True)
class SpanTagger:
    """`head` holds an intercept, then a weight for each feature. `place_logits` favour a link by where it leads."""

    encoder: FrozenNetwork
    head: np.ndarray
    place_logits: np.ndarray

    def tag(self, texts: Sequence[str]) -> list[list[TaggedProblem]]:
        """The possible problems of each text of a few sentences, likely or not. Each text is read once, ever."""
        stored = cached_map(self.identity(), texts, self._tag, JSON, "finding events")
        return [[TaggedProblem(*fields) for fields in problems] for problems in stored]

    def identity(self) -> list[object]:
        """Everything that decides the tags, for cache keys."""
        code = code_version("encoders/words.py", "models/tagger.py", "models/tagger_decoding.py")
        return [runtime_identity(self.encoder.checkpoint, self.encoder.kind), self.head, self.place_logits, code]

    def save(self, folder: Path) -> Arrays:
        self.encoder.save(folder / "encoder")
        return {"head": self.head, "place_logits": self.place_logits}

    @classmethod
    def restore(cls, folder: Path, arrays: Arrays) -> Self:
        return cls(FrozenNetwork(str(folder / "encoder"), "tokens", MAX_TOKENS), **arrays)

    def _tag(self, texts: list[str]) -> list[list[TaggedProblem]]:
        runtime = self.encoder.runtime()
        rows = split_into_words(texts, runtime.tokenizer, MAX_TOKENS)
        vectors = runtime.outputs([words.tokens for words in rows])
        first_vectors = (tokens[words.first_token] for words, tokens in zip(rows, vectors, strict=True))
        return decode_all(rows, (self.head[0] + first @ self.head[1:] for first in first_vectors), self.place_logits)
