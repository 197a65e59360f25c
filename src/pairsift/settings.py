"""Kedro's project settings."""

import warnings

from pairsift.hooks.manifests import ManifestHooks
from pairsift.hooks.memory import MemoryHooks
from pairsift.hooks.output_folder import OutputFolderHooks
from pairsift.hooks.tracking import TrackingHooks
from pairsift.hooks.unanswered import UnansweredHooks
from pairsift.runs.loader import SettingsLoader
from pairsift.runs.routing import RoutingSession

# Between Kedro and its own dependencies: users can do nothing about them.
warnings.filterwarnings("ignore", "register_new_resolver")
warnings.filterwarnings("ignore", "Accessing the 'model_fields' attribute on the instance")

# The last one starts first and ends last: the folder is held, then the run is tracked, then its inputs are checked.
HOOKS = (MemoryHooks(), UnansweredHooks(), ManifestHooks(), TrackingHooks(), OutputFolderHooks())
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
SESSION_CLASS = RoutingSession
CONFIG_LOADER_CLASS = SettingsLoader
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local", "merge_strategy": {"parameters": "soft"}}
