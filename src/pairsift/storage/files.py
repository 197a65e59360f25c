"""Writes that appear whole or not at all, and that never cost anybody their changes."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pairsift.storage.locations import PARTIAL, is_internal, output_folder_of, restrict_to_owner
from pairsift.storage.versions import file_digest, keep_if_changed, record_written, was_written

__all__ = ["file_digest", "file_stamp", "replacing"]


def file_stamp(path: Path) -> tuple[int, ...]:
    """Something that changes whenever a file is written or replaced. It is empty if there is no file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder; on success it takes the place of `target`.

    A file that pairsift did not write, or that has changed since, is copied first. The target keeps its mode and its
    links. Files in the cache and in an output folder's `stages/` are replaced freely, and only their owner reads them.
    """
    target = Path(os.path.abspath(target))  # noqa: PTH100  # unlike `resolve`, this leaves links as they are
    is_device = target.exists() and not target.is_file() and not target.is_dir()  # such as /dev/stdout
    destination = target.resolve()
    if not is_device:
        destination.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f"{PARTIAL}{target.name}-", dir=None if is_device else destination.parent))
    try:
        draft = scratch / destination.name
        yield draft
        if is_device:
            target.write_bytes(draft.read_bytes())
        elif draft.is_dir():
            _replace_folder(draft, target)
        elif _is_draft(target):
            draft.replace(destination)
        elif is_internal(target):
            restrict_to_owner(draft)
            draft.replace(destination)
        else:
            keep_if_changed(target, draft)
            _replace_file(draft, destination)
            record_written(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _replace_file(draft: Path, destination: Path) -> None:
    if destination.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(destination))
    if destination.exists() and destination.stat().st_nlink > 1:
        _overwrite(draft, destination)  # a rename would leave its other names with the old content
    else:
        _copy_permissions(destination, draft)
        draft.replace(destination)


def _overwrite(draft: Path, destination: Path) -> None:
    """Write into the file itself. It grows first, so that a full disk leaves the old content whole."""
    content, old_size = draft.read_bytes(), destination.stat().st_size
    try:
        with destination.open("ab") as stream:
            stream.write(content[old_size:])
    except OSError:
        os.truncate(destination, old_size)
        raise
    with destination.open("r+b") as stream:
        stream.write(content[:old_size])
        stream.truncate(len(content))


def _replace_folder(draft: Path, target: Path) -> None:
    """Of the old folder's files, those that pairsift wrote are kept if changed. The caller carries over any others."""
    destination = target.resolve()
    has_receipts = output_folder_of(target) is not None and not is_internal(target) and not _is_draft(target)
    if destination.is_dir():
        for file in _files_in(target) if has_receipts else []:
            if was_written(file):
                keep_if_changed(file, draft / file.relative_to(target))
        for path in [*draft.rglob("*"), draft]:
            _copy_permissions(destination / path.relative_to(draft), path)
        destination.rename(draft.with_name(f"{draft.name}.replaced"))  # a rename cannot overwrite a folder
    draft.replace(destination)
    for file in _files_in(target) if has_receipts else []:
        record_written(file)


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _is_draft(path: Path) -> bool:
    """Whether a path is itself in a folder of drafts, from which it will be moved into place."""
    return any(part.startswith(PARTIAL) for part in path.parts)


def _copy_permissions(old: Path, new: Path) -> None:
    if not old.exists():
        return
    with suppress(PermissionError):  # only a group's members may give it a file, and some drives have no modes
        shutil.copymode(old, new)
        if hasattr(os, "chown"):
            os.chown(new, -1, old.stat().st_gid)
