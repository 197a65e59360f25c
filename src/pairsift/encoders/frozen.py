"""Freeze a network's lowest layers, and run each row through them only once."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from pairsift.encoders.batching import padded_batches
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import autocast, device, precision, tokens_per_batch
from pairsift.encoders.networks import Network, disable_dropout
from pairsift.encoders.tokens import Tokens
from pairsift.storage.cache import Codec, cached_map

MOST_BYTES = 4_000_000_000  # of remembered outputs; past that, the frozen layers run at every step
# Their layers take and give one (row, token, width) tensor, and the lowest has no special role.
_SKIPPABLE = ("bert", "roberta", "xlm-roberta", "distilbert", "mpnet", "deberta-v2", "electra")
_REMEMBERED = "frozen_states"


class _LastFrozenLayerReached(Exception):
    """Ends a forward pass early."""


class FrozenLayers:
    """Calls a network whose lowest `share` of layers, and embeddings, are not trained."""

    def __init__(self, network: Network, share: float) -> None:
        self.network = network
        self.layers = list(network.layers)[: int(share * len(network.layers))]
        self.states: dict[str, Tensor] = {}
        self.gives_tuples = False
        if self.layers:
            self._freeze()

    def remember(self, rows: Sequence[Tokens], on_disk: bool) -> None:
        """Compute the frozen layers' output for these rows now. `on_disk` keeps it for later runs too."""
        config = self.network.transformer.config
        if not self.layers or config.model_type not in _SKIPPABLE or getattr(config, "conv_kernel_size", None):
            return
        if 2 * config.hidden_size * sum(len(row.ids) for row in rows) > MOST_BYTES:
            return
        names = sorted({_name(row) for row in rows}, key=lambda name: (len(name), name))
        self._compute(names[:1])  # learns what kind of value a layer gives
        if on_disk:
            key = ("frozen layers", fingerprint(self.network.checkpoint), len(self.layers), str(precision()))
            states = cached_map(key, names, self._compute, _HALF_FLOATS, "frozen layers", chunk=16)
        else:
            states = self._compute(names)
        self.states = dict(zip(names, states, strict=True))

    def __call__(self, batch: Sequence[Tokens]) -> Tensor:
        return self.outputs(self.inputs(batch)).float()

    def inputs(self, batch: Sequence[Tokens]) -> dict[str, Tensor]:
        """The network's inputs, and the frozen layers' output if all the rows are remembered."""
        inputs = self.network.inputs(batch)
        if not all(_name(row) in self.states for row in batch):
            return inputs
        real = inputs["attention_mask"].bool()
        remembered = torch.cat([self.states[_name(row)].float() for row in batch]).to(device())
        states = torch.zeros(*real.shape, self.network.transformer.config.hidden_size, device=device())
        states[real] = remembered.view(-1, states.shape[-1])
        return inputs | {_REMEMBERED: states}

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        """The network's output, which skips the frozen layers if `inputs` has theirs."""
        if _REMEMBERED not in inputs:
            return self.network.outputs(inputs)
        inputs = dict(inputs)
        states = inputs.pop(_REMEMBERED)
        output = (states, None) if self.gives_tuples else states
        with _replaced_by(self.layers, lambda *arguments, **options: output):
            return self.network.outputs(inputs)

    def _freeze(self) -> None:
        """Freeze all of the transformer that is not one of its upper layers or its pooler."""
        body = self.network.transformer.base_model
        upper = torch.nn.ModuleList(list(self.network.layers)[len(self.layers) :])
        trainable = set(upper.parameters())
        for name, weight in body.named_parameters():
            if weight not in trainable and not name.startswith("pooler."):
                weight.requires_grad_(False)
        for part in [getattr(body, "embeddings", torch.nn.Identity()), *self.layers]:
            disable_dropout(part)

    def _compute(self, names: list[str]) -> list[Tensor]:
        rows = [Tokens(*json.loads(name)) for name in names]
        states: dict[int, Tensor] = {}
        for batch in padded_batches([len(row.ids) for row in rows], 2 * tokens_per_batch()):
            inputs = self.network.inputs([rows[index] for index in batch])
            for index, output, real in zip(batch, self._run_frozen(inputs), inputs["attention_mask"], strict=True):
                states[index] = output[real.bool()].flatten().half().cpu()
        return [states[index] for index in range(len(rows))]

    def _run_frozen(self, inputs: dict[str, Tensor]) -> Tensor:
        def stop(layer: Any, arguments: Any, output: Any) -> None:
            self.gives_tuples = isinstance(output, tuple)
            raise _LastFrozenLayerReached(output[0] if self.gives_tuples else output)

        try:
            with self.layers[-1].register_forward_hook(stop), torch.no_grad(), autocast():
                self.network.outputs(inputs)
        except _LastFrozenLayerReached as reached:
            return reached.args[0]
        raise AssertionError("the network did not call its last frozen layer")


_HALF_FLOATS: Codec[Tensor] = Codec(
    lambda state: state.numpy().tobytes(), lambda raw: torch.frombuffer(bytearray(raw), dtype=torch.float16)
)


def _name(row: Tokens) -> str:
    return json.dumps(row)


@contextmanager
def _replaced_by(layers: Sequence[torch.nn.Module], forward: Callable[..., Any]) -> Iterator[None]:
    for layer in layers:
        layer.forward = forward
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward
