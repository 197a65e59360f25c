"""A repository's issues, and the fetching of those that have changed since the last run."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from pydantic import BaseModel

from pairsift.readers.records import Record
from pairsift.storage.cache import code_version
from pairsift.triage.github.client import Client, Refused, answered_at, next_page, parsed
from pairsift.triage.reports import Report, read_records
from pairsift.triage.store import ReportStore

PAGE_SIZE = 100  # the most that GitHub gives
OVERLAP = timedelta(minutes=1)  # times are in whole seconds, and a change may reach the lists late
_PROGRESS = "progress"


class Repository(BaseModel):
    """A repository, whose `id` outlasts a change of its name."""

    id: int
    url: str


class _Label(BaseModel):
    name: str = ""


class Issue(BaseModel):
    """The fields of an issue that are used. GitHub lists pull requests as issues too."""

    number: int
    title: str
    body: str | None = None
    state: str
    state_reason: str | None = None
    locked: bool = False
    labels: list[_Label | str] = []
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    html_url: str
    repository_url: str
    comments_url: str
    pull_request: dict | None = None


class _Progress(BaseModel):
    """How far the fetching has come. It is stored with each page, so that an interrupted run is continued."""

    reader: str  # the version of the code that cleaned the reports
    since: datetime | None = None  # every change before this is stored
    next_url: str | None = None  # this and the next two describe a listing that is under way
    started: datetime | None = None
    last_change: datetime | None = None


def get_repository(client: Client, name: str) -> Repository:
    """The repository that is or was called OWNER/NAME."""
    return parsed(client.get(f"{client.base_url}/repos/{name}"), Repository)


def get_issue(client: Client, repository: Repository, number: int) -> Issue | None:
    """An issue as it is now; None if it was deleted or moved to another repository, or is a pull request."""
    response = client.get_unless({404, 410}, f"{repository.url}/issues/{number}")
    if response is None:
        return None
    issue = parsed(response, Issue)
    return issue if issue.pull_request is None and issue.repository_url == repository.url else None


def as_reports(issues: Iterable[Issue]) -> list[Report]:
    """The reports of these issues, without the pull requests."""
    return read_records([_as_record(issue) for issue in issues if issue.pull_request is None])


def fetch_changes(client: Client, repository: Repository, store: ReportStore) -> int:
    """Store the issues that are new or changed, and return how many were fetched."""
    reader = code_version("core", "readers")
    note = store.note(_PROGRESS)
    progress = _Progress.model_validate_json(note) if note else None
    if progress is None or progress.reader != reader:
        progress = _Progress(reader=reader)
    fetched = 0
    if progress.next_url:
        try:
            fetched += _fetch_listing(client, progress.next_url, progress, store)
        except Refused:  # a page's address need not last from one run to the next
            progress = _Progress(reader=reader, since=progress.since)
    return fetched + _fetch_listing(client, _first_page(repository, progress.since), progress, store)


def _first_page(repository: Repository, since: datetime | None) -> str:
    # In the order of their changes, an issue that was edited meanwhile would move, and another slip between two pages.
    parameters = {"state": "all", "sort": "created", "direction": "asc", "per_page": str(PAGE_SIZE)}
    if since:
        parameters["since"] = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return f"{repository.url}/issues?{urlencode(parameters)}"


def _fetch_listing(client: Client, url: str, progress: _Progress, store: ReportStore) -> int:
    """Store this page and all that follow it, moving `progress` on."""
    fetched = 0
    for page in client.pages(url):
        issues = parsed(page, list[Issue])
        changes = [progress.last_change, *(issue.updated_at for issue in issues)]
        progress.last_change = max(filter(None, changes), default=None)
        progress.started = progress.started or answered_at(page)
        progress.next_url = next_page(page)
        if progress.next_url is None:
            if progress.last_change:  # a change after the start may be on a page that was already read
                progress.since = min(progress.last_change, progress.started) - OVERLAP
            progress.started = progress.last_change = None
        reports = as_reports(issues)
        with store.transaction():
            store.put(reports)
            store.set_note(_PROGRESS, progress.model_dump_json())
        fetched += len(reports)
    return fetched


def _as_record(issue: Issue) -> Record:
    return {
        "id": issue.number,
        "title": issue.title,
        "body": issue.body or "",
        "created": issue.created_at.isoformat(),
        "closed": issue.closed_at.isoformat() if issue.closed_at else "",
        "status": issue.state,
        "resolution": issue.state_reason or "",
        "components": [label if isinstance(label, str) else label.name for label in issue.labels],
        "url": issue.html_url,
    }
