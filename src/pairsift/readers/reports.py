"""Bug reports and questions, with their duplicate links and without after-the-fact text."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pairsift.readers.dates import read_dates
from pairsift.readers.layouts import Layout, Match, tidy
from pairsift.readers.markup import clean_report, clean_title
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import Reading, Tally, unique_ids
from pairsift.readers.tables import Table, column_key, load_tables

logger = logging.getLogger(__name__)

REPORTS = Layout(
    {
        "title": "title, summary, fields.summary, short_desc, subject, issue title, bug title, short description",
        "text": "body, description, fields.description, text, comments.0.text, body_markdown, long description, "
        "details, content, question, report",
        "id": "issue key, key, number, bug id, iid, id, issue id, question id, post id, ticket id, ticket, #, "
        "issue, bug",
        "date": "created, fields.created, created at, creation time, creation date, creation_ts, opened, opendate, "
        "created date, created on, date created, created at (UTC), reported, date",
        "components": "components, component, component/s, fields.components, tags, labels",
        "source": "tracker, project key, fields.project.key, project, project name, repository_url, "
        "repository.nameWithOwner, repository, repo",
        "pull request": "pull_request.url, pull_request.html_url, pull_request, isPullRequest",
        "post type": "PostTypeId",
    },
    ["title|text"],
)
_LINK_COLUMN = re.compile(
    r"duplicates?(of|ids?|issues?|keys?)?|dupe?(of|id)|duplicatedby|original(question)?id|.*issuelinks?duplicates?"
)
# Labels that triage adds once it has the answer.
_VERDICT = re.compile(r"(?i)\b(duplicated?|dupe?|wontfix|invalid|resolved|resolution|closed|stale)\b")


def read_reports(paths: Sequence[Path], options: ReadOptions, exact_dates: bool = False) -> Reading:
    """One row per report: id, title, body, created, components, duplicates, tracker.

    Ask for `exact_dates` when more than their order matters: ambiguous ones are then always an error.
    """
    return reports_from(load_tables(paths, options, REPORTS.names), options, exact_dates)


def reports_from(tables: Sequence[Table], options: ReadOptions, exact_dates: bool = False) -> Reading:
    """`read_reports` for tables that are already loaded."""
    tally = Tally("reports")
    matches = REPORTS.select(tables, options)
    parts = [_rows(match, options, exact_dates, tally).assign(part=part) for part, match in enumerate(matches)]
    rows = pd.concat(parts, ignore_index=True)
    # Trackers that number from 1 share ids, so a repeat also has the same time of creation or, lacking one, title.
    # A key such as WEB-12 names its project, and is enough unless one file gives it to different reports.
    is_key = rows["id"].str.fullmatch(r"[A-Z]\w+-\d+") & (
        rows.groupby(["part", "id"])["title"].transform("nunique") == 1
    )
    rows["identity"] = rows["id"] + "\n" + rows["created"].astype("str").fillna(rows["title"]).mask(is_key, "")
    links = rows[rows["duplicates"] != ""].groupby("identity")["duplicates"].agg(" ".join).to_dict()
    rows["duplicates"] = [links.get(identity, "") for identity in rows["identity"]]
    rows = tally.drop(rows, rows.duplicated("identity", keep="last") & (rows["id"] != ""), "repeated")
    ids = unique_ids(rows["id"])
    rows = rows.assign(duplicates=_mutual_links(rows, ids), id=ids)
    return tally.finish(rows.drop(columns=["identity", "part"]))


def _rows(match: Match, options: ReadOptions, exact_dates: bool, tally: Tally) -> pd.DataFrame:
    unwanted = {
        "pull requests": ~match["pull request"].str.lower().isin(["", "false"]),
        "not questions": ~match["post type"].isin(["", "1", "1.0"]),
        "without text": (match["title"] == "") & (match["text"] == ""),
    }
    cells = match.table.cells
    for reason, marked in unwanted.items():
        cells = tally.drop(cells, marked[cells.index], reason)
    match = match.only(cells.index)
    link_columns = [name for name in dict.fromkeys(cells.columns) if _holds_links(name, cells)]
    tally.use(Match(match.table, match.columns | ({"duplicates": ", ".join(link_columns)} if link_columns else {})))
    component_columns = [match.columns["components"]] if "components" in match else []
    trackers = match["source"].str.replace(r"^https?://.*/repos/", "", regex=True)
    return pd.DataFrame(
        {
            "id": match["id"],
            "title": match["title"].map(clean_title).astype("str"),
            "body": match["text"].map(clean_report).astype("str"),
            "created": read_dates(match, options.date_format, exact_dates),
            "components": _joined(cells, component_columns).map(_components).astype("str"),
            "duplicates": _joined(cells, link_columns).str.replace(r"[;,\s\[\]']+", " ", regex=True).str.strip(),
            "tracker": trackers.replace("", match.table.file),
        }
    )


def _holds_links(name: str, cells: pd.DataFrame) -> bool:
    """A column named "duplicate" that holds only 0 and 1 is a flag, not a link to report 1."""
    return bool(_LINK_COLUMN.fullmatch(column_key(name))) and set(cells[[name]].iloc[:, 0]) - {""} != {"0", "1"}


def _joined(cells: pd.DataFrame, names: list[str]) -> pd.Series:
    """All columns of these names as one: Jira repeats a column for each further value."""
    joined = pd.Series("", index=cells.index, dtype="str")
    for _, column in cells[names].items():
        joined = joined + ";" + column
    return tidy(joined)


def _components(cell: str) -> str:
    names = (name.strip(" []'") for name in re.split(r"[;,<>|]", cell))
    return "; ".join(dict.fromkeys(name for name in names if name and not _VERDICT.search(name)))


def _mutual_links(rows: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """Each report's duplicates among the reports that were read, whichever side the export lists them on."""
    anywhere = dict(zip(rows["id"].str.lower(), ids, strict=True))
    in_tracker = dict(zip(zip(rows["tracker"], rows["id"].str.lower(), strict=True), ids, strict=True))
    links: dict[str, set[str]] = defaultdict(set)
    outside = 0
    for own, tracker, cell in zip(ids, rows["tracker"], rows["duplicates"], strict=True):
        for typed in cell.lower().split():
            key = typed if typed in anywhere else typed.lstrip("#").removesuffix(".0")
            other = in_tracker.get((tracker, key)) or anywhere.get(key)
            outside += other is None
            if other and other != own:
                links[own].add(other)
                links[other].add(own)
    if outside:
        logger.info("Left out %d duplicate links to reports that are not in the input.", outside)
    return ids.map(lambda own: " ".join(sorted(links[own]))).astype("str")
