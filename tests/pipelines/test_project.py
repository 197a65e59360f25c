import json
import os
import subprocess
import sys
import urllib.request

import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli


def test_the_registry_is_complete_and_light(root):
    script = (
        "import sys; from pairsift.pipeline_registry import register_pipelines; import pairsift.settings;"
        "print(*register_pipelines()); print(*{'torch', 'spacy', 'mlflow', 'sklearn'} & set(sys.modules))"
    )
    names, heavy = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-2:]
    expected = "ingest negative_sampling denoise augment train_bilstm train_bert train_baselines evaluate"
    expected += " train_marks train_judge train_ranker train_tagger train_events train_problems"
    assert set(names.split()) == {"__default__", "stories", "conflicts", "duplicates", *expected.split()}
    assert not heavy


def test_help_imports_nothing_heavy():
    script = "import sys, pairsift.cli; print(*{'pandas', 'kedro', 'numpy', 'pydantic'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", script], text=True).strip()


def test_kedro_run_takes_params_and_explains_a_typo(root, tmp_path):
    def kedro(params, *more):
        command = [
            "kedro",
            "run",
            "--pipeline",
            "ingest",
            "--params",
            f"output={tmp_path},tracking.enabled=false,{params}",
            *more,
        ]
        spawning = os.environ | {"KEDRO_MP_CONTEXT": "spawn"}  # as on macOS
        return subprocess.run(command, cwd=root, capture_output=True, text=True, env=spawning)

    assert kedro("task=conflicts,folds=2,split.by=row", "--runner", "ParallelRunner").returncode == 0
    assert (tmp_path / "stages" / "manifests" / "ingest.split_into_folds.json").is_file()
    assert pd.read_parquet(tmp_path / "stages" / "split_pairs.parquet").fold.max() == 1
    failed = kedro("flods=2")
    assert failed.returncode == 1
    assert "Bad setting flods=2" in failed.stderr
    assert "Traceback" not in failed.stdout + failed.stderr


@pytest.fixture(scope="module")
def tracked(tmp_path_factory, samples):
    out = tmp_path_factory.mktemp("tracked")
    options = ["models=bilstm+tfidf_cosine", "bilstm.epochs=2", "bilstm.hidden=8", "denoise.model=tfidf_cosine"]
    arguments = ["train", str(samples / "tracker.csv"), "--task", "duplicates", "--out", str(out), "--folds", "2"]
    result = CliRunner().invoke(cli, [*arguments, *(part for option in options for part in ("--set", option))])
    assert result.exit_code == 0, result.output
    return out


def test_mlflow_holds_the_whole_run(tracked):
    import mlflow

    client = mlflow.MlflowClient(f"sqlite:///{tracked}/mlruns/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("pairsift").experiment_id])
    metrics = json.loads((tracked / "metrics.json").read_text())
    assert run.info.status == "FINISHED"
    assert (run.data.params["bilstm.hidden"], run.data.params["folds"]) == ("8", "2")
    assert run.data.metrics["f1"] == metrics["models"][metrics["best"]]["f1"]
    assert len(client.get_metric_history(run.info.run_id, "bilstm.fold1.validation_loss")) == 2
    datasets = {entry.dataset.name: json.loads(entry.dataset.profile) for entry in run.inputs.dataset_inputs}
    assert {"split_pairs", "pairs_with_negatives", "denoised_pairs", "augmented_pairs"} <= set(datasets)
    assert sum(datasets["pairs_with_negatives"]["classes"]["test"].values()) == metrics["test_set"]["rows"]
    assert {entry.path for entry in client.list_artifacts(run.info.run_id)} == {
        "model",
        "plots",
        "metrics.json",
        "report.html",
    }


def test_predict_gives_the_same_by_command_python_pyfunc_and_server(tracked, tmp_path, serving):
    import mlflow.pyfunc

    pairs = pd.DataFrame(
        {"text_a": ["Sync fails offline", "NA"], "text_b": ["Sync fails when offline", "Font too small"]}
    )
    expected = pairsift.load(tracked / "model").predict(pairs)
    assert expected.label.tolist() == ["duplicate", "neutral"]
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    CliRunner().invoke(
        cli, ["predict", str(tracked / "model"), str(tmp_path / "pairs.csv"), "--out", str(tmp_path / "labels.csv")]
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "labels.csv", keep_default_na=False), pairs.join(expected))
    pd.testing.assert_frame_equal(mlflow.pyfunc.load_model(str(tracked / "model")).predict(pairs), expected)
    command = ["mlflow", "models", "serve", "-m", str(tracked / "model"), "--env-manager", "local"]
    with serving(command, "/ping", cwd=tmp_path) as address:
        body = json.dumps({"dataframe_records": pairs.to_dict("records")}).encode()
        request = urllib.request.Request(f"{address}/invocations", body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request) as answer:
            pd.testing.assert_frame_equal(pd.DataFrame(json.load(answer)["predictions"]), expected)


@pytest.mark.parametrize(
    ("entry", "message"), [("out=elsewhere", "no setting out"), ("task=poems", "Bad setting task")]
)
def test_a_setting_named_like_an_argument_gets_a_message(entry, message, samples, tmp_path):
    arguments = ["train", str(samples / "tracker.csv"), "--task", "duplicates", "--out", str(tmp_path), "--set", entry]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 1
    assert message in result.output
