"""`pairsift conflicts`: scan a specification."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags
from pairsift.cli.wording import counted
from pairsift.llm.exit_status import exit_if_unanswered

NEW_FINDINGS = 3  # 1 is an error and 2 a wrong command line


@click.command()
@flags.files_argument
@flags.out_folder_flag
@flags.model_flag
@click.option("--top", type=int, help="List this many pairs, whatever their label.")
@click.option(
    "--across-files",
    "conflicts__across_files",
    flag_value=True,
    default=None,
    help="Check the files only against each other.",
)
@click.option("--fail-on-new", is_flag=True, help=f"Exit with {NEW_FINDINGS} if a finding has no reviewed_label yet.")
@flags.llm_flags
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "source")
def conflicts(files: tuple[Path, ...], out: Path, fail_on_new: bool, overrides: dict[str, Any], **options: Any) -> None:
    """Find conflicting and duplicate requirements in a specification."""
    pairs = api.find_conflicts(files, out, **flags.as_settings(options, overrides))
    found = pairs["label"].value_counts()
    counts = [counted(found.get(label, 0), label) for label in ("conflict", "duplicate")]
    click.echo(f"To review: {', '.join(counts)}.")
    click.echo(f"Report: {out / 'report.html'}")
    exit_if_unanswered()  # an incomplete scan proves nothing either way
    if fail_on_new and pairs["label"].ne("neutral").any():
        raise SystemExit(NEW_FINDINGS)
