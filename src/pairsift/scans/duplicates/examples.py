"""What a ranker learns from: queries of several kinds, with their candidates' features and what is known of each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pairsift.models.report_encoder import ReportEncoder
from pairsift.scans.duplicates.history import duplicated_before, in_filing_order, is_linked, joined_groups, links
from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.planting import (
    sample_tracker,
    with_drawn_closing_dates,
    with_planted_reports,
    without_outcomes,
)
from pairsift.scans.duplicates.profiles import profile_reports
from pairsift.scans.duplicates.search import Queries

NOT_FEATURES = [
    *["tracker", "kind", "query", "newer", "older"],
    *["weight", "ranking_weight", "link_rate", "same_bug", "certain", "linked"],
]
DUPLICATE_SHARE = 0.15  # of a tracker's reports are taken to repeat an earlier one, linked or not
LINK_RATES = (0.25, 0.9)  # at least and at most
MOST_UNLINKED = 1000  # queries of a tracker that have no link; each then stands for several
MOST_DUPLICATE_ODDS = 1 / 3  # in a tracker with more duplicates than this, the other reports count for more
LATE_LINES = 2 / 3  # of one-line queries are asked some time after their report was filed
JUDGED_WEIGHT = 3.0
SAMPLE_SIZES = (10, 15, 20, 20, 30, 30, 50, 50, 100, 200, 400)


class Kind(NamedTuple):
    """How much a kind of query counts."""

    weight: float
    ranking_weight: float  # for the linear model, which learns only from real queries in real trackers
    least_link_rate: float = 0


KINDS = {
    "filed": Kind(1, 1),  # a report as it was filed
    "read": Kind(1, 0),  # one without a link, whose best candidate somebody has read: an easy case for a ranking
    "redated": Kind(0.4, 0.4),  # the tracker without its closing dates, or with drawn ones if it has none
    "line": Kind(0.7, 0.3, 0.5),  # its title, typed as a query
    "stranger": Kind(1, 0),  # a title from another tracker, typed as a query
    "titles": Kind(0.3, 0),  # the tracker without its descriptions
    "planted": Kind(1.5, 0),  # copies and look-alikes
    "sample": Kind(0.5, 0, 0.7),  # a small tracker, with copies and look-alikes too
}


def tracker_examples(
    reports: pd.DataFrame, judged: pd.DataFrame, other_titles: pd.Series, encoder: ReportEncoder, count: int, seed: int
) -> pd.DataFrame:
    """A row for each of `count` candidates of each query, with its features and these columns.

    `query` numbers the queries, and `kind` is one of KINDS. `same_bug` is true for a known duplicate, and `linked` if a
    direct link says so. Unless a pair is `certain`, a duplicate is known only with the chance `link_rate`.
    `judged` has `id_a` (the newer), `id_b` and `label` for pairs that somebody has read, in this tracker or others.
    `other_titles` are from other trackers, and there may be none.
    """
    rng = np.random.default_rng(seed)
    history = in_filing_order(reports)
    known = links(history)
    history = history.assign(group=joined_groups(known, len(history)), source=-1)
    index = Index.of(history, encoder)
    filed = _with_judged(_filed(index, count, rng, MOST_UNLINKED), index, judged, count)
    filed = filed.assign(linked=is_linked(filed, known), duplicated_before=duplicated_before(filed, known))
    is_only_read = filed.groupby("newer")["certain"].transform("any") & ~filed["newer"].isin(known["newer"])
    redated = without_outcomes(history) if history["closed"].notna().any() else with_drawn_closing_dates(history, rng)
    planted = Index.of(with_planted_reports(history, rng), encoder)
    parts = [
        ("filed", filed[~is_only_read]),
        ("read", filed[is_only_read]),
        ("redated", _filed(replace(index, history=redated), count, rng, MOST_UNLINKED // 4)),
        ("line", _lines(index, encoder, count, rng)),
        ("titles", _filed(Index.of(history.assign(body=""), encoder), count, rng, MOST_UNLINKED // 4)),
        ("planted", _labelled(planted, np.flatnonzero(planted.history["source"] >= 0), count)),
    ]
    for size in (size for size in SAMPLE_SIZES if size < len(history)):
        sample = Index.of(with_planted_reports(sample_tracker(history, size, rng), rng), encoder)
        parts.append(("sample", _filed(sample, count, rng, most_unlinked=40)))
    if len(other_titles):
        titles = other_titles.sample(min(len(known), len(other_titles)), random_state=rng)
        parts.append(("stranger", _strangers(index, titles, encoder, count, rng)))

    link_rate = np.clip(known["newer"].nunique() / len(history) / DUPLICATE_SHARE, *LINK_RATES)
    tables = []
    for number, (name, part) in enumerate(parts):
        kind = KINDS[name]
        part = part.assign(kind=name, query=number, weight=kind.weight * part["weight"])
        tables.append(part.assign(ranking_weight=kind.ranking_weight, link_rate=max(link_rate, kind.least_link_rate)))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(query=table.groupby(["query", "newer"], sort=False).ngroup())


def with_some_links_hidden(examples: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Many exports have no links, so half of the queries are learnt without those of earlier reports."""
    queries = examples["query"].to_numpy()
    is_shown = np.random.default_rng(seed).random(queries.max() + 1) < 0.5
    return examples.assign(duplicated_before=examples["duplicated_before"] * is_shown[queries])


