"""Keeps a sheet in step with the marks that are made in the browser."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pairsift.core.errors import PairsiftError
from pairsift.review.sheet import Review
from pairsift.storage.files import file_stamp

QUIET_SECONDS = 1.0
log = logging.getLogger(__name__)


@contextmanager
def keeping_sheet_current(review: Review) -> Iterator[None]:
    """Write the sheet whenever marking pauses, and at the end. The marks are safe in the store in any case."""
    has_ended = threading.Event()
    writer = threading.Thread(target=_write_in_pauses, args=(review, has_ended), daemon=True)
    writer.start()
    try:
        yield
    finally:
        has_ended.set()
        writer.join()
        if fault := _catch_up(review):
            log.warning("The marks are saved, but %s will show them only after the next run: %s", review.sheet, fault)


def _write_in_pauses(review: Review, has_ended: threading.Event) -> None:
    written_for = None
    earlier_stamps = None
    while not has_ended.wait(QUIET_SECONDS):
        # A large sheet takes long to write, and one that has just changed may still be being saved.
        stamps = file_stamp(review.store.path), file_stamp(review.sheet)
        if stamps == earlier_stamps and stamps != written_for and not _catch_up(review):
            written_for = stamps
        earlier_stamps = stamps


def _catch_up(review: Review) -> str:
    """Write the sheet if it is behind. The result says why that failed, as when Excel holds the file."""
    try:
        if review.is_sheet_behind():
            review.write()
    except (PairsiftError, OSError) as error:
        return str(error)
    return ""
