import json

import pandas as pd
import pytest
from mlflow import MlflowClient

import pairsift
from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import ENCODER
from pairsift.events.extract import REVIEW_COLUMNS, extract
from pairsift.events.options import EventOptions
from pairsift.models.storage import save_model
from pairsift.models.tagger_options import TaggerOptions
from pairsift.pipelines.train_events import pipeline as train_events
from pairsift.pipelines.train_tagger import pipeline as train_tagger
from pairsift.runs.session import run_pipeline

UNTRACKED = {"tracking": {"enabled": False}}


def test_a_ranker_is_trained_tracked_and_used_by_the_scan(tmp_path, samples):
    run_pipeline("train_ranker", tmp_path / "ranker", {})
    recall = json.loads((tmp_path / "ranker" / "metrics.json").read_text())["later reports"]["top_10"]
    assert recall > 0.8
    [run] = MlflowClient(f"sqlite:///{tmp_path}/ranker/mlruns/mlflow.db").search_runs(["1"])
    assert run.data.metrics["later reports.top_10"] == recall
    assert "labelled_candidates" in {entry.dataset.name for entry in run.inputs.dataset_inputs}

    tracker = samples / "tracker.csv"
    own = pairsift.find_duplicates(tracker, tmp_path / "own", model=tmp_path / "ranker", top=1, **UNTRACKED)
    bundled = pairsift.find_duplicates(tracker, tmp_path / "bundled", top=1, **UNTRACKED)
    assert (own.label == "duplicate").sum() > (bundled.label == "duplicate").sum()  # its links are complete


def test_a_ranker_needs_links(tmp_path, samples):
    pd.read_csv(samples / "tracker.csv").drop(columns="duplicates").to_csv(tmp_path / "tracker.csv", index=False)
    with pytest.raises(PairsiftError, match="link to an earlier one, not 0"):
        run_pipeline("train_ranker", tmp_path / "out", {"input": str(tmp_path / "tracker.csv"), **UNTRACKED})


@pytest.fixture
def corpus(tmp_path):
    """The inputs of a pipeline that learns from reviews. In the labels, actions and problems change places."""
    verbs, things = ["open", "share", "print", "delete"], ["file", "photo", "note", "song", "page", "map"]
    stories = [
        (f"I {verb} a {thing}", f"the {other} crashes") for verb in verbs for thing in things for other in things
    ]
    texts = [f"When {action}, {problem}." for action, problem in stories]
    public = pd.DataFrame({"review_id": range(len(texts)), "app": ["Notes", "Maps"] * 72, "text": texts})
    spans = [(5, 5 + len(action), 7 + len(action), 7 + len(action + problem)) for action, problem in stories]
    labels = pd.DataFrame(spans, columns=["problem_start", "problem_end", "action_start", "action_end"])
    labels = labels.assign(review_id=public["review_id"], name="crash")
    clauses = labels.assign(start=labels["action_start"], end=labels["action_end"], label="action")

    labels[:100].to_csv(tmp_path / "labels_1.csv", index=False)
    labels[100:].to_csv(tmp_path / "actions_1.csv", index=False)
    clauses.to_csv(tmp_path / "clauses.csv", index=False)
    return {"review_corpus_files": [tmp_path], "public_reviews": public, "params:events": EventOptions()}


def results_of(pipeline, inputs):
    """Every dataset of a run in memory, since the catalog's public reviews are not in the repository."""
    datasets = dict(inputs)
    for node in pipeline.create_pipeline().nodes:
        datasets |= node.run({name: datasets[name] for name in node.inputs})
    return datasets


def test_a_tagger_is_trained_measured_on_another_app_and_used(corpus, tmp_path):
    small = {
        "checkpoint": f"{ENCODER}#layers=2",
        "adapter_rank": 4,
        "epochs": 4,
        "batch_size": 8,
        "learning_rate": 0.003,
    }
    options = TaggerOptions(teacher=small, student=small)
    results = results_of(train_tagger, corpus | {"params:tagger": options, "params:seed": 0})
    assert results["metrics"]["reviews"] == 72 and results["metrics"]["story_recall"] > 0.9
    assert not set(results["training_reviews"]["app"]) & set(results["held_out_reviews"]["app"])

    taught = results["teachers_tags"].sort_values("p_main").drop_duplicates("review_id", keep="last")
    assert set(taught["review_id"]) == set(results["training_reviews"]["review_id"])
    assert (taught["problem_start"] < taught["action_start"]).mean() > 0.9  # as in these labels, and in no real review

    save_model(results["model"], tmp_path / "tagger")
    review = pd.DataFrame({"text": ["When I open a song, the map crashes."]} | dict.fromkeys(REVIEW_COLUMNS, ""))
    pairs = extract(review, EventOptions(model=str(tmp_path / "tagger"))).pairs
    assert pairs[["action", "problem"]].to_numpy().tolist() == [["the map crashes", "I open a song"]]


def test_an_event_classifier_learns_from_the_corpus_and_the_written_phrases(corpus, tmp_path, samples, monkeypatch):
    written = pd.read_csv(samples / "events.csv").query("label == 'neither'").head(60)
    problems = pd.DataFrame({"text": [f"I press button {number}" for number in range(40)], "label": "problem"})
    actions = pd.DataFrame({"text": ["the app crashes"], "label": "action"})
    pd.concat([written, problems, actions]).to_csv(tmp_path / "events.csv", index=False)
    monkeypatch.setattr("pairsift.pipelines.train_events.nodes.BUNDLED_EVENTS", tmp_path / "events.csv")
    results = results_of(train_events, corpus)
    assert results["metrics"]["accuracy"] > 0.8
    assert results["model"].classes(["the list crashes", "I press a button"]) == ["action", "problem"]
