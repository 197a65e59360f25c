"""The groups of a scan for stories as a reviewer sees them: the scan's counts, with every change made since."""

import threading
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.masking import mask
from pairsift.review.session import ChangedElsewhere
from pairsift.scans.stories.groups import Group
from pairsift.scans.stories.store import dismiss_group, merge_groups, rename_group, separate_group, stored_groups
from pairsift.storage.files import file_stamp
from pairsift.storage.locations import STAGES

STORY_SCAN = Path(STAGES, "story_scan")
MOST_WORDINGS = 12
_TABLES = ("problems.parquet", "quotes.parquet")


@dataclass(frozen=True)
class Part:
    """A group that was merged into another."""

    number: int
    name: str


@dataclass(frozen=True)
class Wording:
    text: str
    reviews: int


@dataclass(frozen=True)
class GroupCard:
    number: int
    app: str
    name: str
    dismissed: bool
    reviews: int  # 0 for one that was separated from another since the last scan
    parts: list[Part]
    wordings: list[Wording]  # the commonest first
    quotes: list[str]


@dataclass(frozen=True)
class Board:
    folder: str
    apps: list[str]
    total: int  # groups that match, of which the first are given
    groups: list[GroupCard]


class GroupBoard:
    """Any number of threads may use it, and it follows reruns into the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._scan_stamp: object = None
        if not stored_groups(folder):
            raise PairsiftError(f"{folder} holds no groups of problems. Run `pairsift stories` into it first.")
        self._follow_rerun()

    def board(self, search: str, app: str | None, dismissed: bool, length: int) -> Board:
        """The largest groups, either `dismissed` or not, in whose name, number or wordings each word is found."""
        with self._lock:
            self._follow_rerun()
            groups = stored_groups(self._folder)
            counted_in = {number: group.merged_into or number for number, group in groups.items()}
            problems, quotes = (table.assign(group=table["group"].map(counted_in)) for table in self._tables)
        told = problems.drop_duplicates(["group", "app", "review_id"])["group"].value_counts().to_dict()
        found = _matching(search, groups, problems)
        numbers = [
            number
            for number, group in groups.items()
            if group.merged_into is None and (number in told or group.edited_by) and number in found
            if group.dismissed == dismissed and app in (None, group.app)
        ]
        numbers.sort(key=lambda number: (groups[number].vague, -told.get(number, 0), number))
        cards = [_card(number, groups, told.get(number, 0), problems, quotes) for number in numbers[:length]]
        apps = sorted({group.app for group in groups.values()})
        return Board(self._folder.resolve().name, apps, len(numbers), cards)

    def rename(self, number: int, name: str, seen: str) -> str:
        """Give the name as it was stored. `seen` is the one that the page showed."""
        with self._lock:
            present = self._unmerged(number).name
            if present not in (seen, name):
                raise ChangedElsewhere(f"Meanwhile, group {number} was renamed to “{present}”.")
            rename_group(self._folder, number, name)
            return self._group(number).name

    def dismiss(self, number: int, dismissed: bool) -> None:
        with self._lock:
            self._unmerged(number)
            dismiss_group(self._folder, number, dismissed)

    def merge(self, number: int, into: int | None, seen: int | None) -> None:
        """With `into` None, separate the group again. `seen` is the one that the page showed it to be merged into."""
        with self._lock:
            if self._group(number).merged_into not in (seen, into):
                raise ChangedElsewhere(f"Meanwhile, group {number} was merged or separated elsewhere.")
            if into is None:
                separate_group(self._folder, number)
            else:
                merge_groups(self._folder, number, into)

    def _group(self, number: int) -> Group:
        group = stored_groups(self._folder).get(number)
        if group is None:
            raise ChangedElsewhere(f"There is no group {number} in the latest scan.")
        return group

    def _unmerged(self, number: int) -> Group:
        group = self._group(number)
        if group.merged_into is not None:
            raise ChangedElsewhere(f"Meanwhile, group {number} was merged into group {group.merged_into}.")
        return group

    def _follow_rerun(self) -> None:
        stamp = file_stamp(self._folder / "report.html")
        if stamp != self._scan_stamp:
            self._tables = [pd.read_parquet(self._folder / STORY_SCAN / name) for name in _TABLES]
            self._scan_stamp = stamp


def _matching(search: str, groups: dict[int, Group], problems: pd.DataFrame) -> set[int]:
    found = set(groups)
    for word in search.casefold().split():
        named = {
            group.merged_into or number
            for number, group in groups.items()
            if word in group.name.casefold() or word.removeprefix("#") == str(number)
        }
        worded = problems["group"][problems["problem"].str.casefold().str.contains(word, regex=False)]
        found &= named | set(worded)
    return found


def _card(
    number: int, groups: dict[int, Group], reviews: int, problems: pd.DataFrame, quotes: pd.DataFrame
) -> GroupCard:
    group = groups[number]
    wordings = problems["problem"][problems["group"] == number].str.lower().value_counts().head(MOST_WORDINGS)
    return GroupCard(
        number=number,
        app=group.app,
        name=group.name,
        dismissed=group.dismissed,
        reviews=reviews,
        parts=[Part(other, part.name) for other, part in groups.items() if part.merged_into == number],
        wordings=[Wording(mask(text), count) for text, count in wordings.items()],
        quotes=[mask(quote) for quote in quotes["quote"][quotes["group"] == number]],
    )
