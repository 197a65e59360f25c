"""The review of groups of problems, driven in Chromium."""

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect

import pairsift
from pairsift.scans.stories.store import rename_group, stored_groups
from pairsift.storage.folders import claim


@pytest.fixture(scope="module")
def scan(samples, tmp_path_factory):
    file = tmp_path_factory.mktemp("stories") / "reviews.csv"
    pd.read_csv(samples / "reviews.csv").query("app == 'Ledgerfern'").head(60).to_csv(file, index=False)
    return lambda out: pairsift.find_stories(file, out, **{"tracking.enabled": False})


@pytest.fixture(scope="module")
def first_scan(scan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups") / "out"
    scan(folder)
    return folder


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=30_000)


def row(page, number):
    settle(page)
    return page.locator(f"li:has(#select-{number})")


def merge(page, *numbers):
    for number in numbers:
        row(page, number).get_by_role("checkbox").check()
    page.keyboard.press("m")
    settle(page)


def rename(page, number, name):
    row(page, number).get_by_role("button", name="Rename").click()
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    settle(page)


def decisions(folder):
    return {number: (one.name, one.merged_into, one.dismissed) for number, one in stored_groups(folder).items()}


def test_a_rerun_keeps_to_renaming_merging_and_dismissing(folder, scan, reviewing, open_page):
    before = pd.read_csv(folder / "problems.csv")
    merged_reviews = set(before["review_id"][before["group"].isin([1, 2])])
    page = open_page(reviewing(folder))
    rename(page, 1, "<b>Must</b> mend")
    merge(page, 2, 1)
    assert f"{len(merged_reviews)} reviews" in row(page, 1).inner_text()
    assert row(page, 1).locator("h2").inner_text() == "<b>Must</b> mend"
    row(page, 3).get_by_role("button", name="Dismiss").click()
    assert row(page, 3).count() == 0

    scan(folder)
    after = pd.read_csv(folder / "problems.csv")
    assert set(after["review_id"][after["name"] == "<b>Must</b> mend"]) == merged_reviews
    page.get_by_label("Dismissed groups").check()
    assert row(page, 3).count() == page.locator("li").count() == 1
    page.fill("#search", "no such words")
    expect(page.locator("#shown")).to_have_text("No group matches.", timeout=30_000)


def test_undo_reverses_each_change_even_a_merger_of_merged_groups(folder, reviewing, open_page):
    page = open_page(reviewing(folder))
    states = [decisions(folder)]
    for change in [
        lambda: rename(page, 1, "Other"),
        lambda: merge(page, 6, 7),
        lambda: merge(page, 1, 6),
        lambda: row(page, 1).get_by_role("button", name="Separate").first.click(),
        lambda: row(page, 2).get_by_role("button", name="Dismiss").click(),
    ]:
        change()
        settle(page)
        assert decisions(folder) not in states
        states.append(decisions(folder))
    for earlier in reversed(states[:-1]):
        page.keyboard.press("u")
        settle(page)
        assert decisions(folder) == earlier


def test_a_printed_trend_keeps_its_latest_bar(folder, open_page):
    page = open_page(folder / "report.html", width=500)
    page.emulate_media(media="print")
    chart = page.locator(".spark").first
    frame, last_bar = chart.bounding_box(), chart.locator("rect").last.bounding_box()
    assert last_bar["x"] + last_bar["width"] <= frame["x"] + frame["width"]


def test_a_change_is_refused_during_a_scan_and_over_a_newer_name(folder, reviewing):
    address = reviewing(folder)
    renaming = {"name": "Mine", "seen": stored_groups(folder)[1].name}
    with claim(folder, set()):
        assert "Another pairsift run" in requests.put(f"{address}/groups/1/name", json=renaming).json()["detail"]
    rename_group(folder, 1, "Theirs")
    assert requests.put(f"{address}/groups/1/name", json=renaming).status_code == 409
    assert stored_groups(folder)[1].name == "Theirs"
