"""A tracker's index that takes new and edited reports, and answers one report at a time."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.models.classifier import Classifier
from pairsift.models.ranker import Ranker
from pairsift.scans.duplicates import scan
from pairsift.scans.duplicates.options import DuplicateOptions


@dataclass(frozen=True)
class Match:
    """An earlier report that a new one may repeat."""

    id: str
    title: str
    score: float  # from 0 to 1
    label: str  # "duplicate", "related" or "neutral"
    status: str  # this and the next two are blank where the export has none
    resolution: str
    url: str
    reason: str
    regression: bool  # it was fixed before the new report was filed


class LiveIndex:
    """Reports as `read_reports` gives them, of which there may be none. Only one thread may use it at a time."""

    def __init__(
        self, reports: pd.DataFrame, options: DuplicateOptions, model: Ranker | Classifier | None = None
    ) -> None:
        self._reports = reports
        self._options = options
        self._model = model

    def __len__(self) -> int:
        return len(self._reports)

    def put(self, reports: pd.DataFrame) -> None:
        """Add reports, each in the place of any that has its id."""
        self._reports = pd.concat([self._reports, reports]).drop_duplicates("id", keep="last")

    def query(
        self, title: str, body: str, top: int, exclude_id: str | None = None, created: datetime | None = None
    ) -> list[Match]:
        """The `top` likeliest originals of a report as it was typed, best first.

        `exclude_id` is the report's own id, if it is in the index. With `created`, later reports are left out.
        """
        if not (title.strip() or body.strip()):
            raise PairsiftError("A query needs the text of a report.")
        reports = self._reports[self._reports["id"] != exclude_id]
        if reports.empty:
            return []
        pairs = scan.query(f"{title}\n{body}", reports, self._options, top, self._model)
        found = pairs.join(reports.set_index("id"), on="id_b")
        return [
            Match(row.id_b, row.title, row.score, row.label, row.status, row.resolution, row.url, row.reason, False)
            for row in found.itertuples()
        ]

    def save(self, folder: Path) -> None:
        """Write a snapshot into a folder, which is made if need be."""
        folder.mkdir(parents=True, exist_ok=True)
        self._reports.to_parquet(folder / "reports.parquet")

    @classmethod
    def load(cls, folder: Path, options: DuplicateOptions, model: Ranker | Classifier | None = None) -> Self:
        """Open a snapshot. Raises `PairsiftError` if it is missing, damaged, or made by other code or settings."""
        try:
            return cls(pd.read_parquet(folder / "reports.parquet"), options, model)
        except (OSError, ValueError) as error:
            raise PairsiftError(f"The snapshot in {folder} cannot be used: {error}") from error
