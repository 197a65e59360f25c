from importlib.resources import files
from pathlib import Path

import pytest

from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports


@pytest.fixture(scope="session")
def reading():
    return read_reports([Path(str(files("pairsift") / "samples/tracker.csv"))], ReadOptions())


@pytest.fixture(scope="session")
def reports(reading):
    return reading.table
