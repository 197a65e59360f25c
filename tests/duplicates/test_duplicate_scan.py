import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from pairsift.core.errors import PairsiftError
from pairsift.models.ranker import Ranker
from pairsift.models.storage import load_model
from pairsift.review.marks import reviewed_rows, write_for_review
from pairsift.scans.duplicates import approximate, clues, profiles
from pairsift.scans.duplicates import scan as listing
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.recall import recall_summary
from pairsift.scans.duplicates.scan import list_findings
from pairsift.scans.duplicates.scoring import score_candidates
from pairsift.web.duplicates import duplicates_page

OPTIONS = DuplicateOptions()


def scan(reports, options=OPTIONS, since=None, top=None, model=None, marks=None):
    scored = score_candidates(reports, options, model, top, since)
    return list_findings(reports, scored, options, top, model, marks, since)


def scores(result, ids=None):
    pairs = result.pairs if ids is None else result.pairs[result.pairs["id_a"].isin(ids)]
    return {(pair.id_a, pair.id_b): pair.score for pair in pairs.itertuples()}


def test_clues_in_stack_traces_and_code():
    text = 'NPE in BlockMap.get, see dfs.max-size\n at org.x.Store.load(Store.java:4)\n File "/a/db.py", line 3, in run'
    assert clues.frames(text) == ["Store.load", "db.py:run"]
    assert clues.names(text) == ["BlockMap.get", "BlockMap", "dfs.max-size"]


def test_top_lists_earlier_reports_and_recall_matches_the_listing(reports):
    result = scan(reports, top=5)
    pairs, by_id = result.pairs, reports.set_index("id")
    assert (by_id["created"][pairs["id_a"]].to_numpy() >= by_id["created"][pairs["id_b"]].to_numpy()).all()
    assert pairs.groupby("id_a").size().max() == 5
    assert pairs["score"].is_monotonic_decreasing
    roots = {own: min([own, *cell.split()]) for own, cell in by_id["duplicates"].items()}
    found = {a for a, b in scores(result) if b in by_id["duplicates"][a].split() or b == roots[roots[a]]}
    recall = json.loads(json.dumps(result.summary))["recall"]
    assert recall["top"]["5"] == len(found) / recall["linked_reports"] > 0.85


def test_a_reports_own_and_later_links_never_change_its_scores(reports):
    earlier = set(reports["id"][:120])
    kept = [
        " ".join(other for other in cell.split() if {own, other} <= earlier)
        for own, cell in zip(reports["id"], reports["duplicates"], strict=True)
    ]
    first_to_lose = next(
        own for own, cell in reports[["id", "duplicates"]][120:].to_numpy() if earlier & {*cell.split()}
    )
    up_to_it = reports["id"][: reports["id"].tolist().index(first_to_lose) + 1]
    whole, cut = scan(reports, top=3), scan(reports.assign(duplicates=kept), top=3)
    assert scores(whole, up_to_it) == pytest.approx(scores(cut, up_to_it))
    assert scores(whole) != pytest.approx(scores(cut))


def test_learning_can_be_switched_off(reports):
    blind = scan(reports, DuplicateOptions(learn_from_links=False), top=2)
    unlinked = scan(reports.assign(duplicates=""), top=2)
    assert scores(blind) == pytest.approx(scores(unlinked))
    assert unlinked.summary["recall"] is None


def test_links_teach_a_planted_signal_to_later_reports_only():
    newer = np.repeat(np.arange(200), 5)
    linked = np.tile([False, False, True, False, False], 200)
    noise = np.random.default_rng(0).normal(size=len(newer))
    candidates = pd.DataFrame({"newer": newer, "noise": noise, "signal": 3.0 * linked, "same_bug": linked})
    weights, calibration = np.array([1.0, 0]), np.array([1.0, 0, 0])
    ranker = Ranker(None, ["noise", "signal"], np.zeros(2), np.ones(2), weights, None, calibration=calibration)
    log_odds = logit(ranker.scores(candidates, [ranker.adapted(candidates, last=99)]))
    np.testing.assert_allclose(log_odds[:500], noise[:500], atol=1e-5)
    assert (log_odds.reshape(-1, 5)[100:].argmax(axis=1) == 2).mean() > 0.8


def test_recall_of_a_worked_case():
    scored = pd.DataFrame({"newer": [1, 2, 2, 3], "score": [0.9, 0.5, 0.3, 0.1], "linked": [True, False, True, False]})
    recall = recall_summary(scored, linked_reports=4, duplicate_from=0.4, related_from=0.2)
    assert recall["at_least_related"]["recall"] == 0.5
    assert recall["top"] == {"1": 0.25, "5": 0.5, "10": 0.5}
    assert recall["at_threshold"] == pytest.approx({"score": 0.4, "suggestions_per_100": 200 / 3, "recall": 0.25})


