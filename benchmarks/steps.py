"""The command line of a benchmark that has several steps."""

import argparse
from collections.abc import Callable
from pathlib import Path


def run_step(description: str | None, *steps: Callable[[Path], None]) -> None:
    named = {step.__name__: step for step in steps}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=named)
    parser.add_argument("--data", type=Path, required=True)
    arguments = parser.parse_args()
    named[arguments.step](arguments.data.resolve())
