"""A model on disk: safetensors and JSON. Loading one runs no code from it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file

from pairsift.core.errors import PairsiftError
from pairsift.core.tasks import TASKS
from pairsift.features.words import StemmerName
from pairsift.models.calibration import Calibration
from pairsift.models.classifier import Classifier
from pairsift.models.event_classifier import EVENT_LABELS, EventClassifier
from pairsift.models.options import ModelOptions
from pairsift.models.problem_encoder import KINDS, ProblemEncoder
from pairsift.models.ranker import Ranker
from pairsift.models.registry import new_scorer
from pairsift.models.scorer import Arrays
from pairsift.models.tagger import SPAN_LABELS, SpanTagger
from pairsift.storage.files import file_digest

FORMAT_VERSION = 2
DESCRIPTION = "pairsift.json"
WEIGHTS = "weights.safetensors"
BUNDLED = Path(__file__).parents[1] / "bundled"

SavedModel = Classifier | ProblemEncoder | Ranker | EventClassifier | SpanTagger
Model = TypeVar("Model", bound=SavedModel)


class Description(BaseModel):
    """The content of `pairsift.json`."""

    format_version: int = FORMAT_VERSION
    model: Any  # a pair model's name, "ranker", "event_classifier" or "span_tagger"
    task: str
    labels: list[str]
    calibration: dict[str, Any] = {}
    options: dict[str, Any] = {}
    stemmer: StemmerName = "snowball"
    eight_bits: bool = True
    files: dict[str, str] = {}  # the digest of each


def save_model(model: SavedModel, folder: Path) -> None:
    """Write a model into a new folder."""
    folder.mkdir()
    arrays = model.scorer.save(folder) if isinstance(model, Classifier) else model.save(folder)
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / WEIGHTS)
    description = _describe(model)
    for file in sorted(file for file in folder.rglob("*") if file.is_file()):
        file.chmod(folder.stat().st_mode & 0o666)  # safetensors would let only the owner read it
        description.files[file.relative_to(folder).as_posix()] = file_digest(file)
    (folder / DESCRIPTION).write_text(description.model_dump_json(indent=2) + "\n", encoding="utf-8")


def load_model(folder: Path, task: str | None = None) -> SavedModel:
    """Open a model of any format version, which with `task` must have been trained for it."""
    folder = model_folder(folder)
    description = read_description(folder, task)
    with _naming_damage(folder):
        for name, expected in description.files.items():
            if not (folder / name).is_file() or file_digest(folder / name) != expected:
                raise ValueError(f"{name} is missing, cut short or changed")
        arrays = load_file(folder / WEIGHTS)
        if description.format_version == 1:
            description.stemmer = "suffixes"
            description.eight_bits = False
            arrays = {name.replace("rarity/", "idf/"): array for name, array in arrays.items()}
        return _restore(description, folder.resolve(), arrays)


def load_classifier(folder: Path, task: str | None = None) -> Classifier:
    """Open a model that labels pairs of texts."""
    return _load_as(Classifier, folder, task)


def load_event_classifier(folder: Path) -> EventClassifier:
    return _load_as(EventClassifier, folder, "events")


def load_tagger(folder: Path) -> SpanTagger:
    return _load_as(SpanTagger, folder, "events")


def bundled_ranker() -> Ranker:
    return _load_as(Ranker, BUNDLED / "duplicates", "duplicates")


def load_problem_encoder(folder: Path = BUNDLED / "problems") -> ProblemEncoder:
    return _load_as(ProblemEncoder, folder, "problems")


def model_folder(folder: Path) -> Path:
    """A model's folder, given that or the output folder that holds it."""
    for candidate in (folder, folder / "model"):
        if (candidate / DESCRIPTION).is_file():
            return candidate
    raise PairsiftError(f"{folder} is not a pairsift model: it has no {DESCRIPTION}.")


def read_description(folder: Path, task: str | None) -> Description:
    """What a model's folder says of itself. With `task`, it must have been trained for that."""
    with _naming_damage(folder):
        fields = json.loads((folder / DESCRIPTION).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise PairsiftError(
                f"The model in {folder} has format version {fields['format_version']}, and this pairsift reads "
                f"up to version {FORMAT_VERSION}. Upgrade pairsift."
            )
        description = Description.model_validate(fields)
    if task and description.task != task:
        raise PairsiftError(f"The model in {folder} was trained for {description.task}, not for {task}.")
    return description


def foreign_files(folder: Path) -> set[str]:
    """The files in a model's folder that are not the model's own."""
    try:
        own = {DESCRIPTION, *json.loads((folder / DESCRIPTION).read_bytes())["files"]}
    except (OSError, ValueError, KeyError):
        own = set()  # when in doubt, keep everything
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()} - own


def _describe(model: SavedModel) -> Description:
    if isinstance(model, ProblemEncoder):
        return Description(model="problem_encoder", task="problems", labels=KINDS)
    if isinstance(model, Ranker):
        options = {"features": model.features}
        return Description(model="ranker", task="duplicates", labels=list(TASKS["duplicates"].labels), options=options)
    if isinstance(model, EventClassifier):
        return Description(model="event_classifier", task="events", labels=EVENT_LABELS)
    if isinstance(model, SpanTagger):
        return Description(model="span_tagger", task="events", labels=SPAN_LABELS)
    return Description(
        model=model.name,
        task=model.task.name,
        labels=model.labels,
        calibration=asdict(model.calibration),
        options=model.scorer.options.model_dump(mode="json", include=set(ModelOptions.model_fields)),
        stemmer=model.scorer.stemmer,
        eight_bits=model.eight_bits,
    )


def _restore(description: Description, folder: Path, arrays: Arrays) -> SavedModel:
    if description.model == "problem_encoder":
        return ProblemEncoder.restore(folder, arrays)
    if description.model == "ranker":
        return Ranker.restore(folder, description.options["features"], arrays)
    if description.model == "event_classifier":
        return EventClassifier.restore(folder, arrays)
    if description.model == "span_tagger":
        return SpanTagger.restore(folder, arrays)
    options = ModelOptions.model_validate(description.options)
    scorer = new_scorer(description.model, TASKS[description.task], description.labels, options)
    scorer.stemmer = description.stemmer
    scorer.restore(folder, arrays)
    return Classifier(description.model, scorer, Calibration(**description.calibration), description.eight_bits)


def _load_as(kind: type[Model], folder: Path, task: str | None) -> Model:
    model = load_model(folder, task)
    if not isinstance(model, kind):
        raise PairsiftError(f"The model in {folder} is a {type(model).__name__}, and this needs a {kind.__name__}.")
    return model


@contextmanager
def _naming_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError) as error:
        raise PairsiftError(f"The model in {folder} is damaged: {error}. Copy or train it again.") from error
