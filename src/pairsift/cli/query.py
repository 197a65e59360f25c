"""`pairsift duplicates --query`: the reports nearest to one that is not filed yet."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import click
from bs4.dammit import UnicodeDammit

from pairsift import api
from pairsift.cli.console import show_llm_messages
from pairsift.review.marks import write_for_review
from pairsift.triage.queries import Answer, Query, ShownMatch, as_answer, as_pairs

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # a terminal would obey them


def answer_query(text: str, files: tuple[Path, ...], out: Path | None, as_json: bool, settings: dict[str, Any]) -> None:
    """Print the nearest reports, and with `out` write the likely ones to `query.csv`. A `text` of "-" is read in."""
    query = Query.from_text(_standard_input() if text == "-" else text)
    show_llm_messages()
    candidates = api.nearest_reports(query, files, settings)
    if out is not None:
        write_for_review(as_pairs(query, candidates, every_label="top" in settings), out / "query.csv")
    answer = as_answer(query, candidates)
    click.echo(json.dumps(answer.model_dump(), indent=2) if as_json else _as_text(answer))


def _standard_input() -> str:
    if sys.stdin.isatty():
        click.echo("Type the report, with its title on the first line, and end with Ctrl-D.", err=True)
    typed = sys.stdin.buffer.read()
    return UnicodeDammit(typed, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def _as_text(answer: Answer) -> str:
    has_duplicate = any(match.label == "duplicate" for match in answer.matches)
    heading = "The nearest reports:" if has_duplicate else "No likely duplicate. The nearest reports:"
    return "\n\n".join([heading, *map(_paragraph, answer.matches)])


def _paragraph(match: ShownMatch) -> str:
    regression = "possible regression" if match.regression else ""
    facts = [f"{match.label} {match.score:.2f}", match.status, match.resolution, regression]
    lines = [f"{match.id}  {match.title}", ", ".join(filter(None, facts)), match.url, match.reason]
    return "\n    ".join(_CONTROL_CHARACTERS.sub(" ", line) for line in lines if line)
