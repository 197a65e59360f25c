"""What is compared of each report: the counts of its terms, and its sentence vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.features.terms import count_matrix, hash_terms, hashes
from pairsift.models.report_encoder import ReportEncoder
from pairsift.scans.duplicates import clues
from pairsift.scans.duplicates.templates import without_template
from pairsift.storage.cache import Codec, cached_map, code_version

BUCKETS = 1 << 20  # for each kind of term
KINDS = ("words", "title_words", "word_pairs", "title_fragments", "names", "title_names", "frames", "components")
TITLE_WEIGHT = 3  # how often a title's words count among a report's
REPORTS_PER_BLOCK = 10_000  # making profiles takes several times the memory that they do
_FEATURE_CODE = ("features/terms.py", "features/words.py")
_HASHED_TERMS: Codec[np.ndarray] = Codec(np.ndarray.tobytes, lambda raw: np.frombuffer(raw, np.int32).reshape(2, -1))


@dataclass(frozen=True)
class Profiles:
    """A row for each of some reports. A row depends on no other report, except through the tracker's template."""

    counts: dict[str, sparse.csr_array]  # by each of KINDS
    title_vectors: np.ndarray
    vectors: np.ndarray  # of title and body together

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: np.ndarray) -> Self:
        counts = {kind: matrix[rows] for kind, matrix in self.counts.items()}
        return type(self)(counts, self.title_vectors[rows], self.vectors[rows])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        counts = {kind: sparse.vstack([part.counts[kind] for part in parts], format="csr") for kind in KINDS}
        title_vectors = np.concatenate([part.title_vectors for part in parts])
        return cls(counts, title_vectors, np.concatenate([part.vectors for part in parts]))


def profile_reports(
    reports: pd.DataFrame, template: np.ndarray, encoder: ReportEncoder, remember: bool = True
) -> Profiles:
    """The profiles of at least one report, less the lines of the `template`. `remember` keeps them in the cache."""
    if len(reports) > REPORTS_PER_BLOCK:
        blocks = (
            reports.iloc[start : start + REPORTS_PER_BLOCK] for start in range(0, len(reports), REPORTS_PER_BLOCK)
        )
        return Profiles.joined([profile_reports(block, template, encoder, remember) for block in blocks])
    titles, bodies = _titles_and_bodies(reports, set(template.tolist()))
    parts = list(zip(titles, bodies, reports["components"].tolist(), strict=True))
    if remember:
        key = ("terms", code_version("scans/duplicates/clues.py", "scans/duplicates/profiles.py", *_FEATURE_CODE))
        hashed = cached_map(key, parts, lambda batch: map(_hashed_terms, batch), _HASHED_TERMS, "indexing")
    else:
        hashed = list(map(_hashed_terms, parts))
    side_by_side = count_matrix(hashed, len(KINDS) * BUCKETS)
    counts = {kind: side_by_side[:, number * BUCKETS : (number + 1) * BUCKETS] for number, kind in enumerate(KINDS)}
    return Profiles(counts, *encoder.embed(titles, bodies, remember))


def title_word_counts(titles: Sequence[str]) -> sparse.csr_array:
    return count_matrix([hash_terms(clues.content_words(title), BUCKETS) for title in titles], BUCKETS)


def _titles_and_bodies(reports: pd.DataFrame, template: set[int]) -> tuple[list[str], list[str]]:
    """The first line of a report without a title serves as one."""
    titles, bodies = [], []
    for title, body in zip(reports["title"].tolist(), reports["body"].tolist(), strict=True):
        written = without_template(body, template) if template else body
        if not title:
            title, _, written = (written or body).partition("\n")
        titles.append(title)
        bodies.append(written)
    return titles, bodies


def _hashed_terms(report: tuple[str, str, str]) -> np.ndarray:
    """As `hash_terms` gives them, with a run of buckets for each of KINDS."""
    title, body, components = report
    title_words, body_words = clues.content_words(title), clues.content_words(body)
    title_names = clues.names(title)
    terms = {
        "words": TITLE_WEIGHT * title_words + body_words,
        "title_words": title_words,
        "word_pairs": clues.word_pairs(title_words + body_words),
        "title_fragments": clues.fragments(title),
        "names": title_names + clues.names(body),
        "title_names": title_names,
        "frames": clues.frames(body),
        "components": clues.components(components),
    }
    buckets = [number * BUCKETS + hashes(terms[kind], BUCKETS) for number, kind in enumerate(KINDS)]
    return np.array(np.unique(np.concatenate(buckets), return_counts=True), np.int32)
