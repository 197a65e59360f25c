import json

import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli
from pairsift.llm.options import LlmOptions
from pairsift.scans.duplicates.live import Match
from pairsift.scans.duplicates.second_opinion import combine, pick_originals
from pairsift.triage.adviser import UNANSWERED_NOTE, Adviser
from pairsift.triage.queries import Candidate, Query
from pairsift.triage.reports import Report

TITLES = ["Export fails", "Login is blank", "Cannot sign in", "Export is failing", "Typo in the help"]
HISTORY = pd.DataFrame({"id": list("ABCDE"), "text": TITLES, "created": pd.date_range("2024-03-01", periods=5)})
SCORED = pd.DataFrame(
    [(3, 0, 0.98, "duplicate"), (2, 0, 0.5, "duplicate"), (2, 1, 0.2, "related"), (4, 1, 0.01, "neutral")],
    columns=["newer", "older", "score", "label"],
)
CANDIDATES = [
    Candidate(Match(name, title, score, "related", "", "", "", "words", False), Report(id=name, title=title))
    for name, title, score in [("A", TITLES[0], 0.3), ("B", TITLES[1], 0.2)]
]


def picks(word):
    return lambda material: [
        {"candidate": int(number), "reason": "One fault.", "confidence": 80}
        for number, earlier in material["candidates"].items()
        if word in earlier["text"]
    ]


def test_only_doubtful_reports_are_asked_about(stand_in):
    stand_in.answer = picks("Login")
    verdicts, _ = pick_originals(HISTORY, SCORED, stand_in.options())
    (material,) = map(stand_in.material, stand_in.bodies)
    assert material["report"] == "Cannot sign in"
    assert [earlier["days_earlier"] for earlier in material["candidates"].values()] == [2, 1]

    pairs = combine(SCORED, verdicts, None, 0.9)
    assert pairs[["newer", "older", "label", "reason"]].to_numpy().tolist() == [
        [3, 0, "duplicate", ""],
        [2, 1, "duplicate", "One fault."],
        [4, 1, "neutral", ""],
        [2, 0, "neutral", ""],
    ]
    assert pairs["score"].tolist() == pytest.approx([0.98, 0.752, 0.01, 0.006], abs=0.001)


def test_at_most_half_of_many_reports_are_asked_about(tmp_path):
    history = pd.DataFrame({"id": range(62), "text": [f"Fault {row}" for row in range(62)], "created": pd.NaT})
    scored = pd.DataFrame({"newer": sorted([*range(2, 62)] * 2), "older": [0, 1] * 60, "score": 0.4})
    assert pick_originals(history, scored, LlmOptions(model="big", batch=tmp_path))[1].requests == 30


def many_shortlists():
    """Forty reports that have the same ten candidates, which the local model ranks in filing order."""
    history = pd.DataFrame({"id": range(50), "text": [f"Fault {row}" for row in range(50)], "created": pd.NaT})
    rows = [(newer, older, 0.6 / (1 + older), "related") for older in range(10) for newer in range(10, 50)]
    return history, pd.DataFrame(rows, columns=SCORED.columns)


@pytest.mark.parametrize(("ranks", "trust"), [(10, 0), (3, 1)])
def test_picks_count_if_they_are_mostly_high_in_the_local_order(stand_in, ranks, trust):
    history, scored = many_shortlists()
    stand_in.answer = lambda material: picks(f"Fault {int(material['report'].split()[1]) % ranks}")(material)
    verdicts, usage = pick_originals(history, scored, stand_in.options(unsure_from=0))
    assert usage.summary()["figures"]["llm"]["trust"] == trust
    assert combine(scored, verdicts, None, 0.9).drop(columns="reason").equals(scored) == (trust == 0)


def test_a_half_trusted_model_moves_scores_but_no_label(stand_in):
    stand_in.answer = picks("Login")
    verdicts, _ = pick_originals(HISTORY, SCORED, stand_in.options(trust=0.4))
    pairs = combine(SCORED, verdicts, None, 0.9).query("newer == 2")
    assert pairs[["older", "label"]].to_numpy().tolist() == [[1, "related"], [0, "duplicate"]]


