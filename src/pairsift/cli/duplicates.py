"""`pairsift duplicates`: scan a tracker, or check one new report."""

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
@click.option("--top", type=int, help="List this many earlier reports for each, whatever their label.")
@click.option("--query", help="Check this text, whose first line is its title, instead of the filed reports.")
@click.option("--since", metavar="YYYY-MM-DD", help="Check only the reports filed from this day on.")
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "source")
def duplicates(
    files: tuple[Path, ...], out: Path, query: str | None, overrides: dict[str, Any], **options: Any
) -> None:
    """Find each report's likely earlier originals in a tracker."""
    settings = flags.as_settings(options, overrides)
    if query is not None:
        _answer_query(query, files, out, settings)
        return
    pairs = api.find_duplicates(files, out, **settings)
    likely = pairs.loc[pairs["label"] == "duplicate", "id_a"].nunique()
    click.echo(f"{likely:,} reports have a likely original. Report: {out / 'report.html'}")


def _answer_query(query: str, files: tuple[Path, ...], out: Path, settings: dict[str, Any]) -> None:
    from pairsift.review.marks import write_for_review

    pairs = api.likely_originals(query, files, **settings)
    write_for_review(pairs, out / "query.csv")
    titles = [text.partition("\n")[0] for text in pairs["text_b"]]
    print_table(pairs[["id_b", "label", "score"]].assign(title=titles), if_empty="No likely duplicate.")
