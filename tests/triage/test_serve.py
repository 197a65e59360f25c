"""`pairsift serve`. Only the test that kills a server uses the real index."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import pandas as pd
import pytest
import requests

from pairsift.core.errors import PairsiftError
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import COLUMNS, read_reports
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.triage.reports import Report, from_table
from pairsift.triage.served import take_export
from pairsift.triage.tracker import Ranking, Tracker, held_store
from pairsift.web.server.triage import triage_app


class Served:
    def __init__(self, url, tracker=None):
        self.url, self.tracker = url, tracker

    def post(self, path, status=200, **fields):
        answer = requests.post(f"{self.url}/{path}", json=fields)
        assert answer.status_code == status, answer.text
        return answer.json()

    def best(self, title):
        return self.post("query", title=title)["matches"][0]


@pytest.fixture
def serve(word_index, running, tmp_path):
    @contextmanager
    def start(*files):
        with held_store(tmp_path / "out", "served") as store:
            if files:
                take_export(store, files, ReadOptions())
            tracker = Tracker(store, Ranking(DuplicateOptions()))
            with running(triage_app(tracker, None)) as url:
                yield Served(url, tracker)

    return start


def rewrite(export, old, new, seconds_from_now=5):
    export.write_text(export.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    os.utime(export, (time.time() + seconds_from_now,) * 2)


def test_a_report_has_the_readers_columns():
    assert list(Report.model_fields) == COLUMNS


def test_a_query_gives_the_nearest_whatever_their_label(serve, export):
    with serve(export) as server:
        best, *others = server.post("query", title="Export fails on a slash", body="never written")["matches"]
        assert best == {
            "id": "WEB-1",
            "title": "Export fails on a slash",
            "score": 0.7,
            "label": "duplicate",
            "status": "Closed",
            "url": "https://bugs.example/WEB-1",
            "reason": "same words: a, export, fails, never, on, slash, written",
            "resolution": "Fixed",
            "regression": True,
        }
        assert [match["label"] for match in others] == ["neutral", "neutral"]
        assert len(server.post("query", title=None, body="zebra", top=2)["matches"]) == 2
        assert server.post("query", title="Login page", id="WEB-2")["matches"][0]["id"] != "WEB-2"
        assert requests.get(f"{server.url}/health").json() == {"status": "ok", "reports": 3}
        assert set(requests.get(f"{server.url}/openapi.json").json()["paths"]) == {"/health", "/query", "/reports"}


def test_bad_requests_name_their_cause_and_store_nothing(serve):
    with serve() as server:
        for path, status, fields, cause in [
            ("query", 400, {"title": " ", "body": "<!-- a template's hint -->"}, "both empty"),
            ("query", 422, {"title": "a", "top": 0}, "top: "),
            ("query", 422, {"title": "a", "top": True}, "top: "),
            ("query", 422, {"title": ["a"]}, "title: "),
            ("reports", 422, {"title": "a"}, "id: Field required"),
            ("reports", 422, {"id": " ", "title": "a"}, "id: "),
            ("reports", 422, {"id": None, "title": "a"}, "id: "),
            ("reports", 422, {"id": 1}, "both empty"),
            ("reports", 422, {"id": 1, "body": "<p></p>"}, "both empty"),
            ("reports", 422, {"id": 1, "title": "a", "created": "soon"}, "created: "),
            ("reports", 422, {"id": 1, "title": "a", "closed": "03/04/2024"}, "closed: it must be a date"),
            ("reports", 422, {"id": 1, "title": "a", "created": "2205-03-01"}, "created: it is in the future"),
            ("reports", 422, {"id": 1, "title": "a", "components": {"a": 1}}, "components: Input should be"),
        ]:
            assert cause in server.post(path, status, **fields)["detail"]
        assert server.post("query", title="half an emoji \ud83d") == {"matches": []}
        assert (
            server.post("reports", id=7, title="half an emoji \ud83d", body=None, components=["A"], votes=3)["id"]
            == "7"
        )


def test_posted_text_is_cleaned_as_a_files_is_and_masked_when_shown(serve, tmp_path):
    fields = {
        "id": "WEB-9",
        "title": "[duplicate] Mail to zq.person@example.org\u00a0bounces",
        "body": "<p>Cafe\u0301 &amp; <b>tea</b></p>\r\nDuplicate of WEB-1.",
        "created": "04/Mar/24 9:30 AM",
        "components": "Mail; duplicate",
        "url": "javascript:alert(1)",
    }
    pd.DataFrame([fields]).to_csv(tmp_path / "one.csv", index=False)
    [from_file] = from_table(read_reports([tmp_path / "one.csv"], ReadOptions()).table)
    with serve() as server:
        server.post("reports", **fields)
        assert server.tracker.store.get("WEB-9").differences(from_file) == {"tracker"}
        match = server.best("Mail to zq.person@example.org bounces")
    assert (match["title"], match["url"]) == ("Mail to [email] bounces", "")
    assert "zq" not in match["reason"]
    assert (tmp_path / "out" / ".pairsift" / "served.index").stat().st_mode & 0o077 == 0


def test_an_edit_replaces_the_text_and_keeps_what_it_leaves_out(serve, export):
    with serve(export) as server:
        receipt = server.post("reports", id="WEB-2", title="Printing stops", state="Closed", duplicate_of="WEB-1")
        assert receipt == {"id": "WEB-2", "replaced": True, "reports": 3}
        report = server.tracker.store.get("WEB-2")
        assert (report.text, report.status, report.duplicates) == ("Printing stops\n", "Closed", "WEB-1")
        assert (report.created.day, report.url) == (2, "https://bugs.example/WEB-2")
        assert server.best("Printing stops")["score"] == 1


def test_posts_outlast_the_same_export_a_newer_one_and_none(serve, export, word_index):
    with serve(export) as server:
        server.post("reports", id="WEB-2", title="Printing stops")
        server.post("reports", id="NEW-1", title="Uploads hang")

    def check(*files):
        with serve(*files) as server:
            assert [server.best(title)["id"] for title in ("Printing stops", "Uploads hang")] == ["WEB-2", "NEW-1"]
            return {report.id: report.status for report in server.tracker.store.reports()}

    assert check(export) == check() == {"WEB-1": "Closed", "WEB-2": "Open", "WEB-3": "Open", "NEW-1": ""}
    assert word_index.built == [3]
    rewrite(export, "Open", "Closed")
    rewrite(export, "WEB-3", "WEB-4")
    assert check(export) == {"WEB-1": "Closed", "WEB-2": "Closed", "WEB-4": "Closed", "NEW-1": ""}


@pytest.mark.parametrize(("seconds_from_now", "title"), [(-60, "Posted title"), (60, "Search ignores accents")])
def test_where_an_export_and_a_post_disagree_the_later_wins(serve, export, seconds_from_now, title):
    with serve() as server:
        server.post("reports", id="WEB-3", title="Posted title")
    rewrite(export, "", "", seconds_from_now)
    with serve(export) as server:
        report = server.tracker.store.get("WEB-3")
    assert (report.title, report.url) == (title, "https://bugs.example/WEB-3")


def test_a_damaged_snapshot_or_a_bad_export_loses_nothing(serve, export, tmp_path):
    with serve(export) as server:
        server.post("reports", id="NEW-1", title="Uploads hang")
    next(tmp_path.glob("out/**/rows.json")).write_text("{")
    export.write_text("key,summary\n")
    with pytest.raises(PairsiftError), serve(export):
        pass
    with serve() as server:
        assert (len(server.tracker), server.best("Uploads hang")["id"]) == (4, "NEW-1")


def test_a_report_that_cannot_be_stored_is_not_acknowledged(serve, export):
    with serve(export) as server:
        database = server.tracker.store._database
        database.execute("PRAGMA max_page_count = 1")  # the file may not grow
        assert "full" in server.post("reports", 503, id="NEW-1", title="Uploads hang", body="word " * 3000)["detail"]
        assert server.best("Uploads hang")["id"] != "NEW-1"
        database.execute("PRAGMA max_page_count = 1000")
        assert server.post("reports", id="NEW-1", title="Uploads hang")["reports"] == 4


def test_writes_and_queries_can_run_at_once(serve, export):
    with serve(export) as server, ThreadPoolExecutor(8) as pool:

        def write_and_find(number):
            server.post("reports", id=number, title=f"fault{number}")
            return server.best(f"fault{number}")["id"]

        assert list(pool.map(write_and_find, range(16))) == [str(number) for number in range(16)]
        assert len(server.tracker.store.digests()) == 19


@contextmanager
def process(*arguments):
    command = [sys.executable, "-m", "pairsift", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


def test_a_killed_server_loses_nothing_that_it_acknowledged(export, tmp_path):
    acknowledged = []

    def write_until_killed(server, writer):
        with suppress(requests.RequestException):
            for number in count():
                receipt = server.post("reports", id=f"{writer}-{number}", title=f"Fault {number} of writer {writer}")
                acknowledged.append(receipt["id"])

    with ThreadPoolExecutor(2) as pool, process(export, "--out", tmp_path / "out") as first:
        server = Served(first.stdout.readline().split()[-1])
        with process("--out", tmp_path / "out") as second:
            assert "Another pairsift is using the index" in second.stderr.read()
        server.post("reports", id="NEW-1", title="Uploads of large videos hang")
        writers = [pool.submit(write_until_killed, server, writer) for writer in "AB"]
        while len(acknowledged) < 6 and not any(writer.done() for writer in writers):
            time.sleep(0.01)
    assert len(acknowledged) >= 6
    with process("--out", tmp_path / "out") as again:
        server = Served(again.stdout.readline().split()[-1])
        assert server.best("Uploading a large video hangs")["id"] == "NEW-1"
        again.send_signal(signal.SIGTERM)
        assert again.wait() == 0
    with held_store(tmp_path / "out", "served") as store:
        assert set(acknowledged) <= store.digests().keys()


def test_the_search_page_shows_text_as_text_on_a_narrow_screen(serve, export, open_page):
    title = "<img src=x onerror=alert(1)> " + "Averylongword" * 12
    with serve(export) as server:
        server.post("reports", id="NEW-1", title=title, url="https://bugs.example/NEW-1", resolution="Fixed")
        page = open_page(server.url)
        page.set_viewport_size({"width": 390, "height": 800})
        page.get_by_role("button").click()
        page.get_by_text("both empty").wait_for()
        page.get_by_label("Title").fill(title)
        page.keyboard.press("Enter")
        page.get_by_text("1 likely duplicate.").wait_for()
        assert page.locator("li a").first.inner_text() == f"NEW-1 {title}"
        assert page.locator("li a").first.get_attribute("href") == "https://bugs.example/NEW-1"
        assert page.locator(".regression:visible").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") == 390
