"""One run of the Action."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pairsift.core.errors import PairsiftError
from pairsift.triage.github.client import Client
from pairsift.triage.github.comments import comment_text, post_once
from pairsift.triage.github.issues import Repository, as_reports, fetch_changes, get_issue, get_repository
from pairsift.triage.queries import Candidate, Query, as_answer
from pairsift.triage.tracker import Ranking, Tracker, held_store


@dataclass(frozen=True)
class CommentOptions:
    """What a comment lists, and whether it is posted."""

    top: int
    labels: frozenset[str]
    dry_run: bool


class _Numbered(BaseModel):
    number: int


class _Event(BaseModel):
    issue: _Numbered | None = None


def issue_in_event(event_file: Path) -> int | None:
    """The number of the issue that started a workflow, if one did."""
    try:
        event = _Event.model_validate_json(event_file.read_bytes())
    except ValidationError:
        raise PairsiftError(f"{event_file} is not the JSON of a workflow's event.") from None
    return event.issue.number if event.issue else None


def run_action(
    client: Client, name: str, number: int | None, out: Path, ranking: Ranking, options: CommentOptions
) -> str:
    """Update the index of the repository OWNER/NAME in `out`, and answer the issue, if any. Return what was done."""
    repository = get_repository(client, name)
    with held_store(out, f"github-{repository.id}") as store:
        fetched = fetch_changes(client, repository, store)
        tracker = Tracker(store, ranking)
        summary = f"Fetched {fetched:,} new or changed issues; the index holds {len(tracker):,}."
        if number is None:
            tracker.warm_up()  # so that the cache gets the models too
            return summary
        outcome = _answer_issue(client, repository, number, tracker, options)
        tracker.save()
    return f"{summary}\n{outcome}"


def _answer_issue(
    client: Client, repository: Repository, number: int, tracker: Tracker, options: CommentOptions
) -> str:
    issue = get_issue(client, repository, number)
    if issue is None:
        return f"No comment: #{number} was deleted or moved, or is not an issue."
    if issue.state != "open" or issue.locked:
        return f"No comment: #{number} is closed or locked."
    note = f"commented {number}"  # so that a comment which somebody has deleted does not come back
    already = f"No comment: #{number} has had one already."
    if tracker.store.note(note):
        return already
    reports = as_reports([issue])
    if not reports or not reports[0].text.strip():
        return f"No comment: #{number} has no text."
    query = Query(reports[0].title, reports[0].body, reports[0].id, reports[0].created)
    originals = _existing_originals(client, repository, tracker, query, options)
    if not originals:
        return f"No comment: no earlier issue is close to #{number}."
    text = comment_text(as_answer(query, originals).matches)
    if options.dry_run:
        return f"The comment on #{number} would be:\n{text}"
    is_posted = post_once(client, issue, text)
    tracker.store.set_note(note, "yes")
    return f"Commented on #{number}." if is_posted else already


def _existing_originals(
    client: Client, repository: Repository, tracker: Tracker, query: Query, options: CommentOptions
) -> list[Candidate]:
    """GitHub's list of changes says nothing of an issue that was deleted or moved, so each match is looked up."""
    existing: set[str] = set()
    while True:
        close = [each for each in tracker.find_matches(query, options.top) if each.match.label in options.labels]
        unchecked = {each.report.id for each in close} - existing
        if not unchecked:
            return close
        for report_id in unchecked:
            if get_issue(client, repository, int(report_id)):
                existing.add(report_id)
            else:
                tracker.remove(report_id)
