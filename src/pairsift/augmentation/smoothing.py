"""SmoothQuant for gated T5 networks, whose few huge activations would leave the others no room in eight bits."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

# The same channels stand out on any text, so a few sentences find them.
EXAMPLES = {
    "Translate English to German: The user must be able to export each report as a file.": (
        "Der Benutzer muss jeden Bericht als Datei exportieren können."
    ),
    "Translate German to English: Die App stürzt ab, wenn ich ein Foto hochlade.": (
        "The app crashes when I upload a photo."
    ),
    "Paraphrase this sentence: The browser hangs for 5 seconds after opening a new tab.": (
        "After a new tab is opened, the browser freezes for 5 seconds."
    ),
}


@torch.no_grad()
def smooth(network: Any, tokenizer: Any) -> None:
    """Shrink each large channel where it is made, and enlarge the weights that read it. No output changes."""
    links = list(_links(network))
    peaks: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].abs().amax((0, 1))

    hooks = [readers[0].register_forward_pre_hook(record) for _, readers in links]
    network(**tokenizer(list(EXAMPLES), text_target=list(EXAMPLES.values()), padding=True, return_tensors="pt"))
    for hook in hooks:
        hook.remove()
    for maker, readers in links:
        peak, weights = peaks[readers[0]], torch.cat([reader.weight for reader in readers])
        factor = (peak.clamp(min=peak.mean()) / weights.abs().amax(0).clamp(min=1e-3)).sqrt()
        maker.weight /= factor if maker.weight.ndim == 1 else factor[:, None]
        for reader in readers:
            reader.weight *= factor


def _links(network: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each layer whose output channels reach the listed layers through linear steps only."""
    for block in [*network.encoder.block, *network.decoder.block]:
        own, *across, last = block.layer
        attention, forward = own.SelfAttention, last.DenseReluDense
        yield forward.wi_1, [forward.wo]
        yield last.layer_norm, [forward.wi_0, forward.wi_1]
        yield attention.v, [attention.o]
        yield own.layer_norm, [attention.q, attention.k, attention.v]
        for layer in across:
            yield layer.EncDecAttention.v, [layer.EncDecAttention.o]
            yield layer.layer_norm, [layer.EncDecAttention.q]
    if network.lm_head.weight is not network.shared.weight:
        yield network.decoder.final_layer_norm, [network.lm_head]
