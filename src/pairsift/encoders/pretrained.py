"""What frozen checkpoints say about texts. Each distinct text or pair goes through a network once, ever."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import ENCODER, INFERENCE, copy_checkpoint
from pairsift.encoders.runtime import Kind, Runtime, classifier_labels, load_runtime, runtime_identity
from pairsift.encoders.tokens import Text
from pairsift.storage.cache import VECTOR, cached_map

if TYPE_CHECKING:
    from pairsift.encoders.networks import Network

RELATIONS = ("contradiction", "entailment", "neutral")
_PROGRESS_LABELS = {"encoder": "embedding", "classifier": "comparing"}


def embed(texts: Iterable[str], checkpoint: str = ENCODER, max_tokens: int = 128) -> np.ndarray:
    """A unit vector for each of at least one text."""
    return FrozenNetwork(checkpoint, "encoder", max_tokens).run(texts)


def infer(pairs: Iterable[tuple[str, str]], checkpoint: str = INFERENCE, max_tokens: int = 128) -> np.ndarray:
    """An inference checkpoint's logits for each (premise, hypothesis), in the order of `RELATIONS`."""
    labels = classifier_labels(checkpoint)
    if not set(RELATIONS) <= set(labels):
        raise PairsiftError(f"{checkpoint!r} is not an inference checkpoint: its labels are {sorted(labels)}.")
    logits = FrozenNetwork(checkpoint, "classifier", max_tokens).run(pairs)
    return logits[:, [labels.index(relation) for relation in RELATIONS]]


def check_checkpoint(checkpoint: str, inference: bool = False) -> None:
    """Raise now if a checkpoint cannot serve as an encoder, or with `inference` as an inference checkpoint."""
    if inference:
        infer([("a", "b")], checkpoint)
    else:
        embed(["a"], checkpoint)


class FrozenNetwork:
    """A checkpoint that is no longer trained: an encoder of texts or of their tokens, or a classifier of pairs."""

    def __init__(self, checkpoint: str, kind: Kind, max_tokens: int) -> None:
        self.checkpoint = checkpoint
        self.kind = kind
        self.max_tokens = max_tokens

    def run(self, texts: Iterable[Text]) -> np.ndarray:
        """The output for each of at least one text or pair."""
        key = (runtime_identity(self.checkpoint, self.kind), self.max_tokens)
        return np.stack(cached_map(key, texts, self._compute, VECTOR, _PROGRESS_LABELS[self.kind]))

    def save(self, folder: Path) -> None:
        copy_checkpoint(self.checkpoint, folder)

    def runtime(self) -> Runtime:
        return load_runtime(self.checkpoint, self.kind)

    def _compute(self, texts: list[Text]) -> np.ndarray:
        return self.runtime().run(texts, self.max_tokens)


class TrainedNetwork(FrozenNetwork):
    """A network that has just been trained, scoring exactly as it will once saved. Its files go when it does."""

    @classmethod
    def of(cls, network: "Network", kind: Kind, max_tokens: int) -> Self:
        scratch = Path(tempfile.mkdtemp(prefix="pairsift-"))
        trained = cls(str(scratch / "checkpoint"), kind, max_tokens)
        weakref.finalize(trained, shutil.rmtree, scratch, ignore_errors=True)
        network.save(scratch / "checkpoint")
        return trained

    def runtime(self) -> Runtime:
        return load_runtime(self.checkpoint, self.kind, within=Path(self.checkpoint).parent)
