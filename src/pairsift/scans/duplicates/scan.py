"""From each report's scored candidates to the findings, their clusters and a summary."""

import logging
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from pairsift.core.masking import mask
from pairsift.review.marks import find_decisions
from pairsift.scans.duplicates.history import in_filing_order, is_linked, joined_groups, links
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.outcomes import closing_days, possible_regressions
from pairsift.scans.duplicates.reasons import reasons
from pairsift.scans.duplicates.recall import Recall, recall_summary
from pairsift.scans.duplicates.roots import Roots
from pairsift.scans.duplicates.scoring import Model, Scoring
from pairsift.scans.scores import score_counts

# Beyond so many listed pairs, those that are no duplicates have only the opening of each text.
MOST_WHOLE_PAIRS = 5000
OPENING_CHARACTERS = 200
MOST_LISTED_PAIRS = 200_000  # a sheet for review takes about 4 kB of memory for each row
log = logging.getLogger(__name__)


class DuplicateSummary(TypedDict):
    """What the page and MLflow show of a scan."""

    reports: int
    checked: int  # reports that were compared with earlier ones
    since: str | None  # the day from which they were
    with_likely_duplicate: int  # checked reports that have a finding
    with_related: int  # those that have none, but a `related` report
    findings: int
    clusters: int
    settled: int  # candidates that a reviewer has marked
    threshold: float | None  # None when a pair model gives the labels
    score_counts: list[int]  # a histogram of each checked report's best open score
    learning_from_links: bool
    recall: Recall | None


@dataclass(frozen=True)
class DuplicateScan:
    """The results of `list_findings`."""

    # id_a (the newer), id_b, text_a, text_b, label, score, reason, status_b, resolution_b, url_b, possible_regression
    pairs: pd.DataFrame  # best first
    overflow: pd.DataFrame  # id_a, id_b, label and score of those that come after `MOST_LISTED_PAIRS`
    clusters: pd.DataFrame  # cluster, size, id, title, created; the largest first, each from its oldest report
    summary: DuplicateSummary


def list_findings(
    reports: pd.DataFrame,
    scored: pd.DataFrame,
    options: DuplicateOptions,
    top: int | None = None,
    model: Model = None,
    marks: pd.DataFrame | None = None,
    since: pd.Timestamp | None = None,
) -> DuplicateScan:
    """The duplicates and then the best related pairs, or with `top` that many for each report whatever their label.

    `scored` is from `score_candidates`, which was given the same `model` and `since`. `marks` are a reviewer's rows,
    whose pairs are not listed again.
    """
    history = in_filing_order(reports)
    scoring = Scoring(options, model)
    reviewed_labels, confirmed = reviewed(marks, history, scored)
    undecided = scored[reviewed_labels == ""]

    # Each report joins a cluster through its best finding only, so that a weaker one cannot chain two bugs together.
    # A confirmed pair is its report's best, and joins its two reports even when it is no candidate.
    duplicates = pd.concat([scored[reviewed_labels == "duplicate"], undecided[undecided["label"] == "duplicate"]])
    groups = joined_groups(pd.concat([duplicates.drop_duplicates("newer"), confirmed]), len(history))
    one_per_cluster = duplicates.assign(group=groups[duplicates["older"]]).drop_duplicates(["newer", "group"])
    findings = undecided[undecided.index.isin(one_per_cluster.index)]
    related = undecided[(undecided["label"] == "related") & ~undecided["newer"].isin(duplicates["newer"])]
    if top is None:
        listed = pd.concat([findings, related.head(options.most_related)])
    else:
        listed = undecided.groupby("newer").head(top)

    clusters = _clusters(history, groups)
    summary = DuplicateSummary(
        reports=len(history),
        checked=int(scored["newer"].nunique()),
        since=None if since is None else since.date().isoformat(),
        with_likely_duplicate=int(findings["newer"].nunique()),
        with_related=int(related["newer"].nunique()),
        findings=len(findings),
        clusters=int(clusters["cluster"].nunique()),
        settled=len(scored) - len(undecided),
        threshold=None if scoring.pair_model else scoring.thresholds(len(history)).duplicate,
        score_counts=score_counts(undecided.drop_duplicates("newer")["score"]),
        learning_from_links=options.learn_from_links,
        recall=None if scoring.pair_model else _recall(history, scored, scoring),  # it may have seen these links
    )
    pairs = _pair_table(history, listed.head(MOST_LISTED_PAIRS))
    return DuplicateScan(pairs, _overflow(history, listed.iloc[MOST_LISTED_PAIRS:]), clusters, summary)


