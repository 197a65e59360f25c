"""Place problems, whole reviews and actions in one space, in which the wordings of one problem lie close together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.features.neighbours import unit
from pairsift.models.scorer import Arrays

KINDS = ["specific", "vague", "none"]  # a complaint that says what is wrong, one that does not, and no complaint
NAMES = "names.txt"
MAX_TOKENS = 128
TEXTS_AT_ONCE = 50_000  # the cache holds several copies of what it is asked for
CONTEXT_WORDS = 8  # on each side of a problem; more took longer and grouped no better


def in_context(review: str, start: int, end: int) -> str:
    """The encoder's input for the problem that lies between two offsets of a review."""
    before = review[:start].split()[-CONTEXT_WORDS:]
    after = review[end:].split()[:CONTEXT_WORDS]
    return " ".join([*before, alone(review[start:end]), *after])


def alone(problem: str) -> str:
    """The encoder's input for a problem without its review."""
    return f"[ {problem} ]"


def as_action(action: str) -> str:
    """The encoder's input for an action, whose vector then lies near the problems that follow it."""
    return f"action: {action}"


def _parts(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + TEXTS_AT_ONCE] for start in range(0, len(rows), TEXTS_AT_ONCE)]


@dataclass(frozen=True)
class ProjectedNetwork:
    """A sentence encoder, and the linear map from its vectors to the space of problems, with the intercept first."""

    network: FrozenNetwork
    projection: np.ndarray

    @property
    def checkpoint(self) -> str:
        return self.network.checkpoint

    def run(self, texts: Iterable[str]) -> np.ndarray:
        return unit(self.projection[0] + self.network.run(texts) @ self.projection[1:])


@dataclass(frozen=True)
class ProblemEncoder:
    """Each array holds an intercept, then a weight for each input."""

    english: ProjectedNetwork
    multilingual: ProjectedNetwork  # its checkpoint is fetched when it first runs
    kind_head: np.ndarray  # from a vector to the logits of `KINDS`
    action_head: np.ndarray  # from the cosine of an action and a problem to the logit that they belong together
    names: Sequence[str] = ()  # of the problems that it was trained on, from which a group's name can be taken

    @property
    def identity(self) -> str:
        """Two encoders with the same identity give vectors that can be compared."""
        return fingerprint(self.english.checkpoint)

    def vectors(self, texts: Sequence[str], is_english: np.ndarray | None = None) -> np.ndarray:
        """A unit vector for each text: a whole review, or the result of `in_context`, `alone` or `as_action`.

        `is_english` has a flag for each text. Without it, all are taken for English.
        """
        inputs = np.array(texts, dtype=object)
        is_english = np.ones(len(inputs), bool) if is_english is None else is_english
        vectors = np.zeros((len(inputs), self.english.projection.shape[1]), np.float32)
        for rows in _parts(np.flatnonzero(is_english)):
            vectors[rows] = self.english.run(inputs[rows])
        for rows in _parts(np.flatnonzero(~is_english)):
            vectors[rows] = self.multilingual.run(inputs[rows])
        return vectors

    def kinds(self, vectors: np.ndarray) -> pd.DataFrame:
        """A row for each vector, with its probability of each of `KINDS`."""
        logits = self.kind_head[0] + vectors @ self.kind_head[1:]
        return pd.DataFrame(softmax(logits, axis=1), columns=KINDS)

    def relatedness(self, action: np.ndarray, problems: np.ndarray) -> np.ndarray:
        """For an action's vector, each problem's probability of following it and not another action in its app."""
        intercept, slope = self.action_head
        return expit(intercept + slope * (problems @ action))

    def save(self, folder: Path) -> Arrays:
        self.english.network.save(folder / "english")
        self.multilingual.network.save(folder / "multilingual")
        (folder / NAMES).write_bytes("\n".join(self.names).encode())
        projections = {"english": self.english.projection, "multilingual": self.multilingual.projection}
        return projections | {"kind_head": self.kind_head, "action_head": self.action_head}

    @classmethod
    def restore(cls, folder: Path, arrays: Arrays) -> Self:
        english, multilingual = (
            ProjectedNetwork(FrozenNetwork(str(folder / name), "encoder", MAX_TOKENS), arrays[name])
            for name in ("english", "multilingual")
        )
        names = (folder / NAMES).read_bytes().decode().splitlines()
        return cls(english, multilingual, arrays["kind_head"], arrays["action_head"], names)
