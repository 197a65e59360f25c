import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import pairwise

import pytest
from click.testing import CliRunner

from pairsift.cli import cli
from pairsift.core.errors import PairsiftError
from pairsift.storage import cache, pruning, running
from pairsift.storage.cache import JSON, cache_path, cached_map, digest, look_up, store
from pairsift.storage.limit import parse_size, size_limit
from pairsift.storage.resources import made_once

MB = 1_000_000


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path / "results"))
    monkeypatch.setenv("PAIRSIFT_RESOURCES", str(tmp_path / "resources"))
    monkeypatch.delenv("PAIRSIFT_CACHE_LIMIT", raising=False)


def end_run():
    """Free this process's locks, as its end would. The next use of the cache starts a new session."""
    for folder in (cache.cache_dir(), cache.cache_dir().with_name("resources")):
        running.session(folder).lock.release()
    running._start_session.cache_clear()
    time.sleep(0.02)  # files' times are coarser than the clock


def convert(name, size=MB):
    def make(draft):
        draft.mkdir()
        (draft / "graph.onnx").write_bytes(bytes(size))

    return made_once(cache.cache_dir().with_name("resources") / "converted" / digest(name), make)


def snapshot(name):
    path = cache_path("epochs", f"{digest(name)}.safetensors")
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        path.write_bytes(bytes(MB))
    return path


def compute(name):
    cached_map(name, ["text"], lambda _: ["x" * MB], JSON)


def is_stored(name):
    address = cache._address(digest(name), "text")
    with closing(sqlite3.connect(cache.cache_dir() / "cache.sqlite")) as database:
        return bool(database.execute("SELECT 1 FROM entries WHERE key = ?", [address]).fetchone())


def pairsift_cache(*arguments):
    return CliRunner().invoke(cli, ["cache", *arguments])


@contextmanager
def other_process(script):
    """A process that has run the script, and lives until the block ends, when it is killed."""
    script += "\nprint('ready', flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("seed", range(3))
def test_what_was_used_longest_ago_goes_first_whatever_its_kind(seed, monkeypatch):
    things = [(make, name) for make in (convert, snapshot, compute) for name in "abc"]
    rng = random.Random(seed)
    order, paths = [], {}
    for thing in rng.sample(things, len(things)) + rng.sample(things, 4):  # some are used again
        make, name = thing
        paths[thing] = make(name)
        order = [*(other for other in order if other != thing), thing]
        end_run()

    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "5.5MB")
    pruning.prune()
    left = [thing for thing in order if (paths[thing].exists() if paths[thing] else is_stored(thing[1]))]
    assert left == order[-4:]
    assert 4 * MB < sum(pruning.sizes().values()) < 4.4 * MB


def test_a_cache_within_its_limit_loses_nothing(monkeypatch):
    folders = [convert(name) for name in "abc"]
    end_run()
    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "3MB")
    pruning.prune()
    assert all(folder.exists() for folder in folders)


def test_what_a_running_process_uses_stays_until_it_is_killed(monkeypatch):
    used, idle = convert("used"), convert("idle")
    compute("used")
    compute("idle")
    end_run()
    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "0")
    script = f"""
from pathlib import Path
from pairsift.storage.cache import JSON, cached_map
from pairsift.storage.resources import made_once
made_once(Path({str(used)!r}), None)
cached_map("used", ["text"], None, JSON)
"""
    with other_process(script):
        pruning.prune()
        assert "Another pairsift process is running" in pairsift_cache("clear").output
        assert (used.exists(), is_stored("used")) == (True, True)
        assert (idle.exists(), is_stored("idle")) == (False, False)
    pruning.prune()
    assert (used.exists(), is_stored("used")) == (False, False)


def test_a_run_prunes_as_it_ends_and_keeps_its_own_work(monkeypatch):
    old = convert("old")
    end_run()
    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "1kB")
    script = "from pairsift.storage.cache import *; cached_map('new', ['text'], lambda _: ['x' * 9999], JSON)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not old.exists()
    assert is_stored("new")


