import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli
from pairsift.core.errors import PairsiftError
from pairsift.core.tasks import TASKS
from pairsift.evaluation.favourite import choice_for
from pairsift.evaluation.options import ChoiceOptions
from pairsift.models.storage import BUNDLED
from pairsift.review.learning.learner import Learner
from pairsift.review.marks import reviewed_rows
from pairsift.review.scan_sheets import asks_for_correction
from pairsift.runs.session import run_pipeline

UNTRACKED = {"tracking.enabled": False}
THINGS = ["pump", "valve", "fan", "heater", "mixer", "lamp", "siren", "winch"]
LOOK_ALIKES = [
    (f"The {thing} shall start within 5 seconds.", f"The {thing} shall start within 9 seconds.") for thing in THINGS
]
UNLIKE = [
    ("Passwords shall never expire.", "Each password shall expire after a year."),
    ("Maps are blue.", "Logs are kept."),
]


def sheet(folder, pairs, marks, score=0.9):
    table = pd.DataFrame(pairs, columns=["text_a", "text_b"])
    table = table.assign(id_a="A", id_b="B", label="conflict", score=score, reason="", reviewed_label=marks)
    table.to_csv(folder / "pairs.csv", index=False)
    return folder / "pairs.csv"


def test_a_rerun_learns_from_marks_as_the_review_page_does(tmp_path):
    texts = [text for pair in LOOK_ALIKES + UNLIKE for text in pair]
    pd.DataFrame({"id": range(len(texts)), "text": texts}).to_csv(tmp_path / "spec.csv", index=False)
    out, settings = tmp_path / "out", UNTRACKED | {"conflicts.neighbours": 1}
    before = pairsift.find_conflicts(tmp_path / "spec.csv", out, **settings)
    assert before["text_a"].str.contains("seconds").sum() == len(THINGS)
    assert 'id="learning"' not in (out / "report.html").read_text("utf-8")

    rows = pd.read_csv(out / "pairs.csv", dtype=str)
    rows.loc[rows.index[rows["text_a"].str.contains("seconds")][:3], "reviewed_label"] = "no"
    rows.to_csv(out / "pairs.csv", index=False)
    after = pairsift.find_conflicts(tmp_path / "spec.csv", out, **settings)
    assert after["text_a"].tolist() == [UNLIKE[0][0]]
    assert "adapted to 3 marks" in (out / "report.html").read_text("utf-8")
    on_page = Learner.open(out).adapt(reviewed_rows(out / "pairs.csv")).pairs
    assert on_page["score"].iloc[0] == pytest.approx(after["score"].iloc[0], abs=1e-4)


def test_marks_of_one_class_correct_their_siblings_and_leave_the_rest(tmp_path):
    arguments = [str(sheet(tmp_path, LOOK_ALIKES[:5], "neutral")), "--task", "conflicts", "--out", str(tmp_path / "m")]
    result = CliRunner().invoke(cli, ["train", *arguments, "--set", "tracking.enabled=false"])
    assert "Chosen on your marks: adapted" in result.output

    pairs = LOOK_ALIKES[5:] + UNLIKE
    model = pairsift.load(tmp_path / "m")
    assert pairsift.load(BUNDLED / "conflicts").predict(pairs)["label"].tolist() == ["conflict"] * 4 + ["neutral"]
    assert model.predict(pairs)["label"].tolist() == ["neutral"] * 3 + ["conflict", "neutral"]
    assert model.predict([pairs[0][::-1]])["p_conflict"][0] == pytest.approx(model.predict(pairs)["p_conflict"][0])


def test_one_mark_gives_the_bundled_model(tmp_path):
    metrics = pairsift.train(sheet(tmp_path, LOOK_ALIKES[:2], ["yes", ""]), "conflicts", tmp_path / "m", **UNTRACKED)
    assert (metrics["best"], metrics["marks"]) == ("bundled", {"conflict": 1, "duplicate": 0, "neutral": 0})
    expected = pairsift.load(BUNDLED / "conflicts").predict(LOOK_ALIKES + UNLIKE)
    pd.testing.assert_frame_equal(pairsift.load(tmp_path / "m").predict(LOOK_ALIKES + UNLIKE), expected)


