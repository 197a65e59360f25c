"""What every report gets from its frame, tried in Chromium on the page of conflicts."""

import io
import re

import pandas as pd
import pdfplumber
import pytest

from pairsift.scans.conflicts.scan import ConflictScan
from pairsift.web import page as pages
from pairsift.web.conflicts import conflicts_page
from pairsift.web.word_diff import word_diff

READING = {"columns": {"spec.csv": {"text": "text"}}, "rows_read": 160, "rows_kept": 160, "skipped": {}}
ADDRESS = "https://example.org/" + "segment" * 30
IDS = ["QM-101", "QM-1010", "QM-101.2", "XQM-101", "REQ_LOGIN", "REQ_LOGIN_TIMEOUT", *(f"R{n}" for n in range(67))]
OWN_PAGE = """{% extends "base.html" %}{% from "macros.html" import folded, search %}
{% block content %}<h2>Notes</h2>{{ search("notes", "Search") }}
<table id="notes" class="sortable" data-print-rows="2">
<thead><tr><th>text</th><th class="number">count</th></tr></thead>
<tbody>{% for text, number in rows %}<tr><td>{{ folded(text, 40) }}</td><td class="number">{{ number }}</td></tr>
{% endfor %}</tbody></table>{% endblock %}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    pairs = pd.DataFrame({"id_a": IDS, "id_b": [f"other{number}" for number in range(len(IDS))]}).assign(
        text_a="The café's authentication gateway shall respond within 3 seconds.",
        text_b="The café's authentication gateway shall respond within 5 seconds.",
        label="conflict",
        score=[0.99 - number / 200 for number in range(len(IDS))],
        reason="different quantities",
    )
    pairs.loc[72, ["label", "score", "text_a"]] = ["duplicate", 0.0, f"See {ADDRESS}"]
    counts = dict.fromkeys(["requirements", "conflicts", "duplicates", "specifications", "settled"], 1)
    summary = counts | {"across_files": False, "threshold": 0.5, "score_counts": [1] * 20, "places": {}}
    file = tmp_path_factory.mktemp("frame") / "report.html"
    file.write_text(conflicts_page(ConflictScan(pairs, summary), READING), "utf-8")
    return file


def shown_ids(page):
    return page.locator("#pairs tbody tr:visible td:nth-child(3) .id").all_inner_texts()


def printed(page):
    with pdfplumber.open(io.BytesIO(page.pdf())) as document:
        return " ".join(" ".join(sheet.extract_text() for sheet in document.pages).split())


def test_search_matches_ids_whole_and_says_when_nothing_matches(report, open_page):
    page = open_page(report)
    for query, expected in [("qm-101", ["QM-101"]), ("REQ_LOGIN", ["REQ_LOGIN"]), ("R1 cafe gate", ["R1"]), ("(", [])]:
        page.fill("input", query)
        assert shown_ids(page) == expected
    assert page.get_by_role("status").inner_text() == "No row shows “(”."


def test_back_brings_the_same_rows_in_the_same_order(report, open_page):
    page = open_page(report)
    page.fill("input", "QM")
    page.get_by_role("button", name="score").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    ascending = ["XQM-101", "QM-101.2", "QM-1010", "QM-101"]
    assert shown_ids(page) == ascending
    page.get_by_role("navigation").get_by_text("Scores").click()
    assert page.locator("h2:target").inner_text() == "Scores"
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("input"), shown_ids(page)) == ("QM", ascending)


def test_print_has_every_row_and_its_marks_or_says_what_was_searched(report, open_page):
    page = open_page(report, color_scheme="dark")
    text = printed(page)
    assert set(re.findall(r"other\d+", text)) == {f"other{number}" for number in range(73)}
    assert text.count("finding score requirement") > 1  # on each page
    page.fill("input", "QM-101")
    assert "Showing the 1 of 73 rows with “QM-101”" in printed(page)
    with pdfplumber.open(io.BytesIO(page.pdf())) as document:
        first = document.pages[0]
        yellow = [box for box in first.curves + first.rects if box["non_stroking_color"] == (1, 0.9059, 0.6392)]
        marked = [first.crop((box["x0"] + 1, box["top"], box["x1"] - 1, box["bottom"])) for box in yellow]
        assert [area.extract_text() for area in marked] == ["marked", "3", "5"]


def test_a_phone_neither_scrolls_sideways_nor_breaks_words_and_can_be_dark(report, open_page):
    page = open_page(report, width=390, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".text").first.bounding_box()["width"] > 340
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"
    duplicate = page.locator("#pairs tbody tr").last.inner_text()
    assert "duplicate" in duplicate and "0.00" not in duplicate


def test_folded_text_is_searched_only_on_request_and_print_says_what_it_omits(open_page, tmp_path):
    rows = [("alpha " * 20 + "needle", "1,200"), ("beta", "90"), ("gamma", ""), ("delta", "300")]
    (tmp_path / "own.html").write_text(pages._environment().from_string(OWN_PAGE).render(rows=rows), "utf-8")
    page = open_page(tmp_path / "own.html")
    page.get_by_role("button", name="count").click()
    assert page.locator("td.number").all_inner_texts() == ["1,200", "300", "90", ""]
    text = printed(page)
    assert "Only the first 2 of these 4 rows" in text and "is left out of this print" in text
    assert "delta" in text and "beta" not in text and "needle" not in text
    page.fill("input", "needle")
    assert page.locator("tbody tr:visible").count() == 0
    page.get_by_role("button", name="Show 1 with it in folded text").click()
    assert "needle" in page.locator("tbody tr:visible").inner_text()


def test_a_very_long_text_is_shown_whole():
    text = "The pump shall start. " * 200 + "The end."
    pieces, _ = word_diff(text, "The pump shall stop.")
    assert "".join(piece for piece, _ in pieces) == text
