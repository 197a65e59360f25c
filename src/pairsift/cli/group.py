"""The `pairsift` command, put together from its subcommands. Each imports what it needs only when it runs."""

import atexit
import gc

import click

from pairsift.cli.cache import cache
from pairsift.cli.conflicts import conflicts
from pairsift.cli.console import mask_log_messages
from pairsift.cli.duplicates import duplicates
from pairsift.cli.flags import explained
from pairsift.cli.github import github
from pairsift.cli.reading import read
from pairsift.cli.review import review
from pairsift.cli.serve import serve
from pairsift.cli.stories import stories
from pairsift.cli.studies import download, sweep
from pairsift.cli.training import predict, train


class _GroupWithKedroRun(click.Group):
    """`kedro run` looks here for the project's own `run`. Importing it only then keeps --help fast."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name != "run":
            return super().get_command(ctx, cmd_name)
        from kedro.framework.cli.project import run

        assert run.callback
        return click.Command("run", callback=explained(run.callback), params=run.params, help=run.help)


@click.group(
    cls=_GroupWithKedroRun,
    commands=[read, stories, conflicts, duplicates, review, serve, github, train, predict, sweep, download, cache],
)
@click.version_option(package_name="pairsift")
def cli() -> None:
    """Learn how two software sentences relate from few, noisy labels."""
    mask_log_messages()
    # Importing torch and transformers makes a million objects that all live to the end: collecting them is wasted.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
