"""Lets `mlflow.pyfunc` and `mlflow models serve` open a model folder."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from pairsift.models.storage import load_model

MLFLOW_FILES = {"MLmodel", "requirements.txt"}


def add_mlflow_flavour(folder: Path) -> None:
    flavour = {"loader_module": __name__, "python_version": platform.python_version()}
    (folder / "MLmodel").write_text(yaml.safe_dump({"flavors": {"python_function": flavour}}), encoding="utf-8")
    (folder / "requirements.txt").write_text(f"pairsift>={version('pairsift')}\n", encoding="utf-8")


class _Served:
    def __init__(self, folder: Path) -> None:
        self.classifier = load_model(folder)

    def predict(self, pairs: pd.DataFrame, params: dict[str, Any] | None = None) -> pd.DataFrame:
        return self.classifier.predict(pairs)


def _load_pyfunc(path: str) -> _Served:
    """MLflow's entry point."""
    return _Served(Path(path))
