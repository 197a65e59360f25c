"""The lines of a tracker's issue templates, learnt from the tracker: many reports have them, whatever their subject."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pairsift.features.terms import count_matrix, document_frequency, hash_terms, hashes, with_values

BUCKETS = 1 << 22
LEAST_REPORTS = 3  # that have a template's line; a large tracker needs more
# An error message is shared too, but by reports on one subject: more than this share of their titles have one word.
SAME_SUBJECT = 0.6
_LINE_END = re.compile(r"\n|(?<=[.?!]) +(?=[A-Z])")  # or a sentence's, since some exports join the lines
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


def line_counts(bodies: Sequence[str]) -> sparse.csr_array:
    """A row for each body, with a column for each of its lines. Numbers and signs make no difference."""
    return count_matrix(
        [hash_terms(filter(None, map(_letters, _LINE_END.split(body))), BUCKETS) for body in bodies], BUCKETS
    )


def template_lines(lines: sparse.csr_array, title_words: sparse.csr_array) -> np.ndarray:
    """The columns of `line_counts` that belong to a template. `title_words` has the same reports' rows."""
    frequency = document_frequency(lines)
    frequent = np.flatnonzero(frequency >= LEAST_REPORTS + int(np.sqrt(lines.shape[0]) / 6))
    if not len(frequent):
        return frequent
    # A word in half of the other titles too, such as the "[Bug]" that a form puts there, names no subject.
    is_everywhere = document_frequency(title_words)[title_words.indices] > title_words.shape[0] / 2
    subjects = with_values(title_words, ~is_everywhere)
    has_line = (lines[:, frequent] > 0).astype(np.float32)
    commonest_word = (has_line.T.tocsr() @ subjects).max(axis=1).toarray().ravel()
    return frequent[commonest_word <= SAME_SUBJECT * frequency[frequent]]


def without_template(body: str, template: set[int]) -> str:
    """What the reporter wrote."""
    lines = _LINE_END.split(body)
    columns = hashes(map(_letters, lines), BUCKETS).tolist()
    if template.isdisjoint(columns):
        return body
    return "\n".join(line for line, column in zip(lines, columns, strict=True) if column not in template).strip()


def _letters(line: str) -> str:
    return line.encode(errors="replace").translate(None, _NOT_LETTERS).decode().lower()
