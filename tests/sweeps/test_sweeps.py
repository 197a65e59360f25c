import json
import os
import shutil
import subprocess
import time

import pandas as pd
import pytest
import sqlalchemy
from click.testing import CliRunner
from optuna.distributions import FloatDistribution, IntDistribution

import pairsift
from pairsift.cli import cli
from pairsift.core.errors import PairsiftError
from pairsift.sweeps.draws import draw_pairs
from pairsift.sweeps.space import distribution, rounded
from pairsift.sweeps.study import STUDIES, Range, load_study

CHEAP = {
    "models": ["tfidf_cosine"],
    "denoise.model": "tfidf_cosine",
    "folds": 1,
    "split.test_share": 0.3,
    "tracking.enabled": False,
}
STUDY = """
settings: {task: conflicts, models: [tfidf_cosine], denoise.enabled: false}
grid: {data: [sample_requirements], folds: [2, 3], seed: [0, 1]}
tables: [{name: by_folds, title: Folds, rows: folds, columns: data, against: "2"}]
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory, requirement_pairs):
    """Small files of our own under the public sets' names."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "reviews").mkdir()
    (folder / "requirements").mkdir()
    similar = requirement_pairs[requirement_pairs.label != "neutral"]
    similar[["text_a", "text_b"]].to_parquet(folder / "reviews" / "low_star_reviews.parquet")
    for name in ("world_vista_clean_pairs.csv", "uav_clean_pairs.csv"):
        requirement_pairs[requirement_pairs.label != "duplicate"].to_csv(folder / "requirements" / name, index=False)
    (folder / "duplicates").mkdir()
    reports = pd.DataFrame({"text_a": similar.text_a, "text_b": similar.text_b})
    reports.to_parquet(folder / "duplicates" / "bugzilla_duplicates.parquet")
    return folder


def children(address):
    from mlflow import MlflowClient

    client = MlflowClient(address)
    runs = client.search_runs([client.get_experiment_by_name("pairsift").experiment_id])
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    assert {"tables", "report.html"} <= {entry.path for entry in client.list_artifacts(parent.info.run_id)}
    return [run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id]


def wait_for(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.02)
    raise TimeoutError


@pytest.mark.parametrize("name", sorted(file.stem for file in STUDIES.glob("*.yml") if file.stem != "search"))
def test_every_study_runs_to_its_tables(name, data, tmp_path):
    study = load_study(name)
    compared = {table.rows: table.against for table in reversed(study.tables)}
    only = {axis: list(labels)[: 2 if axis == "seed" else 1] for axis, labels in study.grid.items()}
    for axis, against in compared.items():
        only[axis] = [against, next(label for label in study.grid[axis] if label != against)] if against else only[axis]
    settings = {key: value for key, value in CHEAP.items() if key != "denoise.model" or name == "eda-blind-sample"}
    settings |= {"bilstm.hidden": 4} if name != "eda-hidden-size" else {}
    settings |= {"draw.neutrals": 300} if name == "defaults-duplicates" else {}
    settings |= {"split.by": "group", "split.train_share": 1} if name == "judge-augmenters" else {}
    trials = pairsift.sweep(
        name, tmp_path, data, only=only, settings=settings | {"bilstm.epochs": 1, "bilstm.batch_size": 256}
    )
    assert trials.error.isna().all()
    for table in study.tables:
        rows = pd.read_csv(tmp_path / "tables" / f"{table.name}.csv")
        assert len(rows)
        assert not table.paper or rows.filter(like="paper").notna().any(axis=None)
        assert not table.plot or list((tmp_path / "tables").glob(f"{table.name}*.png"))
        if table.kind == "grid" and table.against and table.metrics[0] in ("accuracy", "f1", "macro_f1"):
            changed = rows.dropna(subset="low")
            assert len(changed)
            assert ((changed.low <= changed.change + 1e-9) & (changed.change <= changed.high + 1e-9)).all()
        if table.kind == "repeats":
            assert rows.p_value.notna().any()


def test_the_search_prunes_and_chooses_on_validation(tmp_path):
    assert load_study("search").search.objective == "log_loss"
    (tmp_path / "study.yml").write_text(
        "grid: {data: [sample_requirements]}\nsearch: {trials: 6, space: {models: [tfidf_cosine, text_a_only]}}"
    )
    settings = {"folds": 1, "denoise.enabled": False, "tracking.enabled": False}
    trials = pairsift.sweep(tmp_path / "study.yml", tmp_path / "out", settings=settings)
    assert (trials.share == "1.0").sum() < (trials.share == "0.3").sum() == 6
    assert trials.iloc[0][["models", "share"]].tolist() == ["tfidf_cosine", "1.0"]


