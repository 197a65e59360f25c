"""Spare a classifier's last layer the tokens that its head never reads. The logits are the same."""

from typing import Any

from torch import Tensor

# Their heads read only the first token, and their layers end in the same parts, which treat each token on its own.
_READ_FIRST_TOKEN = ("bert", "roberta", "xlm-roberta", "mpnet", "deberta-v2", "electra")


def skip_unread_tokens(classifier: Any) -> None:
    """Change a Hugging Face classifier in place. One of any other architecture is left as it is."""
    if classifier.config.model_type not in _READ_FIRST_TOKEN:
        return
    last_layer = classifier.base_model.encoder.layer[-1]
    for name, part in last_layer.named_modules():
        if name in ("attention.output", "intermediate", "output"):
            part.register_forward_pre_hook(_first_token)


def _first_token(part: Any, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(state[:, :1] for state in states)
