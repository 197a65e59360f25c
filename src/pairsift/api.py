"""The Python functions. Each imports what it needs when called, so that `import pairsift` is instant."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairsift.core.errors import PairsiftError, explainable
from pairsift.runs.session import packaged_settings, run_pipeline

if TYPE_CHECKING:
    from pandas import DataFrame

    from pairsift.readers.reading import Reading
    from pairsift.triage.queries import Candidate, Query

Location = str | os.PathLike[str]
Files = Location | Sequence[Location]


def read(files: Files, task: str, out: Location | None = None, **options: Any) -> "Reading":
    """What the task's scan would read: the rows as `.table`, and those that it would skip as `.skipped_rows`.

    With `out`, a CSV file, both are written too. `options` are the `read.*` settings, such as `id_column`.
    """
    from pairsift.readers.preview import preview

    with explainable():
        return preview(_paths(files), task, options, Path(out).expanduser() if out else None)


def train(files: Files, task: str, out: Location, **settings: Any) -> dict[str, Any]:
    """Run the whole training chain, and return the content of `metrics.json`.

    On a scan's marked `pairs.csv` it corrects the bundled model instead, unless `models` or a `preset` is named.
    """
    from pairsift.review.scan_sheets import asks_for_correction

    name = "train_marks" if asks_for_correction(_paths(files), task, settings) else "__default__"
    run_pipeline(name, Path(out), {"task": task, "input": _listed(files), **settings})
    return json.loads((Path(out).expanduser() / "metrics.json").read_bytes())


def find_stories(files: Files, out: Location, **settings: Any) -> "DataFrame":
    """Scan reviews, and return the rows of `stories.csv`."""
    return _scan("stories", files, out, settings)


def find_conflicts(files: Files, out: Location, **settings: Any) -> "DataFrame":
    """Scan requirements, and return the rows of `pairs.csv` that nobody has settled yet."""
    return _scan("conflicts", files, out, settings)


def find_duplicates(files: Files, out: Location, **settings: Any) -> "DataFrame":
    """Scan a tracker, and return the rows of `pairs.csv` that nobody has settled yet."""
    return _scan("duplicates", files, out, settings)


def likely_originals(text: str, files: Files, **settings: Any) -> "DataFrame":
    """The reports of a tracker that a new one, whose first line is its title, probably duplicates."""
    from pairsift.triage.queries import Query, as_pairs

    query = Query.from_text(text)
    return as_pairs(query, nearest_reports(query, files, settings), every_label=settings.get("top") is not None)


def nearest_reports(query: "Query", files: Files, settings: dict[str, Any]) -> list["Candidate"]:
    """The reports of an export that are nearest to a query, whatever their label. The command shares this."""
    from pairsift.triage.exports import cached_tracker
    from pairsift.triage.queries import DEFAULT_TOP
    from pairsift.triage.tracker import Ranking

    chosen = packaged_settings("duplicates", settings)
    ranking = Ranking.load(chosen.duplicates, chosen.model, chosen.llm)
    with explainable(), cached_tracker(_paths(files), chosen.read, ranking) as tracker:
        return tracker.find_matches(query, chosen.top or DEFAULT_TOP)


def likely_problems(action: str, stories: "DataFrame", top: int = 10, model: Location | None = None) -> "DataFrame":
    """The problems most likely to follow an action, learnt from the rows that `find_stories` gave for any apps."""
    from pairsift.models.storage import load_classifier
    from pairsift.scans.stories import inference

    chosen = packaged_settings("stories", {"model": model})
    classifier = load_classifier(Path(chosen.model), "stories") if chosen.model else None
    return inference.likely_problems(action, stories, top, classifier)


def sweep(study: Location, out: Location, data: Location | None = None, **options: Any) -> "DataFrame":
    """Run a study, and return a row for each trial. `options` are `ray`, `only` and `settings`."""
    from pairsift.sweeps.sweep import run_study

    folder = Path(out).expanduser().resolve()
    return run_study(os.fspath(study), folder, Path(data) if data else None, **options)


def load(model_dir: Location) -> Any:
    """Open a saved model. A pair model's `predict(pairs, context=None)` gives `label` and `p_<label>` for each pair."""
    from pairsift.models.storage import load_model

    return load_model(Path(model_dir).expanduser())


def augment(
    texts: Sequence[str], method: str = "synonym", n: int = 4, seed: int = 0, **options: Any
) -> list[list[str]]:
    """Up to `n` distinct variants of each text. `options` are the `augment.*` settings."""
    from pairsift.augmentation import methods

    return methods.augment(texts, method, n, seed, **options)


def _scan(name: str, files: Files, out: Location, settings: dict[str, Any]) -> "DataFrame":
    import pandas as pd

    run_pipeline(name, Path(out), {"input": _listed(files), **settings})
    stages = Path(out).expanduser() / "stages"
    rows = pd.read_parquet(stages / f"{name}.parquet")
    for usage_file in stages.glob(f"{name}_llm_usage.json"):
        if usage := json.loads(usage_file.read_bytes()):
            rows.attrs["llm"] = {"unanswered": usage["unanswered"], "notice": usage["notice"]}
    return rows


def _paths(files: Files) -> list[Path]:
    return [Path(file).expanduser() for file in _listed(files)]


def _listed(files: Files) -> list[str]:
    if not files:
        raise PairsiftError("Name at least one input file.")
    if isinstance(files, str | os.PathLike):
        return [os.fspath(files)]
    return [os.fspath(file) for file in files]
