import functools
import hashlib
import io
import json
import os
import re
import resource
import subprocess
import sys
import tarfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from pairsift.core.errors import PairsiftError
from pairsift.storage.resources import nltk_resource
from pairsift.sweeps.downloads import download_all

FETCH_WORDNET = """
import sys, types
sys.modules["nltk"] = nltk = types.ModuleType("nltk")  # only its search path is read, and it is slow to import
sys.modules["nltk.data"] = nltk.data = types.SimpleNamespace(path=[])
from pairsift.storage.resources import nltk_resource
nltk_resource("corpora/wordnet")
"""


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, destination):
        if self.server.victim and self.path.endswith(".tar.bz2"):
            destination.write(source.read(100_000))
            self.server.victim.kill()
        else:
            super().copyfile(source, destination)


@pytest.fixture
def server(tmp_path):
    (tmp_path / "served" / "noarch").mkdir(parents=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "served")) as running:
        running.victim, running.address = None, f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def test_data_sets_are_checked_against_their_sums(server, tmp_path):
    (tmp_path / "served" / "pairs.csv").write_bytes(b"a,b\n")
    entry = {"path": "pairs.csv", "sha256": hashlib.sha256(b"a,b\n").hexdigest()}
    (tmp_path / "list.yml").write_text(yaml.safe_dump({server.address: {"requirements/pairs.csv": entry}}))
    assert [file.read_bytes() for file in download_all(tmp_path / "data", tmp_path / "list.yml")] == [b"a,b\n"]
    (tmp_path / "served" / "pairs.csv").write_bytes(b"changed")
    with pytest.raises(PairsiftError, match="does not match"):
        download_all(tmp_path / "other", tmp_path / "list.yml")
    assert not (tmp_path / "other" / "requirements" / "pairs.csv").exists()


@pytest.fixture
def publish(server, tmp_path, monkeypatch):
    """Serve a package of NLTK's data with the given files from a channel on loopback, and give the archive."""
    monkeypatch.setenv("PAIRSIFT_CHANNEL", server.address)
    monkeypatch.setenv("PAIRSIFT_RESOURCES", str(tmp_path / "resources"))
    monkeypatch.setattr("nltk.data.path", [])

    def serve(files):
        archive = tmp_path / "served" / "noarch" / "nltk_data-2019.07.04-0.tar.bz2"
        with tarfile.open(archive, "w:bz2") as package:
            for path, content in files.items():
                member = tarfile.TarInfo(f"lib/nltk_data/{path}")
                member.size, member.mode = len(content), 0o664
                package.addfile(member, io.BytesIO(content))
        record = {"name": "nltk_data", "version": "2019.07.04", "build": "0", "build_number": 0, "subdir": "noarch"}
        record |= {"size": archive.stat().st_size, "sha256": hashlib.sha256(archive.read_bytes()).hexdigest()}
        index = {"info": {"subdir": "noarch"}, "packages": {archive.name: record | {"depends": []}}}
        (archive.parent / "repodata.json").write_text(json.dumps(index))
        return archive

    return serve


def test_only_what_is_kept_is_unpacked_and_the_size_is_said_first(publish, tmp_path):
    kept = {"corpora/wordnet/words": b"a", "models/word2vec_sample/vectors": os.urandom(200_000)}
    publish({"corpora/brown/huge": bytes(5_000_000), "corpora/wordnet_ic/counts": b"b", **kept})

    def small_disk():  # the kernel refuses to grow any file past this size
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    run = subprocess.run([sys.executable, "-c", FETCH_WORDNET], preexec_fn=small_disk, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert re.search(r"Downloading nltk_data \(20\d kB\)", run.stderr)
    folder = tmp_path / "resources" / "nltk_data"
    assert {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()} == kept


def test_a_package_that_differs_from_its_sum_is_refused(publish, tmp_path):
    archive = publish({"corpora/wordnet/words": b"a"})
    archive.write_bytes(archive.read_bytes()[:-5])
    with pytest.raises(PairsiftError, match="SHA-256"):
        nltk_resource("corpora/wordnet")
    assert not (tmp_path / "resources" / "nltk_data").exists()


def test_a_killed_download_is_never_used_and_the_next_one_works(server, publish, tmp_path):
    words = os.urandom(1_000_000)
    publish({"corpora/wordnet/words": words, "models/word2vec_sample/words": words})
    server.victim = subprocess.Popen([sys.executable, "-c", FETCH_WORDNET])
    assert server.victim.wait() == -9
    assert not (tmp_path / "resources" / "nltk_data").exists()
    server.victim = None
    fetched = nltk_resource("corpora/wordnet") / "words"
    assert fetched.read_bytes() == words
    assert not fetched.stat().st_mode & 0o022
    assert not list((tmp_path / "resources").glob(".partial-*"))
