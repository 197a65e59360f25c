"""Each fault is made for real, in a process of its own where that is needed."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import textwrap

import pytest
from filelock import FileLock

import pairsift
from pairsift.core.errors import PairsiftError
from pairsift.storage.cache import JSON, cached_map

TRAINING = """
    import os, signal, sys, numpy as np, torch
    from pairsift.encoders import training
    from pairsift.encoders.options import Schedule
    training.SECONDS_BETWEEN_SNAPSHOTS = 0
    torch.manual_seed(0)
    network, rows, steps = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(4, 1)), torch.randn(64, 4), []
    def loss(batch):
        steps.append(1)
        if len(steps) == int(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)
        return network(rows[batch]).float().pow(2).mean()
    validation = lambda: network(rows).abs().mean().item()
    history = training.fit_network(network, np.ones(64), loss, validation, Schedule(epochs=4), 0, sys.argv[2])
    print(len(steps), history, network[1].weight.tolist())
"""


def python(script, *arguments, **environment):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def command(samples, out, *more, env=None, **options):
    quick = ["--set", "models=tfidf_cosine", "--set", "denoise.enabled=false", *more]
    arguments = ["pairsift", "train", samples / "requirement_pairs.csv", "--task", "conflicts", "--out", out, *quick]
    result = subprocess.run(arguments, capture_output=True, text=True, env=os.environ | (env or {}), **options)
    assert "Traceback" not in result.stderr
    return result


def test_training_killed_in_its_third_epoch_resumes_to_the_same_weights(tmp_path):
    assert python(TRAINING, 6, tmp_path).returncode == -9
    resumed, whole = (python(TRAINING, 0, key).stdout.split(" ", 1) for key in (tmp_path, tmp_path / "other"))
    assert (resumed[0], whole[0]) == ("3", "8")  # it was killed in its sixth step
    assert resumed[1] == whole[1]


def test_a_kill_inside_a_cache_write_keeps_whole_chunks_only(tmp_path, monkeypatch):
    script = """
        import os, signal, sqlite3
        from pairsift.storage import cache
        from pairsift.storage.cache import JSON, cached_map
        cache.SECONDS_BETWEEN_SAVES = 0
        connect, inserts = sqlite3.connect, []
        def die_midway(statement):
            inserts.append(statement.startswith("INSERT OR REPLACE INTO entries"))
            if sum(inserts) == 15:
                os.kill(os.getpid(), signal.SIGKILL)
        def watched(*arguments, **options):
            database = connect(*arguments, **options)
            database.set_trace_callback(die_midway)
            return database
        sqlite3.connect = watched
        cached_map("key", map(str, range(20)), lambda items: [item * 500_000 for item in items], JSON, chunk=10)
    """
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path))
    assert python(script).returncode == -9
    values = cached_map("key", map(str, range(20)), lambda items: ["new"] * len(items), JSON)
    assert values == [str(item) * 500_000 for item in range(10)] + ["new"] * 10
    assert sqlite3.connect(tmp_path / "cache.sqlite").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_full_disk_gives_one_message_and_keeps_the_earlier_model(quick_train, samples, tmp_path):
    quick_train()
    before = (
        (tmp_path / "out" / "metrics.json").read_bytes(),
        (tmp_path / "out" / "model" / "pairsift.json").read_bytes(),
    )

    def small_disk():  # the kernel refuses to grow any file past this size
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    cache = {"PAIRSIFT_CACHE": str(tmp_path / "cache")}
    result = command(
        samples, tmp_path / "out", "--seed", "1", "--set", "tracking.enabled=false", env=cache, preexec_fn=small_disk
    )
    assert result.returncode == 1
    assert "Cannot read or write a file" in result.stderr
    assert before == (
        (tmp_path / "out" / "metrics.json").read_bytes(),
        (tmp_path / "out" / "model" / "pairsift.json").read_bytes(),
    )
    assert pairsift.load(tmp_path / "out").name == "tfidf_cosine"


def test_a_second_run_is_turned_away(quick_train, tmp_path):
    with FileLock(tmp_path / "out" / ".pairsift" / "lock"), pytest.raises(PairsiftError, match="Another pairsift run"):
        quick_train()
    assert quick_train()["best"] == "tfidf_cosine"


def test_an_unreachable_tracking_server_stops_the_run_at_once(samples, tmp_path, free_port):
    result = command(samples, tmp_path, env={"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}"})
    assert result.returncode == 1
    assert "MLFLOW_TRACKING_URI" in result.stderr
    assert not (tmp_path / "stages").exists()


def test_a_warm_cache_needs_no_network_and_a_cold_one_says_so(tmp_path, free_port):
    script = """
        from pairsift.core.errors import PairsiftError
        from pairsift.encoders.checkpoints import ENCODER, checkpoint_folder
        from pairsift.storage.resources import nltk_resource
        for fetch in (lambda: checkpoint_folder(ENCODER), lambda: nltk_resource("corpora/wordnet")):
            try:
                print(fetch().is_dir())
            except PairsiftError as error:
                print("network" in str(error) and "refused")
    """
    dead = f"http://127.0.0.1:{free_port()}"
    offline = {"HF_ENDPOINT": dead, "PAIRSIFT_CHANNEL": dead}
    assert python(script).stdout.split() == python(script, **offline).stdout.split() == ["True", "True"]
    cold = python(
        "import nltk.data; nltk.data.path.clear()\n" + textwrap.dedent(script),
        **offline,
        PAIRSIFT_RESOURCES=str(tmp_path),
        HF_HUB_CACHE=str(tmp_path),
    )
    assert cold.stdout.split() == ["refused", "refused"]


def test_a_damaged_or_newer_model_is_refused(quick_train, tmp_path):
    quick_train()
    folder = tmp_path / "out" / "model"
    os.truncate(folder / "weights.safetensors", 1000)
    with pytest.raises(PairsiftError, match=r"damaged: weights\.safetensors"):
        pairsift.load(folder)
    description = json.loads((folder / "pairsift.json").read_text())
    (folder / "pairsift.json").write_text(json.dumps(description | {"format_version": 99}))
    with pytest.raises(PairsiftError, match="format version 99"):
        pairsift.load(folder)
    os.truncate(folder / "pairsift.json", 50)
    with pytest.raises(PairsiftError, match="damaged"):
        pairsift.load(folder)


def test_out_never_takes_a_users_files(quick_train, tmp_path):
    mine = tmp_path / "out" / "model" / "notes.txt"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(PairsiftError, match="was not written by pairsift"):
        quick_train()
    mine.parent.rename(tmp_path / "aside")
    quick_train()
    (tmp_path / "aside" / "notes.txt").rename(mine)
    quick_train(seed=1)
    assert mine.read_text() == "mine"
