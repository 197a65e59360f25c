"""The Bi-LSTM against EDA-AREI's recipe, written plainly in torch."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from benchmarks.speed.common import Row
from benchmarks.speed.folds import classes, labels_of, miniature, part, requirement_fold
from benchmarks.speed.learning import Fit, compare_fits, our_fit, peer_fit, shortest_fit
from pairsift.core.pairs import text_pairs
from pairsift.encoders.hardware import device
from pairsift.models.bilstm import vector_pipeline

PAIRS = 6000
LENGTH = 42
HIDDEN = 256
EPOCHS = 10  # half of the paper's


class PlainNetwork(nn.Module):
    """Classifies the two final states, joined."""

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(vector_pipeline().vocab.vectors_length, HIDDEN, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * HIDDEN, outputs))

    def forward(self, vectors: Tensor) -> Tensor:
        _, (final_states, _) = self.lstm(vectors)
        forward, backward = final_states
        return self.head(torch.cat([forward, backward], dim=1))


def bilstm(data: Path) -> Iterator[Row]:
    name = "Bi-LSTM to the same accuracy: the paper's recipe"
    yield _time_to_accuracy(data, name, target=20, batch_size=1, learning_rate=1e-4)


def bilstm_on_gpu(data: Path) -> Iterator[Row]:
    yield _time_to_accuracy(data, "Bi-LSTM on a GPU: a plain loop", target=2, batch_size=32, learning_rate=1e-3)


def plain_fit(fold: pd.DataFrame, batch_size: int, learning_rate: float) -> Fit:
    """Every pair padded to the same length, float32 and Adam."""
    return peer_fit(fold, EPOCHS, lambda: _train_plainly(fold, batch_size, learning_rate))


def _train_plainly(fold: pd.DataFrame, batch_size: int, learning_rate: float) -> Callable[[str], np.ndarray]:
    torch.manual_seed(0)
    inputs = _padded_vectors(part(fold, "train"))
    targets = torch.from_numpy(classes(fold, "train")).to(device())
    network = PlainNetwork(len(labels_of(fold))).to(device())
    optimizer = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(batch_size):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(network(inputs[batch]), targets[batch])
            loss.backward()
            optimizer.step()
    network.eval().requires_grad_(False)
    return lambda split: network(_padded_vectors(part(fold, split))).cpu().numpy()


def _time_to_accuracy(data: Path, name: str, target: float, batch_size: int, learning_rate: float) -> Row:
    fold = requirement_fold(data, "CDN", PAIRS)
    our_fit("bilstm", miniature(fold), epochs=1)  # loads the vectors for both
    peer = plain_fit(fold, batch_size, learning_rate)
    ours = shortest_fit(lambda epochs: our_fit("bilstm", fold, epochs=epochs), peer, fold, "accuracy", most=EPOCHS)
    note = f"epochs: {ours.epochs} against {peer.epochs}"
    return Row(name, target, ours.seconds, peer.seconds, compare_fits(fold, ours, peer, "accuracy"), note)


def _padded_vectors(rows: pd.DataFrame) -> Tensor:
    language = vector_pipeline()
    vectors = np.zeros((len(rows), LENGTH, language.vocab.vectors_length), np.float32)
    for row, (text_a, text_b) in enumerate(text_pairs(rows)):
        first = language.tokenizer(text_a.lower())[: LENGTH // 2]
        second = language.tokenizer(text_b.lower())[: LENGTH // 2]
        words = [*first, language.vocab["|"], *second][:LENGTH]
        vectors[row, : len(words)] = [word.vector for word in words]
    return torch.from_numpy(vectors).to(device())
