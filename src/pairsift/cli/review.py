"""`pairsift review`: mark a scan's findings in the browser."""

from pathlib import Path

import click

from pairsift.cli import flags


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Without it, any free port is taken.")
@flags.explained
def review(folder: Path, port: int) -> None:
    """Mark a scan's findings in the browser.

    DIR is the scan's output folder. Every mark is saved as it is made, and later scans into DIR use it.
    """
    from pairsift.web.server.listener import listen
    from pairsift.web.server.review import review_app
    from pairsift.web.server.running import run

    folder = folder.expanduser()
    folder = folder.parent if folder.is_file() else folder  # its pairs.csv or report.html will do too
    with listen(port=port) as listener, review_app(folder.absolute(), listener.token) as app:
        run(app, listener, lambda url: click.echo(f"Review at {url} and stop with Ctrl-C. Marks are saved as you go."))
    click.echo("Run the scan again to bring its report up to date.")
