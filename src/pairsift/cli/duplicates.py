"""`pairsift duplicates`: scan a tracker, or check one new report."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags
from pairsift.cli.wording import counted


@click.command()
@flags.files_argument
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The output folder. A query needs none.")
@flags.model_flag
@click.option("--top", type=int, help="List this many earlier reports for each, whatever their label.")
@click.option(
    "--query", metavar="TEXT|-", help="Check this text, whose first line is its title; - reads standard input."
)
@click.option("--json", "as_json", is_flag=True, help="Print the query's answer as JSON.")
@click.option("--since", metavar="YYYY-MM-DD", help="Check only the reports filed from this day on.")
@flags.llm_flags
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "source")
def duplicates(
    files: tuple[Path, ...],
    out: Path | None,
    query: str | None,
    as_json: bool,
    overrides: dict[str, Any],
    **options: Any,
) -> None:
    """Find each report's likely earlier originals in a tracker."""
    settings = flags.as_settings(options, overrides)
    if query is not None:
        from pairsift.cli.query import answer_query

        answer_query(query, files, out, as_json, settings)
        return
    if as_json:
        raise click.UsageError("--json goes with --query.")
    if out is None:
        raise click.UsageError("Missing option '--out'.")
    pairs = api.find_duplicates(files, out, **settings)
    likely = pairs.loc[pairs["label"] == "duplicate", "id_a"].nunique()
    click.echo(f"Found a likely original for {counted(likely, 'report')}. Report: {out / 'report.html'}")
