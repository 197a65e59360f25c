"""Tell a reviewer's marks from other labelled pairs, since they are trained on in another way."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pairsift.core.errors import PairsiftError
from pairsift.readers.sources import WORKBOOKS
from pairsift.review.parsing import read_review_sheet
from pairsift.review.rows import TEXTS

_SHEET_SUFFIXES = {".csv", ".tsv", ".txt", *WORKBOOKS}


def asks_for_correction(files: Sequence[Path], task: str, settings: Mapping[str, Any]) -> bool:
    """Whether training is on a reviewer's marks alone, with no setting that calls for the whole chain."""
    given = {name for name, value in settings.items() if value}
    names_labels = "read.label_column" in given or "label_column" in (settings.get("read") or {})
    if task == "stories" or names_labels or given & {"models", "preset"}:
        return False
    return bool(files) and all(map(_is_scan_sheet, files))


def _is_scan_sheet(file: Path) -> bool:
    """Whether a file is a scan's sheet of pairs to mark, or a copy of one. A training run's flagged.csv is not."""
    if not file.is_file() or file.suffix.lower() not in _SHEET_SUFFIXES:
        return False
    if file.suffix.lower() not in WORKBOOKS and b"reviewed" not in file.read_bytes().replace(b"\0", b"").lower():
        return False
    try:
        sheet = read_review_sheet(file)
    except PairsiftError:  # the readers of labelled pairs will name the fault
        return False
    return sheet is not None and set(TEXTS) <= set(sheet.columns) and "suggested_label" not in sheet.columns
