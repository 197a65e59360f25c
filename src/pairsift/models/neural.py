"""What the Bi-LSTM and the cross-encoders share: training a network that reads both texts and gives the logits."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pairsift.encoders.cuda_graphs import Inputs
from pairsift.encoders.hardware import device
from pairsift.encoders.options import Schedule
from pairsift.encoders.snapshots import History
from pairsift.encoders.training import fit_network, run_network
from pairsift.models.calibration import calibrate

Rows = Sequence[Any]  # pairs as a network takes them, each with its token `ids`


class Forward(Protocol):
    """Gives the logits of rows when called, which is `outputs` of their `inputs`."""

    def __call__(self, batch: Rows) -> Tensor: ...

    def inputs(self, batch: Rows) -> Inputs: ...

    def outputs(self, inputs: Inputs) -> Tensor: ...


def fit_on_pairs(
    network: torch.nn.Module,
    forward: Forward,
    orders: Sequence[Rows],
    classes: np.ndarray,
    stopping: tuple[Rows, np.ndarray] | None,
    schedule: Schedule,
    seed: int,
    start: Any,
) -> History:
    """Train `network`, whose logits `forward` gives.

    `orders` holds the training rows once, or twice with their texts swapped; each step picks one for each row.
    `stopping` holds the validation rows and their classes, and `start` identifies the first weights.
    """

    def batch_inputs(batch: np.ndarray) -> Inputs:
        picks = torch.randint(len(orders), (len(batch),)).tolist()
        rows = [orders[pick][row] for pick, row in zip(picks, batch, strict=True)]
        return forward.inputs(rows) | {"targets": torch.from_numpy(classes[batch]).to(device())}

    def batch_loss(tensors: Inputs) -> Tensor:
        inputs = dict(tensors)
        targets = inputs.pop("targets")
        return cross_entropy(forward.outputs(inputs).float(), targets)

    validation_loss = None if stopping is None else lambda: _calibrated_loss(forward, *stopping)
    lengths = np.array([len(row.ids) for row in orders[0]])
    key = (start, orders, classes, stopping)
    return fit_network(network, lengths, batch_loss, validation_loss, schedule, seed, key, batch_inputs)


def _calibrated_loss(forward: Forward, rows: Rows, classes: np.ndarray) -> float:
    """A network that grows surer while it still improves must not be stopped for it."""
    logits = run_network(forward, rows)
    probabilities = calibrate(logits, classes, for_f1=False).probabilities(logits)
    return float(-np.log(probabilities[np.arange(len(classes)), classes]).mean())


def swapped(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.rename(columns={"text_a": "text_b", "text_b": "text_a"})
