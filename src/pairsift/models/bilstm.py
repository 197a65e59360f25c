"""EDA-AREI's model: a Bi-LSTM over spaCy's word vectors, with a separator between the two texts."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from pairsift.core.pairs import text_pairs
from pairsift.encoders.batching import pad
from pairsift.encoders.hardware import device
from pairsift.encoders.training import run_network
from pairsift.models.negatives import without_easy_negatives
from pairsift.models.neural import fit_on_pairs, swapped
from pairsift.models.options import BiLstmOptions
from pairsift.models.scorer import Arrays, Context, HeldOut, Scorer, TrainingData
from pairsift.storage.cache import code_version
from pairsift.storage.resources import spacy_pipeline

# Not the medium pipeline: its pruned table gives "photo" and "picture" unrelated vectors.
VECTORS = "en_core_web_lg"
PADDING, SEPARATOR, UNKNOWN, SPECIAL = range(4)
_ALL_COMPONENTS = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner")


class Words(NamedTuple):
    ids: list[int]


class _Network(nn.Module):
    def __init__(self, options: BiLstmOptions, classes: int) -> None:
        super().__init__()
        # Shared with spaCy, frozen, and not part of the saved state.
        self.vectors = torch.from_numpy(vector_pipeline().vocab.vectors.data).to(device())
        self.deviation = self.vectors[:10_000].std()
        width = self.vectors.shape[1]
        self.special = torch.randn(SPECIAL, width, generator=torch.Generator().manual_seed(0)).to(device())
        self.special[PADDING] = 0
        self.lstm = nn.LSTM(width, options.hidden, batch_first=True, bidirectional=True)
        self.output = nn.Sequential(nn.Dropout(options.dropout), nn.Linear(2 * options.hidden, classes))
        self.pooling = options.pooling
        self.to(device()).eval()

    def forward(self, batch: Sequence[Words]) -> Tensor:
        return self.outputs(self.inputs(batch)).float()

    def inputs(self, batch: Sequence[Words]) -> dict[str, Tensor]:
        # Padded, not packed: only a plain batch takes the processor's fused kernel.
        return {"ids": torch.from_numpy(pad([row.ids for row in batch], PADDING)).to(device())}

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        ids = inputs["ids"]
        # CUDA's autocast may run an LSTM in float16, whose small gradients vanish unless the loss is scaled.
        with torch.autocast("cuda", enabled=False):
            states, _ = self.lstm(self._embed(ids))
        return self.output(self._pool(states, ids == PADDING))

    def _embed(self, ids: Tensor) -> Tensor:
        words = nn.functional.embedding((ids - SPECIAL).clamp(min=0), self.vectors) / self.deviation
        special = nn.functional.embedding(ids.clamp(max=SPECIAL - 1), self.special)
        return torch.where((ids < SPECIAL).unsqueeze(-1), special, words)

    def _pool(self, states: Tensor, is_padding: Tensor) -> Tensor:
        if self.pooling == "max":
            return states.masked_fill(is_padding.unsqueeze(-1), -1).max(dim=1).values
        forward, backward = states.chunk(2, dim=-1)
        last_words = (~is_padding).sum(dim=1) - 1
        return torch.cat([forward[torch.arange(len(states), device=states.device), last_words], backward[:, 0]], dim=-1)


class BiLstm(Scorer):
    network: _Network

    def fit(self, data: TrainingData) -> HeldOut:
        options = self.options.bilstm
        torch.manual_seed(data.seed)
        self.network = _Network(options, len(self.labels))
        train = without_easy_negatives(data.train, self.task.negative, options.negatives_per_positive, data.seed)
        stopping = without_easy_negatives(
            data.validation, self.task.negative, options.negatives_per_positive, data.seed
        )
        orders = [self._encode(train)]
        if not self.task.ordered:
            orders.append(self._encode(swapped(train)))
        validation = (self._encode(stopping), self.classes(stopping))
        start = code_version("models/bilstm.py")
        classes = self.classes(train)
        history = fit_on_pairs(self.network, self.network, orders, classes, validation, options, data.seed, start)
        return HeldOut(data.validation, self.logits(data.validation, None), history)

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        return run_network(self.network, self._encode(pairs))

    def save(self, folder: Path) -> Arrays:
        return {name: weight.cpu().numpy() for name, weight in self.network.state_dict().items()}

    def restore(self, folder: Path, arrays: Arrays) -> None:
        self.network = _Network(self.options.bilstm, len(self.labels))
        self.network.load_state_dict({name: torch.tensor(weight) for name, weight in arrays.items()})

    def _encode(self, pairs: pd.DataFrame) -> list[Words]:
        limit = (self.options.bilstm.max_tokens - 1) // 2
        return [Words([*_word_ids(a, limit), SEPARATOR, *_word_ids(b, limit)]) for a, b in text_pairs(pairs)]


def vector_pipeline() -> Any:
    """spaCy's tokenizer and word vectors, without its other components."""
    return spacy_pipeline(VECTORS, _ALL_COMPONENTS)


@functools.lru_cache(maxsize=1 << 18)
def _word_ids(text: str, limit: int) -> list[int]:
    language = vector_pipeline()
    row_of = language.vocab.vectors.key2row
    tokens = [token for token in language.tokenizer(text[: 20 * limit]) if not token.is_space]
    rows = [row_of.get(token.lower, row_of.get(token.orth)) for token in tokens[:limit]]
    return [UNKNOWN if row is None else row + SPECIAL for row in rows]
