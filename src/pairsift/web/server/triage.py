"""The routes of `pairsift serve`."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse
from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field

from pairsift.core.errors import PairsiftError
from pairsift.readers.records import as_text
from pairsift.triage.queries import DEFAULT_TOP, Answer, Query, as_answer
from pairsift.triage.reports import Report, read_date, read_records
from pairsift.triage.served import post_report
from pairsift.triage.tracker import Tracker
from pairsift.web.server.app import STATIC, create_app

MAX_TOP = 100
MAX_ID_CHARACTERS = 200
CLOCKS_APART = timedelta(days=1)  # a date without a zone may be a local one


def _as_text(value: Any) -> Any:
    """Trackers send null for an empty field, and numbers for ids. JSON can also hold half an emoji."""
    if value is None:
        return ""
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value).encode(errors="replace").decode().replace("\0", "")
    return value


def _as_id(text: str) -> str:
    if not text.strip() or not text.isprintable() or len(text) > MAX_ID_CHARACTERS:
        raise ValueError(f"it must be 1 to {MAX_ID_CHARACTERS} printable characters")
    return text.strip()


def _as_date(text: str) -> str:
    try:
        date = read_date(text)
    except PairsiftError:  # the reader's own message speaks of columns and flags
        raise ValueError("it must be a date that can be read in only one way, such as 2025-03-01T09:30:00Z") from None
    if date is None:
        return ""
    if date.replace(tzinfo=UTC) > datetime.now(UTC) + CLOCKS_APART:  # it would make every other report look old
        raise ValueError("it is in the future")
    return date.isoformat()


def _joined(value: Any) -> Any:
    return as_text(value) if isinstance(value, list) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Id = Annotated[Text, AfterValidator(_as_id)]
Date = Annotated[Text, AfterValidator(_as_date)]
Names = Annotated[Text, BeforeValidator(_joined, json_schema_input_type=str | list[str])]


class ReportText(BaseModel):
    """What a report says. One of the two may be empty."""

    title: Text = Field("", validation_alias=AliasChoices("title", "summary"))
    body: Text = Field("", validation_alias=AliasChoices("body", "description"))


class QueryRequest(ReportText):
    """A report whose originals are wanted."""

    top: int | None = Field(
        None, ge=1, le=MAX_TOP, strict=True, description=f"How many matches; {DEFAULT_TOP} if unset"
    )
    id: Id | None = Field(None, description="The report's own id, so that it does not match itself")


class ReportRequest(ReportText):
    """A new or edited report. Its title and body are replaced; another field that is left out stays as it was."""

    id: Id
    created: Date = Field("", validation_alias=AliasChoices("created", "created_at"), description="A date")
    closed: Date = Field("", validation_alias=AliasChoices("closed", "closed_at"), description="A date")
    status: Text = Field("", validation_alias=AliasChoices("status", "state"))
    resolution: Text = Field("", validation_alias=AliasChoices("resolution", "state_reason"))
    url: Text = Field("", description="The report's web page")
    components: Names = ""
    duplicates: Text = Field(
        "", validation_alias=AliasChoices("duplicate_of", "duplicates"), description="The id of its original"
    )


class Receipt(BaseModel):
    """The report is on disk, and the next query can find it."""

    id: str
    replaced: bool = Field(description="Whether a report had this id before")
    reports: int = Field(description="How many the index holds")


class Health(BaseModel):
    """The server is ready."""

    status: str = "ok"
    reports: int = Field(description="How many the index holds")


def triage_app(tracker: Tracker, token: str | None) -> FastAPI:
    """The API and the search page of a tracker."""
    app = create_app("pairsift serve", token)

    @app.get("/", include_in_schema=False)
    async def search_page() -> FileResponse:
        return FileResponse(STATIC / "search.html")

    @app.get("/health")
    async def health() -> Health:  # on the event loop, so that it does not wait behind queries
        """Say that the server is ready."""
        return Health(reports=len(tracker))

    @app.post("/query")
    def find_originals(request: QueryRequest) -> Answer:
        """Give the nearest reports, whatever their label."""
        query = Query.from_typed(request.title, request.body, request.id)
        return as_answer(query, tracker.find_matches(query, request.top or DEFAULT_TOP))

    @app.post("/reports")
    def put_report(request: ReportRequest) -> Receipt:
        """Add or replace one report."""
        report = _cleaned(request)
        is_new = post_report(tracker, report, request.model_fields_set | {"title", "body"})
        return Receipt(id=report.id, replaced=not is_new, reports=len(tracker))

    return app


def _cleaned(request: ReportRequest) -> Report:
    reports = read_records([request.model_dump(exclude={"duplicates"})])
    if not reports or not reports[0].text.strip():
        raise HTTPException(422, "A report needs text: its title and body are both empty.")
    # The reader would drop the link, since the original is not among the records that it was given.
    return reports[0].model_copy(update={"duplicates": request.duplicates.strip()})
