"""Kedro datasets for the CSV files that people open, and type in."""

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.review.marks import reviewed_rows
from pairsift.review.sheet import Review
from pairsift.runs.datasets import LocalDataset
from pairsift.storage.spreadsheet import unguard, write_csv


class Sheet(LocalDataset):
    """A CSV file for a spreadsheet, with secrets masked. A version that somebody has changed is kept."""

    def check(self) -> None:
        """Raise now if saving would fail later."""
        if self._filepath.is_dir():
            raise PairsiftError(f"{self._filepath} is a folder. Move it, or use another output folder.")

    def load(self) -> pd.DataFrame:
        return unguard(pd.read_csv(self._filepath, dtype=str, keep_default_na=False))

    def save(self, data: pd.DataFrame) -> None:
        write_csv(data, self._filepath)


class OptionalSheet(Sheet):
    """A sheet that only some runs fill. The others leave the file as it is, or absent."""

    def save(self, data: pd.DataFrame) -> None:
        if len(data):
            super().save(data)


class ReviewSheet(Sheet):
    """A CSV file of pairs in which a person fills `reviewed_label`. It loads as their marks, and saving keeps them."""

    def check(self) -> None:
        super().check()
        Review(self._filepath).check()

    def load(self) -> pd.DataFrame:
        return reviewed_rows(self._filepath)

    def save(self, data: pd.DataFrame) -> None:
        Review(self._filepath).write(data)
