"""Let a command's exit status say that a language model left requests unanswered."""

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from pairsift.llm.exit_status import note_unanswered
from pairsift.runs.datasets import declared


class UnansweredHooks:
    """A dataset whose metadata says `llm_usage: true` counts them. The run itself succeeds, and writes its results."""

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        for name in pipeline.datasets():
            if declared(catalog.get(name), "llm_usage") and catalog.load(name).get("unanswered"):
                note_unanswered()
