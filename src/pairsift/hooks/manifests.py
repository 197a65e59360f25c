"""Let no node use a stale result, and record how each new result was made."""

import logging
import uuid
from dataclasses import dataclass
from typing import Any

import pandas as pd
from kedro.framework import project
from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog, MemoryDataset
from kedro.pipeline import Node, Pipeline

from pairsift.core.errors import PairsiftError
from pairsift.core.schema import PAIR_TABLE, count_rows
from pairsift.hooks.output_folder import output_folder
from pairsift.runs.configuration import Settings
from pairsift.runs.datasets import declared
from pairsift.runs.inputs import UserInput
from pairsift.runs.lineage import Lineage
from pairsift.runs.loader import SettingsLoader
from pairsift.runs.manifests import (
    SKIPPED,
    Manifest,
    ManifestFolder,
    data_inputs,
    dataset_digest,
    draft_manifest,
    parameter_names,
)
from pairsift.runs.parameters import PREFIX, parameter
from pairsift.runs.preflight import check_parameters
from pairsift.runs.records import Skipped
from pairsift.runs.routing import refuse_chain_on_marks

RUN_RECORD = "run_record"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunRecord:
    """What a run is about to do. It travels in the catalog, the one thing that reaches a parallel runner's workers."""

    folder: ManifestFolder
    earlier: list[Manifest]  # of the nodes whose stored results the run builds on
    drafts: dict[str, Manifest]  # for the nodes of the run, by name

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A spawned worker, as on macOS, starts without the project's settings, and so would run none of its hooks."""
        self.__dict__.update(state)
        if project.PACKAGE_NAME is None:
            project.settings.configure("pairsift.settings")


class ManifestHooks:
    """A run that leaves out earlier nodes continues their settings, and stops if their results are stale."""

    loader: SettingsLoader

    def __init__(self) -> None:
        self.running: dict[str, tuple[Manifest, DataCatalog]] = {}

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        assert isinstance(context.config_loader, SettingsLoader)
        self.loader = context.config_loader

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog) -> None:
        folder = ManifestFolder(output_folder(run_params, catalog))
        lineage = Lineage(_known_nodes(run_params, folder), folder, self.loader, catalog)
        stored = _sound_inputs(pipeline, lineage, catalog)
        if run_params.get("only_missing_outputs"):
            _require_sound_outputs(pipeline, lineage, catalog)

        continued = lineage.overrides_to_continue(stored)
        settings = self.loader.settings(continued)
        _apply(settings, pipeline, lineage, catalog)
        _check_inputs(settings, pipeline, catalog)

        run, overrides = uuid.uuid4().hex, self.loader.overrides(continued)
        refuse_chain_on_marks(pipeline, settings, overrides)
        drafts = {node.name: draft_manifest(node, run, catalog, settings, overrides) for node in pipeline.nodes}
        earlier = [manifest for _, manifest in lineage.sources(stored)]
        catalog[RUN_RECORD] = MemoryDataset(RunRecord(folder, earlier, drafts), copy_mode="assign")

    @hook_impl
    def before_node_run(self, node: Node, catalog: DataCatalog, inputs: dict[str, Any]) -> None:
        manifest = catalog.load(RUN_RECORD).drafts[node.name].model_copy(deep=True)
        for name in data_inputs(node):
            skipped = isinstance(inputs[name], Skipped)
            manifest.inputs[name] = SKIPPED if skipped else dataset_digest(catalog.get(name))
        self.running[node.name] = (manifest, catalog)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any, node: Node) -> None:
        """The manifest is written after the node's last output, so a half-saved result is never taken for whole."""
        manifest, catalog = self.running[node.name]
        dataset = catalog.get(dataset_name)
        manifest.outputs[dataset_name] = dataset_digest(dataset)
        if declared(dataset, "mlflow") == "dataset":
            manifest.profiles[dataset_name] = _profile(data)
        if set(manifest.outputs) == set(node.outputs):
            catalog.load(RUN_RECORD).folder.write(manifest)


def _known_nodes(run_params: dict[str, Any], folder: ManifestFolder) -> list[Node]:
    """The nodes of every pipeline. Of two that give one dataset, the later counts.

    That is the one that was asked for, or else the one that ran last, or else the one that was registered first.
    """
    registered = [node for pipeline in reversed(list(project.pipelines.values())) for node in pipeline.nodes]
    asked_for = run_params.get("pipeline_names") or ["__default__"]
    by_last_run = sorted(registered, key=lambda node: folder.written_at(node.name))
    return by_last_run + [node for name in asked_for for node in project.pipelines[name].nodes]


def _sound_inputs(pipeline: Pipeline, lineage: Lineage, catalog: DataCatalog) -> list[str]:
    """The stored results that the run takes over. One that it can go without is replaced by `Skipped`."""
    sound = []
    reasons = {}
    for name in sorted(pipeline.inputs() & set(lineage.producers), key=lambda name: (lineage.skippable(name), name)):
        fault = lineage.fault(name)
        if fault is None:
            sound.append(name)
        elif lineage.skippable(name):
            catalog[name] = MemoryDataset(Skipped(fault))
            reasons[lineage.producers[name].namespace] = fault
        else:
            raise PairsiftError(fault)
    for stage, reason in reasons.items():
        log.warning("Skipping %s. %s", stage, reason)
    return sound


def _require_sound_outputs(pipeline: Pipeline, lineage: Lineage, catalog: DataCatalog) -> None:
    """With --only-missing-outputs, Kedro would hand on any file that exists."""
    handed_on = pipeline.all_inputs() & pipeline.all_outputs()
    for node in pipeline.nodes:
        for name in handed_on.intersection(node.outputs):
            if catalog.exists(name) and (fault := lineage.fault(name)):
                raise PairsiftError(fault)


def _apply(settings: Settings, pipeline: Pipeline, lineage: Lineage, catalog: DataCatalog) -> None:
    """Bring the catalog, which was made before the earlier stages' settings were known, into line with them."""
    for name in pipeline.inputs():
        if name.startswith(PREFIX):
            catalog[name] = MemoryDataset(parameter(name.removeprefix(PREFIX), settings), copy_mode="assign")
        elif declared(catalog.get(name), "settings"):
            catalog[name] = lineage.catalog_under(settings).get(name)
    for name in pipeline.all_outputs():
        switch = declared(catalog.get(name), "saved_if")
        if switch and not parameter(switch, settings):
            catalog[name] = MemoryDataset(copy_mode="assign")


def _check_inputs(settings: Settings, pipeline: Pipeline, catalog: DataCatalog) -> None:
    for name in sorted(pipeline.inputs()):
        dataset = catalog.get(name)
        if isinstance(dataset, UserInput):
            dataset.check()
    names = {name for node in pipeline.nodes for name in parameter_names(node)}
    check_parameters([parameter(name, settings) for name in sorted(names)], settings.task)


def _profile(table: pd.DataFrame) -> dict[str, Any]:
    is_pair_table = set(PAIR_TABLE.columns) <= set(table.columns)
    return {"rows": len(table), **(count_rows(table) if is_pair_table else {})}
