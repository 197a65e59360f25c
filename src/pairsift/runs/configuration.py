"""Every setting in one strict model, resolved from the task, then the preset, then overrides."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from pairsift.augmentation.cases import AugmentOptions
from pairsift.core.errors import PairsiftError
from pairsift.core.options import Options
from pairsift.core.tasks import TASKS, Task, TaskName
from pairsift.denoising.options import DenoiseOptions
from pairsift.evaluation.options import ChoiceOptions
from pairsift.events.options import EventOptions
from pairsift.llm.options import LlmOptions
from pairsift.models.options import ModelName, ModelOptions
from pairsift.models.problem_options import ProblemEncoderOptions
from pairsift.models.tagger_options import TaggerOptions
from pairsift.readers.options import ReadOptions
from pairsift.sampling.options import NegativeOptions, SplitOptions
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.duplicates.options import DuplicateOptions, RankerOptions
from pairsift.scans.stories.options import StoryOptions

Tree = dict[str, Any]  # settings as nested dictionaries, as YAML gives them


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


def _split_at_plus(value: Any) -> Any:
    return value.split("+") if isinstance(value, str) else value


AbsolutePath = Annotated[str, AfterValidator(_absolute)]
OptionalPath = Annotated[AbsolutePath | None, BeforeValidator(lambda path: path or None)]
Paths = Annotated[list[AbsolutePath], BeforeValidator(_as_list)]
Models = Annotated[list[ModelName], BeforeValidator(_split_at_plus)]


class TrackingOptions(Options):
    """Where a run is logged."""

    enabled: bool = Field(True, description="Log the run in MLflow")
    store: str = Field("mlruns", description="Folder of the SQLite store, unless `MLFLOW_TRACKING_URI` is set")
    experiment: str = Field("pairsift", description="The MLflow experiment")
    run_id: str | None = Field(None, description="An open run to log into, instead of a new one")


class Settings(ModelOptions):
    """Every setting of every pipeline. A node gets those that it names as `params:` inputs."""

    task: TaskName = Field("stories", description="What a pair means")
    preset: str | None = Field(None, description="A paper's recipe")
    input: Paths = Field([], description="Files or folders; unset, the task's bundled sample")
    output: Annotated[str, AfterValidator(os.path.expanduser)] = Field("data/output", description="The output folder")
    folds: int | None = Field(
        None, ge=1, description="Test folds; unset, 3, or one test set if every class has 2,000 pairs"
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of every random choice")
    models: Models = Field(
        [
            "sift",
            "bilstm",
            "tfidf_svm",
            "embedding_svm",
            "tfidf_cosine",
            "embedding_cosine",
            "text_a_only",
            "text_b_only",
        ],
        min_length=1,
        description="The models to compare, as a list or joined by +",
    )
    export: bool = Field(True, description="Fit the best model on all rows and save it")
    choice: ChoiceOptions = ChoiceOptions()
    read: ReadOptions = ReadOptions()
    events: EventOptions = EventOptions()
    tagger: TaggerOptions = TaggerOptions()
    split: SplitOptions = SplitOptions()
    negatives: NegativeOptions = NegativeOptions()
    test_negatives: NegativeOptions = NegativeOptions()
    tie_negatives: bool = Field(False, description="Draw test negatives as the training ones, as EDA-AREI does")
    denoise: DenoiseOptions = DenoiseOptions()
    augment: AugmentOptions = AugmentOptions()
    model: OptionalPath = Field(None, description="Scans: a trained model's folder, to score with")
    top: int | None = Field(None, ge=1, description="Scans: list this many pairs, whatever their label")
    since: date | None = Field(None, description="Duplicates scan: check only reports filed from this day on")
    stories: StoryOptions = StoryOptions()
    problem_encoder: ProblemEncoderOptions = ProblemEncoderOptions()
    conflicts: ConflictOptions = ConflictOptions()
    duplicates: DuplicateOptions = DuplicateOptions()
    ranker: RankerOptions = RankerOptions()
    llm: LlmOptions = LlmOptions()
    tracking: TrackingOptions = TrackingOptions()

    @property
    def job(self) -> Task:
        return TASKS[self.task]


def overrides_of(parameters: Tree) -> Tree:
    """What the user has set: all of the configuration's parameters but its `tasks` and `presets`."""
    return {key: value for key, value in parameters.items() if key not in ("tasks", "presets")}


def resolve(parameters: Tree, overrides: Tree) -> Settings:
    """The defaults, then the task's settings, then the preset's, then `overrides`.

    `parameters` holds the `tasks` and `presets` of the configuration.
    """
    task = str(overrides.get("task", Settings.model_fields["task"].default))
    task_settings = parameters["tasks"].get(task, {})
    preset_settings = _preset(parameters["presets"], overrides.get("preset"), task)
    # To set anything of a step is to ask for that step.
    switched_on = {step: {"enabled": True} for step in ("denoise", "augment") if overrides.get(step)}
    try:
        return Settings.model_validate(merged(task_settings, preset_settings, switched_on, overrides))
    except ValidationError as error:
        raise PairsiftError(explained(error)) from error


def _preset(presets: Tree, name: Any, task: str) -> Tree:
    if name is None:
        return {}
    if str(name) not in presets:
        raise PairsiftError(f"Bad setting preset={name!r}: use one of {', '.join(presets)}.")
    for_every_task = dict(presets[str(name)])
    for_this_task = for_every_task.pop("tasks", {}).get(task, {})
    return merged(for_every_task, for_this_task)


def explained(error: ValidationError) -> str:
    """A sentence for each bad setting."""
    sentences = []
    for fault in error.errors():
        name = ".".join(map(str, fault["loc"]))
        cause = "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        sentences.append(f"Bad setting {name}={fault['input']!r}: {cause}.")
    return " ".join(sentences)


def merged(*trees: Tree) -> Tree:
    """Later trees win, key by key."""
    result: Tree = {}
    for tree in trees:
        for key, value in tree.items():
            both_nest = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both_nest else value
    return result


def nested(flat: Tree) -> Tree:
    """From `{"a.b": 1}` to `{"a": {"b": 1}}`. Paths and dates become strings, which Kedro's configuration can hold."""
    branches = []
    for name, value in flat.items():
        branch = _as_plain(value)
        for key in reversed(name.split(".")):
            branch = {key: branch}
        branches.append(branch)
    return merged(*branches)


def _as_plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value) if isinstance(value, date) else value


def flattened(tree: Tree, prefix: str = "") -> Tree:
    """From `{"a": {"b": 1}}` to `{"a.b": 1}`."""
    flat: Tree = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def picked(tree: Tree, names: Iterable[str]) -> Tree:
    """The settings that have one of the dotted `names`, or lie under one, flattened."""
    prefixes = tuple(f"{name}." for name in names)
    return {name: value for name, value in flattened(tree).items() if f"{name}.".startswith(prefixes)}
