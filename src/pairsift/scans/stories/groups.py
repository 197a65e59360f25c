"""The groups of problems that an output folder knows, and the changes that a person or a model can make to them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.masking import mask

Editor = Literal["person", "model"]
MEMBER_COLUMNS = ["key", "review", "group", "scan"]


class Group(NamedTuple):
    """One thing that an app's team would file as one bug."""

    app: str
    name: str
    vague: bool = False  # it holds the app's complaints that say nothing specific
    dismissed: bool = False
    merged_into: int | None = None  # always a group that is not merged itself
    edited_by: Editor | None = None  # a later scan neither dissolves an edited group nor merges it with another


@dataclass(frozen=True)
class ProblemGroups:
    """The groups, and every mention that any scan has put in one. Each change gives a new object.

    A member's `key` and `review` are those of `Mentions`, and `scan` counts the scans that brought new reviews, from 1.
    A merged group keeps its own members, so that it goes on drawing their like and can be separated again.
    """

    groups: dict[int, Group]  # by number
    members: pd.DataFrame  # MEMBER_COLUMNS
    vectors: np.ndarray  # of the members
    actions: np.ndarray  # the vector of each member's action, or zeros if it has none or is vague
    encoder: str  # the identity of the encoder that made the vectors
    similarity: float | None  # the setting by which they were grouped
    last_number: int  # no number is used twice

    def numbers(self) -> pd.Series:
        """The group in which each member is counted, by its `key`."""
        counted_in = {number: group.merged_into or number for number, group in self.groups.items()}
        return self.members.set_index("key")["group"].map(counted_in).astype(int)

    def renamed(self, number: int, name: str, editor: Editor) -> Self:
        name = mask(" ".join(name.split()), bare_numbers=True)
        if not name:
            raise PairsiftError("A group's name cannot be empty.")
        return self._with({number: self._group(number)._replace(name=name)}, editor)

    def dismissed(self, number: int, dismissed: bool, editor: Editor) -> Self:
        """A dismissed group stays in the sheets, but is neither listed nor flagged in the report."""
        return self._with({number: self._group(number)._replace(dismissed=dismissed)}, editor)

    def merged(self, number: int, into: int, editor: Editor) -> Self:
        """With the reviews of group `number` counted under the number and name of `into`."""
        into = self._group(into).merged_into or into
        if number == into:
            raise PairsiftError(f"Group {number} cannot be merged into itself.")
        if self._group(number).app != self._group(into).app:
            raise PairsiftError(f"Groups {number} and {into} belong to different apps.")
        moving = [other for other, group in self.groups.items() if number in (other, group.merged_into)]
        moved = {other: self.groups[other]._replace(merged_into=into) for other in moving}
        return self._with(moved | {into: self.groups[into]}, editor)

    def separated(self, number: int, editor: Editor) -> Self:
        """Undo the merging of a group into another."""
        return self._with({number: self._group(number)._replace(merged_into=None)}, editor)

    def split(self, number: int, keys: Collection[int], name: str, editor: Editor) -> Self:
        """With those members of a group whose `key` is in `keys` moved to a new one, which gets `last_number`."""
        old = self._group(number)
        is_moving = self.members["key"].isin(keys) & (self.numbers().to_numpy() == number)
        if not is_moving.any():
            raise PairsiftError(f"None of those mentions is in group {number}.")
        new_number = self.last_number + 1
        members = self.members.assign(group=self.members["group"].mask(is_moving, new_number))
        parted = replace(self, members=members, last_number=new_number)
        return parted._with({number: old, new_number: Group(old.app, name)}, editor).renamed(new_number, name, editor)

    def _group(self, number: int) -> Group:
        if number not in self.groups:
            raise PairsiftError(f"There is no group {number}.")
        return self.groups[number]

    def _with(self, changed: dict[int, Group], editor: Editor) -> Self:
        """A group that a person has edited stays marked as theirs."""
        marked = {
            number: group if group.edited_by == "person" else group._replace(edited_by=editor)
            for number, group in changed.items()
        }
        return replace(self, groups=self.groups | marked)
