import pytest


@pytest.fixture(autouse=True)
def fresh_cache(tmp_path, monkeypatch):
    """Variants are computed by the code under test, never read from an earlier run."""
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path / "cache"))
