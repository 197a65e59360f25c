"""A finished scan, opened for review: its candidates, and where each of their texts comes from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pairsift.core.masking import mask
from pairsift.core.tasks import TASKS
from pairsift.review.learning.learner import Learner
from pairsift.review.marks import ItemIndex
from pairsift.review.rows import IDS, TEXTS, Row, rows_of
from pairsift.storage.locations import STAGES

_INPUT_TABLES = {"conflicts": "requirements.parquet", "duplicates": "reports.parquet"}
_PLACE_COLUMNS = [
    "document",
    "file",
    "section",
    "place",
    "status",
    "resolution",
    "components",
    "created",
    "url",
    "duplicates",
]
Ends = tuple[int, int]  # the positions of a pair's two texts among the scan's items


@dataclass(frozen=True)
class Neighbour:
    """The requirement just before or after another."""

    id: str
    text: str


@dataclass(frozen=True)
class Place:
    """Where a text stands in the document or the tracker. All of it is masked."""

    facts: list[str] = field(default_factory=list)  # such as its section and page, or its status and date
    url: str = ""
    before: Neighbour | None = None
    after: Neighbour | None = None


class OpenScan:
    """Holds all that it needs in memory, so that a rerun into the folder cannot change it."""

    def __init__(self, folder: Path, listed: Iterable[Row]) -> None:
        """`listed` are the findings that the scan put in its sheet."""
        self.learner = Learner.open(folder)
        self.task = TASKS[self.learner.pool.task]
        self._items = self.learner.pool.items
        self.index = ItemIndex(self._items)
        inputs = pd.read_parquet(folder / STAGES / _INPUT_TABLES[self.task.name])
        self._inputs = inputs.reindex(columns=["id", "text", *_PLACE_COLUMNS], fill_value="")
        self._input_positions = {identifier: position for position, identifier in enumerate(inputs["id"])}
        self._has_several_files = self._inputs["file"].nunique() > 1
        self._has_several_documents = self._inputs["document"].nunique() > 1
        self.listed = self.by_pair_number(listed)

    def ends_of(self, row: Row) -> Ends | None:
        """Which items a row is about; None if one of its texts is no longer in the input."""
        known: dict[str, Any] = row.cells | {"digest_a": row.digests[0], "digest_b": row.digests[1]}
        known["exact"] = row.exact
        a = self.index.find(known, "a")
        b = self.index.find(known, "b", other_than=a)
        return None if a is None or b is None else (a, b)

    def by_pair_number(self, rows: Iterable[Row]) -> dict[int, Row]:
        """Those of the rows whose texts are in this scan. Of several with the same two texts, the first is kept."""
        placed: dict[int, Row] = {}
        for row in rows:
            if ends := self.ends_of(row):
                placed.setdefault(int(self.index.pair_numbers(*ends)), row)
        return placed

    def rows(self, candidates: pd.DataFrame) -> list[Row]:
        """Some of the learner's candidates as rows of the sheet."""
        pairs = self.learner.with_texts(candidates)[[*IDS, *TEXTS, "label", "score"]]
        return rows_of(pairs.assign(score=pairs["score"].astype(float).round(4), reason=""))

    def id_at(self, position: int) -> str:
        """The id that an item has in this scan."""
        return mask(self._items["id"].iloc[position])

    def place_at(self, position: int) -> Place:
        """Where an item stands."""
        own = self._input_positions.get(self._items["id"].iloc[position])
        if own is None:  # the table is that of a later run, which failed
            return Place()
        item = self._inputs.iloc[own]
        if self.task.name == "duplicates":
            filed = "" if pd.isna(item["created"]) else f"filed {item['created']:%Y-%m-%d}"
            is_web_address = item["url"].lower().startswith(("http://", "https://"))
            links = item["duplicates"] and f"linked as a duplicate to {', '.join(item['duplicates'].split())}"
            facts = _shown([filed, item["status"], item["resolution"], item["components"], links])
            return Place(facts, url=mask(item["url"]) if is_web_address else "")
        file = item["file"] if self._has_several_files else ""
        document = item["document"] if self._has_several_documents else ""
        facts = _shown([file, document, item["section"], item["place"]])
        return Place(facts, before=self._neighbour(own, -1), after=self._neighbour(own, 1))

    def _neighbour(self, position: int, step: int) -> Neighbour | None:
        if not 0 <= position + step < len(self._inputs):
            return None
        item, other = self._inputs.iloc[position], self._inputs.iloc[position + step]
        is_same_document = (item["file"], item["document"]) == (other["file"], other["document"])
        return Neighbour(mask(other["id"]), mask(other["text"])) if is_same_document else None


def _shown(facts: list[str]) -> list[str]:
    return [mask(fact) for fact in dict.fromkeys(facts) if fact]
