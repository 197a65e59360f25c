"""The log lines that the command prints."""

import functools
import logging
from typing import Any

import click

from pairsift.core.masking import mask_message


@functools.cache
def mask_log_messages() -> None:
    """Mask every message of pairsift's loggers from now on, whichever handlers are set up later."""
    make_record = logging.getLogRecordFactory()

    def make_masked_record(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if (record.name or "").startswith("pairsift"):
            record.msg, record.args = mask_message(record.getMessage()), None
        return record

    logging.setLogRecordFactory(make_masked_record)


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@functools.cache
def show_llm_messages() -> None:
    """Print where text goes and what it costs, in a command that runs no pipeline and so sets up no logging."""
    logger = logging.getLogger("pairsift.llm")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Echo())
