"""Learn how two software sentences relate from few, noisy labels."""

import os

from pairsift.api import (
    augment,
    find_conflicts,
    find_duplicates,
    find_stories,
    likely_originals,
    likely_problems,
    load,
    read,
    sweep,
    train,
)
from pairsift.core.errors import PairsiftError

os.environ.setdefault("DO_NOT_TRACK", "true")  # Kedro's, MLflow's and the model hub's telemetry
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps what a large table of texts has freed

__all__ = [
    "PairsiftError",
    "augment",
    "find_conflicts",
    "find_duplicates",
    "find_stories",
    "likely_originals",
    "likely_problems",
    "load",
    "read",
    "sweep",
    "train",
]
