"""Cluster one app's problems, at a width that suits the app and the length of its list.

The constants were chosen on apps that the encoder had not seen.
"""

import numpy as np

from pairsift.models.problem_encoder import unit
from pairsift.scans.stories.linkage import Seeds, blocks, cluster

NEIGHBOURS = 3
MOST_NEIGHBOURS_SEARCHED = 3000
SLOPE, OFFSET = 0.8, 0.11  # from the mean cosine of neighbours to the least similarity in a cluster
LOWEST, HIGHEST = 0.55, 0.63


def cluster_problems(vectors: np.ndarray, similarity: float | None, seeds: Seeds | None = None) -> np.ndarray:
    """As `cluster`, once each vector has moved towards its neighbours, which evens out one reviewer's odd wording.

    Wordings of a problem lie further apart in a kind of app that the encoder has not met, and a short list needs wider
    groups than a long one. Both show in how close the neighbours are, and without a `similarity` that decides it.
    """
    smoothed, closeness = _smoothed(vectors)
    fitting = float(np.clip(SLOPE * closeness + OFFSET, LOWEST, HIGHEST))
    return cluster(smoothed, similarity or fitting, seeds)


def _smoothed(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """Each vector plus its neighbours, weighted by their cosines; and the mean of those cosines."""
    searched = vectors[:MOST_NEIGHBOURS_SEARCHED]
    smoothed = vectors.astype(np.float32)
    columns = searched.astype(np.float32).T
    cosine_sum = 0.0
    for block in blocks(np.arange(len(vectors)), len(searched)):
        cosines = np.maximum(smoothed[block] @ columns, 0)
        lines = np.arange(len(block))
        is_searched = block < len(searched)
        cosines[lines[is_searched], block[is_searched]] = 0  # no vector is its own neighbour
        for _ in range(NEIGHBOURS):
            nearest = cosines.argmax(axis=1)
            weights = cosines[lines, nearest] / NEIGHBOURS
            smoothed[block] += weights[:, None] * searched[nearest]
            cosine_sum += float(weights.sum())
            cosines[lines, nearest] = 0
        smoothed[block] = unit(smoothed[block])
    return smoothed, cosine_sum / len(vectors)