@pytest.mark.parametrize(
    ("name", "bounds", "expected"),
    [
        ("negatives.threshold", (0, 1), FloatDistribution(0, 1)),
        ("augment.alpha", ("1e-2", 1), FloatDistribution(0.01, 1)),  # YAML reads 1e-2 as text
        ("augment.copies", (1.0, 4.0), IntDistribution(1, 4)),
        ("folds", (1.5, 4.5), IntDistribution(2, 4)),
        ("draw.neutrals", (10, 20), IntDistribution(10, 20)),
    ],
)
def test_a_range_follows_the_type_of_its_setting(name, bounds, expected):
    assert distribution(name, Range(low=bounds[0], high=bounds[1])) == expected


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ("export: {low: 0, high: 1}", "not a number"),
        ("negatives.treshold: {low: 0, high: 1}", "no such setting"),
        ("folds: {low: 2.2, high: 2.8}", "whole number"),
        ("folds: {low: 3, high: 2}", "low must not be above high"),
        ("augment.alpha: {low: 0, high: 1, log: true}", "start above 0"),
    ],
)
def test_a_range_that_cannot_be_searched_is_explained(space, message, tmp_path):
    (tmp_path / "study.yml").write_text(f"search: {{trials: 2, space: {{{space}}}}}")
    with pytest.raises(PairsiftError, match=message):
        pairsift.sweep(tmp_path / "study.yml", tmp_path / "out", settings={"tracking.enabled": False})


def test_a_drawn_fraction_is_never_rounded_onto_or_past_a_bound():
    values = [rounded(value, FloatDistribution(0, 1)) for value in (0.123456, 0.99987)]
    assert values == [0.123, 0.99987]


def test_an_oddly_named_study_is_tracked_in_its_folder_after_a_copy_or_a_lost_store(tmp_path):
    study = tmp_path / "study.yml"
    study.write_text(
        "settings: {task: conflicts, models: [tfidf_cosine], denoise.enabled: false, folds: 2}\n"
        "grid: {noise (%): {'5/100': {}}}"
    )
    first, copy = tmp_path / "first", tmp_path / "why? a#b my%20run"
    assert pairsift.sweep(study, first).error.isna().all()
    (child,) = children(f"sqlite:///{first}/mlruns/mlflow.db")
    assert (child.info.status, "5/100" in child.data.params.values()) == ("FINISHED", True)

    shutil.copytree(first, copy)
    before = {file: file.stat().st_mtime_ns for file in first.rglob("*")}
    address = sqlalchemy.URL.create("sqlite", database=f"{copy}/mlruns/mlflow.db").render_as_string()
    assert pairsift.sweep(study, copy).error.isna().all()
    assert [run.info.run_id for run in children(address)] == [child.info.run_id]
    assert {file: file.stat().st_mtime_ns for file in first.rglob("*")} == before
    assert set(tmp_path.iterdir()) == {study, first, copy}

    shutil.rmtree(copy / "mlruns")
    for record in copy.glob("trials/*/trial.json"):
        os.truncate(record, 10)
    assert pairsift.sweep(study, copy).error.isna().all()
    assert len(children(address)) == 1


def test_judges_answers_become_agreement(data, tmp_path):
    def run():
        pairsift.sweep("eda-blind-sample", tmp_path, data, settings=CHEAP | {"denoise.filter": "confusion"})
        return pd.read_csv(tmp_path / "tables" / "section_v_i.csv").iloc[0]

    assert run().judges == 0
    sample = pd.read_csv(tmp_path / "blind_sample.csv")
    assert list(sample) == ["text_a", "text_b", "reviewed_label"]
    flagged = sample.merge(pd.read_csv(next(tmp_path.glob("trials/*/flagged.csv"))), on=["text_a", "text_b"])
    for judge, column in enumerate(["suggested_label", "suggested_label", "label"]):
        sample.assign(reviewed_label=flagged[column]).to_csv(tmp_path / f"blind_sample_{judge}.csv", index=False)
    assert run()[["judges", "majority_finds_label_wrong", "judges_disagree"]].tolist() == [3, 1, 1]


