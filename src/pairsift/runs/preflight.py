"""Find settings that cannot work before any training starts."""

from collections.abc import Sequence
from typing import Any

from pairsift.augmentation.cases import AugmentOptions
from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import adapter_base
from pairsift.encoders.pretrained import check_checkpoint
from pairsift.encoders.runtime import classifier_labels
from pairsift.llm.options import LlmOptions
from pairsift.models.options import ModelOptions
from pairsift.runs.configuration import flattened
from pairsift.runs.selection import ModelSelection

PAIR_NETWORKS = ("cross_encoder.checkpoint", "cascade.screen.checkpoint", "cascade.judge.checkpoint")


def check_parameters(values: Sequence[Any], task: str) -> None:
    """Try out the augmenter and the checkpoints among the `params:` values of a run."""
    has_llm = any(isinstance(value, LlmOptions) and value.model for value in values)
    for value in values:
        if isinstance(value, ModelSelection):
            _check_checkpoints(value)
        elif isinstance(value, LlmOptions):
            value.check()
        elif isinstance(value, AugmentOptions) and value.enabled:
            from pairsift.augmentation.methods import check

            check(value, requirements=task == "conflicts", has_llm=has_llm)


def _check_checkpoints(selection: ModelSelection) -> None:
    defaults = flattened(ModelOptions().model_dump())
    for setting, checkpoint in selection.checkpoints().items():
        if checkpoint == defaults[setting]:
            continue
        try:
            if setting in PAIR_NETWORKS and adapter_base(checkpoint):  # such an adapter has a head, and is no encoder
                classifier_labels(checkpoint)
            else:
                check_checkpoint(checkpoint, inference=setting.endswith(".inference"))
        except PairsiftError as error:
            raise PairsiftError(f"Bad setting {setting}: {error}") from error
