"""Requirements from spreadsheets and documents, with their ids and without their headings."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pairsift.readers.layouts import Layout, Match
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import Reading, Tally, unique_ids
from pairsift.readers.tables import Table, load_tables

REQUIREMENTS = Layout(
    {
        "text": "text, requirement text, description, object text, requirement, requirements, statement",
        "id": "id, requirement id, req id, key",
        "section": "section, heading, chapter",
        "source": "document, dataset, doc, specification, spec",
    },
    ["text"],
)
load_document = None


def read_requirements(paths: Sequence[Path], options: ReadOptions) -> Reading:
    """One row per requirement: id, text, section, document, file."""
    return requirements_from(load_tables(paths, options, REQUIREMENTS.names, load_document), options)


def requirements_from(tables: Sequence[Table], options: ReadOptions, distinct_ids: bool = True) -> Reading:
    """`read_requirements` for tables that are already loaded."""
    tally = Tally("requirements")
    rows = pd.concat([_rows(match, tally) for match in REQUIREMENTS.select(tables, options)], ignore_index=True)
    if distinct_ids:
        rows["id"] = unique_ids(rows["id"], "row-" + (rows.index + 1).astype("str").to_series(index=rows.index))
    return tally.finish(rows)


def _rows(match: Match, tally: Tally) -> pd.DataFrame:
    tally.use(match)
    file = match.table.file
    rows = pd.DataFrame({role: match[role] for role in ("id", "text", "section")})
    rows = rows.assign(document=match["source"].replace("", file), file=file)
    return tally.drop(rows, rows["text"] == "", "without text")
