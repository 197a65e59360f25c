"""Keep a reviewer's marks out of the whole training chain, which could make a model far worse than the bundled one."""

import logging
from pathlib import Path
from typing import Any

from kedro.framework.session import KedroSession
from kedro.pipeline import Pipeline

from pairsift.core.errors import PairsiftError
from pairsift.review.scan_sheets import asks_for_correction
from pairsift.runs.configuration import Settings, Tree
from pairsift.runs.loader import SettingsLoader

_FILTERS = ("tags", "node_names", "from_nodes", "to_nodes", "from_inputs", "to_outputs", "namespaces")
log = logging.getLogger("pairsift.result")


class RoutingSession(KedroSession):
    """Plain `kedro run` on a marked sheet runs `train_marks`, as `pairsift train` does."""

    def run(  # type: ignore[override]  # Kedro passes the other arguments by name
        self, pipeline_name: str | None = None, pipeline_names: list[str] | None = None, **options: Any
    ) -> dict[str, Any]:
        is_default = ([pipeline_name] if pipeline_name else list(pipeline_names or [])) in ([], ["__default__"])
        if is_default and not any(options.get(name) for name in _FILTERS):
            loader = self._get_config_loader()
            assert isinstance(loader, SettingsLoader)
            if _is_on_marks(loader.settings(), loader.overrides()):
                log.info("The input is a reviewer's marks, so the pipeline train_marks is run")
                return super().run(pipeline_names=["train_marks"], **options)
        return super().run(pipeline_name, pipeline_names, **options)


def refuse_chain_on_marks(pipeline: Pipeline, settings: Settings, overrides: Tree) -> None:
    """For the runs that `RoutingSession` does not steer: parts of the chain, studies, and other sessions."""
    if "training_files" in pipeline.inputs() and _is_on_marks(settings, overrides):
        raise PairsiftError(
            "The input is a reviewer's marks, and a model that is trained on those alone can be far worse than the "
            "bundled one. Run the pipeline train_marks, or set `models` to train on them all the same."
        )


def _is_on_marks(settings: Settings, overrides: Tree) -> bool:
    return asks_for_correction([Path(file) for file in settings.input], settings.task, overrides)
