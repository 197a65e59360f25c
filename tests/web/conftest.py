import shutil
from contextlib import ExitStack

import pytest

import pairsift
from pairsift.web.server.review import review_app

UNTRACKED = {"tracking.enabled": False}


@pytest.fixture(scope="session")
def scan_conflicts(samples):
    def scan(folder, file=samples / "requirements.csv"):
        return pairsift.find_conflicts(file, folder, **UNTRACKED)

    return scan


@pytest.fixture(scope="session")
def first_scan(scan_conflicts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scan") / "out"
    scan_conflicts(folder)
    return folder


@pytest.fixture
def folder(first_scan, tmp_path):
    """The output folder of a scan of the sample specification."""
    return shutil.copytree(first_scan, tmp_path / "out")


@pytest.fixture
def reviewing(running):
    """Start a review of a folder, and give its address."""
    with ExitStack() as stack:
        yield lambda folder: stack.enter_context(running(stack.enter_context(review_app(folder))))
