"""CSV that a spreadsheet opens as text, never as formulas."""

from pathlib import Path

import pandas as pd

from pairsift.core.masking import mask_table
from pairsift.storage.files import replacing

# Text that already starts with apostrophes gets one more, so that `unguard` gives back exactly what was written.
_FORMULA_START = r"('*\s*[=+\-@\t\r])"


def guard(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each text cell that a spreadsheet would evaluate."""
    return table.replace(f"^{_FORMULA_START}", r"'\1", regex=True)


def unguard(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `guard`."""
    return table.replace(f"^'{_FORMULA_START}", r"\1", regex=True)


def write_csv(table: pd.DataFrame, path: Path, masked: bool = True) -> None:
    """Write a whole file or none, through `replacing`. Secrets are masked unless `masked` is false."""
    shown = guard(mask_table(table) if masked else table)
    is_ascii = all(str(cell).isascii() for name, cells in shown.items() for cell in [name, *cells.tolist()])
    encoding = "utf-8" if is_ascii else "utf-8-sig"  # without the byte order mark, Excel misreads accents
    with replacing(path) as draft:
        shown.to_csv(draft, index=False, lineterminator="\r\n", encoding=encoding, compression=None)
