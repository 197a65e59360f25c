"""Where pairsift keeps its own files, and who may read them."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

LEDGER = ".pairsift"  # in an output folder; has an entry for each name that is ours
STAGES = "stages"
PARTIAL = ".partial-"  # starts the name of a folder of drafts
RESULTS = "results"  # the kind of cache entry that is a row of its database
KINDS = {
    RESULTS: "Vectors, scores, parses, generated texts and a language model's answers",
    "fits": "Snapshots of long fits",
    "indexes": "Trackers that were indexed for queries",
    "conversions": "Checkpoints in the form that this machine runs",
}


def cache_dir() -> Path:
    """Where computed results are kept. Deleting it costs only time."""
    return Path(os.environ.get("PAIRSIFT_CACHE") or user_cache_path("pairsift") / "results")


def resources_dir() -> Path:
    """Where downloaded language resources and converted checkpoints are kept."""
    return Path(os.environ.get("PAIRSIFT_RESOURCES") or user_cache_path("pairsift") / "resources")


def entry_folders() -> dict[Path, str]:
    """The folders whose entries count towards the cache's limit, each with its kind. An entry's name is a digest."""
    return {
        cache_dir() / "epochs": "fits",
        cache_dir() / "events": "fits",
        cache_dir() / "trackers": "indexes",
        resources_dir() / "converted": "conversions",
        resources_dir() / "generators": "conversions",
    }


def output_folder_of(path: Path) -> Path | None:
    """The nearest output folder above an absolute path."""
    return next((folder for folder in path.parents if (folder / LEDGER).is_dir()), None)


def is_internal(path: Path) -> bool:
    """Whether an absolute path is in a place that only pairsift writes to, and that may hold users' original text."""
    places = [cache_dir() / "epochs", cache_dir() / "written", resources_dir(), user_cache_path("pairsift")]
    if folder := output_folder_of(path):
        places += [folder / LEDGER, folder / STAGES]
    return any(path.is_relative_to(place.absolute()) for place in places)


def restrict_to_owner(path: Path) -> None:
    """Take away the group's and others' access to a file or folder, if it exists and is ours to change."""
    with suppress(FileNotFoundError, PermissionError):  # some network drives have no modes
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & 0o077:
            path.chmod(mode & ~0o077)


def create_private(path: Path) -> None:
    """Make sure that a file exists, and that only its owner can read it."""
    if not path.exists():
        path.touch(mode=0o600)
    restrict_to_owner(path)
