"""A question about one report, and its answer as people and programs get it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

import pandas as pd
from pydantic import BaseModel, Field

from pairsift.core.errors import PairsiftError
from pairsift.core.markup import MAX_TITLE_CHARACTERS, clean_report, clean_title
from pairsift.core.masking import mask, mask_quotes
from pairsift.readers.layouts import tidy
from pairsift.scans.duplicates.live import Match
from pairsift.triage.reports import Report

DEFAULT_TOP = 5
QUERY_ID = "query"


@dataclass(frozen=True)
class Query:
    """A report's cleaned text. One that is already filed has an `id`, and with `created` gets only earlier ones."""

    title: str
    body: str
    id: str | None = None
    created: datetime | None = None

    @classmethod
    def from_typed(cls, title: str, body: str, id: str | None = None) -> Self:
        """A query from text as it was typed, cleaned as an export's is."""
        encodable = [text.encode(errors="replace").decode().replace("\0", "") for text in (title, body)]
        title, body = tidy(pd.Series(encodable, dtype="str"))
        if len(title) > MAX_TITLE_CHARACTERS:  # a report pasted as one line
            body = f"{title}\n{body}"
        query = cls(clean_title(title), clean_report(body), id)
        if not query.text.strip():
            raise PairsiftError("A query needs the text of a report: its title and body are both empty.")
        return query

    @classmethod
    def from_text(cls, text: str) -> Self:
        """A query from one text, whose first line is the title."""
        title, *body = text.strip().splitlines() or [""]
        return cls.from_typed(title, "\n".join(body))

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"


@dataclass(frozen=True)
class Candidate:
    """A match, and the whole report that it names. Neither is masked."""

    match: Match
    report: Report


class ShownMatch(BaseModel):
    """An earlier report that the query may repeat, with its secrets masked."""

    id: str
    title: str
    score: float = Field(description="From 0 to 1")
    label: str = Field(description="duplicate, related or neutral")
    status: str = Field(description="Blank if unknown, as are url and resolution")
    url: str
    reason: str
    resolution: str
    regression: bool = Field(description="It was already fixed, so the fault may have come back")


class Answer(BaseModel):
    """The nearest reports, best first."""

    matches: list[ShownMatch]


def as_answer(query: Query, candidates: list[Candidate]) -> Answer:
    """What `POST /query` gives and `--json` prints."""
    return Answer(matches=[_shown(query, candidate) for candidate in candidates])


def as_pairs(query: Query, candidates: list[Candidate], every_label: bool) -> pd.DataFrame:
    """The candidates that are not neutral, or with `every_label` all, in the columns of `pairs.csv` and not masked."""
    rows = [
        (QUERY_ID, each.report.id, query.text, each.report.text, each.match.label, each.match.score, each.match.reason)
        for each in candidates
        if every_label or each.match.label != "neutral"
    ]
    types = {"id_a": "str", "id_b": "str", "text_a": "str", "text_b": "str", "label": "str"}
    types |= {"score": "float", "reason": "str"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _shown(query: Query, candidate: Candidate) -> ShownMatch:
    match = candidate.match
    return ShownMatch(
        id=mask(match.id),
        title=mask(match.title),
        score=round(match.score, 4),
        label=match.label,
        status=mask(match.status),
        url=mask(match.url),
        reason=mask_quotes(match.reason, [query.text, candidate.report.text]),
        resolution=mask(match.resolution),
        regression=match.regression,
    )