def test_since_gives_the_whole_scans_scores_for_new_reports(reports):
    since = reports["created"].iloc[-10]
    recent = scan(reports, since=since, top=2)
    assert recent.summary["checked"] == 10
    assert scores(recent) == pytest.approx(scores(scan(reports, top=2), reports["id"][-10:]), rel=1e-4)
    assert scan(reports, since=pd.Timestamp("2200-01-01", tz="UTC")).pairs.empty
    with pytest.raises(PairsiftError, match="date"):
        scan(reports.assign(created=pd.NaT), since=since)


def test_row_order_does_not_matter_with_or_without_dates(reports):
    assert scores(scan(reports[::-1], top=1)) == pytest.approx(scores(scan(reports, top=1)))
    undated = scan(reports[::-1].assign(created=reports["created"].where(reports["id"] == "")), top=1)
    assert reports["id"].iloc[0] not in set(undated.pairs["id_a"])
    assert reports["id"].iloc[-1] in set(undated.pairs["id_a"])


def test_refiled_copies_form_a_cluster_and_can_be_settled(reports):
    copies = reports.iloc[[7, 7]].assign(id=["X-1", "X-2"], created=reports["created"].max(), duplicates="")
    both = pd.concat([reports, copies])
    result = scan(both)
    clusters = result.clusters.set_index("id")["cluster"]
    assert clusters["X-1"] == clusters["X-2"]
    assert (result.pairs.set_index("id_b")["id_a"].loc[[reports["id"][7]]] == "X-1").any()
    text = f"{reports['title'][7]}\n{reports['body'][7]}"
    marks = pd.DataFrame({"text_a": [text], "text_b": [text], "reviewed_label": "neutral"})
    assert "the same text" not in " ".join(scan(both, top=1, marks=marks).pairs["reason"])


def test_within_trackers_keeps_projects_apart(reports):
    split = reports.assign(tracker=np.arange(len(reports)) % 2)
    pairs = scan(split, DuplicateOptions(within_trackers=True), top=3).pairs
    tracker = split.set_index("id")["tracker"]
    assert tracker[pairs["id_a"]].tolist() == tracker[pairs["id_b"]].tolist()


def test_a_trained_model_rescores_the_best_candidates(reports):
    class Shortest:
        labels = ("duplicate", "neutral")

        def predict(self, pairs, context=None):
            return pd.DataFrame({"label": "neutral", "p_duplicate": 1 / pairs["text_b"].str.len()})

    ranked = scan(reports, top=5).pairs.set_index(["id_a", "id_b"])["score"].sort_values(ascending=False)
    result = scan(reports, top=5, model=Shortest())
    rescored = result.pairs.set_index(["id_a", "id_b"]).loc[ranked.index]
    by_model = 1 / rescored["text_b"].str.len()
    is_best = ranked.groupby("id_a").cumcount() == 0
    expected = by_model.where(is_best, np.minimum(by_model, ranked))  # the model doubts all the lesser candidates
    assert rescored["score"].tolist() == expected.tolist()
    assert (expected < by_model).any()
    assert result.summary["recall"] is None
    assert scan(reports, model=Shortest()).pairs.empty


def test_one_report_has_no_duplicate(reading):
    assert "No likely duplicate." in duplicates_page(scan(reading.table[:1]), reading.table[:1], reading.summary())


def test_page_searches_and_shows_text_as_text(reading, reports, open_page, tmp_path):
    title = "<img src=x onerror=alert(1)> breaks the preview"
    copies = reports.iloc[[7, 7]].assign(id=["X-1", "X-2"], title=title, duplicates="")
    both = pd.concat([reports, copies])
    page_text = duplicates_page(scan(both), both, reading.summary())
    (tmp_path / "report.html").write_text(page_text, "utf-8")
    page = open_page(tmp_path / "report.html")
    assert page.locator("#pairs .tag.linked").count() > 0
    assert page.locator("#curve circle").count() > 2
    page.fill("input[data-table=pairs]", "X-1 X-2")
    row = page.locator("#pairs tbody tr:visible")
    assert row.count() == 1
    assert title in row.inner_text()
    row.locator("summary").first.click()
    assert reports["body"][7][:30] in row.inner_text()


def test_the_labels_of_the_sample_tracker_agree_with_its_links(reports):
    result = scan(reports, DuplicateOptions(learn_from_links=False))
    recall = result.summary["recall"]
    assert recall["at_threshold"]["recall"] >= 1 / 3
    assert recall["at_least_related"]["recall"] >= 0.75
    linked = reports.set_index("id")["duplicates"]
    found = result.pairs[result.pairs["label"] == "duplicate"]
    assert np.mean([b in linked[a].split() for a, b in zip(found["id_a"], found["id_b"], strict=True)]) >= 0.8
    assert result.pairs["label"].drop_duplicates().tolist() == ["duplicate", "related"]


