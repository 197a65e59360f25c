"""Put each app's mentions into groups, going on from those that earlier scans made."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pairsift.models.problem_encoder import ProblemEncoder, as_action
from pairsift.scans.stories.clustering import cluster_problems, merge_stories
from pairsift.scans.stories.continuity import FIRM_SIZE, NO_GROUP, keep_to_known_groups
from pairsift.scans.stories.groups import MEMBER_COLUMNS, Group, ProblemGroups
from pairsift.scans.stories.mentions import Mentions
from pairsift.scans.stories.naming import name_groups

VAGUE_NAME = "Complaints that name no problem"


def group_mentions(
    mentions: Mentions, known: ProblemGroups | None, encoder: ProblemEncoder, similarity: float | None
) -> ProblemGroups:
    """The `known` groups with the new mentions added, and new groups for those that fit none.

    A known mention stays in its group. After a change of `similarity` or of the encoder, the groups that nobody has
    edited are made afresh, and each takes the number and name of the old one with which it shares most.
    """
    known = known or _no_groups(mentions, similarity)
    members, vectors, actions = _old_and_new_members(mentions, known, encoder)
    is_same_method = (known.encoder, known.similarity) == (mentions.encoder, similarity)
    members = _with_standing(members, known.groups, keep_all=is_same_method)
    members["cluster"] = _clusters(members, vectors, actions, similarity)

    inherited = _inherited_numbers(members)
    new = _new_numbers(members[~members["cluster"].isin(inherited)], known.last_number)
    members["group"] = members["cluster"].map(inherited | new).astype(int)

    kept = {*inherited.values(), *(number for number, group in known.groups.items() if group.edited_by)}
    groups = {number: known.groups[number] for number in sorted(kept)}
    groups |= _new_groups(mentions, members[members["cluster"].isin(new)], encoder, groups.values())
    last_number = known.last_number + len(new)
    return ProblemGroups(groups, members[MEMBER_COLUMNS], vectors, actions, mentions.encoder, similarity, last_number)


def _no_groups(mentions: Mentions, similarity: float | None) -> ProblemGroups:
    members = pd.DataFrame(columns=MEMBER_COLUMNS, dtype=int)
    no_vectors = mentions.vectors[:0]
    return ProblemGroups({}, members, no_vectors, no_vectors, mentions.encoder, similarity, last_number=0)


def _old_and_new_members(
    mentions: Mentions, known: ProblemGroups, encoder: ProblemEncoder
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """With `app` and `vague`; and the vectors of their problems and of their actions. A new member has NO_GROUP."""
    old = known.members.assign(
        app=known.members["group"].map({number: group.app for number, group in known.groups.items()}),
        vague=known.members["group"].map({number: group.vague for number, group in known.groups.items()}),
    )
    present = mentions.table[["key", "review", "app", "vague"]]
    old_by_key = old.set_index("key")
    first_scans = old.groupby("review")["scan"].min()
    next_scan = 1 + max(old["scan"], default=0)
    present = present.assign(
        group=old_by_key["group"].reindex(present["key"], fill_value=NO_GROUP).to_numpy(),
        scan=first_scans.reindex(present["review"], fill_value=next_scan).to_numpy(),
    )
    is_known = present["group"] != NO_GROUP
    present.loc[is_known, "vague"] = old_by_key.loc[present.loc[is_known, "key"], "vague"].to_numpy(bool)

    is_story = ((mentions.table["action"] != "") & ~present["vague"]).to_numpy()
    actions = np.zeros_like(mentions.vectors)
    actions[is_story] = encoder.vectors(mentions.table.loc[is_story, "action"].map(as_action).tolist())

    is_remembered = ~old["key"].isin(present["key"]).to_numpy() & (known.encoder == mentions.encoder)
    if not is_remembered.any():
        return present, mentions.vectors, actions
    return (
        pd.concat([present, old[is_remembered]], ignore_index=True),
        np.concatenate([mentions.vectors, known.vectors[is_remembered]]),
        np.concatenate([actions, known.actions[is_remembered]]),
    )


def _with_standing(members: pd.DataFrame, groups: dict[int, Group], keep_all: bool) -> pd.DataFrame:
    """With the group that each member is `placed` in, and whether that is `firm`. An edited group is always kept."""
    is_edited = members["group"].isin([number for number, group in groups.items() if group.edited_by])
    is_placed = (members["group"] != NO_GROUP) & (is_edited | keep_all)
    is_large = members.groupby("group")["key"].transform("size") >= FIRM_SIZE
    return members.assign(placed=members["group"].where(is_placed, NO_GROUP), firm=is_placed & (is_edited | is_large))


def _clusters(members: pd.DataFrame, vectors: np.ndarray, actions: np.ndarray, similarity: float | None) -> np.ndarray:
    """A cluster for each member. No cluster spans two apps, and an app's vague complaints make one."""
    clusters = np.zeros(len(members), int)
    by_key = members.sort_values("key")  # so that the order of an export's rows changes nothing
    for (_, is_vague), part in by_key.groupby(["app", "vague"]):
        rows = part.index
        first_free = clusters.max() + 1
        if is_vague:
            clusters[rows] = first_free
        elif (part["placed"] != NO_GROUP).all():
            clusters[rows] = first_free + part["placed"]
        else:
            afresh = merge_stories(
                cluster_problems(vectors[rows], similarity), vectors[rows], actions[rows], similarity
            )
            clusters[rows] = first_free + keep_to_known_groups(part.assign(cluster=afresh), vectors[rows])
    return clusters


def _inherited_numbers(members: pd.DataFrame) -> dict[int, int]:
    """The old group whose number each cluster takes: its firm one, or else the one with which it shares most."""
    old = members[members["group"] != NO_GROUP]
    shared = old.groupby(["cluster", "group"], as_index=False).agg(size=("key", "size"), firm=("firm", "any"))
    inherited: dict[int, int] = {}
    taken = set()
    for pair in shared.sort_values(["firm", "size", "group"], ascending=[False, False, True]).itertuples():
        if pair.cluster not in inherited and pair.group not in taken:
            inherited[pair.cluster] = pair.group
            taken.add(pair.group)
    return inherited


def _new_numbers(members: pd.DataFrame, last_number: int) -> dict[int, int]:
    """A number for each cluster of `members`, in the order of the report."""
    clusters = members.groupby("cluster").agg(vague=("vague", "any"), reviews=("review", "nunique"), key=("key", "min"))
    ranked = clusters.sort_values(["vague", "reviews", "key"], ascending=[True, False, True])
    return {number: last_number + rank for rank, number in enumerate(ranked.index, start=1)}


def _new_groups(
    mentions: Mentions, members: pd.DataFrame, encoder: ProblemEncoder, others: Iterable[Group]
) -> dict[int, Group]:
    numbers = members[~members["vague"]].set_index("key")["group"]
    is_to_name = mentions.table["key"].isin(numbers.index).to_numpy()
    to_name = mentions.table[is_to_name].join(numbers, on="key")
    names = name_groups(to_name, mentions.vectors[is_to_name], encoder, others)
    groups = {}
    for first in members.drop_duplicates("group").sort_values("group").itertuples():
        # A group can be all of reviews that this export lacks, if the settings have changed.
        name = VAGUE_NAME if first.vague else names.get(first.group, f"Problem {first.group}")
        groups[first.group] = Group(first.app, name, first.vague)
    return groups
