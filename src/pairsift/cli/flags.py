"""What the commands share: their common flags, and how flags become settings and errors become messages."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pairsift.core.errors import PairsiftError, explainable
from pairsift.core.masking import mask_message
from pairsift.core.tasks import TASKS
from pairsift.llm.exit_status import exit_if_unanswered

Command = Callable[..., Any]


def explained(command: Command) -> Command:
    """End with a message and status 1, not a traceback, on a fault that the user can mend."""

    @functools.wraps(command)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        try:
            with explainable():
                result = command(*arguments, **options)
        except PairsiftError as error:
            raise click.ClickException(mask_message(str(error))) from error
        exit_if_unanswered()
        return result

    return wrapper


def reading_flags(*columns: str, reviews: bool = False) -> Callable[[Command], Command]:
    """Add a flag for each role in `columns`, and with `reviews` those that choose among reviews.

    The command gets the flags that were given as one argument, `read`, and no such argument if there are none.
    """
    helps = {f"{column}_column": f"The {column} column, if its name is unusual." for column in columns}
    if "date" in columns:
        helps["date_format"] = "day-first, month-first, year-first or a pattern such as %d/%m/%Y."
    if reviews:
        helps["max_rating"] = "Keep reviews with at most this many stars (2)."
        helps["english_only"] = "Skip reviews that are not English. Training does by default, and a scan does not."
    helps["encoding"] = "The encoding of a file that is neither Unicode nor Windows-1252."

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**options: Any) -> Any:
            values = {setting: options.pop(setting) for setting in helps}
            if given := {setting: value for setting, value in values.items() if value is not None}:
                options["read"] = given
            return command(**options)

        for setting, text in reversed(helps.items()):
            name = setting.replace("_", "-")
            spelling = f"--{name}/--no-{name}" if setting == "english_only" else f"--{name}"
            click.option(spelling, default=None, help=text)(wrapper)
        return wrapper

    return decorate


def parse_settings(context: click.Context, parameter: click.Parameter, entries: tuple[str, ...]) -> dict[str, Any]:
    """Click's callback for a repeatable KEY=VALUE flag, whose values are YAML."""
    import yaml

    try:
        typed = dict(entry.split("=", 1) for entry in entries)
        return {key: yaml.safe_load(value) for key, value in typed.items()}
    except (ValueError, yaml.YAMLError):
        raise click.BadParameter("write each as KEY=VALUE, such as bilstm.hidden=128") from None


def as_settings(options: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given (`a__b` stands for `a.b`), then the `--set` overrides, as the API's settings."""
    if taken := sorted({"files", "out", "text"} & set(overrides)):  # they would pass for the functions' arguments
        raise PairsiftError(f"There is no setting {taken[0]}; see docs/settings.md.")
    given = {name.replace("__", "."): value for name, value in options.items() if value is not None}
    return given | overrides


files_argument = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
task_flag = click.option("--task", required=True, type=click.Choice(list(TASKS), case_sensitive=False))
out_folder_flag = click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The output folder."
)
out_file_flag = click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV file to write."
)
model_flag = click.option("--model", type=click.Path(path_type=Path), help="Score with a model from `pairsift train`.")
set_flag = click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", callback=parse_settings, help="Any setting; repeatable."
)


def llm_flags(command: Command) -> Command:
    """Add the flags that name a language model. `as_settings` makes `llm.*` settings of them."""
    options = [
        click.option("--llm", "llm__model", metavar="MODEL", help="Also ask this language model."),
        click.option("--llm-url", "llm__url", metavar="URL", help="The OpenAI-compatible API that gets your text."),
        click.option("--llm-batch", "llm__batch", metavar="DIR", help="Exchange batch files in this folder instead."),
        click.option("--llm-budget", "llm__budget", type=int, metavar="TOKENS", help="The most to spend (1000000)."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def server_flags(port: int) -> Callable[[Command], Command]:
    """Add `--host`, `--port` with this default, and `--token-file`: the arguments of `web.server.listener.listen`."""
    options = [
        click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token."),
        click.option(
            "--port", type=click.IntRange(0, 65535), default=port, show_default=True, help="0 takes any free port."
        ),
        click.option(
            "--token-file",
            type=click.Path(dir_okay=False, path_type=Path),
            help="A file with the token that clients must send. PAIRSIFT_TOKEN can hold it instead.",
        ),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
