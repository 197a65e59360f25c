from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.scans.duplicates.history import in_filing_order
from pairsift.scans.duplicates.live import LiveIndex
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.scoring import Scoring, score_candidates

OPTIONS = DuplicateOptions()
QUOTA = "Removing attachments does not give me my storage quota back"
FORM = "Thank you for reporting. Please say which version you use.\nAttach the log from the settings page."


def answer(index, title=QUOTA, body="", **arguments):
    return {match.id: match.score for match in index.query(title, body, 5, **arguments)}


def test_a_query_gets_the_scores_that_a_scan_gives_its_report(reports):
    reports = reports.assign(components="", duplicates="")
    history = in_filing_order(reports)
    options = DuplicateOptions(candidates=len(reports))  # a draft is not counted in the search's own word frequencies
    scored = score_candidates(reports, options)
    for row in (90, len(history) - 1):
        best, report = scored[scored["newer"] == row].head(5), history.loc[row]
        expected = pytest.approx(dict(zip(history["id"][best["older"]], best["score"], strict=True)), rel=1e-3)
        typed = {"title": report["title"], "body": report["body"], "created": report["created"]}
        assert answer(LiveIndex(reports, options), exclude_id=report["id"], **typed) == expected
    assert answer(LiveIndex(history[:-1], options), **typed) == expected


def test_reports_that_are_put_in_any_order_give_the_index_that_is_built_at_once(reports):
    final = reports[:60].copy()
    final.loc[::9, "body"] += f"\n{FORM}"  # these lines become a template along the way
    first_drafts = final.sample(8, random_state=0).assign(title="Draft about a storage quota")
    index = LiveIndex(reports[:0], OPTIONS)
    index.put(first_drafts)
    for rows in np.array_split(np.random.default_rng(0).permutation(len(final)), 9):
        index.put(final.iloc[rows])
    at_once = LiveIndex(final, OPTIONS)
    assert len(index) == len(final)
    assert answer(index, body=FORM) == pytest.approx(answer(at_once, body=FORM), rel=1e-3)
    assert answer(at_once, body=FORM) == pytest.approx(answer(at_once))


def test_what_links_teach_about_the_weights_serves_a_whole_report_and_not_a_line(reports, monkeypatch):
    adapted = LiveIndex(reports, OPTIONS)
    monkeypatch.setattr(Scoring, "adaptations", lambda *arguments, **named: [])
    plain = LiveIndex(reports, OPTIONS)
    assert answer(adapted, body="") == answer(plain, body="")
    assert answer(adapted, body="It happens every time.") != answer(plain, body="It happens every time.")


def test_an_empty_index_and_an_empty_query(reports, tmp_path):
    LiveIndex(reports[:0], OPTIONS).save(tmp_path)
    index = LiveIndex.load(tmp_path, OPTIONS)
    assert index.query(QUOTA, "", 3) == []
    index.put(reports[:1])
    assert [match.label for match in index.query("", "The coffee machine is out of beans", 3)] == ["neutral"]
    assert index.query(QUOTA, "", 3, exclude_id=reports["id"][0]) == []
    assert index.query(QUOTA, "", 3, created=datetime(1990, 1, 1, tzinfo=UTC)) == []
    assert len(index.query("???", "", 3)) == 1
    with pytest.raises(PairsiftError, match="text"):
        index.query(" ", "\n", 3)


def test_a_snapshot_answers_alike_and_is_refused_when_it_does_not_fit(reports, tmp_path):
    index = LiveIndex(reports, OPTIONS)
    index.save(tmp_path)
    assert answer(LiveIndex.load(tmp_path, OPTIONS)) == pytest.approx(answer(index))
    with pytest.raises(PairsiftError, match="other settings"):
        LiveIndex.load(tmp_path, DuplicateOptions(learn_from_links=False))
    [file] = tmp_path.glob("*.npz")
    content = bytearray(file.read_bytes())
    content[-20_000] ^= 1
    file.write_bytes(content)
    for folder in (tmp_path, tmp_path / "missing"):
        with pytest.raises(PairsiftError, match="cannot be used"):
            LiveIndex.load(folder, OPTIONS)


@pytest.mark.parametrize(
    ("status", "resolution", "closed", "regression"),
    [
        ("Closed", "Fixed", "2026-02-01", True),
        ("Done", "", None, True),
        ("closed", "not_planned", "2026-02-01", False),
        ("Resolved", "Won't Fix", None, False),
        ("Reopened", "", "2026-02-01", False),
        ("Open", "", None, False),
    ],
)
def test_a_match_to_a_fixed_bug_is_a_possible_regression(reports, status, resolution, closed, regression):
    some = reports[:30].assign(duplicates="")
    some.loc[2, ["status", "resolution", "closed", "url"]] = [
        status,
        resolution,
        pd.Timestamp(closed),
        "https://a.test",
    ]
    index, report = LiveIndex(some, OPTIONS), some.loc[2]
    [match] = index.query(report["title"], report["body"], 1)
    assert (match.id, match.label, match.status, match.url) == (report["id"], "duplicate", status, "https://a.test")
    assert match.regression is regression
    [before_the_fix] = index.query(report["title"], report["body"], 1, created=datetime(2026, 1, 20))
    assert not before_the_fix.regression


def test_an_original_that_is_a_duplicate_gives_way_to_its_root(reports):
    some = reports[:30].assign(duplicates="")
    first, second, third = some["id"][[3, 10, 20]]
    some.loc[[10, 20], "duplicates"] = [first, second]
    typed = some["title"][20], some["body"][20]
    [match] = LiveIndex(some, OPTIONS).query(*typed, 1)
    assert match.id == first
    assert f"through its duplicate {third}" in match.reason
    assert LiveIndex(some, OPTIONS).query(*typed, 1, exclude_id=second)[0].id == third
    some.loc[3, "resolution"] = "Duplicate"  # triage kept the newer one
    assert LiveIndex(some, OPTIONS).query(*typed, 1)[0].id == second