def reviewed(marks: pd.DataFrame | None, history: pd.DataFrame, pairs: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The reviewer's label for each of the `pairs`, or "", and the `newer` and `older` of all that are confirmed."""
    decisions = find_decisions(marks, history, "duplicates")
    labels = decisions.labels_at(pairs["newer"], pairs["older"])
    confirmed = decisions.confirmed("duplicate")
    if marks is not None and (is_cut := _is_opening(marks["text_a"]) | _is_opening(marks["text_b"])).any():
        on_openings = find_decisions(marks[is_cut], history.assign(text=_openings(history["text"])), "duplicates")
        labels = np.where(labels == "", on_openings.labels_at(pairs["newer"], pairs["older"]), labels)
        confirmed = pd.concat([confirmed, on_openings.confirmed("duplicate")])
    return labels, confirmed.set_axis(["newer", "older"], axis=1)


def _openings(texts: pd.Series) -> pd.Series:
    """A long text is masked first, since half a secret would not be recognised."""
    return texts.map(
        lambda text: text if len(text) <= OPENING_CHARACTERS else mask(text)[:OPENING_CHARACTERS] + " [...]"
    )


def _is_opening(cells: pd.Series) -> pd.Series:
    return cells.astype("str").str.endswith(" [...]")


def _recall(history: pd.DataFrame, scored: pd.DataFrame, scoring: Scoring) -> Recall | None:
    """None if no checked report is linked to an earlier one. The root of a linked original counts as that original."""
    known = links(history)
    linked_reports = int(known["newer"].drop_duplicates().isin(scored["newer"]).sum())
    if not linked_reports:
        return None
    roots = Roots(history, scoring.usable_links(history, known))
    to_roots = known.assign(older=roots.of(known["older"].to_numpy(), known["newer"].to_numpy()))
    ranking = scored[["newer", "score"]].assign(linked=is_linked(scored, to_roots))
    return recall_summary(ranking, linked_reports, *scoring.thresholds(len(history)))


def _pair_table(history: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    newer, older = pairs["newer"].to_numpy(), pairs["older"].to_numpy()
    texts = history["text"]
    is_cut = np.zeros(len(pairs), bool)
    if len(pairs) > MOST_WHOLE_PAIRS:
        is_listed = texts.index.isin(np.union1d(newer, older))
        texts = pd.concat([texts, _openings(texts.where(is_listed, ""))])
        is_cut = (pairs["label"] != "duplicate").to_numpy()
    originals = history[["id", "status", "resolution", "url"]].iloc[older]
    closed_before = closing_days(history)[older] < history["day"].to_numpy()[newer]
    return pd.DataFrame(
        {
            "id_a": history["id"].iloc[newer].array,
            "id_b": originals["id"].array,
            "text_a": texts.iloc[newer + len(history) * is_cut].array,
            "text_b": texts.iloc[older + len(history) * is_cut].array,
            "label": pairs["label"].array,
            "score": pairs["score"].array,
            "reason": pd.array(_reasons(history, pairs), dtype="str"),
            **{f"{name}_b": originals[name].array for name in ("status", "resolution", "url")},
            "possible_regression": possible_regressions(originals, closed_before, pairs["label"]),
        }
    )


def _overflow(history: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    if len(pairs):
        message = "pairs.csv has the best %s pairs. The other %s are in stages/duplicate_scan/overflow.parquet."
        log.warning(message, f"{MOST_LISTED_PAIRS:,}", f"{len(pairs):,}")
    ids = history["id"].array
    table = pd.DataFrame({"id_a": ids[pairs["newer"].to_numpy()], "id_b": ids[pairs["older"].to_numpy()]})
    return table.assign(label=pairs["label"].array, score=pairs["score"].array)


def _reasons(history: pd.DataFrame, pairs: pd.DataFrame) -> list[str]:
    """What each pair shares, after a language model's `reason` if there is one."""
    given = pairs.get("reason", [""] * len(pairs))
    return [f"{first} {shared}".strip() for first, shared in zip(given, reasons(history, history, pairs), strict=True)]


def _clusters(history: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    members = history[["id", "title", "created"]].assign(group=groups, size=np.bincount(groups)[groups])
    members = members[members["size"] > 1].sort_values(["size", "group"], ascending=[False, True], kind="stable")
    numbers, _ = members["group"].factorize()
    return members.assign(cluster=numbers + 1)[["cluster", "size", "id", "title", "created"]].reset_index(drop=True)
