"""A scan's pairs as a reviewer meets them: the open ones in their adapted order, and the marked ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import pandas as pd

from pairsift.readers.labels import read_marks
from pairsift.review.marks import marks_table
from pairsift.review.open_scan import OpenScan
from pairsift.review.rows import MARK, Row, pair_key
from pairsift.review.store import Entry


@dataclass(frozen=True)
class Pair:
    """Two texts, with what the model and the reviewer say of them."""

    row: Row
    typed: Mapping[str, str] = field(default_factory=dict)  # by column
    label: str = ""  # the mark in standard spelling; "" while the pair is open
    suggested: str = ""  # the adapted model's label
    score: float | None = None

    @property
    def key(self) -> str:
        return pair_key(self.row.digests)


@dataclass(frozen=True)
class Progress:
    """Where a review stands."""

    scan: OpenScan
    findings: list[Pair]  # the next of those that the scan listed, or would list now
    open_findings: int
    others: list[Pair]  # the next of the other candidates
    open_others: int
    marked: list[Pair]  # all in which something is typed, the latest first
    doubtful: list[Pair]  # the marks that disagree with the rest, and have not been made a second time
    left: float  # how many open pairs are expected to have the task's first label

    def pairs(self) -> dict[str, Pair]:
        """The pairs of all four lists, by key."""
        return {pair.key: pair for pair in (*self.marked, *self.doubtful, *self.findings, *self.others)}


def rank(scan: OpenScan, entries: Sequence[Entry], history: Sequence[Entry], length: int) -> Progress:
    """Adapt the scan to the present `entries`. `history` is the whole store, and `length` that of each open list."""
    task = scan.task
    adapted = scan.learner.adapt(marks_table(entry for entry in entries if _standard_label(entry.label, task.name)))
    marked = _marked_pairs(entries, task.name)

    # A pair whose mark is no label, such as "?", is not settled, but it waits among the marked ones.
    put_aside = scan.by_pair_number(entry.row for entry in entries if entry.label)
    candidates = adapted.pairs
    candidates = candidates.assign(number=scan.index.pair_numbers(candidates["a"], candidates["b"]))
    candidates = candidates[~candidates["number"].isin(list(put_aside))].drop_duplicates("number")
    is_finding = candidates["number"].isin(list(scan.listed)) | candidates["label"].isin(task.labels[:-1])
    findings, others = candidates[is_finding], candidates[~is_finding]

    doubts = {pair_key((mark.digest_a, mark.digest_b)): mark.suggested_label for mark in adapted.doubtful.itertuples()}
    confirmed = _made_twice(history)
    return Progress(
        scan=scan,
        findings=_open_pairs(findings.head(length), scan, marked),
        open_findings=len(findings),
        others=_open_pairs(others.head(length), scan, marked),
        open_others=len(others),
        marked=list(marked.values()),
        doubtful=[replace(marked[key], suggested=label) for key, label in doubts.items() if key not in confirmed],
        left=adapted.left,
    )


def _open_pairs(candidates: pd.DataFrame, scan: OpenScan, marked: Mapping[str, Pair]) -> list[Pair]:
    pairs = []
    for candidate, new_row in zip(candidates.itertuples(), scan.rows(candidates), strict=True):
        pair = Pair(scan.listed.get(candidate.number, new_row), suggested=candidate.label, score=candidate.score)
        pairs.append(replace(pair, typed=marked[pair.key].typed) if pair.key in marked else pair)  # it has a note
    return pairs


def _marked_pairs(entries: Sequence[Entry], task: str) -> dict[str, Pair]:
    """By key, the latest first."""
    entries_by_pair: dict[str, list[Entry]] = {}
    for entry in reversed(entries):
        entries_by_pair.setdefault(pair_key(entry.row.digests), []).insert(0, entry)
    pairs = {}
    for key, own in entries_by_pair.items():
        typed = merged_cells(own)
        pairs[key] = Pair(own[-1].row, typed, _standard_label(typed.get(MARK, ""), task))
    return pairs


def merged_cells(entries: Sequence[Entry]) -> dict[str, str]:
    """The cells of several entries, of which the later wins."""
    return {column: text for entry in entries for column, text in entry.typed.items()}


def _made_twice(history: Sequence[Entry]) -> set[str]:
    """The keys of the pairs whose present mark was made again, unchanged."""
    latest: dict[str, Entry] = {}
    repeated = set()
    for entry in history:
        earlier = latest.get(entry.row.key)
        if earlier and earlier.typed == entry.typed:
            repeated.add(pair_key(entry.row.digests))
        elif earlier and earlier.label != entry.label:
            repeated.discard(pair_key(entry.row.digests))
        latest[entry.row.key] = entry
    return repeated


@cache
def _standard_label(mark: str, task: str) -> str:
    """A mark that is no label needs no warning here, since the page lists it."""
    return read_marks(pd.Series([mark], dtype=str), task, warn=False).iloc[0]