def test_a_failed_trial_is_recorded_and_the_rest_go_on(tmp_path):
    (tmp_path / "study.yml").write_text(STUDY.replace("[2, 3], seed: [0, 1]", "[500, 2]"))
    arguments = [
        "sweep",
        str(tmp_path / "study.yml"),
        "--out",
        str(tmp_path / "out"),
        "--set",
        "tracking.enabled=false",
    ]
    result = CliRunner().invoke(cli, arguments)
    assert result.exit_code == 1
    assert "1 of 2 trials failed" in result.output
    trials = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert "too few" in trials.error[0]
    assert trials.f1[1] > 0


def test_a_bad_study_stops_before_any_trial(tmp_path):
    (tmp_path / "study.yml").write_text("grid: {bilstm.hiden: [1, 2]}")
    with pytest.raises(PairsiftError, match=r"bilstm\.hiden"):
        pairsift.sweep(tmp_path / "study.yml", tmp_path / "out")
    with pytest.raises(PairsiftError, match="--data"):
        pairsift.sweep("eda-models", tmp_path / "out")


def test_a_killed_sweep_resumes_with_no_trial_lost_or_repeated(tmp_path):
    (tmp_path / "study.yml").write_text(STUDY)
    out = tmp_path / "out"
    process = subprocess.Popen(["pairsift", "sweep", tmp_path / "study.yml", "--out", out])
    wait_for(lambda: len(list(out.glob("trials/*/stages"))) > 1)
    process.kill()
    process.wait()
    finished = {file: file.stat().st_mtime_ns for file in out.glob("trials/*/trial.json")}
    assert 1 <= len(finished) < 4
    assert pairsift.sweep(tmp_path / "study.yml", out).error.isna().tolist() == [True] * 4
    assert {file: file.stat().st_mtime_ns for file in finished} == finished
    runs = children(f"sqlite:///{out}/mlruns/mlflow.db")
    assert [(run.info.status, bool(run.inputs.dataset_inputs)) for run in runs] == [("FINISHED", True)] * 4


def test_a_two_node_ray_cluster_survives_a_killed_worker_and_equals_the_local_run(tmp_path, serving, monkeypatch):
    psutil = pytest.importorskip("psutil")
    cluster_utils = pytest.importorskip("ray.cluster_utils")
    (tmp_path / "study.yml").write_text(STUDY)
    local = pairsift.sweep(tmp_path / "study.yml", tmp_path / "local", settings={"tracking.enabled": False})
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's switch for loopback only
    node = {"num_cpus": 1, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
    command = ["mlflow", "server", "--backend-store-uri", f"sqlite:///{tmp_path}/mlflow.db", "--workers", "1"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(command, "/health", cwd=tmp_path, env=environment) as address:
        cluster = cluster_utils.Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        try:
            second = cluster.add_node(**node)
            out = tmp_path / "ray"
            arguments = ["pairsift", "sweep", tmp_path / "study.yml", "--out", out, "--ray", cluster.address]
            process = subprocess.Popen(arguments, env=os.environ | {"MLFLOW_TRACKING_URI": address})
            raylet = psutil.Process(second.all_processes["raylet"][0].process.pid)

            def busy_worker():
                workers = [child for child in raylet.children(recursive=True) if child.status() != psutil.STATUS_ZOMBIE]
                return next(
                    (worker for worker in workers if any("/trials/" in file.path for file in worker.open_files())), None
                )

            wait_for(busy_worker).kill()
            assert process.wait(300) == 0
        finally:
            cluster.shutdown()
        assert [run.info.status for run in children(address)] == ["FINISHED"] * 4
    for folder in local.folder:
        here, there = (
            json.loads((tmp_path / side / "trials" / folder / "metrics.json").read_text()) for side in ("local", "ray")
        )
        assert here == there


def test_draws_have_the_asked_sizes_and_no_hidden_duplicate(tmp_path):
    linked = pd.DataFrame(
        {"text_a": [f"report {i // 2}" for i in range(80)], "text_b": [f"again {i}" for i in range(80)]}
    )
    linked.assign(tracker=["one"] * 40 + ["two"] * 40).to_csv(tmp_path / "links.csv", index=False)
    drawn = draw_pairs(tmp_path / "links.csv", "duplicates", 0, 30, 500)
    assert drawn.label.value_counts().to_dict() == {"neutral": 500, "duplicate": 30}
    cluster = drawn[["text_a", "text_b"]].map(
        lambda text: int(text.split()[1]) // (2 if text.startswith("again") else 1)
    )
    assert ((cluster.text_a == cluster.text_b) == (drawn.label == "duplicate")).all()
    assert (cluster.text_a // 20 == cluster.text_b // 20).all()
