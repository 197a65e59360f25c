"""Single reports, cleaned by the reader that cleans an export's."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from pairsift.readers.dates import read_dates
from pairsift.readers.layouts import Match, tidy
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
    return from_table(reports_from([_unnamed(cells)], ReadOptions()).table)


def read_date(text: str) -> datetime | None:
    """A date in any spelling that an export may use; None if it is blank. One that is ambiguous is an error."""
    match = Match(_unnamed(flat_table([{"date": text}])), {"date": "date"})
    [date] = read_dates(match, date_format=None)
    return None if pd.isna(date) else date.to_pydatetime(warn=False)


def from_table(table: pd.DataFrame) -> list[Report]:
    """The rows of a table from `read_reports`."""
    rows = table.astype(object).where(table.notna(), None)
    return [Report.model_validate(row) for row in rows.to_dict("records")]


def as_table(reports: Iterable[Report]) -> pd.DataFrame:
    """A table like that of `read_reports`."""
    types = {name: "datetime64[us]" if name in _DATES else "str" for name in Report.model_fields}
    return pd.DataFrame([report.model_dump() for report in reports], columns=list(types)).astype(types)


def _unnamed(cells: pd.DataFrame) -> Table:
    return Table(file="", sheet="", origin=Path(), cells=cells, headed=True, unit="record")
