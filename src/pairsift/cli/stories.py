"""`pairsift stories`: scan app reviews."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags
from pairsift.cli.wording import counted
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

    settings = flags.as_settings(options, overrides)
    pairs = api.find_stories(files, out, **settings)
    stages = out.expanduser() / "stages"
    problems = pd.read_parquet(stages / "problems.parquet")
    counts = f"{counted(problems['main'].sum(), 'complaint')} in {counted(problems['group'].nunique(), 'group')}"
    click.echo(f"{counts}, with {counted(len(pairs), 'action-problem pair')}. Report: {out / 'report.html'}")
    if action is None:
        return
    texts = pd.read_parquet(stages / "reviews.parquet", columns=["review_id", "text"])
    answers = api.likely_problems(action, problems.merge(texts, on="review_id"), model=settings.get("model"))
    if answers.empty:
        click.echo("No review tells of a similar action.")
    for answer in mask_table(answers).itertuples():
        where = f" of {answer.apps}" if answer.apps else ""
        click.echo(f"\n{answer.score:4.0%}  {answer.problem} ({counted(answer.reviews, 'review')}{where})")
        click.echo(f'      "{answer.quote}"\n      ids: {answer.review_ids}')
