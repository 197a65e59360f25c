"""The review's routes, with a spreadsheet and reruns working in the same folder."""

import random
import re
import signal
import subprocess
import time

import pandas as pd
import pytest
import requests

from pairsift.core.errors import PairsiftError
from pairsift.review.marks import reviewed_rows
from pairsift.review.session import ReviewSession
from pairsift.web.server.review import review_app

MARK = "reviewed_label"


def read(folder):
    return pd.read_csv(folder / "pairs.csv", dtype=str, keep_default_na=False)


def marks_in(table):
    return {(row.id_a, row.id_b): row.reviewed_label for row in table.itertuples() if row.reviewed_label}


def lists(address):
    return requests.get(f"{address}/overview").json()["lists"]


def put(address, line, text, cell="mark", **options):
    return requests.put(f"{address}/pairs/{line['key']}/{cell}", json={"text": text, "seen": line[cell]}, **options)


def test_the_command_keeps_a_mark_when_killed_and_writes_the_sheet_when_stopped(folder):
    for stop, label in [(signal.SIGKILL, "conflict"), (signal.SIGINT, "neutral")]:
        with subprocess.Popen(["pairsift", "review", folder], stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
                assert put(address, lists(address)["findings"][0], label).status_code == 204
            finally:
                server.send_signal(stop)
                server.communicate()
    assert server.returncode == 0
    assert list(marks_in(read(folder)).values()) == ["conflict", "neutral"]


def test_a_rerun_keeps_marks_on_unlisted_pairs_and_the_page_follows_it(folder, reviewing, scan_conflicts, samples):
    address = reviewing(folder)
    before = lists(address)
    unlisted, edited, untouched = before["others"][0], *before["findings"][:2]
    put(address, unlisted, "conflict")
    put(address, unlisted, "=ask QA", "note")
    deadline = time.monotonic() + 30
    while "'=ask QA" not in (folder / "pairs.csv").read_text("utf-8"):  # written in the first pause
        assert time.monotonic() < deadline
        time.sleep(0.1)

    requirements = pd.read_csv(samples / "requirements.csv")
    requirements = requirements[requirements["id"] != edited["ids"][0]]
    requirements.assign(id="NEW-" + requirements["id"]).to_csv(folder.parent / "second.csv", index=False)
    scan_conflicts(folder, folder.parent / "second.csv")
    assert marks_in(read(folder)) == {tuple(unlisted["ids"]): "conflict"}
    assert "Confirmed conflicts" in (folder / "report.html").read_text("utf-8")

    after = lists(address)
    assert edited["key"] not in [line["key"] for line in after["findings"]]
    assert requests.get(f"{address}/pairs/{edited['key']}").json()["is_outdated"]
    assert put(address, untouched, "neutral").status_code == 204  # from a page that was drawn before the rerun
    assert lists(address)["marked"][0]["ids"] == [f"NEW-{one}" for one in untouched["ids"]]


@pytest.mark.parametrize("seed", range(3))
def test_a_spreadsheet_left_open_and_the_page_keep_each_others_marks(folder, seed):
    chance = random.Random(seed)
    session = ReviewSession(folder)
    pairs = session.progress().findings
    on_page, in_sheet = pairs[::2], pairs[1::2]
    ids = {pair.key: (pair.row.cells["id_a"], pair.row.cells["id_b"]) for pair in pairs}
    expected, spreadsheet = {}, read(folder)
    for _ in range(30):
        step = chance.choice(["page", "page", "page", "type", "reopen", "sort"])
        if step == "page":
            key, label = chance.choice(on_page).key, chance.choice(["conflict", "neutral", ""])
            session.mark(key, MARK, label, expected.get(ids[key], ""))
            expected[ids[key]] = label
            session.review.write()
        elif step == "reopen":
            spreadsheet = read(folder)
        else:
            if step == "sort":
                spreadsheet = spreadsheet.sample(frac=1, random_state=seed)
            else:
                id_a, id_b = ids[chance.choice(in_sheet).key]
                spreadsheet.loc[(spreadsheet["id_a"] == id_a) & (spreadsheet["id_b"] == id_b), MARK] = "duplicate"
                expected[id_a, id_b] = "duplicate"
            spreadsheet.to_csv(folder / "pairs.csv", index=False)
        assert marks_in(reviewed_rows(folder / "pairs.csv")) == {pair: one for pair, one in expected.items() if one}


def test_a_freshly_opened_sheet_can_clear_a_mark_of_the_page(folder):
    session = ReviewSession(folder)
    session.mark(session.progress().findings[0].key, MARK, "conflict", "")
    session.review.write()
    read(folder).assign(reviewed_label="").to_csv(folder / "pairs.csv", index=False)
    assert session.progress().marked == []


def test_other_sites_and_wrong_labels_are_refused(folder, reviewing):
    address = reviewing(folder)
    line = lists(address)["findings"][0]
    assert put(address, line, "conflict", headers={"Origin": "https://other.example"}).status_code == 403
    assert requests.get(f"{address}/overview", headers={"Host": "other.example"}).status_code == 403
    assert put(address, line, "related").status_code == 422
    assert put(address, line | {"key": "0" * 16}, "conflict").status_code == 409
    assert lists(address)["marked"] == []


def test_a_folder_without_a_scan_is_refused_and_left_alone(tmp_path):
    with pytest.raises(PairsiftError, match="no scan"), review_app(tmp_path):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_mark_changes_the_open_pairs_scores_at_once(folder):
    session = ReviewSession(folder)
    before = session.progress()
    session.mark(before.findings[0].key, MARK, "neutral", "")
    scores = {pair.key: pair.score for pair in before.findings}
    assert sum(pair.score - scores[pair.key] for pair in session.progress().findings) < 0