def test_paid_answers_outlast_the_limit_but_not_clearing(tmp_path, monkeypatch):
    store("answers", "request", "a private sentence", JSON)
    end_run()
    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "0")
    pruning.prune()
    assert look_up("answers", ["request"], JSON) == {"request": "a private sentence"}
    end_run()
    assert pairsift_cache("clear").exit_code == 0
    assert b"private" not in (tmp_path / "results" / "cache.sqlite").read_bytes()
    assert look_up("answers", ["request"], JSON) == {}


def test_clearing_takes_only_the_named_kinds_and_only_pairsifts_files(tmp_path):
    converted, fit = convert("a"), snapshot("a")
    draft = fit.with_name(f".partial-{fit.name}-k1lled_x")
    draft.mkdir()
    names = ["results/notes.txt", "results/epochs/mine.safetensors", "results/running/log.lock", "elsewhere/a"]
    names += [f"results/epochs/{digest('a')}-copy/a", "resources/converted/mine/a", "resources/en_core_web_sm/a"]
    others = [tmp_path / name for name in names]
    for file in others:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    link = converted.with_name(digest("link"))
    link.symlink_to(tmp_path / "elsewhere")
    end_run()

    assert pairsift_cache("clear", "fits").output == "Freed 1 MB.\n"
    assert (fit.exists(), draft.exists(), converted.exists()) == (False, False, True)
    pairsift_cache("clear")
    assert {path.name for path in converted.parent.iterdir()} == {link.name, "mine"}
    assert all(file.read_text() == "mine" for file in others)


def test_the_first_release_can_share_the_database(tmp_path):
    """Its statements name no columns, so the table must keep exactly two."""
    compute("new")
    with closing(sqlite3.connect(tmp_path / "results" / "cache.sqlite")) as database, database:
        database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?)", [cache._address(digest("old"), "a"), b"7"])
        assert len(dict(database.execute("SELECT * FROM entries"))) == 2
    assert cached_map("old", ["a"], None, JSON) == [7]


def test_the_command_shows_sizes_and_saves_a_limit(monkeypatch):
    first = convert("a", 3 * MB)
    end_run()
    second = convert("b", 2 * MB)
    end_run()
    shown = pairsift_cache().output
    assert "The cache holds 5 MB, and its limit is 10.0 GB." in shown
    assert "5 MB  conversions" in shown

    assert "holds 2 MB, and its limit is 4 MB" in pairsift_cache("limit", "4 mb").output
    assert (first.exists(), second.exists()) == (False, True)
    monkeypatch.setenv("PAIRSIFT_CACHE_LIMIT", "1GiB")
    assert size_limit() == 2**30


@pytest.mark.parametrize("text", ["20", "1,5GB", "-1GB", "lots", "5 gallons", ""])
def test_an_unclear_size_is_refused(text):
    with pytest.raises(PairsiftError, match="such as 20GB"):
        parse_size(text, "The limit")


@pytest.mark.parametrize("seconds_per_character", [1e-6, 1e-3, 0.01])
def test_long_work_is_saved_every_twenty_seconds_on_any_machine(seconds_per_character, monkeypatch):
    rng = random.Random(0)
    texts = sorted({str(number).ljust(rng.randint(20, 200)) for number in range(3000)}, key=len)
    clock, saves, batches = [0.0], [0.0], []
    monkeypatch.setattr(cache, "monotonic", lambda: clock[0])
    monkeypatch.setattr(cache, "write_rows", lambda rows: saves.append(clock[0]))

    def work(batch):
        batches.append(batch)
        clock[0] += seconds_per_character * sum(map(len, batch))
        return map(len, batch)

    assert cached_map("key", texts, work, JSON) == [len(text) for text in texts]
    assert saves[-1] == clock[0]
    assert max(later - earlier for earlier, later in pairwise(saves)) <= 20
    assert len(batches) <= 7 + clock[0] / 5  # and not by making every batch tiny


def test_an_interruption_keeps_what_was_computed():
    def work(batch):
        if "c" in batch:
            raise KeyboardInterrupt
        return batch

    with pytest.raises(KeyboardInterrupt):
        cached_map("key", "abcd", work, JSON, chunk=2)
    assert look_up("key", "abcd", JSON) == {"a": "a", "b": "b"}
