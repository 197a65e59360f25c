"""The review of pairs, driven in Chromium."""

from dataclasses import replace

import pandas as pd
import pytest
import requests
from fastapi import FastAPI
from playwright.sync_api import expect

import pairsift
from pairsift.review.learning.learner import Learner
from pairsift.review.sheet import Review

expect.set_options(timeout=30_000)


def stored(folder):
    entries = Review(folder / "pairs.csv").entries()
    return {(entry.row.cells["id_a"], entry.row.cells["id_b"]): entry.typed for entry in entries}


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return tuple(page.locator("#card:visible .side h2").all_inner_texts())


def press(page, key):
    """Press a key, and give the ids of the pair that it leads to."""
    page.keyboard.press(key)
    return settle(page)


def test_keys_mark_note_skip_and_undo(folder, reviewing, open_page):
    page = open_page(reviewing(folder))
    first = settle(page)
    listed = pd.read_csv(folder / "pairs.csv").set_index(["id_a", "id_b"])
    assert page.locator(".text").all_inner_texts() == listed.loc[first, ["text_a", "text_b"]].tolist()

    assert press(page, "Control+c") == first
    page.keyboard.press("w")
    page.keyboard.type("can do, ask Ünal")  # none of these letters is a command here
    page.keyboard.press("Enter")
    second = press(page, "c")
    assert stored(folder) == {first: {"note": "can do, ask Ünal", "reviewed_label": "conflict"}}
    assert page.input_value("#note") == ""

    third = press(page, "ArrowRight")
    assert press(page, "n") not in (first, second, third)
    assert "2 marked (conflict: 1, neither: 1)" in page.inner_text("#tally")
    page.reload()
    settle(page)
    assert (press(page, "u"), press(page, "Control+z")) == (third, first)
    assert stored(folder) == {first: {"note": "can do, ask Ünal"}}


def test_an_unsure_pair_is_counted_as_such(folder, reviewing, open_page):
    page = open_page(reviewing(folder))
    settle(page)
    press(page, "c")
    press(page, "?")
    assert "2 marked (conflict: 1, unsure: 1)" in page.inner_text("#tally")


def test_after_the_findings_come_the_other_candidates(folder, reviewing, open_page):
    listed = set(pd.read_csv(folder / "pairs.csv").set_index(["id_a", "id_b"]).index)
    page = open_page(reviewing(folder), width=390)
    settle(page)
    while press(page, "?"):
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert set(stored(folder)) == listed
    page.get_by_role("button", name="Go on with the likeliest other candidates").click()
    unlisted = settle(page)
    page.get_by_role("button", name="Neither").click()
    settle(page)
    assert unlisted not in listed and stored(folder)[unlisted] == {"reviewed_label": "neutral"}


def test_a_second_tab_is_told_before_it_replaces_a_mark_or_a_note(folder, reviewing, open_page):
    address = reviewing(folder)
    one, other = open_page(address), open_page(address)
    pair = settle(one)
    assert settle(other) == pair
    other.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # as in the background, it stops looking
    one.fill("#note", "mine")
    one.get_by_role("button", name="Conflict C").click()
    settle(one)

    other.fill("#note", "theirs")
    other.keyboard.press("Enter")
    expect(other.locator("#note")).to_have_value("mine; theirs")
    assert press(one, "u") == pair
    press(one, "d")
    assert press(other, "n") == pair
    assert "Not saved. Meanwhile, it was changed to “duplicate”" in other.inner_text("#status")
    assert stored(folder) == {pair: {"reviewed_label": "duplicate", "note": "mine; theirs"}}
    press(other, "n")
    press(one, "u")
    assert "Not undone" in one.inner_text("#status")
    assert stored(folder)[pair]["reviewed_label"] == "neutral"


def test_a_doubted_mark_leaves_the_second_look_when_it_is_made_again(folder, reviewing, open_page, monkeypatch):
    adapt = Learner.adapt

    def doubting_all(learner, marks):
        return replace(adapt(learner, marks), doubtful=marks.assign(suggested_label="conflict"))

    monkeypatch.setattr(Learner, "adapt", doubting_all)
    page = open_page(reviewing(folder))
    pair = settle(page)
    page.get_by_role("button", name="Neither").dblclick(delay=300)
    settle(page)
    assert list(stored(folder)) == [pair]
    page.get_by_role("button", name="Second look").click()
    assert settle(page) == pair and "Your other marks suggest “conflict”" in page.inner_text("#opinion")
    assert press(page, "n") == ()
    assert "No other mark needs a second look" in page.inner_text("#end")


def test_a_mark_that_was_not_saved_is_not_called_saved(folder, reviewing, open_page):
    page = open_page(reviewing(folder))
    pair = settle(page)
    (folder / ".pairsift" / "pairs.marks.jsonl").mkdir()
    assert press(page, "c") == pair
    assert page.inner_text("#status").startswith("Not saved.")
    page.context.set_offline(True)
    assert press(page, "c") == pair
    assert page.inner_text("#status").startswith("Not saved. pairsift review does not answer.")


@pytest.fixture
def tracker_scan(tmp_path):
    body = "<img src=x onerror=alert(1)> Write to pat@example.org. " + "The export stops at the last page. " * 200
    reports = pd.DataFrame({"id": ["T-1", "T-2", "T-3"], "created": ["2024-01-01", "2024-01-02", "2024-01-03"]}).assign(
        title=["Export to PDF hangs", "Export to PDF hangs again", "Dark theme is too bright"],
        description=[body + "First end.", body + "Second end.", "The side bar is white."],
        url=["https://tracker.example/T-1", "https://tracker.example/T-2", "https://tracker.example/T-3"],
    )
    reports.to_csv(tmp_path / "tracker.csv", index=False)
    pairsift.find_duplicates(tmp_path / "tracker.csv", tmp_path / "out", top=1, **{"tracking.enabled": False})
    return tmp_path / "out"


def test_reports_show_whole_masked_and_as_text_with_links(tracker_scan, reviewing, open_page):
    page = open_page(reviewing(tracker_scan))
    assert settle(page) == ("T-2", "T-1")
    text = page.locator(".text").first.inner_text()
    assert text.startswith("Export to PDF hangs again\n") and text.endswith("Second end.")
    assert "Write to [email#" in text and page.locator("img").count() == 0
    assert page.get_by_role("link", name="T-1").get_attribute("href") == "https://tracker.example/T-1"
    assert "filed 2024-01-02" in page.inner_text("#sides")
    assert press(page, "c") == ("T-2", "T-1")  # no verdict for reports
    press(page, "r")
    assert stored(tracker_scan) == {("T-2", "T-1"): {"reviewed_label": "related"}}
    assert "not a duplicate: 1" in page.inner_text("#tally")


def test_another_sites_page_can_neither_read_nor_mark(folder, reviewing, running, open_page):
    address = reviewing(folder)
    key = requests.get(f"{address}/overview").json()["lists"]["findings"][0]["key"]
    with running(FastAPI()) as other_site:
        attempts = """([address, key]) => Promise.allSettled([
            fetch(`${address}/overview`),
            fetch(`${address}/pairs/${key}/mark`, {method: "PUT", body: '{"text": "neutral"}'}),
        ]).then((results) => results.map((result) => result.status))"""
        assert open_page(other_site).evaluate(attempts, [address, key]) == ["rejected", "rejected"]
    assert stored(folder) == {}
