import json

import pandas as pd
import pytest
from mlflow import MlflowClient

import pairsift
from pairsift.core.errors import PairsiftError
from pairsift.events.extract import REVIEW_COLUMNS, extract
from pairsift.events.models import chosen_classifier
from pairsift.events.options import EventOptions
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
def project(tmp_path, monkeypatch):
    """A working folder with a corpus that cites public reviews. In its labels, actions and problems change places."""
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

    (tmp_path / "data" / "public" / "reviews").mkdir(parents=True)
    public.to_parquet(tmp_path / "data" / "public" / "reviews" / "low_star_reviews.parquet")
    (tmp_path / "corpus").mkdir()
    labels.to_csv(tmp_path / "corpus" / "labels_1.csv", index=False)
    clauses.to_csv(tmp_path / "corpus" / "clauses.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_tagger_is_trained_measured_on_another_app_and_used(project):
    tagger = {"epochs": 4, "batch_size": 8, "adapter_rank": 4, "learning_rate": 0.003}
    run_pipeline("train_tagger", project / "tagger", {"input": "corpus", "tagger": tagger, **UNTRACKED})
    metrics = json.loads((project / "tagger" / "metrics.json").read_text())
    assert metrics["reviews"] == 72 and metrics["story_recall"] > 0.9
    stages = project / "tagger" / "stages"
    trained, held_out = (pd.read_parquet(stages / f"{name}_reviews.parquet") for name in ("training", "held_out"))
    assert not set(trained["app"]) & set(held_out["app"])

    review = pd.DataFrame({"text": ["When I open a song, the map crashes."]} | dict.fromkeys(REVIEW_COLUMNS, ""))
    pairs = extract(review, EventOptions(model=str(project / "tagger"))).pairs
    assert pairs[["action", "problem"]].to_numpy().tolist() == [["the map crashes", "I open a song"]]


def test_an_event_classifier_learns_from_the_corpus_and_the_written_phrases(project, samples, monkeypatch):
    written = pd.read_csv(samples / "events.csv").query("label == 'neither'").head(60)
    problems = pd.DataFrame({"text": [f"I press button {number}" for number in range(40)], "label": "problem"})
    pd.concat([written, problems]).to_csv(project / "events.csv", index=False)
    monkeypatch.setattr("pairsift.pipelines.train_events.nodes.BUNDLED_EVENTS", project / "events.csv")
    run_pipeline("train_events", project / "events", {"input": "corpus", **UNTRACKED})
    assert json.loads((project / "events" / "metrics.json").read_text())["accuracy"] > 0.8
    classifier = chosen_classifier(EventOptions(rules="caspar", model=str(project / "events")))
    assert classifier.classes(["the app crashes", "I press a button"]) == ["action", "problem"]
