"""Spare a classifier's last layer the tokens that its head never reads. The logits are the same."""

from functools import partial
from typing import Any

import torch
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


def attend_from_first_token(classifier: Any) -> None:
    """Spare the last layer of a BERT without adapters its attention's products too, for training."""
    if classifier.config.model_type == "bert":
        attention = classifier.base_model.encoder.layer[-1].attention.self
        attention.forward = partial(_first_tokens_attention, attention)


def _first_tokens_attention(
    attention: Any, states: Tensor, attention_mask: Tensor | None = None, **unused: Any
) -> tuple[Tensor, Tensor]:
    """With one query, no token needs a key or a value: their weights apply to the query and to the weighted sum."""
    by_head = (attention.num_attention_heads, attention.attention_head_size)
    query = attention.query(states[:, 0]).unflatten(-1, by_head)
    # Rows, heads, a head's dimensions and the width. The keys' bias cancels in the softmax.
    probes = torch.einsum("rhd,hdw->rhw", query, attention.key.weight.unflatten(0, by_head))
    scores = probes @ states.mT / attention.attention_head_size**0.5
    if attention_mask is not None:
        scores = scores + attention_mask[:, :, 0]
    shares = attention.dropout(scores.softmax(dim=-1))
    values = torch.einsum("rhw,hdw->rhd", shares @ states, attention.value.weight.unflatten(0, by_head))
    values = values + shares.sum(dim=-1, keepdim=True) * attention.value.bias.unflatten(0, by_head)
    return values.flatten(1).unsqueeze(1), shares


def _first_token(part: Any, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(state[:, :1] for state in states)
