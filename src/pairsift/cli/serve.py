"""`pairsift serve`: a tracker's index over HTTP."""

from pathlib import Path
from typing import Any

import click

from pairsift.cli import flags
from pairsift.core.errors import PairsiftError
from pairsift.runs.session import packaged_settings

PORT = 8750


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@flags.out_folder_flag
@flags.server_flags(PORT)
@flags.model_flag
@flags.llm_flags
@flags.set_flag
@flags.explained
@flags.reading_flags("id", "text", "title", "date", "source")
def serve(
    files: tuple[Path, ...],
    out: Path,
    host: str,
    port: int,
    token_file: Path | None,
    overrides: dict[str, Any],
    **options: Any,
) -> None:
    """Answer queries about a tracker over HTTP, and take new reports.

    The index is kept in the output folder. Without FILES, the server goes on from what that holds.
    """
    from pairsift.triage.served import take_export
    from pairsift.triage.tracker import Ranking, Tracker, held_store
    from pairsift.web.server.listener import listen
    from pairsift.web.server.running import run
    from pairsift.web.server.triage import triage_app

    settings = packaged_settings("duplicates", flags.as_settings(options, overrides))
    if settings.top or settings.since:
        raise PairsiftError("The settings top and since do not apply to a server. Each query can give its own top.")
    if settings.llm.batch:
        raise PairsiftError("A server cannot wait for batch files. Give --llm-url instead.")
    ranking = Ranking.load(settings.duplicates, settings.model, settings.llm)
    if settings.llm.model:
        destination = f"{settings.llm.model} at {settings.llm.url}, within {settings.llm.budget:,} tokens in all"
        click.echo(f"Doubtful queries and their candidates go, masked, to {destination}.", err=True)
    with held_store(out.expanduser(), "served") as store, listen(host, port, token_file) as listener:
        if files:
            take_export(store, [file.expanduser() for file in files], settings.read)
        click.echo("Opening the index.", err=True)
        tracker = Tracker(store, ranking)
        tracker.warm_up()
        app = triage_app(tracker, listener.token)
        run(app, listener, lambda url: click.echo(f"Serving {len(tracker):,} reports at {url}"))
        tracker.save()
