"""The file in which an output folder keeps its groups between scans, and a person's changes to it.

Each change holds the folder's lock and replaces the file whole. The next scan shows it in the report and the sheets.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from pairsift.core.errors import PairsiftError
from pairsift.scans.stories.groups import MEMBER_COLUMNS, Group, ProblemGroups
from pairsift.storage.files import replacing
from pairsift.storage.folders import claim

GROUPS_FILE = "groups.safetensors"
FORMAT_VERSION = 1


class _Description(BaseModel):
    groups: dict[int, Group]
    encoder: str
    similarity: float | None
    last_number: int


def stored_groups(folder: Path) -> dict[int, Group]:
    """The groups of an output folder by number, without their members; none if it has not been scanned into."""
    file = folder / GROUPS_FILE
    return _description(file).groups if file.exists() else {}


def rename_group(folder: Path, number: int, name: str) -> None:
    _change(folder, lambda groups: groups.renamed(number, name, "person"))


def merge_groups(folder: Path, number: int, into: int) -> None:
    """Count a group's reviews, and their like in later scans, under the number and name of `into`."""
    _change(folder, lambda groups: groups.merged(number, into, "person"))


def separate_group(folder: Path, number: int) -> None:
    """Undo `merge_groups`."""
    _change(folder, lambda groups: groups.separated(number, "person"))


def dismiss_group(folder: Path, number: int, dismissed: bool = True) -> None:
    """Keep a group out of the report's list and alerts, or with `dismissed` false bring it back."""
    _change(folder, lambda groups: groups.dismissed(number, dismissed, "person"))


def read_groups(file: Path) -> ProblemGroups:
    description = _description(file)
    with _naming_damage(file):
        arrays = load_file(file)
        members = pd.DataFrame({column: arrays[column] for column in MEMBER_COLUMNS})
        actions = np.zeros_like(arrays["vectors"])
        actions[arrays["has_action"]] = arrays["actions"]
    return ProblemGroups(members=members, vectors=arrays["vectors"], actions=actions, **dict(description))


def write_groups(groups: ProblemGroups, file: Path) -> None:
    """The caller holds the folder's lock."""
    arrays = {column: groups.members[column].to_numpy(np.int64) for column in MEMBER_COLUMNS}
    has_action = groups.actions.any(axis=1)
    arrays |= {"vectors": groups.vectors, "has_action": has_action, "actions": groups.actions[has_action]}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    description = _Description.model_validate(groups, from_attributes=True).model_dump_json()
    with replacing(file) as draft:
        save_file(arrays, draft, metadata={f"pairsift groups {FORMAT_VERSION}": description})


def _description(file: Path) -> _Description:
    with _naming_damage(file):
        with safe_open(file, "numpy") as opened:
            [(label, description)] = (opened.metadata() or {}).items()
        if int(label.removeprefix("pairsift groups ")) > FORMAT_VERSION:
            raise PairsiftError(f"{file} was written by a newer pairsift. Upgrade, or use another output folder.")
        return _Description.model_validate_json(description)


@contextmanager
def _naming_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, OSError, ValueError, KeyError) as error:
        raise PairsiftError(
            f"{file} is damaged. Put back a copy, or delete it to number and name the groups afresh."
        ) from error


def _change(folder: Path, edit: Callable[[ProblemGroups], ProblemGroups]) -> None:
    file = folder / GROUPS_FILE
    if not file.exists():
        raise PairsiftError(f"{folder} holds no groups of problems. Run `pairsift stories` into it first.")
    with claim(folder, {GROUPS_FILE}):
        write_groups(edit(read_groups(file)), file)
