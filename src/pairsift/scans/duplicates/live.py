"""A tracker's index that takes new and edited reports, and answers one report at a time."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.markup import clean_report, clean_title
from pairsift.models.ranker import Adaptation
from pairsift.scans.duplicates.history import in_filing_order
from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.outcomes import possible_regressions
from pairsift.scans.duplicates.profiles import profile_reports
from pairsift.scans.duplicates.reasons import reasons
from pairsift.scans.duplicates.roots import NO_REPORT, Roots
from pairsift.scans.duplicates.scoring import Model, Scoring
from pairsift.scans.duplicates.search import ANY_TRACKER, Queries
from pairsift.scans.duplicates.snapshot import load_snapshot, save_snapshot

DAYS_AFTER_LATEST = 1.0  # when a report without a date counts as filed, however old the export is


@dataclass(frozen=True)
class Match:
    """An earlier report that a new one may repeat."""

    id: str
    title: str
    score: float  # from 0 to 1
    label: str  # "duplicate", "related" or "neutral"
    status: str  # this and the next two are blank where the export has none
    resolution: str
    url: str
    reason: str
    regression: bool  # it was fixed before the new report was filed


class LiveIndex:
    """Reports as `read_reports` gives them, of which there may be none. Only one thread may use it at a time."""

    def __init__(self, reports: pd.DataFrame, options: DuplicateOptions, model: Model = None) -> None:
        self._scoring = Scoring(options, model)
        self._index: Index | None = None
        self._adaptations: list[Adaptation] = []
        self._teaching_reports = 0
        self.put(reports)

    def __len__(self) -> int:
        return len(self._index.history) if self._index else 0

    def put(self, reports: pd.DataFrame) -> None:
        """Add reports, each in the place of any that has its id."""
        if reports.empty:
            return
        if self._index:
            index = self._index.with_reports(reports, self._scoring.encoder)
        else:
            index = Index.of(in_filing_order(reports.drop_duplicates("id", keep="last")), self._scoring.encoder)
        # The ranker adapts in steps, so most new links leave its weights as they are.
        is_adapted = len(self._scoring.teaching_reports(index)) == self._teaching_reports
        self._use(index, self._adaptations if is_adapted else self._scoring.adaptations(index, only_last=True))

    def query(
        self, title: str, body: str, top: int, exclude_id: str | None = None, created: datetime | None = None
    ) -> list[Match]:
        """The `top` likeliest originals of a report as it was typed, best first.

        `exclude_id` is the report's own id, if it is in the index. With `created`, later reports are left out.
        """
        draft = _draft(title, body, created)
        if not self._index:
            return []
        index, scoring = self._index, self._scoring
        own_rows = np.flatnonzero(index.history["id"] == exclude_id)
        own_row = int(own_rows[0]) if len(own_rows) else NO_REPORT
        queries = self._as_queries(index, draft, own_row)
        candidates = index.search.nearest(queries, max(scoring.options.candidates, top) + len(own_rows))
        statistics = index.statistics if len(own_rows) else index.statistics.plus(queries.profiles)
        table = index.features(queries, candidates.where(candidates.older != own_row), statistics)
        count = max(top, scoring.options.model_candidates)
        is_typed_line = bool(table["typed_line"].any())
        adaptations = [] if is_typed_line else self._adaptations  # links teach how whole reports repeat others
        best = scoring.best(scoring.with_link_feature(index, table), adaptations, self._roots, count, own_row)
        if scoring.pair_model:
            best = scoring.rescored(best, draft["text"].repeat(len(best)), index.history)
        else:
            thresholds = scoring.thresholds(len(self), is_typed_line)
            best = best.assign(label=thresholds.labels(best["score"]))
        return _matches(index, draft.set_axis(queries.position), best.head(top), queries.as_of[0])

    def save(self, folder: Path) -> None:
        """Write a snapshot into a folder, which is made if need be."""
        save_snapshot(folder, self._index, self._adaptations, self._scoring)

    @classmethod
    def load(cls, folder: Path, options: DuplicateOptions, model: Model = None) -> Self:
        """Open a snapshot. Raises `PairsiftError` if it is missing, damaged, or made by other code or settings."""
        live = cls(pd.DataFrame(), options, model)
        index, adaptations = load_snapshot(folder, live._scoring)
        if index:
            live._use(index, adaptations)
        return live

    def _use(self, index: Index, adaptations: list[Adaptation]) -> None:
        _ = index.search  # made now, so that no query waits for it
        self._roots = Roots(index.history, self._scoring.usable_links(index.history, index.links))
        self._teaching_reports = len(self._scoring.teaching_reports(index))
        self._index, self._adaptations = index, adaptations

    def _as_queries(self, index: Index, draft: pd.DataFrame, own_row: int) -> Queries:
        days = index.history["day"].to_numpy()
        day = as_of = (draft["created"][0] - index.history["created"].min()) / pd.Timedelta(days=1)
        position = int(np.searchsorted(days, day, side="right"))
        if np.isnan(day):
            day, as_of, position = days[-1] + DAYS_AFTER_LATEST, np.inf, len(days)
        elif own_row != NO_REPORT and days[own_row] == day:
            position = own_row
        profiles = profile_reports(draft, index.template, self._scoring.encoder, remember=False)
        times = np.array([position]), np.array([day]), np.array([as_of])
        return Queries(profiles, *times, np.array([ANY_TRACKER]), is_typed=own_row == NO_REPORT)


def _draft(title: str, body: str, created: datetime | None) -> pd.DataFrame:
    """One report, cleaned as the reader would."""
    title, body = clean_title(title), clean_report(body)
    if not (title or body):
        raise PairsiftError("A query needs the text of a report.")
    filed = pd.to_datetime([created], utc=True).tz_localize(None)
    return pd.DataFrame(
        {"id": "", "title": title, "body": body, "text": f"{title}\n{body}", "components": "", "created": filed}
    )


def _matches(index: Index, draft: pd.DataFrame, best: pd.DataFrame, as_of: float) -> list[Match]:
    originals = index.history.iloc[best["older"]]
    closed_before = index.closing_days[best["older"]] < as_of
    matches = originals[["id", "title", "status", "resolution", "url"]].assign(
        score=best["score"].array,
        label=best["label"].array,
        reason=reasons(draft, index.history, best),
        regression=possible_regressions(originals, closed_before, best["label"]),
    )
    return [Match(**fields) for fields in matches.to_dict("records")]
