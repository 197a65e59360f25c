"""Language resources that PyPI does not carry: use an installed copy, or fetch one from conda-forge, once."""

import asyncio
import functools
import importlib.util
import logging
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from filelock import FileLock

from pairsift.core.errors import PairsiftError
from pairsift.storage.files import file_digest, replacing
from pairsift.storage.limit import format_size
from pairsift.storage.locations import PARTIAL, resources_dir
from pairsift.storage.pruning import use

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

CHANNEL = "conda-forge"
_NLTK_DATA = "nltk_data"
log = logging.getLogger(__name__)


@functools.cache
def spacy_pipeline(name: str = "en_core_web_sm", exclude: tuple[str, ...] = ("ner",)) -> "Language":
    """One of spaCy's English pipelines, loaded once per process, without the components in `exclude`."""
    import spacy

    return spacy.load(spacy_source(name), exclude=exclude)


def spacy_source(name: str) -> str | Path:
    """The name of a spaCy pipeline if it is installed, or else the folder that it is downloaded to."""
    if importlib.util.find_spec(name):
        return name
    return _fetched(name, f"spacy-model-{name} 3.8.*", kept=rf"site-packages/{name}/{name}-[^/]+/(.+)")


def nltk_resource(name: str) -> Path:
    """The folder of `corpora/wordnet` or `models/word2vec_sample`."""
    import nltk.data

    for root in nltk.data.path:
        if (Path(root) / name).is_dir():
            return Path(root) / name
    kept = r".*/((?:corpora/wordnet|models/word2vec_sample)/.+)"
    return _fetched(_NLTK_DATA, f"{_NLTK_DATA} ==2019.07.04", kept) / name


def downloaded_resources() -> list[Path]:
    """The folders of the language resources that have been downloaded."""
    folders = [*sorted(resources_dir().glob("en_core_web_*")), resources_dir() / _NLTK_DATA]
    return [folder for folder in folders if folder.is_dir()]


def announce_download(name: str, size: int) -> None:
    """Say how many bytes are about to be downloaded. As a warning, it shows even where no logging is set up."""
    log.warning("Downloading %s (%s), once", name, format_size(size))


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """`folder`, which if it is missing one process writes whole, by calling `make` with a draft's path."""
    use(folder)
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            for leftover in folder.parent.glob(f"{PARTIAL}{folder.name}-*"):  # of an attempt that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            with replacing(folder) as draft:
                make(draft)
    return folder


def _fetched(name: str, spec: str, kept: str) -> Path:
    """The folder of a resource, which if it is missing is filled from the conda package of `spec`.

    Only the files whose paths match the pattern `kept` are unpacked, each at the path that its group captures.
    """

    def fetch(draft: Path) -> None:
        with tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
            archive = _run(_download(name, spec, Path(scratch)))
            log.info("Unpacking %s into %s", name, resources_dir())
            _run(_unpack(archive, re.compile(kept), draft))

    return made_once(resources_dir() / name, fetch)


def _run(work: Coroutine[None, None, Result]) -> Result:
    """Run in a thread of its own, because a notebook already runs an event loop."""
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    finally:
        time.sleep(0.2)  # Python aborts if it exits while rattler's threads are still handing back a result


async def _download(name: str, spec: str, folder: Path) -> Path:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_path

    channel = os.environ.get("PAIRSIFT_CHANNEL", CHANNEL)
    try:
        found = await Gateway().query([channel], ["noarch"], [spec], recursive=False)
        releases = [record for records in found for record in records]
        latest = max(releases, key=lambda record: record.version)
        announce_download(name, latest.size or 0)
        archive = folder / Path(latest.file_name).name
        await download_to_path(Client(), latest.url, archive)
    except Exception as error:  # rattler's errors share no base class
        raise PairsiftError(f"Cannot download {spec} from {channel}; the first run needs a network: {error}") from error
    if latest.sha256 and file_digest(archive) != latest.sha256.hex():
        raise PairsiftError(f"The download of {spec} from {channel} does not match its SHA-256. Try again.")
    return archive


async def _unpack(archive: Path, kept: re.Pattern[str], folder: Path) -> None:
    from rattler.package_streaming import PackageArchive

    package = await PackageArchive.from_path(archive)
    async for entry in package.stream():
        wanted = kept.fullmatch(entry.name)
        if not wanted or not entry.is_file:
            continue
        file = folder / wanted[1]
        if not file.resolve().is_relative_to(folder.resolve()):
            raise PairsiftError(f"The package {archive.name} has a file outside its folder: {entry.name}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(await entry.read())
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)  # NLTK refuses files that the group may write
