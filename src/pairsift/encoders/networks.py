"""Checkpoints as torch networks, for training and for conversion. Scoring goes through `runtime` instead."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from pairsift.core.errors import PairsiftError
from pairsift.encoders import adapters
from pairsift.encoders.batching import pad
from pairsift.encoders.checkpoints import adapter_base, checkpoint_folder, kept_layers
from pairsift.encoders.deberta import narrow_relative_attention
from pairsift.encoders.first_token import skip_unread_tokens
from pairsift.encoders.hardware import device, needs_few_shapes
from pairsift.encoders.shared_tokens import add_marks, has_marks, has_room_for_marks
from pairsift.encoders.tokens import TextFormat, TextTokenizer, Tokens

# What an inference checkpoint already knows about each label.
RELATION_OF = {"conflict": "contradiction", "duplicate": "entailment", "neutral": "neutral"}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


class Network(nn.Module):
    """A transformer with its tokenizer, which turns rows of tokens into one vector each."""

    def __init__(self, checkpoint: str, module: Any, transformer: Any, tokenizer: Any, prompt: str = "") -> None:
        super().__init__()
        self.checkpoint = checkpoint
        self.module = module
        self.source_tokenizer = tokenizer
        self.labels: list[str] = []
        positions = getattr(transformer.config, "max_position_embeddings", -1)  # -1 where there is no limit
        longest = min(tokenizer.model_max_length, positions if positions > 0 else 4096)
        uses_segments = "token_type_ids" in tokenizer.model_input_names
        text_format = TextFormat(prompt, longest, uses_segments, has_marks(transformer))
        self.tokenizer = TextTokenizer(tokenizer.backend_tokenizer, text_format)
        if layers := kept_layers(checkpoint):
            self._keep_lowest(layers)
        narrow_relative_attention(transformer)
        self.to(device()).eval()

    @property
    def transformer(self) -> Any:
        """The Hugging Face model."""
        return self.module

    @property
    def layers(self) -> nn.ModuleList:
        """The transformer's repeated layers, from the lowest."""
        stacks = (module for module in self.transformer.modules() if isinstance(module, nn.ModuleList))
        return next(stacks, nn.ModuleList())

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        """The output for transformers' named inputs."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write a checkpoint: an adapter if one was trained, and otherwise all the weights."""
        if adapters.has_adapter(self):
            adapters.save_adapter(self, self.checkpoint, self.labels, has_marks(self.transformer), folder)
        else:
            self._save_whole(folder)

    def forward(self, batch: Sequence[Tokens]) -> Tensor:
        return self.outputs(self.inputs(batch)).float()

    def inputs(self, batch: Sequence[Tokens]) -> dict[str, Tensor]:
        """Rows as padded tensors."""
        columns = {
            "input_ids": ([row.ids for row in batch], self.source_tokenizer.pad_token_id or 0),
            "attention_mask": ([[1] * len(row.ids) for row in batch], 0),
        }
        if self.tokenizer.format.uses_segments:
            columns["token_type_ids"] = ([row.segments for row in batch], 0)
        left = self.source_tokenizer.padding_side == "left"
        limit = self._width_limit(batch)
        return {
            name: torch.from_numpy(pad(rows, filler, limit, left)).to(device())
            for name, (rows, filler) in columns.items()
        }

    def lighten(self) -> None:
        """Skip the two costliest parts of fine-tuning: updating the word embeddings, and attention dropout."""
        self.transformer.get_input_embeddings().requires_grad_(False)
        for name, module in self.transformer.named_modules():
            if name.endswith(("attention.self.dropout", "attention.self.pos_dropout", "attn.dropout")):
                disable_dropout(module)

    def _width_limit(self, batch: Sequence[Tokens]) -> int:
        return self.tokenizer.format.max_tokens

    def _keep_lowest(self, layers: int) -> None:
        if layers > len(self.layers):
            raise ValueError(f"it has only {len(self.layers)} layers")
        del self.layers[layers:]
        self.transformer.config.num_hidden_layers = layers

    def _save_whole(self, folder: Path) -> None:
        self.module.save_pretrained(folder)
        self.source_tokenizer.save_pretrained(folder)


