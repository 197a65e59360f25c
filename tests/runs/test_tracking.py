"""The local store under real faults, and a run that outlives a failing server."""

import json
import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from mlflow import MlflowClient
from mlflow.store.db import utils as mlflow_database
from mlflow.utils.validation import _validate_param_name

from pairsift.core.errors import PairsiftError
from pairsift.runs import tracking
from pairsift.runs.configuration import TrackingOptions
from pairsift.runs.tracking import TrackedRun, UnknownRunError, mlflow_name

forking = multiprocessing.get_context("fork")


def tracked(store, **options):
    return TrackedRun(TrackingOptions(store=str(store), **options), "a run")


def in_processes(*actions):
    processes = [forking.Process(target=action) for action in actions]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def files_under(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def run_ids(store):
    with closing(sqlite3.connect(store / "mlflow.db")) as database:
        return {run for (run,) in database.execute("SELECT run_uuid FROM runs")}


@pytest.fixture(scope="module")
def note(tmp_path_factory):
    file = tmp_path_factory.mktemp("note") / "note.txt"
    file.write_text("a result")
    return file


@pytest.fixture(scope="module")
def first_release(tmp_path_factory, note):
    """A store with one run, written by the calls that the first release made."""
    store = tmp_path_factory.mktemp("first") / "mlruns"
    store.mkdir()
    client = MlflowClient(f"sqlite:///{store / 'mlflow.db'}")
    kind = {"mlflow.experimentKind": "custom_model_development"}
    run = client.create_run(client.create_experiment("pairsift", (store / "artifacts").as_uri(), kind))
    client.log_artifact(run.info.run_id, str(note))
    return store


@pytest.fixture
def store(first_release, tmp_path):
    return shutil.copytree(first_release, tmp_path / "mlruns")


def die_in_a_migration(build):
    def die(connection, cursor, statement, *_):
        if "INSERT INTO _alembic_tmp_" in statement:
            os.kill(os.getpid(), signal.SIGKILL)

    mlflow_database.sqlalchemy.event.listen(mlflow_database.sqlalchemy.engine.Engine, "before_cursor_execute", die)
    build()


def test_a_build_that_is_killed_or_meets_a_full_disk_leaves_no_trace(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_RESOURCES", str(tmp_path_factory.mktemp("resources")))  # with no database to copy

    def build_on_a_small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        with pytest.raises(PairsiftError, match="Cannot reach the MLflow store in"):
            tracked(tmp_path)

    def build_in_place():  # as the first release did
        MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}").search_experiments()

    assert in_processes(build_on_a_small_disk) == [0]
    assert in_processes(lambda: die_in_a_migration(lambda: tracked(tmp_path))) == [-signal.SIGKILL]
    assert not (tmp_path / "mlflow.db").exists()
    assert in_processes(lambda: die_in_a_migration(build_in_place)) == [-signal.SIGKILL]
    assert (tmp_path / "mlflow.db").stat().st_size > 0

    run = tracked(tmp_path)
    assert run_ids(tmp_path) == {run.id}
    assert {entry.name for entry in tmp_path.iterdir()} - {"lock"} == {"mlflow.db"}


def test_a_store_is_built_where_the_downloads_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PAIRSIFT_RESOURCES", str(tmp_path / "file" / "resources"))
    assert {tracked(tmp_path / "mlruns").id} == run_ids(tmp_path / "mlruns")


@pytest.mark.parametrize("cut", [lambda size: 0, lambda size: 50, lambda size: size // 2, lambda size: size - 10])
def test_a_truncated_store_is_kept_aside(store, first_release, cut, caplog, monkeypatch):
    monkeypatch.setattr(  # building takes seconds, and is tested above
        tracking.LocalStore, "_build", lambda self: shutil.copy(first_release / "mlflow.db", self.database)
    )
    tracked(store)  # MLflow now holds this store in its caches
    database = store / "mlflow.db"
    os.truncate(database, cut(database.stat().st_size))
    remains, artifacts = database.read_bytes(), files_under(store / "artifacts")

    run = tracked(store)
    (kept,) = store.glob("damaged-*/mlflow.db")
    assert kept.read_bytes() == remains
    assert str(kept.parent) in caplog.text
    assert files_under(store / "artifacts") == artifacts
    assert run.id in run_ids(store)


@pytest.mark.parametrize("name", ["copy", "my%20run", "why?", "a#b", "50% é;x"])
def test_a_copied_store_of_any_name_writes_only_into_itself(first_release, tmp_path, note, name):
    before = files_under(first_release)
    (old_run,) = run_ids(first_release)
    store = shutil.copytree(first_release, tmp_path / name / "mlruns")
    new = tracked(store)
    new.log_file(note)
    tracked(store, run_id=old_run).log_file(note.parent)

    assert files_under(first_release) == before
    assert [entry.name for entry in tmp_path.iterdir()] == [name]
    assert run_ids(store) == {old_run, new.id}
    assert (store / "artifacts" / new.id / "artifacts" / "note.txt").is_file()
    assert (store / "artifacts" / old_run / "artifacts" / note.parent.name / "note.txt").is_file()
    assert new.client.get_run(old_run).info.artifact_uri.startswith(store.as_uri())


def test_files_that_a_copy_had_logged_into_the_original_are_taken_in(store, first_release):
    shutil.rmtree(store / "artifacts")
    tracked(store)
    assert files_under(store / "artifacts") == files_under(first_release / "artifacts") != {}


def test_an_experiment_with_a_place_of_its_own_keeps_it(store, tmp_path):
    elsewhere = (tmp_path / "big disk" / "artifacts").as_uri()
    client = tracked(store).client
    experiment = client.create_experiment("mine", elsewhere)
    tracked(store)
    assert client.get_experiment(experiment).artifact_location == elsewhere


def test_several_processes_log_into_one_run(store, note):
    run = tracked(store)
    together = forking.Barrier(4)

    def work():
        attached = tracked(store, run_id=run.id)
        together.wait(60)
        attached.log_params({"shared": dict.fromkeys(map(str, range(30)), os.getpid()), f"own{os.getpid()}": 1})
        attached.log_file(note)

    assert in_processes(*[work] * 4) == [0] * 4
    assert len(run.client.get_run(run.id).data.params) == 30 + 4


def test_a_missing_or_deleted_run_is_named(store):
    run = tracked(store)
    run.client.delete_run(run.id)
    for run_id in (run.id, "0" * 32):
        with pytest.raises(UnknownRunError, match=run_id):
            tracked(store, run_id=run_id)


def test_any_name_becomes_a_distinct_one_that_mlflow_accepts(store):
    names = ["noise (%)", "noise ($)", "a//b", "/a", "a/", "..", "a/../b", "", "λ≥1", "a\n", "x" * 300, "x" * 301]
    for name in names:
        _validate_param_name(mlflow_name(name))
    run = tracked(store)
    run.log_params({name: number for number, name in enumerate(names)} | {"bilstm": {"hidden": 8}, "a/b c": 1})
    params = run.client.get_run(run.id).data.params
    assert len(params) == len(names) + 2
    assert (params["bilstm.hidden"], params["a/b c"]) == ("8", "1")


@contextmanager
def server_with_slow_uploads(seconds, requests):
    """As much of a tracking server as one run needs."""
    info = {"run_id": "r", "experiment_id": "1", "artifact_uri": "mlflow-artifacts:/1/r", "lifecycle_stage": "active"}
    answer = {"experiment": {"experiment_id": "1"}, "run": {"info": info}, "run_info": info}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append((self.path, body))
            if self.command == "PUT":
                time.sleep(seconds)
            with suppress(ConnectionError):  # the client may have given up
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        do_POST = do_PUT = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("too_slow", [False, True])
def test_a_slow_upload_costs_neither_metrics_nor_the_end(too_slow, note, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setitem(tracking._WHILE_CONNECTING, "MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    if too_slow:
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
    requests = []
    with server_with_slow_uploads(1.3, requests) as address:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        run = tracked(tmp_path)
        run.log_file(note)
        run.client.log_metric(run.id, "f1", 0.5)
        run.end("FINISHED")
    assert (f"Could not log {note}" in caplog.text) == too_slow
    assert any(path.endswith("note.txt") for path, _ in requests)
    assert any(b'"f1"' in body for _, body in requests)
    assert b"FINISHED" in requests[-1][1]


def test_the_unmasked_reports_of_the_first_release_become_private_once(store):
    (old_run,) = run_ids(store)
    report = store / "artifacts" / old_run / "artifacts" / "report.html"
    report.write_text("Export fails for pat@example.com")
    report.chmod(0o644)
    tracked(store)
    assert [file.stat().st_mode & 0o777 for file in (report, store / "mlflow.db")] == [0o600, 0o600]
    report.chmod(0o640)
    tracked(store)
    assert report.stat().st_mode & 0o777 == 0o640
