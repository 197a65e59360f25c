"""Average linkage without a matrix of all the distances, in time that grows little faster than the list."""

import numpy as np
from scipy.sparse import csr_array

MOST_LINKED_AT_ONCE = 5000
CELLS_PER_BLOCK = 1 << 21
CLEAR_MARGIN = 0.05  # above the least similarity, at which a vector joins a cluster without being linked
UNPLACED = -1


def cluster(vectors: np.ndarray, similarity: float) -> np.ndarray:
    """A cluster number for each unit vector, from 0. Clusters merge while their mean cosine reaches `similarity`.

    A long list is linked a part at a time, in the order given, so give it in an order that means nothing.
    """
    clusters = np.full(len(vectors), UNPLACED)
    waiting = np.arange(len(vectors))
    is_first_part = True
    while len(waiting):
        part, waiting = waiting[:MOST_LINKED_AT_ONCE], waiting[MOST_LINKED_AT_ONCE:]
        clusters[part] = clusters.max() + 1 + np.arange(len(part))
        placed = np.flatnonzero(clusters != UNPLACED)
        pieces = _renumbered(clusters[placed])
        merged = _link(centroids(vectors[placed], pieces), np.bincount(pieces), similarity)
        clusters[placed] = merged[pieces]
        if is_first_part and len(waiting):
            centres = centroids(vectors[placed], clusters[placed])
            clusters[waiting] = _clear_matches(vectors, waiting, centres, similarity + CLEAR_MARGIN)
            waiting = waiting[clusters[waiting] == UNPLACED]
        is_first_part = False
    return _renumbered(clusters)


def centroids(vectors: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The mean vector of each cluster. The product of two of them is their clusters' mean cosine."""
    shares = (1 / np.bincount(clusters)[clusters]).astype(np.float32)
    membership = csr_array((shares, (clusters, np.arange(len(clusters)))))
    return membership @ vectors


def _clear_matches(vectors: np.ndarray, rows: np.ndarray, centres: np.ndarray, similarity: float) -> np.ndarray:
    """For each of `rows`, the nearest centre if it is that similar, or else UNPLACED."""
    matches = []
    for block in blocks(rows, len(centres)):
        products = vectors[block] @ centres.T
        matches.append(np.where(products.max(axis=1) >= similarity, products.argmax(axis=1), UNPLACED))
    return np.concatenate(matches)


def _link(centres: np.ndarray, sizes: np.ndarray, similarity: float) -> np.ndarray:
    """Merge mutual nearest neighbours, round by round, and give the cluster in which each piece ends.

    A merged cluster keeps the number of one of its halves. `centres` and `sizes` are changed.
    """
    count = len(centres)
    clusters = np.arange(count)  # of each piece
    neighbour = np.arange(count)  # each cluster's nearest
    neighbour_similarity = np.zeros(count)
    active = np.arange(count)  # the clusters that may still merge
    outdated = active  # those whose neighbour has to be found again
    while len(active) > 1:
        neighbour[outdated], neighbour_similarity[outdated] = _nearest_others(centres, outdated, active)
        active = active[neighbour_similarity[active] >= similarity]  # merging never brings a cluster closer to the rest
        if not len(active):
            break
        kept = _first_of_mutual_pairs(active, neighbour, neighbour_similarity)
        absorbed = neighbour[kept]

        absorbed_share = sizes[absorbed] / (sizes[kept] + sizes[absorbed])
        centres[kept] += absorbed_share[:, None] * (centres[absorbed] - centres[kept])
        sizes[kept] += sizes[absorbed]
        merged_into = np.arange(count)
        merged_into[absorbed] = kept
        clusters = merged_into[clusters]

        active = np.setdiff1d(active, absorbed)
        outdated = active[np.isin(neighbour[active], [kept, absorbed]) | np.isin(active, kept)]
    return _renumbered(clusters)


def _first_of_mutual_pairs(active: np.ndarray, neighbour: np.ndarray, neighbour_similarity: np.ndarray) -> np.ndarray:
    """The lower-numbered of each two clusters that are each other's nearest."""
    neighbours = neighbour[active]
    is_first_of_pair = (neighbour[neighbours] == active) & (active < neighbours)
    if is_first_of_pair.any():
        return active[is_first_of_pair]
    closest = active[neighbour_similarity[active].argmax()]  # ties can leave no pair mutual
    return np.array([closest])


def _nearest_others(centres: np.ndarray, queries: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `queries`, the nearest other cluster of the sorted `among`, and how similar it is."""
    candidates = centres[among].T
    nearest, similarities = [], []
    for block in blocks(queries, len(among)):
        products = centres[block] @ candidates
        lines = np.arange(len(block))
        products[lines, np.searchsorted(among, block)] = -np.inf
        best = products.argmax(axis=1)
        nearest.append(among[best])
        similarities.append(products[lines, best])
    return np.concatenate(nearest), np.concatenate(similarities)


def blocks(rows: np.ndarray, columns: int) -> list[np.ndarray]:
    """At least one block, each small enough for its products with `columns` vectors to stay in the cache."""
    return np.array_split(rows, 1 + len(rows) * columns // CELLS_PER_BLOCK)


def _renumbered(clusters: np.ndarray) -> np.ndarray:
    """The same clusters, numbered from 0 without gaps."""
    _, numbers = np.unique(clusters, return_inverse=True)
    return numbers