def test_a_server_stops_believing_a_model_that_always_picks_the_last(stand_in):
    stand_in.answer = picks("Login")
    adviser = Adviser(stand_in.options(), threshold=None)
    leaders = [adviser.reconsider(Query(f"Fault {number}", ""), CANDIDATES)[0].match.id for number in range(4)]
    assert (leaders[0], leaders[-1]) == ("B", "A")


def test_a_long_stack_trace_makes_way_for_what_follows(stand_in):
    trace = "\n".join(f"  at org.app.Store.step{number}(Store.java:{number})" for number in range(200))
    pick_originals(
        HISTORY.replace("Cannot sign in", f"It fails\n{trace}\nThe disk was full."), SCORED, stand_in.options()
    )
    report = stand_in.material(stand_in.bodies[0])["report"]
    assert report.endswith("step2(Store.java:2) The disk was full.")


@pytest.mark.parametrize(("candidate", "confidence", "unanswered"), [(3, 99, 1), (2, 0, 0)])
def test_a_pick_outside_the_shortlist_or_without_a_grade_changes_nothing(stand_in, candidate, confidence, unanswered):
    stand_in.answer = lambda material: [{"candidate": candidate, "reason": "", "confidence": confidence}]
    verdicts, usage = pick_originals(HISTORY, SCORED, stand_in.options())
    assert usage.unanswered == unanswered
    pd.testing.assert_frame_equal(combine(SCORED, verdicts, None, 0.9).drop(columns="reason"), SCORED)


def test_a_server_s_queries_share_one_budget(stand_in):
    stand_in.answer = picks("Login")
    adviser = Adviser(stand_in.options(budget=1000), threshold=None)
    first, second = (adviser.reconsider(Query(title, ""), CANDIDATES)[0].match for title in ("Sign in", "Log in"))
    assert (first.id, first.label, first.reason) == ("B", "duplicate", "One fault. words")
    assert (second.id, second.score, second.reason) == ("A", 0.3, f"{UNANSWERED_NOTE} words")


def test_a_query_says_where_it_goes_and_whether_it_was_answered(stand_in, tmp_path):
    HISTORY.rename(columns={"text": "title"}).to_csv(tmp_path / "bugs.csv", index=False)
    command = ["duplicates", str(tmp_path / "bugs.csv"), "--query", "Export fails", "--json", "--top", "1"]
    command += ["--llm", "big", "--llm-url", stand_in.url, "--set", "llm.unsure_from=0"]
    stand_in.script, stand_in.answer = [{"refusal": "No."}], picks("Typo")
    refused, answered = CliRunner().invoke(cli, command), CliRunner().invoke(cli, command)
    assert (refused.exit_code, answered.exit_code) == (4, 0)
    assert f"For big at {stand_in.url}" in answered.stderr
    assert [match["id"] for match in json.loads(answered.stdout)["matches"]] == ["E"]


def test_a_scan_through_batch_files(stand_in, tmp_path):
    HISTORY.rename(columns={"text": "title"}).to_csv(tmp_path / "bugs.csv", index=False)
    settings = {"llm": {"model": "big", "batch": tmp_path / "batch", "unsure_from": 0}, "tracking.enabled": False}
    assert pairsift.find_duplicates(tmp_path / "bugs.csv", tmp_path / "out", **settings).attrs["llm"]["unanswered"] == 4

    stand_in.answer = lambda material: picks("Login")(material) if "sign in" in material["report"] else []
    stand_in.answer_batch(tmp_path / "batch")
    pairs = pairsift.find_duplicates(tmp_path / "bugs.csv", tmp_path / "out", **settings)
    pairs = pairs.query("label == 'duplicate'").set_index(["id_a", "id_b"])
    assert set(pairs.index) == {("C", "B"), ("D", "A")}  # the second is local, and an empty answer leaves it
    assert pairs["reason"]["C", "B"].startswith("One fault.")
    assert "answered 4 of 4 requests" in (tmp_path / "out/report.html").read_text()
    labels = pd.read_csv(tmp_path / "out/llm_labels.csv")["label"]
    assert labels.value_counts().to_dict() == {"duplicate": 1, "neutral": 1}
