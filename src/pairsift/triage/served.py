"""A served tracker has two sources, the export that it starts with and the reports that are posted to it."""

import logging
import time
from collections.abc import Sequence, Set
from pathlib import Path

from pydantic import BaseModel

from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.readers.sources import expand
from pairsift.triage.exports import export_digest
from pairsift.triage.reports import Report, from_table
from pairsift.triage.store import ReportStore
from pairsift.triage.tracker import Tracker

log = logging.getLogger(__name__)


class _Posting(BaseModel):
    """The note on a report that was posted."""

    time: float  # of the last post
    exported: Report | None  # what the last export said of it


def post_report(tracker: Tracker, report: Report, fields: Set[str]) -> bool:
    """Add a report or, if its id is known, replace these `fields` of it. Return whether it is new."""
    with tracker.lock:
        known = tracker.store.get(report.id)
        posting = _posting(tracker.store, report.id)
        if known:
            report = known.updated(report, fields)
        elif report.created is None:  # today's date would make every report of an old export look older
            report = report.model_copy(update={"created": tracker.store.latest_date()})
        note = _Posting(time=time.time(), exported=posting.exported if posting else known)
        tracker.put(report, [(_note_name(report.id), note.model_dump_json())])
    return known is None


def take_export(store: ReportStore, paths: Sequence[Path], options: ReadOptions) -> None:
    """Make the store hold these files' reports, and every report that was ever posted."""
    version = export_digest(paths, options)
    if store.note("export") == version:
        return
    saved_at = max(file.stat().st_mtime for file in expand(paths))
    exported = from_table(read_reports(paths, options).table)
    absent = store.digests().keys() - {report.id for report in exported}
    dropped = [report_id for report_id in absent if _posting(store, report_id) is None]
    with store.transaction():
        for report_id in dropped:
            store.remove(report_id)
        for report in exported:
            _take_exported(store, report, saved_at)
        store.set_note("export", version)
    if dropped:
        log.warning(f"{len(dropped):,} reports of the last export are not in this one, and have left the index.")


def _take_exported(store: ReportStore, exported: Report, saved_at: float) -> None:
    """Of a posted report, an export overrules only the fields of which it has news, and only if it is the later."""
    posting = _posting(store, exported.id)
    posted = store.get(exported.id) if posting else None
    if posting is None or posted is None:
        store.put([exported])
        return
    blank = Report(id=exported.id)
    news = exported.differences(posting.exported or blank)
    if saved_at < posting.time:
        news -= posted.differences(blank)
    store.put([posted.updated(exported, news)])
    store.set_note(_note_name(exported.id), _Posting(time=posting.time, exported=exported).model_dump_json())


def _posting(store: ReportStore, report_id: str) -> _Posting | None:
    note = store.note(_note_name(report_id))
    return _Posting.model_validate_json(note) if note else None


def _note_name(report_id: str) -> str:
    return f"posted {report_id}"
