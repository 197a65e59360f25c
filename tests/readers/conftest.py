import json

import pytest


@pytest.fixture(autouse=True)
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON under a name, and return the list of paths that readers take."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [path]

    return save
