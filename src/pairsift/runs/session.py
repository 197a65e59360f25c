"""Run a registered pipeline with the packaged configuration, from any folder."""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pairsift.core.errors import PairsiftError, explainable

if TYPE_CHECKING:
    from pairsift.runs.configuration import Settings

_LOGGING_VARIABLE = "KEDRO_LOGGING_CONFIG"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the configuration inside the package; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def packaged_parameters() -> dict[str, Any]:
    """The tasks and presets."""
    import yaml

    return yaml.safe_load((CONF / "base" / "parameters.yml").read_bytes())


def packaged_settings(task: str, settings: dict[str, Any]) -> "Settings":
    """The packaged settings with the caller's on top, checked as a pipeline's are."""
    from pairsift.runs.configuration import nested, resolve

    return resolve(packaged_parameters(), nested(settings) | {"task": task})


def start_logging() -> None:
    """Import Kedro, which sets up logging as it is first imported, with the packaged logging configuration."""
    chosen_by_user = _LOGGING_VARIABLE in os.environ
    os.environ.setdefault(_LOGGING_VARIABLE, str(CONF / "base" / "logging.yml"))
    try:
        importlib.import_module("kedro.framework.project")
    finally:
        if not chosen_by_user:
            del os.environ[_LOGGING_VARIABLE]  # or a `kedro run` that this process starts would inherit it


def run_pipeline(name: str, out: Path, settings: dict[str, Any]) -> None:
    """`settings` may use dotted names. Unless they say otherwise, the MLflow store is `out/mlruns`."""
    start_logging()
    from kedro.framework.project import configure_project
    from kedro.framework.session import KedroSession

    from pairsift.runs.configuration import flattened, merged, nested

    out = out.expanduser().resolve()
    parameters = merged({"tracking": {"store": str(out / "mlruns")}}, nested(settings), {"output": str(out)})
    for value in flattened(parameters).values():
        if "${" in str(value):  # Kedro's configuration would read it as a variable
            raise PairsiftError(f"A path or setting cannot hold '${{', as {value} does. Use another name.")
    configure_project("pairsift")
    with (
        explainable(),
        KedroSession.create(
            project_path=CONF.parent, save_on_close=False, env="base", runtime_params=parameters, conf_source=str(CONF)
        ) as session,
    ):
        session.run(pipeline_names=[name])  # type: ignore[call-arg]  # Kedro types the session as its base class