def test_rejected_duplicates_teach_a_rerun_and_make_a_trained_ranker_stricter(tmp_path, samples):
    tracker, out = samples / "tracker.csv", tmp_path / "out"
    before = pairsift.find_duplicates(tracker, out, top=1, **UNTRACKED)
    rows = pd.read_csv(out / "pairs.csv", dtype=str)
    rows.assign(reviewed_label=np.where(rows.index < 40, "no", "")).to_csv(out / "pairs.csv", index=False)
    after = pairsift.find_duplicates(tracker, out, top=1, **UNTRACKED)
    assert after["score"].is_monotonic_decreasing
    assert after["score"].sum() < before["score"][40:].sum()
    assert "adapted to 40 marks" in (out / "report.html").read_text("utf-8")

    assert (
        pairsift.train(sheet(tmp_path, LOOK_ALIKES, "no"), "duplicates", tmp_path / "m", **UNTRACKED)["best"]
        == "adapted"
    )
    learnt = pairsift.find_duplicates(tracker, tmp_path / "next", top=1, model=tmp_path / "m", **UNTRACKED)
    assert learnt["id_b"].tolist() == before["id_b"].tolist()
    assert (learnt["score"] < before["score"]).all()


def test_a_sheet_without_marks_says_how_to_make_some(tmp_path):
    with pytest.raises(PairsiftError, match=r"No pair is marked in pairs\.csv"):
        pairsift.train(sheet(tmp_path, UNLIKE, ""), "conflicts", tmp_path / "m", **UNTRACKED)


def test_other_files_and_named_models_go_through_the_whole_chain(tmp_path, samples):
    marks, labelled = sheet(tmp_path, UNLIKE, "no"), samples / "requirement_pairs.csv"
    assert asks_for_correction([marks], "conflicts", {"preset": None, "folds": 2})
    assert not asks_for_correction([marks], "conflicts", {"models": "sift"})
    assert not asks_for_correction([marks], "conflicts", {"read": {"label_column": "label"}})
    assert not asks_for_correction([marks, labelled], "conflicts", {})
    assert not asks_for_correction([tmp_path / "missing.csv"], "conflicts", {})


def test_plain_kedro_run_on_marks_corrects_the_bundled_model(tmp_path, root):
    marks, out = sheet(tmp_path, LOOK_ALIKES, "no"), tmp_path / "m"
    params = f"task=duplicates,input={marks},output={out},tracking.enabled=false"
    done = subprocess.run(["kedro", "run", "--params", params], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(json.loads((out / "metrics.json").read_bytes())["models"]) == {"bundled", "adapted"}


@pytest.mark.parametrize("pipeline", ["__default__", "ingest"])
def test_no_other_way_sends_marks_through_the_chain_unasked(tmp_path, pipeline):
    settings = {"task": "conflicts", "input": sheet(tmp_path, LOOK_ALIKES, "yes"), **UNTRACKED}
    with pytest.raises(PairsiftError, match="Run the pipeline train_marks"):
        run_pipeline(pipeline, tmp_path / "m", settings)


@pytest.mark.parametrize(
    ("positives", "models", "favourite"),
    [(LOOK_ALIKES, ["sift", "adapted"], "sift"), (UNLIKE, ["sift", "adapted"], "adapted"), (UNLIKE, ["sift"], "sift")],
)
def test_the_corrected_judge_is_the_favourite_for_reworded_conflicts(positives, models, favourite):
    pairs = pd.DataFrame(positives, columns=["text_a", "text_b"])
    pairs = pairs.assign(label="conflict", split="train", origin="original", pair_id=pairs.index)
    assert choice_for(pairs, TASKS["conflicts"], models, ChoiceOptions(favourite="sift")).favourite == favourite
    assert choice_for(pairs, TASKS["conflicts"], models, ChoiceOptions()).favourite is None
