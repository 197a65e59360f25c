"""Kedro's project settings."""

import warnings

from pairsift.hooks import OutputFolderHooks, TrackingHooks

warnings.filterwarnings("ignore", "register_new_resolver")  # between Kedro and OmegaConf; users can do nothing

HOOKS = (TrackingHooks(), OutputFolderHooks())
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local", "merge_strategy": {"parameters": "soft"}}
