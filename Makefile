PYTHON ?= python3
BIN := .venv/bin
DATA ?= data/public
export DO_NOT_TRACK := true

.PHONY: run test mlflow viz check-install bench

run: .venv/installed
	$(BIN)/kedro run

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks --data $(DATA)

mlflow: .venv/installed
	mkdir -p mlruns
	MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false $(BIN)/mlflow ui --host 127.0.0.1 --workers 1 --backend-store-uri sqlite:///mlruns/mlflow.db

viz: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" kedro viz run --host 127.0.0.1

check-install: .venv/installed-dev
	PYTHON=$(BIN)/python scripts/check_install.sh

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[viz]'
	$(BIN)/python -m pairsift.prefetch train-stories
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,ray]'
	$(BIN)/python -m pairsift.prefetch --augmenters
	touch $@

.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	touch $@
