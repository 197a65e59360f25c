"""Low-rank adapters (LoRA): a fine-tuned network stored as a few megabytes of changes to its checkpoint."""

import json
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from pairsift.encoders.checkpoints import ADAPTER_DESCRIPTION, ADAPTER_WEIGHTS, copy_checkpoint, pinned, whole

SCALE = 2.0  # LoRA's alpha over its rank
LARGEST_WHOLE_WEIGHT = 200_000  # numbers; a larger trainable matrix gets an adapter too


class AdaptedLinear(nn.Module):
    """A frozen linear layer plus a trainable product of two thin matrices, which starts at zero."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen.requires_grad_(False)
        where = frozen.weight.device
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features, device=where) / frozen.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank, device=where))

    @property
    def weight(self) -> Tensor:
        """Some networks read a layer's weight to learn its number format."""
        return self.frozen.weight

    def forward(self, inputs: Tensor) -> Tensor:
        return self.frozen(inputs) + (SCALE * (inputs @ self.down.T)) @ self.up.T


def add_adapter(network: nn.Module, rank: int, head: Iterable[nn.Parameter] = ()) -> None:
    """Train adapters in place of the weights that are trainable now. The small weights of `head` stay trainable."""
    kept_whole = {weight for weight in head if weight.numel() <= LARGEST_WHOLE_WEIGHT}
    adapted = {
        name: layer
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) and layer.weight.requires_grad and layer.weight not in kept_whole
    }
    for weight in network.parameters():
        weight.requires_grad_(weight in kept_whole)
    for name, layer in adapted.items():
        network.set_submodule(name, AdaptedLinear(layer, rank))


def has_adapter(network: nn.Module) -> bool:
    return any(isinstance(module, AdaptedLinear) for module in network.modules())


def save_adapter(network: nn.Module, base: str, labels: list[str], marks: bool, folder: Path) -> None:
    """Write the trained weights. A base on the hub is named with its revision, and one in a folder is copied."""
    folder.mkdir(parents=True)
    trained = {
        name: weight.detach().cpu().half() for name, weight in network.named_parameters() if weight.requires_grad
    }
    save_file(trained, folder / ADAPTER_WEIGHTS)
    is_folder = Path(whole(base)).is_dir()
    if is_folder:
        copy_checkpoint(base, folder / "base")
    description = {"base": "base" if is_folder else pinned(base), "labels": labels, "marks": marks}
    (folder / ADAPTER_DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")


def saved_labels(folder: Path) -> list[str]:
    """The labels that an adapter's head was trained for."""
    return json.loads((folder / ADAPTER_DESCRIPTION).read_bytes())["labels"]


def was_trained_with_marks(folder: Path) -> bool:
    """Whether an adapter expects marks on shared tokens."""
    return json.loads((folder / ADAPTER_DESCRIPTION).read_bytes()).get("marks", False)


@torch.no_grad()
def merge_saved_adapter(network: nn.Module, folder: Path) -> None:
    """Add a saved adapter's changes to the weights of its base."""
    stored = {name: weight.float() for name, weight in load_file(folder / ADAPTER_WEIGHTS).items()}
    for name, weight in stored.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            target = network.get_parameter(f"{layer}.weight")
            target.add_(SCALE * (weight @ stored[f"{layer}.down"]).to(target.device))
        elif part != "down":
            network.get_parameter(name).copy_(weight)
