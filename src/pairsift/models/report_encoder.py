"""Sentence vectors for bug reports, in one space whatever their language."""

import logging
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import ENCODER, MULTILINGUAL_ENCODER, checkpoint_folder
from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.encoders.runtime import Runtime, load_runtime, runtime_identity
from pairsift.features.neighbours import unit
from pairsift.features.prose import MAX_TOKENS, prose
from pairsift.features.terms import hashes
from pairsift.readers.language import is_english
from pairsift.storage.cache import digest

SPELLING_WEIGHT = 0.4  # beside a multilingual vector, which alone finds texts of one language too much alike
# Names from code mislead a language identifier, so it is asked only about a text with one of these signs.
_FOREIGN_SIGN = re.compile(
    r"[\u00c0-\u024f\u0370-\u1eff\u3040-\ud7ff]|\b(?:und|nicht|kein\w*|beim?|nach|wird|werden|ist|das|auf|von|"
    r"les|pas|une|dans|sur|lors|avec|pour|el|los|las|que|una|por|para|che|della|nao|"
    r"niet|het|een|bij|nie|przy|inte|ikke|och|bir|tidak|yang|saat)\b"
)
# Bengali to Sinhala less Gujarati, Lao, Tibetan, and Ethiopic to Mongolian: neither encoder has learnt these scripts.
_UNKNOWN_SCRIPT = re.compile(r"[\u0700-\u07ff\u0980-\u0a7f\u0b00-\u0dff\u0e80-\u0fff\u1200-\u18af]")
_LETTER = re.compile(r"[^\W\d_]")
log = logging.getLogger(__name__)


class ReportEncoder:
    """An English encoder and, for the reports that need it, a multilingual one.

    `bridge` rotates the second's vectors into the space of the first. Without it, they are compared by their spelling.
    """

    def __init__(self, english: FrozenNetwork | str = ENCODER, bridge: np.ndarray | None = None) -> None:
        self.english = FrozenNetwork(english, "encoder", MAX_TOKENS) if isinstance(english, str) else english
        self.bridge = bridge
        self._runtimes: dict[str, Runtime] = {}

    def identity(self) -> str:
        """A digest of what decides the vectors."""
        return digest(runtime_identity(self.english.checkpoint, "encoder"), self.bridge)

    def embed(
        self, titles: Sequence[str], bodies: Sequence[str], remember: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Unit vectors of at least one title, and of each with its body. `remember` keeps them in the cache."""
        title_texts = [prose(title) or title for title in titles]
        whole_texts = [f"{title} {prose(body)}".rstrip() for title, body in zip(title_texts, bodies, strict=True)]
        texts = np.array([*title_texts, *whole_texts], dtype=object)
        is_foreign = _are_foreign(texts)
        is_foreign[: len(titles)] |= is_foreign[len(titles) :]  # a title may be too short to tell
        title_vectors, vectors = np.split(self._vectors(texts, is_foreign, remember), 2)
        return title_vectors, vectors

    def _vectors(self, texts: np.ndarray, is_foreign: np.ndarray, remember: bool) -> np.ndarray:
        is_unreadable = np.array([_is_unreadable(text) for text in texts])
        # The empty text gives the vectors' width, and costs next to nothing.
        vectors = self._run(self.english, np.where(is_foreign | is_unreadable, "", texts), remember)
        for row in np.flatnonzero(is_foreign | is_unreadable):
            vectors[row] = _spelling_vector(texts[row], vectors.shape[1])
        is_foreign = is_foreign & ~is_unreadable
        if is_foreign.any() and self._multilingual:
            meanings = unit(self._run(self._multilingual, texts[is_foreign], remember) @ self.bridge)
            vectors[is_foreign] = unit(meanings + SPELLING_WEIGHT * vectors[is_foreign])
        return vectors

    def _run(self, network: FrozenNetwork, texts: np.ndarray, remember: bool) -> np.ndarray:
        if remember:
            return network.run(texts.tolist())
        if network.checkpoint not in self._runtimes:
            self._runtimes[network.checkpoint] = load_runtime(network.checkpoint, "encoder")
        return self._runtimes[network.checkpoint].run(texts.tolist(), network.max_tokens)

    @cached_property
    def _multilingual(self) -> FrozenNetwork | None:
        if self.bridge is None:
            return None
        try:
            checkpoint_folder(MULTILINGUAL_ENCODER)
        except PairsiftError as error:  # one such report must not stop a scan on a machine without a network
            log.warning("Reports that are not in English are compared by their spelling alone. %s", error)
            return None
        return FrozenNetwork(MULTILINGUAL_ENCODER, "encoder", MAX_TOKENS)


def fit_bridge(english: FrozenNetwork, texts: list[str]) -> np.ndarray:
    """The rotation that best takes the multilingual vectors of these English texts to the `english` encoder's."""
    multilingual = FrozenNetwork(MULTILINGUAL_ENCODER, "encoder", MAX_TOKENS).run(texts)
    left, _, right = np.linalg.svd(multilingual.T @ english.run(texts), full_matrices=False)
    return (left @ right).astype(np.float32)


def _are_foreign(texts: np.ndarray) -> np.ndarray:
    is_foreign = np.array([bool(_FOREIGN_SIGN.search(text)) for text in texts])
    if is_foreign.any():
        is_foreign[is_foreign] = ~is_english(pd.Series(texts[is_foreign], dtype="str")).to_numpy()
    return is_foreign


def _is_unreadable(text: str) -> bool:
    """An encoder gives all such texts nearly the same vector."""
    if not _LETTER.search(text):
        return True
    return not text.isascii() and 2 * len(_UNKNOWN_SCRIPT.findall(text)) > len(_LETTER.findall(text))


def _spelling_vector(text: str, width: int) -> np.ndarray:
    """A random projection of a text's runs of three characters."""
    padded = f"  {text.lower()} "
    buckets = hashes({padded[start : start + 3] for start in range(len(padded) - 2)}, 2 * width)
    return unit(np.bincount(buckets // 2, weights=np.where(buckets % 2, 1, -1), minlength=width))
