"""What both servers share, tried over real sockets on loopback."""

import errno
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
import requests
from pydantic import BaseModel

from pairsift.core.errors import PairsiftError
from pairsift.web.server.app import create_app
from pairsift.web.server.guard import MAX_BODY_BYTES
from pairsift.web.server.listener import listen

TOKEN = "correct-horse-battery-staple"


class Note(BaseModel):
    text: str


def note_app(token=None):
    app = create_app("Notes", token)

    @app.post("/notes")
    def count(note: Note):
        if note.text == "refuse":
            raise PairsiftError("That note is refused.")
        if note.text == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        return {"length": len(note.text)}

    return app


@pytest.fixture(scope="module")
def url(running):
    with running(note_app()) as address:
        yield address


def post(url, **headers):
    return requests.post(f"{url}/notes", json={"text": "hello"}, headers=headers)


@pytest.mark.parametrize("kind", [None, "application/json", "application/x-www-form-urlencoded", "text/plain"])
def test_a_plain_client_needs_no_token_and_no_content_type(url, kind):
    answer = requests.post(f"{url}/notes", data=b'{"text": "hello"}', headers={"Content-Type": kind})
    assert answer.json() == {"length": 5}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "[::1]:9000", "Origin": "http://[::1]:9000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_only_the_servers_own_pages_may_use_it(url, headers, status):
    assert post(url, **headers).status_code == status


@pytest.mark.parametrize(("destination", "status"), [("document", 200), ("iframe", 403), ("script", 403)])
def test_another_site_may_link_to_a_page_but_not_load_it(url, destination, status):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
    assert requests.get(f"{url}/openapi.json", headers=headers).status_code == status


def test_a_token_is_needed_everywhere_and_opens_any_host_name(running):
    with running(note_app(TOKEN)) as url:
        assert post(url, Authorization=f"Bearer {TOKEN}", Host="triage.example").status_code == 200
        assert requests.get(f"{url}/static/base.css", auth=("anybody", TOKEN)).status_code == 200
        for wrong in (None, "Bearer", f"Bearer {TOKEN}x", "Bearer é", "Basic é", "Basic a", TOKEN):
            assert post(url, Authorization=wrong).status_code == 401
        assert requests.get(f"{url}/openapi.json").status_code == 401
        assert post(url, Authorization=f"Bearer {TOKEN}", Origin="https://other.example").status_code == 403


@pytest.mark.parametrize("chunked", [False, True])
def test_the_body_limit_is_exact(url, chunked):
    for size, status in [(MAX_BODY_BYTES, 200), (MAX_BODY_BYTES + 1, 413)]:
        body = b'{"text": "hello"}'.ljust(size)
        answer = requests.post(f"{url}/notes", data=iter([body[:9], body[9:]]) if chunked else body)
        assert answer.status_code == status
    assert "1,048,576 bytes" in answer.json()["detail"]


def test_a_client_that_sends_all_before_it_reads_hears_the_refusal(url):
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(f"{url}/notes", data=bytes(20 * MAX_BODY_BYTES))


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, "JSON object"),
        (b"[1]", 422, "JSON object"),
        (b'{"text": ', 400, "not JSON"),
        (b'{"text": "caf\xe9"}', 400, "not UTF-8"),
        pytest.param(b"[" * 200_000, 400, "nested too deeply", id="deep"),
        (b"{}", 422, "text: Field required"),
        (b'{"text": NaN}', 422, "text: Input should be a valid string"),
        (b'{"text": "refuse"}', 400, "That note is refused."),
        (b'{"text": "full"}', 503, "No space left"),
    ],
)
def test_a_refusal_names_its_cause(url, body, status, cause):
    answer = requests.post(f"{url}/notes", data=body)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_every_answer_forbids_foreign_files_and_frames(url):
    answers = [post(url), post(url, Origin="null"), requests.get(f"{url}/docs"), requests.get(f"{url}/notes")]
    assert [answer.status_code for answer in answers] == [200, 403, 404, 405]
    for answer in answers:
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_a_busy_port_is_named():
    with listen() as first:
        port = first.connection.getsockname()[1]
        with pytest.raises(PairsiftError, match=f"Port {port} is in use"), listen(port=port):
            pass


def test_an_address_beyond_loopback_is_refused_without_a_token():
    with pytest.raises(PairsiftError, match="needs a token"), listen("0.0.0.0"):
        pass


def test_the_token_comes_from_a_file_or_the_environment_and_is_never_shown(tmp_path, monkeypatch):
    (tmp_path / "token").write_text(f"{TOKEN}\r\n", encoding="utf-8-sig")
    monkeypatch.setenv("PAIRSIFT_TOKEN", "tiny")
    with listen(token_file=tmp_path / "token") as listener:
        assert listener.token == TOKEN
        assert TOKEN not in repr(listener)
    with pytest.raises(PairsiftError, match="PAIRSIFT_TOKEN must be at least") as raised, listen():
        pass
    assert "tiny" not in str(raised.value)


PROGRAM = """
import click
from pairsift.web.server.app import create_app
from pairsift.web.server.listener import listen
from pairsift.web.server.running import run
with listen() as listener:
    run(create_app("Notes", None), listener, click.echo)
print("cleaned up")
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_address_is_printed_when_ready_and_a_stop_is_clean(stop):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], **pipes) as process:
        try:
            assert requests.get(f"{process.stdout.readline().strip()}/openapi.json").json()["info"]["title"] == "Notes"
        finally:
            process.send_signal(stop)
        assert process.stdout.read() == "cleaned up\n"
    assert process.returncode == 0
