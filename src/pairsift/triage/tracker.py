"""A tracker in a folder: its stored reports, and an index that is kept in step with them."""

import logging
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout
from pydantic import BaseModel

from pairsift.core.errors import PairsiftError
from pairsift.llm.options import LlmOptions
from pairsift.models.classifier import Classifier
from pairsift.models.ranker import Ranker
from pairsift.models.storage import load_model, model_folder, read_description
from pairsift.scans.duplicates.live import LiveIndex
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.second_opinion import CANDIDATES
from pairsift.storage.cache import code_version, digest
from pairsift.storage.files import replacing
from pairsift.storage.locations import LEDGER, PARTIAL
from pairsift.triage.adviser import Adviser
from pairsift.triage.queries import Candidate, Query
from pairsift.triage.reports import Report, as_table
from pairsift.triage.store import ReportStore, report_digest

STORE = "reports.sqlite"
_CONTENTS = "contents.json"
_UNKNOWN = ""  # in place of a digest, where the index may not hold what the store does
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ranking:
    """How matches are found and scored."""

    options: DuplicateOptions
    model: Ranker | Classifier | None = None
    model_digest: str = ""
    adviser: Adviser | None = None  # it changes no index, and so is not in the digest

    @classmethod
    def load(cls, options: DuplicateOptions, model: str | None, llm: LlmOptions | None = None) -> "Ranking":
        """With the model in that folder, or else the bundled one, and with any language model that `llm` names."""
        if llm:
            llm.check()
        adviser = Adviser(llm, options.threshold) if llm and llm.model else None
        if model is None:
            return cls(options, adviser=adviser)
        # `load_model` refuses a model of another task, and with it any other kind.
        loaded = cast(Ranker | Classifier, load_model(Path(model), "duplicates"))
        return cls(options, loaded, digest(read_description(model_folder(Path(model)), None)), adviser)

    def digest(self) -> str:
        return digest(self.options, self.model_digest, code_version())


class _Contents(BaseModel):
    """What a snapshot of the index was made from."""

    ranking: str
    digests: dict[str, str]  # by id


class Tracker:
    """Answers queries about a store's reports. Several threads may use it at once.

    Opening it loads the snapshot beside the store and indexes what has changed since, or else indexes everything.
    """

    def __init__(self, store: ReportStore, ranking: Ranking) -> None:
        self.store = store
        self.lock = threading.RLock()  # hold it to use the store, or to make several calls as one
        self._ranking = ranking
        self._snapshot = store.path.with_name("snapshot")
        self._removed = 0  # reports that have left the store, but not the index
        self._saved: dict[str, str] | None = None
        self._digests = store.digests()
        index = self._restored()
        if index is None:
            index = LiveIndex(as_table(store.reports()), ranking.options, ranking.model)
        self._index = index
        self.save()

    def __len__(self) -> int:
        return len(self._digests) - self._removed

    def find_matches(self, query: Query, top: int) -> list[Candidate]:
        """The `top` nearest reports, best first. The server, the command, the API and the Action all ask here."""
        if adviser := self._ranking.adviser:  # outside the lock, since its answer may take long
            return adviser.reconsider(query, self._local_matches(query, max(top, CANDIDATES)))[:top]
        return self._local_matches(query, top)

    def _local_matches(self, query: Query, top: int) -> list[Candidate]:
        with self.lock:
            matches = self._index.query(query.title, query.body, top + self._removed, query.id, query.created)
            candidates = [Candidate(match, report) for match in matches if (report := self.store.get(match.id))]
        return candidates[:top]

    def warm_up(self) -> None:
        """Fetch and load the models, as the first query otherwise would."""
        self._local_matches(Query("Warm up", "The first query loads the models."), top=1)

    def put(self, report: Report, notes: Sequence[tuple[str, str]] = ()) -> None:
        """Add or replace a report. It is on disk, together with the named `notes`, when this returns."""
        with self.lock:
            with self.store.transaction():
                self.store.put([report])
                for name, value in notes:
                    self.store.set_note(name, value)
                # Before the commit, so that a report which cannot be indexed does not stop every later start.
                self._digests[report.id] = _UNKNOWN
                self._index.put(as_table([report]))
            self._digests[report.id] = report_digest(report)

    def remove(self, report_id: str) -> None:
        """Forget a stored report. The next opening then indexes everything again."""
        with self.lock:
            self.store.remove(report_id)
            self._removed += 1

    def save(self) -> None:
        """Bring the snapshot up to date. It only saves time, so a full disk is no more than a warning."""
        with self.lock:
            if self._digests == self._saved:
                return
            for leftover in self._snapshot.parent.glob(f"{PARTIAL}*"):  # of a process that was killed
                shutil.rmtree(leftover, ignore_errors=True)
            contents = _Contents(ranking=self._ranking.digest(), digests=self._digests)
            try:
                with replacing(self._snapshot) as draft:
                    self._index.save(draft)
                    (draft / _CONTENTS).write_text(contents.model_dump_json(), encoding="utf-8")
            except OSError as error:
                log.warning("Cannot save the index, so the next start will be slower: %s", error)
            else:
                self._saved = dict(self._digests)

    def _restored(self) -> LiveIndex | None:
        """The snapshot with the reports that have changed since; None if it is of no use."""
        try:
            contents = _Contents.model_validate_json((self._snapshot / _CONTENTS).read_bytes())
            if contents.ranking != self._ranking.digest() or not contents.digests.keys() <= self._digests.keys():
                return None
            index = LiveIndex.load(self._snapshot, self._ranking.options, self._ranking.model)
        except Exception as error:  # each file format has exceptions of its own for a damaged file
            log.debug("The snapshot is not used: %s", error)
            return None
        self._saved = contents.digests
        changed = [name for name, stored in self._digests.items() if contents.digests.get(name) != stored]
        if len(changed) > len(contents.digests):  # what the index has learnt of the tracker would fit too little of it
            return None
        if changed:
            index.put(as_table(filter(None, map(self.store.get, changed))))
        return index


@contextmanager
def held_store(out: Path, name: str) -> Iterator[ReportStore]:
    """The store of this name in an output folder, which no other process can hold meanwhile."""
    folder = out / LEDGER / f"{name}.index"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        held = FileLock(folder / "lock", timeout=0).acquire()
    except Timeout:
        raise PairsiftError(f"Another pairsift is using the index in {out}. Stop it, or use another folder.") from None
    with held, closing(ReportStore(folder / STORE)) as store:
        yield store
