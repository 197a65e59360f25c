"""The routes with which the review page reads pairs and marks them."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from pairsift.review.open_scan import OpenScan, Place
from pairsift.review.ranking import Pair
from pairsift.review.rows import IDS, MARK, TEXTS
from pairsift.review.session import ReviewSession
from pairsift.web.word_diff import Marked, word_diff

NOTE = "note"  # the sheet's column
# "related" counts as "neutral", and "?" leaves the pair open.
VERDICTS = {
    "conflicts": ["conflict", "duplicate", "neutral", "?"],
    "duplicates": ["duplicate", "related", "neutral", "?"],
}
OPENING_CHARACTERS = 120
MAX_NOTE_CHARACTERS = 5000
MAX_SKIPPED = 5000


class Line(BaseModel):
    """A pair in a list."""

    key: str
    ids: list[str]
    opening: str
    mark: str = Field(description="As it was typed")
    label: str = Field(description="The mark in standard spelling; empty while the pair is open")
    note: str


class Lists(BaseModel):
    findings: list[Line] = Field(description="The next open findings, best first")
    others: list[Line] = Field(description="The next of the other candidates")
    marked: list[Line] = Field(description="The latest first")
    doubtful: list[Line] = Field(description="The marks that disagree with the rest")


class Overview(BaseModel):
    """Where the review stands."""

    folder: str
    task: str
    verdicts: list[str] = Field(description="The marks that can be made")
    marks: dict[str, int] = Field(description="How many pairs have each of the task's labels")
    open_findings: int
    open_others: int
    left: float = Field(description="How many open pairs are expected to have the first label")
    lists: Lists


class Side(BaseModel):
    """One of a pair's texts."""

    id: str
    pieces: Marked = Field(description="The whole text, each piece with whether it differs from the other text")
    place: Place


class Card(Line):
    """A pair in full."""

    sides: list[Side]
    suggested: str
    score: float | None
    reason: str
    other_notes: dict[str, str] = Field(description="What is typed in people's own columns of the sheet")
    is_outdated: bool = Field(description="One of the texts is no longer in the input")


class Change(BaseModel):
    """New content for a cell. It is refused if the cell holds neither this nor what the page showed."""

    text: str = Field(max_length=MAX_NOTE_CHARACTERS, description="Empty to clear the cell")
    seen: str = ""


def pair_routes(session: ReviewSession) -> APIRouter:
    router = APIRouter()

    @router.get("/overview")
    def overview(skipped: Annotated[int, Query(ge=0, le=MAX_SKIPPED)] = 0) -> Overview:
        """Give the counts and the lists, in the order that the marks so far give them."""
        progress = session.progress(skipped)
        task = progress.scan.task
        labels = Counter(pair.label for pair in progress.marked)
        lists = {name: [_line(pair) for pair in getattr(progress, name)] for name in Lists.model_fields}
        return Overview(
            folder=session.folder.resolve().name,
            task=task.name,
            verdicts=VERDICTS[task.name],
            marks={label: labels[label] for label in task.labels},
            open_findings=progress.open_findings,
            open_others=progress.open_others,
            left=progress.left,
            lists=Lists(**lists),
        )

    @router.get("/pairs/{key}")
    def read_pair(key: str) -> Card:
        """Give both texts in full, with their places."""
        return _card(session.pair(key), session.scan)

    @router.put("/pairs/{key}/mark", status_code=204)
    def put_mark(key: str, change: Change) -> None:
        """Mark a pair. The answer comes once the mark is on disk."""
        allowed = VERDICTS[session.scan.task.name]
        if change.text not in ("", *allowed) and not session.was_marked(key, change.text):
            raise HTTPException(422, f"text: it must be {', '.join(allowed)} or empty.")
        session.mark(key, MARK, change.text, change.seen)

    @router.put("/pairs/{key}/note", status_code=204)
    def put_note(key: str, change: Change) -> None:
        """Set a pair's note. The answer comes once the note is on disk."""
        session.mark(key, NOTE, change.text.replace("\0", "").strip(), change.seen)

    return router


def _line(pair: Pair) -> Line:
    cells = pair.row.cells
    return Line(
        key=pair.key,
        ids=[cells.get(name, "") for name in IDS],
        opening=cells["text_a"].strip().partition("\n")[0][:OPENING_CHARACTERS],
        mark=pair.typed.get(MARK, ""),
        label=pair.label,
        note=pair.typed.get(NOTE, ""),
    )


def _card(pair: Pair, scan: OpenScan) -> Card:
    line = _line(pair)
    text_a, text_b = (pair.row.cells[name] for name in TEXTS)
    texts = word_diff(text_a, text_b, only_edits=scan.task.name == "duplicates")  # two reports differ nearly everywhere
    ends = scan.ends_of(pair.row)
    ids = [scan.id_at(end) for end in ends] if ends else line.ids
    places = [scan.place_at(end) for end in ends] if ends else [Place(), Place()]
    return Card(
        **line.model_dump(),
        sides=[Side(id=one, pieces=text, place=place) for one, text, place in zip(ids, texts, places, strict=True)],
        suggested=pair.suggested,
        score=pair.score,
        reason=pair.row.cells.get("reason", ""),
        other_notes={column: text for column, text in pair.typed.items() if column not in (MARK, NOTE)},
        is_outdated=ends is None,
    )
