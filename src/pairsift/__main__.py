"""`python -m pairsift`."""

from pairsift.cli import cli

cli(prog_name="pairsift")
