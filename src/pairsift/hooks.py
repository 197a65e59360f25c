"""Kedro hooks: guard the output folder, and track each run in MLflow."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic import ValidationError

from pairsift.configuration import TrackingOptions, explained
from pairsift.errors import PairsiftError
from pairsift.tracking import TrackedRun

ARTIFACTS = ("model", "metrics", "plots", "report")
log = logging.getLogger(__name__)


def _path(catalog: DataCatalog, name: str) -> Path | None:
    location = getattr(catalog.get(name), "_filepath", None)
    return Path(location) if location else None


class OutputFolderHooks:
    """One run at a time writes to a folder, and never over a file that pairsift did not write."""

    lock: FileLock | None = None

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        self.release()
        paths = {name: path for name in {"metrics", *pipeline.all_outputs()} if (path := _path(catalog, name))}
        folder = paths["metrics"].parent
        # A sheet for review guards its own content, and may be copied in from elsewhere.
        sheets = {name for name in paths if type(catalog.get(name)).__name__ == "ReviewSheet"}
        written = {paths[name].relative_to(folder).parts[0] for name in pipeline.all_outputs() & set(paths) - sheets}
        ledger = folder / ".pairsift"
        ledger.mkdir(parents=True, exist_ok=True)
        try:
            self.lock = FileLock(ledger / "lock", timeout=0)
            self.lock.acquire()
        except Timeout:
            raise PairsiftError(f"Another pairsift run is writing to {folder}. Wait, or use another folder.") from None
        try:
            if foreign := sorted(name for name in written if (folder / name).exists() and not (ledger / name).exists()):
                raise PairsiftError(
                    f"{folder / foreign[0]} was not written by pairsift, and would be replaced. Move it, or use "
                    "another output folder."
                )
            for name in sheets:
                catalog.load(name)  # an unreadable sheet stops the run now, not after the work
        except Exception:
            self.release()
            raise
        for name in written:
            (ledger / name).touch()
        for leftover in [*folder.glob(".partial-*"), *folder.glob("stages/**/.partial-*")]:
            _clear(leftover)

    @hook_impl
    def after_pipeline_run(self) -> None:
        self.release()

    @hook_impl
    def on_pipeline_error(self) -> None:
        self.release()

    def release(self) -> None:
        if self.lock:
            self.lock.release(force=True)


def _clear(leftover: Path) -> None:
    """Remove what a killed write left, first putting back a folder that it had moved aside."""
    for moved in leftover.glob("*.replaced"):
        if not (leftover.parent / moved.stem).exists():
            moved.rename(leftover.parent / moved.stem)
    shutil.rmtree(leftover, ignore_errors=True)


class TrackingHooks:
    run: TrackedRun | None = None

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], catalog: DataCatalog) -> None:
        parameters = catalog.load("parameters")
        try:
            options = TrackingOptions.model_validate(parameters.get("tracking", {}))
        except ValidationError as error:
            raise PairsiftError(explained(error).replace("Bad setting ", "Bad setting tracking.")) from error
        self.pipeline = "+".join(run_params.get("pipeline_names") or ["__default__"]).replace("__default__", "train")
        self.catalog, self.logged = catalog, set[str]()
        self.rename = not options.run_name
        self.run = None
        if options.enabled:
            self.run = TrackedRun(options, self.pipeline)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        if dataset_name.endswith("_manifest"):
            self._safely(lambda run: self._log_stages(run, data))
        elif dataset_name.removeprefix("stories_").removeprefix("conflicts_").removeprefix("duplicates_") in ARTIFACTS:
            if data is not False and (path := _path(self.catalog, dataset_name)):
                self._safely(lambda run: run.log_file(path))

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._safely(lambda run: run.end("FINISHED"))

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._safely(lambda run: run.end("FAILED"))

    def _log_stages(self, run: TrackedRun, manifest: dict[str, Any]) -> None:
        """A stage run alone also logs the stages that it builds on, so that every run is complete."""
        earlier = self.catalog.load("manifests")
        for stage in [
            *(earlier[name] for name in [*manifest["parents"], *manifest["summary"].get("also_used", [])]),
            manifest,
        ]:
            if stage["stage"] not in self.logged:
                run.log_stage(stage)
                self.logged.add(stage["stage"])
        if self.rename:
            run.client.update_run(run.id, name=f"{self.pipeline}: {manifest['title']}")
            self.rename = False

    def _safely(self, action: Callable[[TrackedRun], None]) -> None:
        try:
            if self.run:
                action(self.run)
        except Exception as error:  # hours of training must outlive a tracking server
            log.warning("MLflow stopped answering, so the rest of this run is not tracked: %s", str(error)[:200])
            self.run = None
