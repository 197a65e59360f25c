"""A tracker's reports, ready to be searched and compared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.models.report_encoder import ReportEncoder
from pairsift.scans.duplicates.comparison import Weighted, compare
from pairsift.scans.duplicates.history import in_filing_order, links
from pairsift.scans.duplicates.outcomes import closing_days
from pairsift.scans.duplicates.profiles import Profiles, profile_reports, title_word_counts
from pairsift.scans.duplicates.search import ANY_TRACKER, GAP_OFFSET, Candidates, Queries, Search
from pairsift.scans.duplicates.statistics import Statistics
from pairsift.scans.duplicates.templates import line_counts, template_lines


@dataclass(frozen=True)
class Index:
    """At least one report."""

    history: pd.DataFrame  # from `in_filing_order`
    lines: sparse.csr_array  # these two are what the template is learnt from
    title_words: sparse.csr_array
    template: np.ndarray
    profiles: Profiles
    statistics: Statistics

    @classmethod
    def of(cls, history: pd.DataFrame, encoder: ReportEncoder) -> Self:
        lines = line_counts(history["body"].tolist())
        title_words = title_word_counts(history["title"].tolist())
        template = template_lines(lines, title_words)
        profiles = profile_reports(history, template, encoder)
        return cls(history, lines, title_words, template, profiles, Statistics.of(profiles))

    def with_reports(self, reports: pd.DataFrame, encoder: ReportEncoder) -> Self:
        """The index that `of` would make with these reports too, each in the place of any that has its id.

        Only they are profiled, and the earlier ones with a line that they make or unmake part of a template.
        """
        size = len(self.history)
        both = pd.concat([self.history, reports], ignore_index=True)
        latest = both.assign(row=both.index, place=both["id"].factorize()[0]).drop_duplicates("id", keep="last")
        history = in_filing_order(latest.sort_values("place").drop(columns="place"))
        rows = history.pop("row").to_numpy().copy()
        lines = sparse.vstack([self.lines, line_counts(reports["body"].tolist())], format="csr")[rows]
        title_words = sparse.vstack([self.title_words, title_word_counts(reports["title"].tolist())], format="csr")[
            rows
        ]
        template = template_lines(lines, title_words)

        is_fresh = rows >= size
        if len(changed_lines := np.setxor1d(template, self.template)):
            is_fresh |= lines[:, changed_lines].sum(axis=1) > 0
        fresh = profile_reports(history[is_fresh], template, encoder, remember=False)
        statistics = self.statistics.plus(fresh)
        if len(outdated := np.setdiff1d(np.arange(size), rows[~is_fresh])):
            statistics = statistics.plus(self.profiles.take(outdated), times=-1)
        rows[is_fresh] = size + np.arange(len(fresh))
        profiles = Profiles.joined([self.profiles, fresh]).take(rows)
        return type(self)(history, lines, title_words, template, profiles, statistics)

    @cached_property
    def search(self) -> Search:
        return Search(self.profiles, self.statistics, self.history["tracker"].factorize()[0], self.closing_days)

    @cached_property
    def closing_days(self) -> np.ndarray:
        return closing_days(self.history)

    @cached_property
    def links(self) -> pd.DataFrame:
        return links(self.history)

    def filed_queries(self, rows: np.ndarray, within_trackers: bool = False) -> Queries:
        """The index's own reports, each as it was filed."""
        day = self.history["day"].to_numpy()[rows]
        tracker = self.search.trackers[rows] if within_trackers else np.full(len(rows), ANY_TRACKER)
        return Queries(self.profiles.take(rows), rows, day, day, tracker)

    def features(self, queries: Queries, candidates: Candidates, statistics: Statistics | None = None) -> pd.DataFrame:
        """A row for each candidate, with the positions `newer` and `older`.

        `statistics` replace the index's own for a query that is not counted in those.
        """
        statistics = statistics or self.statistics
        query, older = candidates
        distinct, older_rows = np.unique(older, return_inverse=True)
        weighted_older = Weighted(self.profiles.take(distinct), statistics)
        features = compare(Weighted(queries.profiles, statistics), weighted_older, query, older_rows)
        days_apart = (queries.day[query] - self.history["day"].to_numpy()[older]).clip(min=0)
        was_closed = (self.closing_days[older] < queries.as_of[query]).astype(float)
        # Against the query's other candidates, so that it says nothing where all are open or no state is known.
        closed = was_closed - pd.Series(was_closed).groupby(query).transform("mean").to_numpy()
        features |= {
            "hours": np.log1p(24 * days_apart),
            "days": np.log1p(days_apart),
            "years": np.log1p(days_apart / 365),
            "reports_between": np.log(queries.position[query] - older + GAP_OFFSET),
            "tracker_size": np.full(len(query), np.log(statistics.reports + GAP_OFFSET)),
            "typed_line": features["title_only"] & queries.is_typed,
            "closed": closed,
            "closed_by_age": closed * np.log1p(days_apart),  # age says less of a report that is still open
        }
        columns = {name: values.astype(np.float32) for name, values in features.items()}
        return pd.DataFrame({"newer": queries.position[query], "older": older, **columns})