def test_a_reports_own_outcome_never_changes_its_scores(reports):
    last = reports["id"].iloc[-1]
    outcome = {"status": "Closed", "resolution": "Duplicate", "closed": reports["created"].max() + pd.Timedelta("1h")}
    decided = pd.concat([reports[:-1], reports[-1:].assign(**outcome)])
    assert scores(scan(decided, top=3), [last]) == scores(scan(reports, top=3), [last])


def test_an_original_that_was_still_open_is_likelier(reports):
    reports = reports.assign(duplicates="")
    (newer, older), score = list(scores(scan(reports, top=1)).items())[20]
    all_closed = reports.assign(closed=reports["created"])
    assert scores(scan(all_closed, top=1))[newer, older] == pytest.approx(score)
    one_open = scan(all_closed.assign(closed=reports["created"].where(reports["id"] != older)), top=1)
    assert scores(one_open)[newer, older] > score
    regression = one_open.pairs.query("label == 'duplicate'").set_index("id_b")["possible_regression"]
    assert regression.tolist() == (regression.index != older).tolist()


@pytest.mark.parametrize("most_whole_pairs", [5000, 10])
def test_marks_settle_pairs_whether_the_sheet_has_whole_texts_or_openings(
    reports, tmp_path, monkeypatch, most_whole_pairs
):
    monkeypatch.setattr(listing, "MOST_WHOLE_PAIRS", most_whole_pairs)
    monkeypatch.setattr(listing, "OPENING_CHARACTERS", 60)
    first = scan(reports[:40], top=2)
    write_for_review(first.pairs, tmp_path / "pairs.csv")
    sheet = pd.read_csv(tmp_path / "pairs.csv", dtype=str)
    assert (sheet["text_a"].tail(10).str.len().max() < 70) == (most_whole_pairs == 10)
    sheet.loc[sheet.index[-2:], "reviewed_label"] = ["related", "duplicate"]
    sheet.to_csv(tmp_path / "pairs.csv", index=False)
    second = scan(reports[:40], top=2, marks=reviewed_rows(tmp_path / "pairs.csv"))
    related, confirmed = list(scores(first))[-2:]
    assert not {related, confirmed} & set(scores(second))
    assert second.clusters.set_index("id")["cluster"][list(confirmed)].nunique() == 1


def test_the_approximate_search_finds_the_exact_ones_best(reports, monkeypatch):
    exact = scores(scan(reports, top=1))
    for name, value in {"EXACT_UP_TO": 0, "RECENT": 5, "NOMINEES": 40}.items():
        monkeypatch.setattr(approximate, name, value)
    monkeypatch.setattr("pairsift.scans.duplicates.scoring.QUERIES_PER_BLOCK", 32)
    assert len(set(exact) & set(scores(scan(reports, top=1)))) >= 0.97 * len(exact)


def test_a_ranker_that_was_saved_without_a_network_still_ranks(reports):
    summary = scan(reports, model=load_model(Path(__file__).parent / "linear_ranker")).summary
    assert summary["threshold"] == 0.15
    assert summary["recall"]["top"]["10"] > 0.9


def test_pairs_beyond_the_sheets_limit_are_kept_without_their_texts(reports, monkeypatch, caplog):
    every_pair = scores(scan(reports[:40], top=2))
    monkeypatch.setattr(listing, "MOST_LISTED_PAIRS", 30)
    result = scan(reports[:40], top=2)
    assert len(result.pairs) == 30
    assert scores(result) | result.overflow.set_index(["id_a", "id_b"])["score"].to_dict() == every_pair
    assert "overflow.parquet" in caplog.text


def test_profiling_in_blocks_changes_no_score(reports, monkeypatch):
    at_once = scores(scan(reports[:40], top=2))
    monkeypatch.setattr(profiles, "REPORTS_PER_BLOCK", 16)
    assert scores(scan(reports[:40], top=2)) == at_once


def test_an_open_report_takes_the_place_of_a_closed_one_among_the_candidates(reports):
    twins = reports.iloc[[0, 0, 0]].assign(id=["T-1", "T-2", "T-3"], duplicates="")
    twins = twins.assign(body=twins["body"] + [" First.", " Again.", ""])
    twins = twins.assign(created=twins["created"] + pd.to_timedelta([0, 1, 2], unit="D"))
    for closed, still_open in [("T-1", "T-2"), ("T-2", "T-1")]:
        tracker = twins.assign(closed=twins["created"].where(twins["id"] == closed))
        assert list(scores(scan(tracker, DuplicateOptions(candidates=1), top=1), ["T-3"])) == [("T-3", still_open)]
