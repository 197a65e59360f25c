"""Single reports, cleaned by the reader that cleans an export's."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from pairsift.readers.layouts import tidy
from pairsift.readers.options import ReadOptions
from pairsift.readers.records import Record, flat_table
from pairsift.readers.reports import reports_from
from pairsift.readers.tables import Table

_DATES = ("created", "closed")


class Report(BaseModel):
    """A row of `read_reports`. The text is cleaned but not masked, and the dates are naive UTC times."""

    model_config = ConfigDict(frozen=True)

    id: str
    title: str = ""
    body: str = ""
    created: datetime | None = None
    components: str = ""
    duplicates: str = ""
    tracker: str = ""
    status: str = ""
    resolution: str = ""
    closed: datetime | None = None
    url: str = ""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"

    def updated(self, source: "Report", fields: Iterable[str]) -> "Report":
        """A copy that has the `source`'s values in these fields."""
        return self.model_copy(update={name: getattr(source, name) for name in fields})

    def differences(self, other: "Report") -> set[str]:
        """The names of the fields in which two reports differ."""
        return {name for name, value in self if value != getattr(other, name)}


def read_records(records: Sequence[Record]) -> list[Report]:
    """Reports from JSON objects with an `id`, a `title` and a `body`. Those that have no text are left out."""
    cells = flat_table(records)
    if cells.empty or tidy(cells["title"] + cells["body"]).eq("").all():
        return []
    table = Table("the report", "", Path(), cells, headed=True, unit="record")
    return from_table(reports_from([table], ReadOptions()).table.assign(tracker=""))


def from_table(table: pd.DataFrame) -> list[Report]:
    """The rows of a table from `read_reports`."""
    rows = table.astype(object).where(table.notna(), None)
    return [Report.model_validate(row) for row in rows.to_dict("records")]


def as_table(reports: Iterable[Report]) -> pd.DataFrame:
    """A table like that of `read_reports`."""
    types = {name: "datetime64[us]" if name in _DATES else "str" for name in Report.model_fields}
    return pd.DataFrame([report.model_dump() for report in reports], columns=list(types)).astype(types)
