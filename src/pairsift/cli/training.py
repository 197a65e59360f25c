"""`pairsift train` and `pairsift predict`: make a model, and use it on pairs."""

from pathlib import Path
from typing import Any

import click

from pairsift import api
from pairsift.cli import flags


@click.command()
@flags.files_argument
@flags.task_flag
@flags.out_folder_flag
@click.option("--folds", type=int, help="Test folds; 1 holds out a tenth.")
@click.option("--seed", type=int, help="Seed of every random choice.")
@click.option("--preset", help="eda-arei, eda-arei-fast, malik or malik-fast.")
@flags.llm_flags
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "label", "text_a", "text_b", "group", "source", reviews=True)
def train(files: tuple[Path, ...], out: Path, overrides: dict[str, Any], **options: Any) -> None:
    """Train and compare models on labelled pairs, reviews or a tracker with links."""
    metrics = api.train(files, out=out, **flags.as_settings(options, overrides))
    best, headline = metrics["best"], metrics["headline"]
    figure = f"{headline} {metrics['models'][best][headline]:.3f}"
    if "marks" in metrics:
        click.echo(f"Chosen on your marks: {best}, with held-out {figure}.")
    else:
        click.echo(f"Best on validation: {best}, with test {figure}.")
    click.echo(f"Report: {out / 'report.html'}")


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@flags.out_file_flag
@click.option(
    "--whole-list", is_flag=True, help="FILE's texts are a whole specification or tracker: use them as context."
)
@flags.explained
@flags.reading_flags("text_a", "text_b")
def predict(model: Path, file: Path, out: Path, whole_list: bool, read: dict[str, str] | None = None) -> None:
    """Label each pair of FILE with a trained MODEL."""
    from pairsift.cli.prediction import predict_file

    rows = predict_file(model, file, out, whole_list, read or {})
    click.echo(f"Wrote {rows:,} rows to {out}")
