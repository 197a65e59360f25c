"""Find settings that cannot work before any training starts."""

from pathlib import Path
from typing import Any

from pairsift.cache import JSON, cached
from pairsift.configuration import Settings
from pairsift.errors import PairsiftError
from pairsift.models.checkpoints import ENCODER, INFERENCE, fingerprint
from pairsift.models.storage import model_folder, read_description


def check_scan(settings: Settings) -> None:
    if settings.model:
        read_description(model_folder(Path(settings.model)), settings.task)


def check_training(settings: Settings) -> None:
    if settings.augment.enabled:
        from pairsift.augmentation.methods import check

        check(settings.augment, requirements=settings.task == "conflicts")
    models = {*settings.models, *([settings.denoise.model] if settings.denoise.enabled else [])}
    checkpoints = {
        "encoder": settings.encoder,
        "sift.inference": "sift" in models and settings.sift.use_meaning and settings.sift.inference,
        "bi_encoder.checkpoint": "bi_encoder" in models and settings.bi_encoder.checkpoint,
        "cross_encoder.checkpoint": "cross_encoder" in models and settings.cross_encoder.checkpoint,
    }
    for name, checkpoint in checkpoints.items():
        if checkpoint and checkpoint != (INFERENCE if name == "sift.inference" else ENCODER):
            try:
                _try_out(checkpoint, inference=name == "sift.inference")
            except PairsiftError as error:
                raise PairsiftError(f"Bad setting {name}: {error}") from error


def _try_out(checkpoint: str, inference: bool) -> None:
    def run() -> bool:
        from pairsift.models.pretrained import infer
        from pairsift.models.transformer import Transformer

        return bool(infer([("a", "b")], checkpoint).size if inference else Transformer(checkpoint, 8).run(["a"]).size)

    cached(("loads", fingerprint(checkpoint), inference), run, JSON)


def model_identity(name: str, settings: Settings) -> Any:
    """Everything in the settings that decides what a model learns, with checkpoints by content."""
    options = getattr(settings, name, None)
    checkpoint = getattr(options, "checkpoint", None) or (
        name == "sift" and settings.sift.use_meaning and settings.sift.inference
    )
    return [name, options, settings.calibrate, fingerprint(settings.encoder), checkpoint and fingerprint(checkpoint)]