class SentenceEncoder(Network):
    """Gives a unit vector for each text, with the checkpoint's own prompt, pooling and dense layers."""

    def __init__(self, checkpoint: str) -> None:
        from sentence_transformers import SentenceTransformer

        folder, adapter_folders = _resolved(checkpoint)
        with _explaining(checkpoint):
            module = SentenceTransformer(str(folder), device="cpu", model_kwargs=_load_options())
            transformer: Any = module[0].auto_model
            _, report = type(transformer).from_pretrained(folder, dtype="auto", output_loading_info=True)
            _refuse_missing([name for name in report["missing_keys"] if not name.startswith("pooler.")])
            prompt = module.prompts.get(module.default_prompt_name or "") or ""
            self._prompt_length = module.preprocess([""], prompt=prompt).get("prompt_length")
            super().__init__(checkpoint, module, transformer, module.tokenizer, prompt)
            for adapter in adapter_folders:
                adapters.merge_saved_adapter(self, adapter)

    @property
    def transformer(self) -> Any:
        return self.module[0].auto_model

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        prompt = {"prompt_length": self._prompt_length} if self._prompt_length else {}
        vectors = self.module(inputs | prompt)["sentence_embedding"]
        return nn.functional.normalize(vectors.float(), dim=-1)

    def _save_whole(self, folder: Path) -> None:
        self.module.save(str(folder), create_model_card=False)


class PairNetwork(Network):
    """Gives a logit for each of `labels` from two joined texts. Without `labels`, the checkpoint's own are kept.

    With `mark_shared_tokens`, a checkpoint that has no head for pairs yet marks them, if its architecture allows.
    """

    def __init__(self, checkpoint: str, labels: Sequence[str] | None = None, mark_shared_tokens: bool = False) -> None:
        folder, adapter_folders = _resolved(checkpoint)
        with _explaining(checkpoint):
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            module, report = transformers.AutoModelForSequenceClassification.from_pretrained(
                folder, output_loading_info=True, **_load_options()
            )
            will_train_head = labels is not None or bool(adapter_folders)
            _refuse_missing([name for name in report["missing_keys"] if not will_train_head or _in_body(name, module)])
            super().__init__(checkpoint, module, module, tokenizer)
            skip_unread_tokens(module)
            self.labels = [module.config.id2label[index].lower() for index in range(module.config.num_labels)]
            has_head = not report["missing_keys"] or bool(adapter_folders)
            if (mark_shared_tokens and not has_head) or any(map(adapters.was_trained_with_marks, adapter_folders)):
                self._add_marks()
            for adapter in adapter_folders:
                self._relabel(adapters.saved_labels(adapter))
                adapters.merge_saved_adapter(self, adapter)
        if labels is not None:
            self._relabel(list(labels))

    @property
    def head(self) -> list[nn.Parameter]:
        """The weights above the transformer's layers."""
        return [weight for name, weight in self.module.named_parameters() if not _in_body(name, self.module)]

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        return self.module(**inputs).logits

    def _width_limit(self, batch: Sequence[Tokens]) -> int:
        return super()._width_limit(batch) if needs_few_shapes() else max(len(row.ids) for row in batch)

    def _add_marks(self) -> None:
        if self.tokenizer.format.uses_segments and has_room_for_marks(self.module):
            add_marks(self.module)
            self.tokenizer = replace(self.tokenizer, format=replace(self.tokenizer.format, marks_shared_tokens=True))

    def _relabel(self, labels: list[str]) -> None:
        """Give the last layer an output for each label, starting from the checkpoint's own where it has one."""
        name, old = [(name, layer) for name, layer in self.module.named_modules() if isinstance(layer, nn.Linear)][-1]
        new = nn.Linear(old.in_features, len(labels), device=old.weight.device)
        for row, label in enumerate(labels):
            known = label if label in self.labels else RELATION_OF.get(label)
            if known in self.labels:
                new.weight.data[row] = old.weight.data[self.labels.index(known)]
                new.bias.data[row] = 0 if old.bias is None else old.bias.data[self.labels.index(known)]
        self.module.set_submodule(name, new)
        self.module.config.id2label = dict(enumerate(labels))
        self.module.config.label2id = {label: index for index, label in enumerate(labels)}
        self.labels = labels


def disable_dropout(network: nn.Module) -> None:
    """Make training deterministic in this part of a network."""
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def _resolved(checkpoint: str) -> tuple[Path, list[Path]]:
    """The folder of the full weights, and the adapters over them in the order in which they were trained."""
    base = adapter_base(checkpoint)
    if base is None:
        return checkpoint_folder(checkpoint), []
    folder, earlier = _resolved(base)
    return folder, [*earlier, Path(checkpoint)]


def _load_options() -> dict[str, Any]:
    # Plain attention is the faster on a processor at these lengths, and converts to a plain graph.
    return {"dtype": torch.float32, "attn_implementation": "eager"}


def _in_body(name: str, model: Any) -> bool:
    return name.startswith(f"{model.base_model_prefix}.") and ".pooler." not in name


def _refuse_missing(names: Sequence[str]) -> None:
    """transformers would fill them with random numbers, and say nothing."""
    if names:
        raise ValueError(f"its files lack {len(names)} weights that its configuration needs, such as {min(names)}")


@contextmanager
def _explaining(checkpoint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged checkpoint fails in a different library for each file
        raise PairsiftError(f"Cannot load the checkpoint {checkpoint!r}: {error}") from error