def _filed(index: Index, count: int, rng: np.random.Generator, most_unlinked: int) -> pd.DataFrame:
    """Every report of which something is known, and a sample of the others."""
    is_known = index.history.duplicated("group") | (index.history["source"] >= 0)
    others = np.flatnonzero(~is_known)
    sample = rng.permutation(others)[:most_unlinked]
    table = _labelled(index, np.union1d(np.flatnonzero(is_known), sample), count)
    linked = (is_known & (index.history["source"] < 0)).sum()
    others_count_as = max(len(others), linked / MOST_DUPLICATE_ODDS)
    return table.assign(weight=np.where(table["newer"].isin(sample), others_count_as / len(sample), 1))


def _with_judged(filed: pd.DataFrame, index: Index, judged: pd.DataFrame, count: int) -> pd.DataFrame:
    """Links cannot show which close pairs are no duplicates, such as two faults that one person filed in a row."""
    ids = pd.Index(index.history["id"])
    pairs = judged.assign(newer=ids.get_indexer(judged["id_a"]), older=ids.get_indexer(judged["id_b"]))
    pairs = pairs[(pairs["older"] >= 0) & (pairs["newer"] > pairs["older"])]
    if pairs.empty:
        return filed
    read = _labelled(index, np.unique(pairs["newer"]), count).assign(weight=JUDGED_WEIGHT)
    read["certain"] = is_linked(read, pairs[["newer", "older"]])
    read["same_bug"] |= is_linked(read, pairs.loc[pairs["label"] == "duplicate", ["newer", "older"]])
    return pd.concat([filed[~filed["newer"].isin(pairs["newer"])], read], ignore_index=True)


def _lines(index: Index, encoder: ReportEncoder, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Titles as one-line queries. Such a query may mean a report of any age."""
    history = index.history
    linked = np.flatnonzero(history.duplicated("group"))
    unlinked = rng.permutation(np.flatnonzero(~history.duplicated("group", keep=False)))
    rows = np.union1d(linked, unlinked[: len(linked)])  # whoever types one line often has a report in mind
    profiles = profile_reports(history.iloc[rows].assign(body="", components=""), index.template, encoder)
    position = np.where(rng.random(len(rows)) < LATE_LINES, rng.integers(rows, len(history)), rows)
    as_of = history["day"].to_numpy()[rows]
    queries = replace(index.filed_queries(position), profiles=profiles, as_of=as_of, is_typed=True)
    return _labelled(index, rows, count, queries)


def _strangers(
    index: Index, titles: pd.Series, encoder: ReportEncoder, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """One-line queries that have no original. Without them, the best of many bad candidates would score too high."""
    lines = pd.DataFrame({"title": titles, "body": "", "components": ""})
    position = rng.integers(1, len(index.history), len(lines))
    profiles = profile_reports(lines, index.template, encoder)
    queries = replace(index.filed_queries(position), profiles=profiles, is_typed=True)
    candidates = index.search.nearest(queries, count)
    return index.features(queries, candidates).assign(
        newer=candidates.query, weight=1.0, same_bug=False, certain=True, linked=False, duplicated_before=False
    )


def _labelled(index: Index, rows: np.ndarray, count: int, queries: Queries | None = None) -> pd.DataFrame:
    """`queries` stand for the reports in `rows`, and by default are those reports as they were filed."""
    queries = queries or index.filed_queries(rows)
    candidates = index.search.nearest(queries, count)
    candidates = candidates.where(candidates.older != rows[candidates.query])
    newer, older = rows[candidates.query], candidates.older
    group, source = index.history["group"].to_numpy(), index.history["source"].to_numpy()
    family = np.where(source >= 0, source, group)
    is_planted = (source[newer] >= 0) | (source[older] >= 0)
    return index.features(queries, candidates).assign(
        newer=newer,
        weight=1.0,
        same_bug=group[newer] == group[older],
        certain=is_planted & (family[newer] == family[older]),
        linked=False,
        duplicated_before=False,
    )
