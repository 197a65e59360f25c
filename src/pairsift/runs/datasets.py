"""Kedro datasets for what no stock one stores, and what the hooks ask of any dataset."""

import dataclasses
import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints, is_typeddict

import numpy as np
import pandas as pd
from kedro.io import AbstractDataset
from kedro.utils import load_obj
from pydantic import TypeAdapter

from pairsift.storage.files import replacing

if TYPE_CHECKING:
    from pairsift.models.storage import SavedModel


def location(dataset: AbstractDataset | None) -> Path | None:
    """The file or folder of a dataset that has one. Kedro offers no public way to ask."""
    path = getattr(dataset, "_filepath", None)
    return Path(path) if path else None


def relocate(dataset: Any, path: Path) -> None:
    """Make a dataset save to, and load from, another file or folder."""
    dataset._filepath = type(dataset._filepath)(path.as_posix())


def declared(dataset: AbstractDataset | None, key: str) -> Any:
    """The value of `key` in the `metadata` of a dataset's catalog entry, if it has one."""
    metadata = getattr(dataset, "metadata", None) or {}
    return metadata.get(key)


class LocalDataset(AbstractDataset):
    """The base of datasets that are one local file or folder."""

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._filepath = Path(filepath)
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}

    def _exists(self) -> bool:
        return self._filepath.exists()


class ImageFolder(LocalDataset):
    """PNG images by name."""

    def load(self) -> dict[str, bytes]:
        return {file.stem: file.read_bytes() for file in sorted(self._filepath.iterdir()) if file.suffix == ".png"}

    def save(self, data: dict[str, bytes]) -> None:
        with replacing(self._filepath) as draft:
            draft.mkdir()
            for name, image in data.items():
                (draft / f"{name}.png").write_bytes(image)


class RecordFolder(LocalDataset):
    """The dataclass that `record` names, as a folder with a file for each field: Parquet, NumPy's format or JSON."""

    def __init__(self, filepath: str, record: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath, metadata)
        self._record = record

    def load(self) -> Any:
        record = load_obj(self._record)
        types = get_type_hints(record)
        return record(**{field.name: self._read(field.name, types[field.name]) for field in dataclasses.fields(record)})

    def _read(self, name: str, kind: Any) -> Any:
        if kind is pd.DataFrame:
            return pd.read_parquet(self._filepath / f"{name}.parquet")
        if kind is np.ndarray:
            return np.load(self._filepath / f"{name}.npy")
        value = json.loads((self._filepath / f"{name}.json").read_bytes())
        if is_typeddict(kind):  # JSON holds it as it is, and pydantic refuses one before Python 3.12
            return value
        return TypeAdapter(kind).validate_python(value)

    def save(self, data: Any) -> None:
        with replacing(self._filepath) as draft:
            draft.mkdir()
            for field in dataclasses.fields(data):
                value = getattr(data, field.name)
                if isinstance(value, pd.DataFrame):
                    value.to_parquet(draft / f"{field.name}.parquet")
                elif isinstance(value, np.ndarray):
                    np.save(draft / f"{field.name}.npy", value, allow_pickle=False)
                else:
                    plain = TypeAdapter(Any).dump_python(value)
                    text = json.dumps(plain, default=lambda numpy_value: numpy_value.tolist())
                    (draft / f"{field.name}.json").write_text(text, encoding="utf-8")


class ModelFolder(LocalDataset):
    """A saved model, which `mlflow.pyfunc` opens too if it labels pairs. A user's own files in its folder are kept."""

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath, metadata)
        self._home = Path(filepath)  # stays when a run relocates the dataset to a draft

    def load(self) -> "SavedModel":
        from pairsift.models.storage import load_model

        return load_model(self._filepath)

    def save(self, data: "SavedModel") -> None:
        from pairsift.models.classifier import Classifier
        from pairsift.models.storage import foreign_files, save_model
        from pairsift.serving import MLFLOW_FILES, add_mlflow_flavour

        with replacing(self._filepath) as draft:
            save_model(data, draft)
            if isinstance(data, Classifier):
                add_mlflow_flavour(draft)
            for name in foreign_files(self._home) - MLFLOW_FILES:
                if not (draft / name).exists():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(self._home / name, draft / name)
