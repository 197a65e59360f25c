"""Kedro datasets for the groups of problems, which outlive a run."""

from typing import Any

from pairsift.runs.datasets import LocalDataset
from pairsift.runs.inputs import UserInput
from pairsift.scans.stories.groups import ProblemGroups
from pairsift.scans.stories.store import read_groups, stored_groups, write_groups
from pairsift.storage.cache import digest


class GroupsFile(LocalDataset):
    """The groups, with their members."""

    def load(self) -> ProblemGroups:
        return read_groups(self._filepath)

    def save(self, data: ProblemGroups) -> None:
        write_groups(data, self._filepath)


class KnownGroups(UserInput):
    """The groups that earlier scans left in an output folder, or None.

    Every scan rewrites them, so only a person's edits count as a change that makes later results stale.
    """

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        super().__init__(filepath, metadata=metadata)

    def load(self) -> ProblemGroups | None:
        return read_groups(self.paths[0]) if self.exists() else None

    def check(self) -> None:
        self.digest()

    def digest(self) -> str:
        groups = stored_groups(self.paths[0].parent)
        return digest([[number, *group] for number, group in sorted(groups.items()) if group.edited_by == "person"])
