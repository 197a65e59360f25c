"""Tables on the terminal."""

from typing import TYPE_CHECKING

import click

from pairsift.core.masking import mask_table

if TYPE_CHECKING:
    from pandas import DataFrame


def print_table(table: "DataFrame", if_empty: str) -> None:
    """Print a table with its secrets masked, or a message in place of an empty one."""
    click.echo(if_empty if table.empty else mask_table(table).to_string(index=False, max_colwidth=90))
