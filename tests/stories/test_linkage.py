import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from pairsift.scans.stories.linkage import cluster


def blobs(seed, count, noise):
    rng = np.random.default_rng(seed)
    truth = rng.integers(8, size=count)
    vectors = np.eye(16)[truth] + noise * rng.normal(size=(count, 16))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), truth


@pytest.mark.parametrize("seed", range(5))
def test_clusters_match_scipys_average_linkage(seed):
    vectors, _ = blobs(seed, 200, 0.3)
    expected = fcluster(linkage(vectors, "average", "cosine"), 0.45, "distance")
    assert adjusted_rand_score(expected, cluster(vectors, 0.55)) == 1


def test_a_long_list_still_finds_a_cluster_that_starts_late(monkeypatch):
    monkeypatch.setattr("pairsift.scans.stories.linkage.MOST_LINKED_AT_ONCE", 40)
    vectors, truth = blobs(0, 400, 0.05)
    vectors[-90:], truth[-90:] = np.eye(16)[15], 99
    assert adjusted_rand_score(truth, cluster(vectors, 0.55)) == 1


def test_identical_vectors_merge():
    assert set(cluster(np.ones((9, 1), np.float32), 0.9)) == {0}
