"""A review in the browser: which pairs come next, and the marks that are made on them."""

import logging
import threading
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.review.open_scan import OpenScan
from pairsift.review.ranking import Pair, Progress, merged_cells, rank
from pairsift.review.rows import Row, pair_key
from pairsift.review.sheet import Review
from pairsift.review.store import PAGE
from pairsift.storage.files import file_stamp

UPCOMING = 10  # open pairs that each list offers, beside those that were skipped
log = logging.getLogger(__name__)


class ChangedElsewhere(PairsiftError):
    """The page showed something that another tab, a spreadsheet or a rerun has changed since."""


class ReviewSession:
    """The review of one output folder. Any number of threads may use it, and it follows reruns into the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.review = Review(folder / "pairs.csv")
        self._lock = threading.Lock()
        self._scan_stamp: object = None
        self._open_scan()
        self._made_from: object = None  # what `_progress` was made from
        self._length = UPCOMING
        self._offered: dict[str, Row] = {}  # a pair can be marked for as long as a page may show it

    def progress(self, skipped: int = 0) -> Progress:
        """The present state. Each list of open pairs goes on beyond the number that a page has `skipped`."""
        with self._lock:
            self._follow_rerun()
            self._length = max(self._length, UPCOMING + skipped)
            entries = self.review.entries()
            if self._made_from != (self._scan_stamp, self._length, entries):
                self._progress = rank(self.scan, entries, self.review.store.history(), self._length)
                self._made_from = (self._scan_stamp, self._length, entries)
                self._offered |= {key: pair.row for key, pair in self._progress.pairs().items()}
            return self._progress

    def pair(self, key: str) -> Pair:
        """The pair with this key, even if it has dropped out of the lists since it was offered."""
        return self.progress().pairs().get(key) or Pair(self._offered_row(key))

    def mark(self, key: str, column: str, text: str, seen: str) -> None:
        """Store one cell of a pair, which is on the disk when this returns. An empty text clears it.

        `seen` is what the page showed in the cell. If somebody has typed something else since, nothing is stored.
        """
        row = self._offered_row(key)
        with self.review.store.locked():
            entries = [entry for entry in self.review.entries() if _is_same_pair(entry.row, row)]
            present = merged_cells(entries).get(column, "")
            if present not in (seen, text):
                change = f"changed to “{present}”" if present else "cleared"
                raise ChangedElsewhere(f"Meanwhile, it was {change} in another tab or in the sheet.")
            for marked_row in [entry.row for entry in entries] or [row]:
                self.review.mark(marked_row, {column: text}, PAGE)

    def was_marked(self, key: str, mark: str) -> bool:
        """Whether a pair has ever had this mark. An undo may bring back whatever was typed in the sheet."""
        row = self._offered_row(key)
        return any(entry.label == mark and _is_same_pair(entry.row, row) for entry in self.review.store.history())

    def _offered_row(self, key: str) -> Row:
        if key not in self._offered:
            self.progress()  # the page may be older than this server
        if key not in self._offered:
            raise ChangedElsewhere("This pair is not among the scan's any more. Reload the page.")
        return self._offered[key]

    def _open_scan(self) -> None:
        stamp = file_stamp(self.folder / "report.html")
        self.scan = OpenScan(self.folder, self.review.findings())
        self._scan_stamp = stamp

    def _follow_rerun(self) -> None:
        """A run replaces its report last, and only if it has succeeded."""
        if file_stamp(self.folder / "report.html") != self._scan_stamp:
            try:
                self._open_scan()
            except (PairsiftError, OSError, ValueError) as error:  # yet another run may be under way
                log.debug("The new scan cannot be opened yet: %s", error)


def _is_same_pair(one: Row, other: Row) -> bool:
    """Rows with the same two texts are one pair, whatever their ids."""
    return one.key == other.key or pair_key(one.digests) == pair_key(other.digests)
