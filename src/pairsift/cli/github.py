"""`pairsift github`: what the GitHub Action runs."""

import os
import re
from pathlib import Path
from typing import Any

import click

from pairsift.cli import flags
from pairsift.cli.console import show_llm_messages
from pairsift.core.errors import PairsiftError
from pairsift.runs.session import packaged_settings


@click.command(context_settings={"show_default": True})
@flags.out_folder_flag
@click.option("--repository", envvar="GITHUB_REPOSITORY", show_envvar=True, metavar="OWNER/NAME", default="")
@click.option("--api-url", envvar="GITHUB_API_URL", show_envvar=True, metavar="URL", default="")
@click.option("--issue", type=click.IntRange(1), help="The issue to answer, in place of that of the workflow's event.")
@click.option("--top", type=click.IntRange(1, 10), default=3, help="List at most this many earlier issues.")
@click.option("--related", is_flag=True, help="List related issues too, and not only likely duplicates.")
@click.option("--dry-run", is_flag=True, help="Print the comment, and do not post it.")
@click.option("--max-wait", type=click.IntRange(0), default=900, help="Seconds that rate limits and retries may take.")
@flags.model_flag
@flags.set_flag
@flags.explained
def github(
    out: Path,
    repository: str,
    api_url: str,
    issue: int | None,
    top: int,
    related: bool,
    dry_run: bool,
    max_wait: int,
    model: Path | None,
    overrides: dict[str, Any],
) -> None:
    """Comment on a new GitHub issue with its likely originals.

    The token comes from GITHUB_TOKEN. Without an issue, this only updates the index in the output folder.
    """
    from pairsift.triage.github.action import CommentOptions, issue_in_event, run_action
    from pairsift.triage.github.client import Client
    from pairsift.triage.tracker import Ranking

    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise PairsiftError("Set GITHUB_TOKEN to a token that may read and write the repository's issues.")
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise PairsiftError("Give --repository or GITHUB_REPOSITORY, as OWNER/NAME.")
    if not api_url:
        raise PairsiftError("Give --api-url or GITHUB_API_URL, such as https://api.github.com.")
    if issue is None and (event_file := os.environ.get("GITHUB_EVENT_PATH")):
        issue = issue_in_event(Path(event_file))
    settings = packaged_settings("duplicates", flags.as_settings({"model": model}, overrides))
    show_llm_messages()
    ranking = Ranking.load(settings.duplicates, settings.model, settings.llm)
    labels = frozenset({"duplicate", "related"} if related else {"duplicate"})
    client = Client(api_url, token, max_wait)
    click.echo(run_action(client, repository, issue, out.expanduser(), ranking, CommentOptions(top, labels, dry_run)))
