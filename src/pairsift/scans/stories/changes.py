"""What the latest new reviews changed, against those that earlier scans into the same folder brought."""

import numpy as np
import pandas as pd

from pairsift.scans.stories.groups import ProblemGroups
from pairsift.scans.stories.trends import LEAST_REVIEWS, chance_of_so_many

LEAST_NEW = 2  # reviews; every scan brings many problems that one reviewer tells
GROWTH = 1.5  # times the earlier rate
SURE = 0.01  # the p-value from which a group has grown or gone
COLUMNS = ["group", "change", "reviews", "total", "reviews_before", "total_before"]


def find_changes(groups: ProblemGroups) -> pd.DataFrame:
    """The groups whose `change` is new, growing or gone. The totals are of their app's complaining reviews.

    An app that is new to the folder, or has no new review, has none.
    """
    apps = {number: group.app for number, group in groups.groups.items()}
    told = groups.members.assign(group=groups.numbers().to_numpy()).drop_duplicates(["group", "review"])
    told["app"] = told["group"].map(apps)
    is_latest = told["scan"] == told["scan"].max()
    latest, earlier = told[is_latest], told[~is_latest]
    previous = earlier[earlier["scan"] == earlier.groupby("app")["scan"].transform("max")]

    table = told.groupby("group")[["app"]].first()
    for ending, rows in (("", latest), ("_before", earlier)):
        table[f"reviews{ending}"] = rows["group"].value_counts().reindex(table.index, fill_value=0)
        totals = rows.groupby("app")["review"].nunique()
        table[f"total{ending}"] = totals.reindex(table["app"], fill_value=0).to_numpy()
    table = table[(table["total"] > 0) & (table["total_before"] > 0)]
    now, before = (table["reviews"], table["total"]), (table["reviews_before"], table["total_before"])

    is_new = (table["reviews_before"] == 0) & (table["reviews"] >= LEAST_NEW)
    is_steep = table["reviews"] / table["total"] >= GROWTH * table["reviews_before"] / table["total_before"]
    is_growing = (table["reviews"] >= LEAST_REVIEWS) & is_steep & (chance_of_so_many(*now, *before) <= SURE)
    was_told = previous["group"].value_counts().reindex(table.index, fill_value=0) >= LEAST_REVIEWS
    is_gone = (table["reviews"] == 0) & was_told & (chance_of_so_many(*before, *now) <= SURE)

    table = table.assign(change=np.select([is_new, is_growing, is_gone], ["new", "growing", "gone"], ""))
    changed = table[table["change"] != ""].sort_values(["reviews", "reviews_before"], ascending=False, kind="stable")
    return changed.reset_index()[COLUMNS]
