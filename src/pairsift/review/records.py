"""What a review remembers beside its marks: the last run's findings, and the sheet's earlier versions."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from pairsift.review.edits import Version
from pairsift.review.rows import Row, text_digest
from pairsift.storage.files import replacing

REMEMBERED_VERSIONS = 20
Record = TypeVar("Record", bound=BaseModel)


class Findings(BaseModel):
    """What the last run put up for review."""

    columns: list[str] = []
    rows: list[Row] = []


class Versions(BaseModel):
    """The latest versions of the sheet and its workbooks, by file name and oldest first."""

    by_file: dict[str, list[Version]] = {}
    store_lengths: dict[str, int] = {}  # how many entries the store had when each order of rows was first written

    def of(self, file: Path) -> list[Version]:
        return self.by_file.get(file.name, [])

    def latest(self, file: Path) -> Version:
        return self.of(file)[-1] if self.of(file) else Version()

    def remember(self, file: Path, version: Version) -> None:
        """One interim version takes the place of another, so that a long review does not push out those of runs."""
        others = [earlier for earlier in self.of(file) if earlier != version]
        if version.is_interim:
            others = [earlier for earlier in others if not earlier.is_interim]
        self.by_file[file.name] = [*others, version][-REMEMBERED_VERSIONS:]

    def remember_order(self, version: Version, store_length: int) -> None:
        self.store_lengths.setdefault(_order_digest(version), store_length)

    def entries_shown(self, version: Version) -> int:
        """How many of the store's first entries a sheet is sure to have shown. Only its order of rows can tell."""
        return self.store_lengths.get(_order_digest(version), 0)


def load(kind: type[Record], path: Path) -> Record:
    """A missing or damaged record costs no mark: the sheet is then read like one from elsewhere."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return kind()


def save(record: BaseModel, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(TypeAdapter(type(record)).dump_json(record))


def _order_digest(version: Version) -> str:
    return text_digest(" ".join(version.order))[:16]
