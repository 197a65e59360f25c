"""People's decisions in the `reviewed_label` column of our own CSV files. They are kept by text, and never lost."""

from pathlib import Path

import pandas as pd

from pairsift.errors import PairsiftError
from pairsift.pairs import pair_keys
from pairsift.readers.options import ReadOptions
from pairsift.readers.tables import column_key, load_tables
from pairsift.reports.spreadsheet import unguard

MARK = "reviewed_label"
_NEEDED = ["text_a", "text_b", MARK]
_WRITTEN = [*_NEEDED, "id_a", "id_b", "label", "suggested_label", "score", "reason", "outcome"]


def read_sheet(path: Path) -> pd.DataFrame:
    """One of our CSV files, however a spreadsheet has saved it since."""
    table = load_tables([path], ReadOptions(), _WRITTEN)[0]
    ours = {column_key(name): name for name in _WRITTEN}
    names = [ours.get(column_key(name), name) for name in table.cells.columns]
    return unguard(table.cells.set_axis(names, axis=1))


def reviewed_rows(path: Path) -> pd.DataFrame:
    """The rows that a person has decided."""
    sheet = _earlier(path)
    return sheet[sheet[MARK].str.strip() != ""]


def with_earlier_marks(fresh: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The new rows that are not settled, then every row of the file at `path` in which a person has typed."""
    earlier = _earlier(path)
    typed = earlier.loc[:, [name == MARK or name not in _WRITTEN for name in earlier.columns]]
    kept = earlier[typed.map(str.strip).ne("").any(axis=1)]
    unsettled = fresh[~pair_keys(fresh, ordered=False).isin(pair_keys(kept, ordered=False))].assign(**{MARK: ""})
    return pd.concat([unsettled, kept]) if len(kept) else unsettled


def _earlier(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=_NEEDED, dtype=str)
    sheet = read_sheet(path)
    if not set(_NEEDED) <= set(sheet.columns) or sheet.columns.has_duplicates:
        raise PairsiftError(
            f"{path} needs the columns {', '.join(_NEEDED)}, and no name twice, for its marks to be kept. "
            "Restore them, move the file, or use another output folder."
        )
    return sheet
