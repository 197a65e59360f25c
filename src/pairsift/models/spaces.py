"""Vector spaces learnt from positives alone: each text must pick its partner out of a batch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from pairsift.core.pairs import distinct_texts, index_texts
from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import copy_checkpoint, fingerprint
from pairsift.encoders.hardware import autocast, device
from pairsift.encoders.pretrained import FrozenNetwork, TrainedNetwork, embed
from pairsift.encoders.snapshots import History
from pairsift.encoders.training import fit_network, run_in_chunks
from pairsift.models.options import BiEncoderOptions, ContrastiveSchedule, TowerOptions
from pairsift.models.scorer import Arrays, TrainingData
from pairsift.storage.cache import code_version

Sides = tuple[np.ndarray, np.ndarray]  # unit vectors of the first texts, and of the second
ENOUGH_FOR_MORE_EPOCHS = 2500  # positives; on fewer, one epoch of tuning does as well as three
LEAST_STEPS_PER_EPOCH = 16
MOST_STOPPING_PAIRS = 4096  # they make one batch


@dataclass(frozen=True)
class Positives:
    """Positive pairs with `text_a`, `text_b` and `group`."""

    train: pd.DataFrame
    stopping: pd.DataFrame
    seed: int

    @classmethod
    def of(cls, data: TrainingData, negative_label: str) -> Self:
        train, validation = (
            rows.loc[rows["label"] != negative_label, ["text_a", "text_b", "group"]]
            for rows in (data.train, data.validation)
        )
        return cls(train, validation.head(MOST_STOPPING_PAIRS), data.seed)


class _Tower(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, 512), nn.GELU(), nn.Dropout(0.3), nn.Linear(512, width)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        vectors = vectors * vectors.shape[1] ** 0.5
        return nn.functional.normalize(vectors / 2 + self.change(vectors), dim=-1)


class TowerSpace:
    """A small network over frozen sentence vectors for each side of a pair, or one for both. It trains in seconds."""

    history: History  # of a fit in this process

    def __init__(self, checkpoint: str, width: int, ordered: bool) -> None:
        self.checkpoint = checkpoint
        self.towers = nn.ModuleList(_Tower(width) for _ in range(2 if ordered else 1)).to(device()).eval()

    @classmethod
    def fit(cls, positives: Positives, options: TowerOptions, ordered: bool) -> Self:
        texts = pd.Index(distinct_texts(pd.concat([positives.train, positives.stopping])))
        frozen = torch.tensor(embed(texts.tolist(), options.checkpoint), device=device())
        torch.manual_seed(positives.seed)
        space = cls(options.checkpoint, frozen.shape[1], ordered)

        def vectors(rows: pd.DataFrame) -> tuple[Tensor, Tensor]:
            return space._forward(frozen[texts.get_indexer(rows["text_a"])], frozen[texts.get_indexer(rows["text_b"])])

        start = ("towers", fingerprint(options.checkpoint), ordered)
        space.history = _fit_contrastively(space.towers, vectors, positives, options, start)
        return space

    def vectors(self, pairs: pd.DataFrame) -> Sides:
        texts, first, second = index_texts(pairs)
        frozen = torch.tensor(embed(texts, self.checkpoint), device=device())
        with torch.no_grad():
            a, b = self._forward(frozen[first], frozen[second])
        return a.cpu().numpy(), b.cpu().numpy()

    def save(self, folder: Path) -> Arrays:
        copy_checkpoint(self.checkpoint, folder)
        return {name: weight.cpu().numpy() for name, weight in self.towers.state_dict().items()}

    @classmethod
    def restore(cls, folder: Path, arrays: Arrays, ordered: bool) -> Self:
        space = cls(str(folder), arrays["0.change.1.weight"].shape[1], ordered)
        space.towers.load_state_dict({name: torch.tensor(weight) for name, weight in arrays.items()})
        return space

    def _forward(self, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        return self.towers[0](a), self.towers[-1](b)


class TunedSpace:
    """A sentence encoder that is itself fine-tuned."""

    history: History  # of a fit in this process

    def __init__(self, network: FrozenNetwork) -> None:
        self.network = network

    @classmethod
    def fit(cls, positives: Positives, options: BiEncoderOptions) -> Self:
        from pairsift.encoders.networks import SentenceEncoder

        epochs = options.epochs or (3 if len(positives.train) >= ENOUGH_FOR_MORE_EPOCHS else 1)
        options = options.model_copy(update={"epochs": epochs})
        torch.manual_seed(positives.seed)
        encoder = SentenceEncoder(options.checkpoint)
        encoder.lighten()
        if options.adapter_rank:
            add_adapter(encoder, options.adapter_rank)
        texts = distinct_texts(pd.concat([positives.train, positives.stopping]))
        tokens_of = dict(zip(texts, encoder.tokenizer.tokenize(texts, options.max_tokens), strict=True))

        def vectors(rows: pd.DataFrame) -> tuple[Tensor, Tensor]:
            tokens = [tokens_of[text] for text in [*rows["text_a"], *rows["text_b"]]]
            with autocast():
                first, second = run_in_chunks(encoder, tokens, _chunk_count(len(tokens))).chunk(2)
            return first, second

        history = _fit_contrastively(encoder, vectors, positives, options, ("tuned", fingerprint(options.checkpoint)))
        space = cls(TrainedNetwork.of(encoder, "encoder", options.max_tokens))
        space.history = history
        return space

    def vectors(self, pairs: pd.DataFrame) -> Sides:
        texts, first, second = index_texts(pairs)
        vectors = self.network.run(texts)
        return vectors[first], vectors[second]


def _chunk_count(texts: int) -> int:
    """Into how many parts of like length to cut a batch. A processor pays for padding, and a GPU for each call."""
    if device().type == "cuda":
        return math.ceil(texts / 512)
    return min(texts, max(3, math.ceil(texts / 64)))


def _fit_contrastively(
    network: nn.Module,
    vectors: Callable[[pd.DataFrame], tuple[Tensor, Tensor]],
    positives: Positives,
    schedule: ContrastiveSchedule,
    start: Any,
) -> History:
    """`vectors` gives the two sides of some rows through `network`, and `start` identifies its first weights."""
    train, stopping = positives.train, positives.stopping

    def loss(rows: pd.DataFrame) -> Tensor:
        first, second = vectors(rows)
        groups = torch.tensor(rows["group"].to_numpy(), device=first.device)
        partners = torch.arange(len(rows), device=first.device)
        # Another row of the same review or cluster is no negative.
        is_sibling = (groups[:, None] == groups) & (partners[:, None] != partners)
        with torch.autocast(device().type, enabled=False):
            scores = first.float() @ second.float().T / schedule.temperature
            scores = scores.masked_fill(is_sibling, -torch.inf)
            return (nn.functional.cross_entropy(scores, partners) + nn.functional.cross_entropy(scores.T, partners)) / 2

    def batch_loss(batch: np.ndarray) -> Tensor:
        return loss(train.iloc[batch])

    @torch.no_grad()
    def validation_loss() -> float:
        return loss(stopping).item()

    batch_size = min(schedule.batch_size, max(16, len(train) // LEAST_STEPS_PER_EPOCH))
    schedule = schedule.model_copy(update={"batch_size": batch_size})
    lengths = np.zeros(len(train))  # batches of one length would make each pair's negatives as long as it is
    key = (start, code_version("models/spaces.py"), train, stopping)
    return fit_network(network, lengths, batch_loss, validation_loss, schedule, positives.seed, key)
