"""Scoring on a GPU, with the torch network that would otherwise be converted."""

from collections.abc import Sequence

import numpy as np
import torch

from pairsift.encoders.batching import padded_batches
from pairsift.encoders.hardware import autocast, tokens_per_batch
from pairsift.encoders.networks import Network
from pairsift.encoders.runtime import Runtime
from pairsift.encoders.tokens import Tokens


class GpuRuntime(Runtime):
    """A row's padding does not depend on the other rows, but the last digits of its output may."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.tokenizer = network.tokenizer

    def outputs(self, rows: Sequence[Tokens]) -> list[np.ndarray]:
        outputs = {}
        with torch.no_grad(), autocast():
            for batch in padded_batches([len(row.ids) for row in rows], tokens_per_batch()):
                inputs = self.network.inputs([rows[index] for index in batch])
                results = self.network.outputs(inputs).float().cpu().numpy()
                is_real = inputs["attention_mask"].bool().cpu().numpy()
                is_by_token = results.ndim == 3
                for index, result, real in zip(batch, results, is_real, strict=True):
                    outputs[index] = result[real] if is_by_token else result
        return [outputs[index] for index in range(len(rows))]
