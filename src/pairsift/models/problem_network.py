"""A sentence encoder with an adapter and a linear map into the space of problems, and how one is trained."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.frozen import FrozenLayers
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.options import Tuning
from pairsift.encoders.tokens import Tokens
from pairsift.encoders.training import fit_network, run_network
from pairsift.models.problem_encoder import KINDS, MAX_TOKENS
from pairsift.storage.cache import code_version

TEMPERATURE = 0.07
KIND_SCALE = 20.0  # unit vectors are too short for a fresh head to learn from in a few epochs
PROJECTION_SCALE = 0.1  # so that the projection moves more slowly than the adapters
ROWS_TO_START_PROJECTION = 5000


class Examples(NamedTuple):
    """For each input, the vector that it should get, and a weight for each of `KINDS` that it should show."""

    inputs: list[str]
    vectors: np.ndarray
    kinds: np.ndarray


class ProblemNetwork(nn.Module):
    """`projection` and `kind_head` hold an intercept, then a weight for each input."""

    def __init__(self, encoder: SentenceEncoder, projection: np.ndarray, kind_head: np.ndarray | None) -> None:
        """Without a `kind_head`, one is learnt."""
        super().__init__()
        self.encoder = encoder
        self.first_projection = torch.tensor(projection, device=device())
        self.projection_change = nn.Parameter(torch.zeros_like(self.first_projection))
        head = np.zeros((1 + projection.shape[1], len(KINDS)), np.float32) if kind_head is None else kind_head
        self.kind_weights = nn.Parameter(torch.tensor(head / KIND_SCALE, device=device()), kind_head is None)

    @property
    def projection(self) -> Tensor:
        return self.first_projection + PROJECTION_SCALE * self.projection_change

    @property
    def kind_head(self) -> Tensor:
        return KIND_SCALE * self.kind_weights

    def forward(self, batch: Sequence[Tokens]) -> Tensor:
        vectors = self.encoder(batch)
        with torch.autocast(device().type, enabled=False):
            return normalize(_affine(vectors, self.projection), dim=1)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return run_network(self, self.encoder.tokenizer.tokenize(texts, MAX_TOKENS))


def fit_problem_network(
    examples: Examples,
    names: np.ndarray,
    tuning: Tuning,
    seed: int,
    kind_head: np.ndarray | None = None,
    frozen_share: float = 0.0,
) -> ProblemNetwork:
    """A vector should point at its target, find the same `names` alike as its target does, and show its kind."""
    torch.manual_seed(seed)
    encoder = SentenceEncoder(tuning.checkpoint)
    tokens = encoder.tokenizer.tokenize(examples.inputs, MAX_TOKENS)
    network = ProblemNetwork(encoder, _first_projection(encoder, tokens, examples.vectors, seed), kind_head)
    if frozen_share:
        FrozenLayers(encoder, frozen_share)
    encoder.lighten()
    add_adapter(encoder, tuning.adapter_rank)
    arrays = (examples.vectors, examples.kinds, names.T / TEMPERATURE)
    all_targets, all_kinds, name_columns = (torch.tensor(array, device=device()).float() for array in arrays)

    def batch_loss(batch: np.ndarray) -> Tensor:
        vectors = network([tokens[index] for index in batch])
        targets, kinds = all_targets[batch], all_kinds[batch]
        with torch.autocast(device().type, enabled=False):
            wanted = (targets @ name_columns).softmax(dim=1)
            name_loss = cross_entropy(vectors @ name_columns, wanted, reduction="none")
            distance = 1 - (vectors * targets).sum(dim=1)
            kind_loss = cross_entropy(_affine(vectors, network.kind_head), kinds)
            return ((name_loss + distance) * kinds[:, KINDS.index("specific")]).mean() + kind_loss

    lengths = np.array([len(row.ids) for row in tokens])
    code = code_version("models/problem_network.py")
    key = (fingerprint(tuning.checkpoint), tuning.adapter_rank, list(examples), kind_head, frozen_share, code)
    fit_network(network, lengths, batch_loss, None, tuning.schedule, seed, key)
    return network.eval()


def _first_projection(encoder: SentenceEncoder, tokens: list[Tokens], wanted: np.ndarray, seed: int) -> np.ndarray:
    """A checkpoint's space may be unrelated to that of the problems, so training starts from the best linear map."""
    rows = np.random.default_rng(seed).permutation(len(tokens))[:ROWS_TO_START_PROJECTION]
    ridge = Ridge(alpha=0.3).fit(run_network(encoder, [tokens[row] for row in rows]), wanted[rows])
    return np.vstack([ridge.intercept_, ridge.coef_.T]).astype(np.float32)


def _affine(vectors: Tensor, weights: Tensor) -> Tensor:
    return weights[0] + vectors @ weights[1:]
