"""Cluster one app's problems, at a width that suits the app and the length of its list.

docs/stories.md says on which data the constants were chosen.
"""

import numpy as np

from pairsift.features.neighbours import unit
from pairsift.scans.stories.linkage import blocks, centroids, cluster

NEIGHBOURS = 3
MOST_NEIGHBOURS_SEARCHED = 3000
SLACK = 0.07  # from the mean cosine of neighbours down to the least similarity in a cluster
LOWEST, HIGHEST = 0.63, 0.72
ACTION_WEIGHT = 0.35  # beside the problem's, in the cosine of two stories
SAME_STORY = 0.7
CENTRE_MARGIN = 0.15  # centres are more alike than members, since their reviewers' odd wordings cancel out


def cluster_problems(vectors: np.ndarray, similarity: float | None) -> np.ndarray:
    """As `cluster`, once each vector has moved towards its neighbours, which evens out one reviewer's odd wording.

    Wordings of a problem lie further apart in a kind of app that the encoder has not met, and a short list needs wider
    groups than a long one. Both show in how close the neighbours are, and without a `similarity` that decides it.
    Last, clusters with nearly the same centre are merged, since a much told problem can spread wider than that.
    """
    smoothed, closeness = _smoothed(vectors)
    fitting = float(np.clip(closeness - SLACK, LOWEST, HIGHEST))
    clusters = cluster(smoothed, similarity or fitting)
    centres = unit(centroids(vectors, clusters))
    return _merged(clusters, np.arange(len(centres)), centres, (similarity or HIGHEST) + CENTRE_MARGIN)


def merge_stories(
    clusters: np.ndarray, vectors: np.ndarray, actions: np.ndarray, similarity: float | None
) -> np.ndarray:
    """Merge clusters whose problems are fairly alike and mostly follow the same action: symptoms of one fault.

    The arrays have a row for each mention, and that of `actions` is zero if it tells none.
    """
    with_action = np.bincount(clusters, actions.any(axis=1))
    stories = np.flatnonzero(2 * with_action >= np.bincount(clusters))
    if len(stories) < 2:
        return clusters
    problem_centres = unit(centroids(vectors, clusters)[stories])
    action_centres = unit(centroids(actions, clusters)[stories])
    both = np.hstack([problem_centres * (1 - ACTION_WEIGHT) ** 0.5, action_centres * ACTION_WEIGHT**0.5])
    return _merged(clusters, stories, both, max(SAME_STORY, similarity or 0))


def _merged(clusters: np.ndarray, chosen: np.ndarray, centres: np.ndarray, similarity: float) -> np.ndarray:
    """Each mention's cluster, once those `chosen` have been clustered by their `centres`."""
    merged = np.arange(clusters.max() + 1)
    merged[chosen] = len(merged) + cluster(centres, similarity)
    _, numbers = np.unique(merged, return_inverse=True)
    return numbers[clusters]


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
