"""`pairsift stories`: scan app reviews."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags
from pairsift.core.masking import mask_table


@click.command()
@flags.files_argument
@flags.out_folder_flag
@flags.model_flag
@click.option("--action", help='Also list the problems most likely to follow this, such as "I upload a photo".')
@flags.llm_flags
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "source", reviews=True)
def stories(files: tuple[Path, ...], out: Path, action: str | None, overrides: dict[str, Any], **options: Any) -> None:
    """Rank the problems in app reviews, with the actions that lead to each."""
    import pandas as pd

    pairs = api.find_stories(files, out, **flags.as_settings(options, overrides))
    stages = out.expanduser() / "stages"
    problems = pd.read_parquet(stages / "problems.parquet")
    counts = f"{problems['main'].sum():,} complaints in {problems['group'].nunique():,} groups"
    click.echo(f"{counts}, with {len(pairs):,} action-problem pairs. Report: {out / 'report.html'}")
    if action is None:
        return
    texts = pd.read_parquet(stages / "reviews.parquet", columns=["review_id", "text"])
    answers = api.likely_problems(action, problems.merge(texts, on="review_id"), model=options["model"])
    if answers.empty:
        click.echo("No review tells of a similar action.")
    for answer in mask_table(answers).itertuples():
        where = f" of {answer.apps}" if answer.apps else ""
        reviews = f"{answer.reviews:,} {'review' if answer.reviews == 1 else 'reviews'}"
        click.echo(f"\n{answer.score:4.0%}  {answer.problem} ({reviews}{where})")
        click.echo(f'      "{answer.quote}"\n      ids: {answer.review_ids}')
