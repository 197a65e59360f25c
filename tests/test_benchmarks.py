"""The benchmarks are too slow to run here, but they must at least keep up with the names that they import."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FILES = sorted(file.relative_to(ROOT) for file in (ROOT / "benchmarks").rglob("*.py") if file.stem != "__init__")
MODULES = [".".join(file.with_suffix("").parts) for file in FILES]


@pytest.mark.parametrize("name", MODULES)
def test_a_benchmark_imports_and_has_the_work_that_is_listed_for_it(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    module = importlib.import_module(name)
    module_of_work = importlib.import_module("benchmarks.__main__").WORK
    listed = {work for work, home in module_of_work.items() if name == f"benchmarks.speed.{home}"}
    assert listed <= set(dir(module))
