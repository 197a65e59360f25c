"""`pairsift stories`: scan app reviews."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags
from pairsift.cli.tables import print_table


@click.command()
@flags.files_argument
@flags.out_folder_flag
@flags.model_flag
@click.option("--action", help='Also list the problems most likely to follow this, such as "I upload a photo".')
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "source", reviews=True)
def stories(files: tuple[Path, ...], out: Path, action: str | None, overrides: dict[str, Any], **options: Any) -> None:
    """Find which problems follow which actions in app reviews."""
    rows = api.find_stories(files, out, **flags.as_settings(options, overrides))
    groups = rows["group"].nunique()
    click.echo(f"{len(rows):,} action-problem pairs in {groups:,} stories. Report: {out / 'report.html'}")
    if action is not None:
        problems = api.likely_problems(action, rows, model=options["model"])
        print_table(problems, if_empty="No review tells of a similar action.")
