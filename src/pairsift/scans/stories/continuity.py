"""Fit a fresh clustering of an app's old and new mentions to the groups that earlier scans made.

A group that was merged from several clusters has a centre that few of its wordings are near. So a new mention does not
look for a group's centre: it follows the old mentions that it is clustered with.
"""

import numpy as np
import pandas as pd

from pairsift.scans.stories.linkage import centroids

FIRM_SIZE = 3  # members; a smaller group may still turn out to be part of another
NO_GROUP = 0


def keep_to_known_groups(members: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """A cluster for each member, such that no known group is split and no two firm ones are merged.

    `members` has the fresh `cluster`, the group that each is `placed` in or NO_GROUP, and whether that is `firm`.
    """
    if (members["placed"] == NO_GROUP).all():
        return members["cluster"].to_numpy()
    members = members.reset_index(drop=True)
    members["cluster_size"] = members.groupby("cluster")["cluster"].transform("size")
    firm, loose = members[members["firm"]], members[~members["firm"]]
    # A small group moves as one, with whichever of its members is in the larger cluster.
    small = loose[loose["placed"] != NO_GROUP].sort_values("cluster_size", ascending=False, kind="stable")
    loose.loc[small.index, "cluster"] = small.groupby("placed")["cluster"].transform("first")

    first_free = members["cluster"].max() + 1
    clusters = pd.concat([loose["cluster"], first_free + firm["placed"]]).sort_index()
    loose_rows = loose.groupby("cluster").groups
    for cluster, hosts in _hosts(firm, loose).groupby("cluster"):
        rows = loose_rows[cluster]
        positions, numbers = pd.factorize(hosts["placed"])
        nearest = (vectors[rows] @ centroids(vectors[hosts.index], positions).T).argmax(axis=1)
        clusters[rows] = first_free + numbers[nearest].to_numpy()
    clusters[small.index] = clusters[small.index].groupby(small["placed"]).transform("first")
    return clusters.to_numpy()


def _hosts(firm: pd.DataFrame, loose: pd.DataFrame) -> pd.DataFrame:
    """The firm members whose groups take in the loose members of their cluster. A stray or two of a group do not."""
    in_this_cluster = firm.groupby(["cluster", "placed"])["placed"].transform("size")
    in_group = firm.groupby("placed")["placed"].transform("size")
    is_stray = (in_this_cluster < FIRM_SIZE) & (2 * in_this_cluster < in_group)
    return firm[firm["cluster"].isin(loose["cluster"]) & ~is_stray]
