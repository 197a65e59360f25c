"""The local MLflow store: a folder with `mlflow.db` and `artifacts`, which outlives a kill, damage and a move."""

import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from filelock import FileLock

from pairsift.storage.cache import digest
from pairsift.storage.files import replacing
from pairsift.storage.locations import resources_dir, restrict_to_owner
from pairsift.storage.resources import made_once

DATABASE = "mlflow.db"
# Without this tag, MLflow's pages open on traces of language models.
EXPERIMENT_TAG = ("mlflow.experimentKind", "custom_model_development")
_SCRATCH_PREFIX = f".partial-{DATABASE}-"
_SECONDS_TO_WAIT_FOR_WRITERS = 60
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalStore:
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def artifacts(self) -> Path:
        return self.folder / "artifacts"

    @contextmanager
    def opened(self) -> Iterator[str]:
        """Make the store fit for use, and yield its tracking URI. Other processes wait until the block ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if self.database.exists() and self._is_damaged():
                self._set_aside()
            if not self.database.exists() or self._is_half_built():
                self._build()
            self._take_in_artifacts()
            self._restrict_unmasked_files()
            yield _tracking_uri(self.database)

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.database, timeout=_SECONDS_TO_WAIT_FOR_WRITERS))

    def _database_files(self) -> list[Path]:
        """The database, and the journals that SQLite would apply to any file of that name."""
        files = [self.folder / f"{DATABASE}{suffix}" for suffix in ("-journal", "-wal", "-shm", "")]
        return [file for file in files if file.exists()]

    def _is_damaged(self) -> bool:
        try:
            with self._connect() as connection:
                connection.execute("BEGIN")  # keeps writers out until the size is read
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                (page_size,) = connection.execute("PRAGMA page_size").fetchone()
                size = self.database.stat().st_size
        except sqlite3.OperationalError:  # a lock, a permission or a full disk says nothing about the file
            raise
        except sqlite3.DatabaseError:
            return True
        was_emptied = size == 0 and self.artifacts.exists()
        return verdict != "ok" or size % page_size != 0 or was_emptied

    def _is_half_built(self) -> bool:
        """MLflow adds its default experiment last, so a database without one holds nothing."""
        with self._connect() as connection:
            has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'experiments'").fetchone()
            return not (has_table and connection.execute("SELECT 1 FROM experiments").fetchone())

    def _set_aside(self) -> None:
        aside = Path(tempfile.mkdtemp(prefix="damaged-", dir=self.folder))
        for file in self._database_files():
            file.rename(aside / file.name)
        log.warning(
            "The MLflow database %s is damaged or cut short. It is kept in %s, the earlier runs' files stay in %s, "
            "and a new database takes its place.",
            self.database,
            aside,
            self.artifacts,
        )

    def _build(self) -> None:
        """MLflow builds its tables in many steps, and cannot go on after an interrupted one."""
        for leftover in self.folder.glob(f"{_SCRATCH_PREFIX}*"):
            shutil.rmtree(leftover)
        for file in self._database_files():
            file.unlink()
        with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=self.folder) as scratch:
            draft = Path(scratch) / DATABASE
            try:
                shutil.copyfile(_empty_database(), draft)
            except OSError:  # the downloads' folder may be read-only, as in a container's image
                draft.unlink(missing_ok=True)
                _create_tables(draft)
            draft.rename(self.database)

    def _take_in_artifacts(self) -> None:
        """MLflow stores absolute addresses, so after a copy or a move they lead to the folder's old place."""
        here = self.artifacts.as_uri()
        with self._connect() as connection, connection:
            moved_experiments = connection.execute(
                "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) "
                "WHERE key = ? AND value = ? AND artifact_location LIKE 'file:%/artifacts' AND artifact_location != ?",
                (*EXPERIMENT_TAG, here),
            ).fetchall()
            for experiment, old_location in moved_experiments:
                runs = connection.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", (experiment,))
                for (run,) in runs.fetchall():
                    self._fetch_left_behind(run, old_location)
                connection.execute(
                    "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?) WHERE experiment_id = ?",
                    (f"{old_location}/", f"{here}/", experiment),
                )
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?", (here, experiment)
                )

    def _fetch_left_behind(self, run: str, old_location: str) -> None:
        """Copy in a run's files that lie only at the old place."""
        source = Path(url2pathname(urlparse(old_location).path)) / run
        target = self.artifacts / run
        if not target.exists() and os.path.isdir(source):  # noqa: PTH112, Path.is_dir raises in another user's home
            with replacing(target) as draft:
                shutil.copytree(source, draft)

    def _restrict_unmasked_files(self) -> None:
        """The first release logged its reports unmasked, and the database's addresses may name a home folder.

        This is done once, and noted in SQLite's spare version number, so that the owner can share them again.
        """
        with self._connect() as connection:
            (is_done,) = connection.execute("PRAGMA user_version").fetchone()
            if not is_done:
                for file in [self.database, *self.artifacts.rglob("*.html")]:
                    restrict_to_owner(file)
                connection.execute("PRAGMA user_version = 1")


def _empty_database() -> Path:
    """A database without experiments. MLflow takes half a second to build one, so one is kept with the conversions."""

    def make(folder: Path) -> None:
        folder.mkdir()
        _create_tables(folder / DATABASE)

    folder = resources_dir() / "converted" / digest("empty MLflow database", version("mlflow"))
    return made_once(folder, make) / DATABASE


def _create_tables(database: Path) -> None:
    from mlflow import MlflowClient

    MlflowClient(_tracking_uri(database)).search_experiments()
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM experiments")  # the default one names the current folder; MLflow adds it anew


def _tracking_uri(database: Path) -> str:
    """SQLAlchemy escapes the `%`, `?` and `#` of a folder's name."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()
