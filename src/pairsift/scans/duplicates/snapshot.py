"""An index on disk. It is disposable: whatever does not fit the present code and model is refused."""

import io
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.core.errors import PairsiftError
from pairsift.models.ranker import Adaptation
from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.profiles import KINDS, Profiles
from pairsift.scans.duplicates.scoring import Scoring
from pairsift.scans.duplicates.statistics import Statistics
from pairsift.storage.cache import code_version, digest
from pairsift.storage.files import replacing

SNAPSHOT = "index.npz"  # one file, whose parts have checksums
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def save_snapshot(folder: Path, index: Index | None, adaptations: list[Adaptation], scoring: Scoring) -> None:
    """`index` is None where there are no reports."""
    arrays = {"identity": np.array(_identity(scoring))}
    if index:
        matrices = {"lines": index.lines, "titles": index.title_words, **index.profiles.counts}
        arrays |= {f"{name}/{part}": getattr(matrices[name], part) for name in matrices for part in _SPARSE_PARTS}
        arrays |= {
            "history": np.frombuffer(index.history.to_parquet(), np.uint8),
            "template": index.template,
            "title_vectors": index.profiles.title_vectors,
            "vectors": index.profiles.vectors,
            "adapted_weights": np.array([adaptation.weights for adaptation in adaptations]),
            "adapted_after": np.array([adaptation.after for adaptation in adaptations]),
        }
    with replacing(folder / SNAPSHOT) as draft:
        np.savez(draft, **arrays)  # type: ignore[arg-type]


def load_snapshot(folder: Path, scoring: Scoring) -> tuple[Index | None, list[Adaptation]]:
    """What `save_snapshot` was given."""
    try:
        with np.load(folder / SNAPSHOT) as stored:
            if stored["identity"] != _identity(scoring):
                raise ValueError("it was made by other code, or with another model or other settings")
            if "history" not in stored:
                return None, []

            def matrix(name: str) -> sparse.csr_array:
                *entries, shape = (stored[f"{name}/{part}"] for part in _SPARSE_PARTS)
                return sparse.csr_array(tuple(entries), shape=tuple(shape))

            history = pd.read_parquet(io.BytesIO(stored["history"]))
            profiles = Profiles({kind: matrix(kind) for kind in KINDS}, stored["title_vectors"], stored["vectors"])
            statistics = Statistics.of(profiles)
            index = Index(history, matrix("lines"), matrix("titles"), stored["template"], profiles, statistics)
            return index, list(map(Adaptation, stored["adapted_after"], stored["adapted_weights"]))
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise PairsiftError(f"The snapshot in {folder} cannot be used: {error}") from error


def _identity(scoring: Scoring) -> str:
    code = code_version("scans/duplicates", "features", "models/ranker.py", "models/report_encoder.py")
    return digest(code, scoring.options, scoring.encoder.identity(), scoring.ranker.weights)
