"""The exit status of a command whose results are written, but lack some of a language model's answers."""

import click

UNANSWERED = 4


def note_unanswered() -> None:
    """Make the running command, if there is one, end with `UNANSWERED` once it has done its work."""
    if context := click.get_current_context(silent=True):
        context.meta[__name__] = True


def exit_if_unanswered() -> None:
    """Call this at the end of a command."""
    if click.get_current_context().meta.get(__name__):
        raise SystemExit(UNANSWERED)
