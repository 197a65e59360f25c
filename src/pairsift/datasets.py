"""Kedro datasets that are written whole or not at all, and that load as None while they do not exist."""

import json
import shutil
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets.json import JSONDataset
from kedro_datasets.pandas import ParquetDataset
from kedro_datasets.text import TextDataset

from pairsift import reviewing
from pairsift.files import replacing
from pairsift.reports.spreadsheet import write_csv


class WholeParquet(ParquetDataset):
    def load(self) -> Any:
        return super().load() if self.exists() else None

    def save(self, data: pd.DataFrame) -> None:
        with replacing(Path(self._filepath)) as draft:
            ParquetDataset(filepath=draft.as_posix(), save_args={"index": False}).save(data)


class WholeJSON(JSONDataset):
    def load(self) -> Any:
        return super().load() if self.exists() else None

    def save(self, data: Any) -> None:
        with replacing(Path(self._filepath)) as draft:
            JSONDataset(filepath=draft.as_posix()).save(data)


class WholeText(TextDataset):
    def save(self, data: str) -> None:
        with replacing(Path(self._filepath)) as draft:
            draft.write_text(data, encoding="utf-8")


class _Local(AbstractDataset):
    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._filepath = Path(filepath)
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}

    def _exists(self) -> bool:
        return self._filepath.exists()


class JSONFolder(_Local):
    """Each JSON file of a folder, by its name."""

    def load(self) -> dict[str, Any]:
        return {file.stem: json.loads(file.read_bytes()) for file in self._filepath.glob("*.json")}

    def save(self, data: Any) -> None:
        raise NotImplementedError("each file is a dataset of its own")


class ImageFolder(_Local):
    """PNG images by name."""

    def load(self) -> dict[str, bytes]:
        return {file.stem: file.read_bytes() for file in sorted(self._filepath.glob("*.png"))}

    def save(self, data: dict[str, bytes]) -> None:
        with replacing(self._filepath) as draft:
            draft.mkdir()
            for name, image in data.items():
                (draft / f"{name}.png").write_bytes(image)


class Sheet(_Local):
    """A CSV file for a spreadsheet."""

    def check(self) -> None:
        """Raise if saving would lose a person's work."""
        reviewing.refuse_marked(self._filepath)

    def load(self) -> pd.DataFrame:
        return reviewing.read_sheet(self._filepath)

    def save(self, data: pd.DataFrame) -> None:
        self.check()
        write_csv(data, self._filepath)


class ReviewSheet(Sheet):
    """A CSV file of pairs in which a person fills `reviewed_label`. It loads as their rows, and saving keeps them."""

    def check(self) -> None:
        self.load()

    def load(self) -> pd.DataFrame:
        return reviewing.reviewed_rows(self._filepath)

    def save(self, data: pd.DataFrame | Literal[False]) -> None:
        if data is not False:  # Kedro cannot pass None for "leave it"
            reviewing.write_for_review(data, self._filepath)


class ModelFolder(_Local):
    """A model that both `pairsift.load` and `mlflow.pyfunc` open. Saving `False` writes nothing."""

    def load(self) -> Any:
        from pairsift.models.storage import load_model

        return load_model(self._filepath)

    def save(self, data: Any) -> None:
        from pairsift.models.storage import foreign_files, save_model
        from pairsift.serving import MLFLOW_FILES, add_mlflow_flavour

        if data is False:
            return
        with replacing(self._filepath) as draft:
            save_model(data, draft)
            add_mlflow_flavour(draft)
            for name in foreign_files(self._filepath) - MLFLOW_FILES:
                if not (draft / name).exists():
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(self._filepath / name, draft / name)
