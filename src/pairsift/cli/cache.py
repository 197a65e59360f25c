"""`pairsift cache`: show, limit and clear the cache."""

import os

import click

from pairsift.cli import flags
from pairsift.storage.locations import KINDS, cache_dir, resources_dir


@click.group(invoke_without_command=True)
@click.pass_context
@flags.explained
def cache(context: click.Context) -> None:
    """Show what the cache holds, or clear or limit it."""
    if context.invoked_subcommand is None:
        show_sizes()


@cache.command()
@click.argument("kinds", nargs=-1, type=click.Choice(list(KINDS)))
@flags.explained
def clear(kinds: tuple[str, ...]) -> None:
    """Delete these kinds of entry, or all. Downloads stay."""
    from pairsift.storage import pruning
    from pairsift.storage.limit import format_size

    before = sum(pruning.sizes().values())
    is_clear = pruning.clear(kinds or KINDS)
    freed = before - sum(pruning.sizes().values())
    click.echo(f"Freed {format_size(max(0, freed))}.")
    if not is_clear:
        click.echo("Another pairsift process is running, so what it may need was kept. Clear again when it has ended.")


@cache.command()
@click.argument("size")
@flags.explained
def limit(size: str) -> None:
    """Keep the cache under SIZE, such as 20GB, from now on."""
    from pairsift.storage.limit import VARIABLE, parse_size, save_limit
    from pairsift.storage.pruning import prune

    save_limit(parse_size(size, "The limit"))
    prune()
    show_sizes()
    if os.environ.get(VARIABLE):
        click.echo(f"The limit is saved, but {VARIABLE} overrides it while it is set.")


def show_sizes() -> None:
    from pairsift.encoders.checkpoints import downloaded_checkpoints
    from pairsift.storage.limit import format_size, size_limit
    from pairsift.storage.pruning import size_on_disk, sizes
    from pairsift.storage.resources import downloaded_resources

    by_kind = sizes()
    downloads = {folder: size_on_disk(folder) for folder in [*downloaded_checkpoints(), *downloaded_resources()]}
    lines = [
        f"The cache holds {format_size(sum(by_kind.values()))}, and its limit is {format_size(size_limit())}.",
        *(f"{format_size(size):>10}  {kind:<12} {KINDS[kind]}" for kind, size in by_kind.items()),
        f"Conversions are in {resources_dir()}, and the rest in {cache_dir()}.",
        "",
        f"Downloads take another {format_size(sum(downloads.values()))}, which pairsift never deletes.",
        *(f"{format_size(size):>10}  {folder}" for folder, size in downloads.items()),
    ]
    click.echo("\n".join(lines))
