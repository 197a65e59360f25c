"""The Python functions. Each imports what it needs when called, so that `import pairsift` is instant."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairsift.session import run_pipeline

if TYPE_CHECKING:
    from pairsift.models.classifier import Classifier

Location = str | os.PathLike[str]
Files = Location | Sequence[Location]


def train(files: Files, task: str, out: Location, **settings: Any) -> dict[str, Any]:
    """Run the whole training chain, and return the content of `metrics.json`."""
    run_pipeline("__default__", Path(out), {"task": task, "input": _listed(files), **settings})
    return json.loads((Path(out).expanduser() / "metrics.json").read_bytes())


def load(model_dir: Location) -> "Classifier":
    """Open a saved model. Its `predict(pairs, context=None)` gives `label` and `p_<label>` for each pair."""
    from pairsift.models.storage import load_model

    return load_model(Path(model_dir).expanduser())


def augment(
    texts: Sequence[str], method: str = "synonym", n: int = 4, seed: int = 0, **options: Any
) -> list[list[str]]:
    """Up to `n` distinct variants of each text. `options` are the `augment.*` settings."""
    from pairsift.augmentation import methods

    return methods.augment(texts, method, n, seed, **options)


def _listed(files: Files) -> list[str]:
    return [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
