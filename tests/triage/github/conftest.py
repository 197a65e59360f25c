"""A stand-in for GitHub's REST API on loopback, written from its documentation. It has a clock of its own."""

import json
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

TOKEN = "token-of-the-stand-in"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


@dataclass
class Fault:
    """An answer that takes the place of the next few whose request matches."""

    request: str
    status: int | None  # None drops the connection
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    times: int = 1
    carried_out: bool = False


class GitHub:
    def __init__(self):
        self.url = ""
        self.name = "team/notes"
        self.now = datetime(2025, 3, 1, tzinfo=UTC)
        self.user = BOT
        self.page_size = 100
        self.issues, self.comments = {}, {}
        self.deleted, self.transferred = set(), set()
        self.faults, self.requests, self.waits, self.listed = [], [], [], []
        self.remaining, self.reset = 1000, self.now
        self.after_page = lambda: None

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += timedelta(seconds=seconds)

    def add(self, title, body=None, **fields):
        number = len(self.issues) + 1
        self.issues[number] = {"number": number, "id": 9000 + number, "state": "open", "labels": [{"name": "bug"}]}
        self.comments[number] = []
        self.edit(number, title=title, body=body, **fields)
        self.issues[number]["created_at"] = self.issues[number]["updated_at"]
        return number

    def edit(self, number, **fields):
        self.now += timedelta(minutes=10)
        self.issues[number] |= {"updated_at": f"{self.now:%Y-%m-%dT%H:%M:%SZ}", **fields}

    def fail(self, *arguments, **options):
        self.faults.append(Fault(*arguments, **options))

    def answer(self, method, target, headers, body):
        self.requests.append(f"{method} {target}")
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if not headers["User-Agent"] or headers["X-GitHub-Api-Version"] != "2022-11-28":
            return 400, {"message": "Bad headers"}, {}
        if self.remaining == 0 and self.now <= self.reset:
            limit = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(self.reset.timestamp()))}
            return 403, {"message": "API rate limit exceeded for installation"}, limit
        self.remaining = (self.remaining or 1000) - 1
        fault = next((each for each in self.faults if each.times and re.search(each.request, self.requests[-1])), None)
        if fault is None:
            return self._route(method, target, body)
        fault.times -= 1
        if fault.carried_out:
            self._route(method, target, body)
        return fault.status, {"message": fault.message}, fault.headers

    def _route(self, method, target, body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if path == "/user":
            return (
                (403, {"message": "Resource not accessible by integration"}, {})
                if self.user is BOT
                else (200, self.user, {})
            )
        if path == "/repos/team/other/issues/1":
            return 200, self._shown(self.issues[min(self.transferred)], "team/other") | {"number": 1}, {}
        if self.name != "team/notes" and path.startswith("/repos/team/notes"):
            location = self.url + target.replace("/repos/team/notes", "/repositories/7")
            return 301, {"message": "Moved Permanently"}, {"Location": location}
        found = re.fullmatch(rf"(?:/repos/{self.name}|/repositories/7)(/issues(?:/(\d+)(/comments)?)?)?", path)
        number = int(found[2]) if found and found[2] else None
        if not found or (number and number not in self.issues):
            return 404, {"message": "Not Found"}, {}
        if not found[1]:
            return 200, {"id": 7, "url": f"{self.url}/repos/{self.name}"}, {}
        if number is None:
            return self._list(query)
        if number in self.deleted:
            return 410, {"message": "This issue was deleted"}, {}
        if number in self.transferred:
            return 301, {"message": "Moved Permanently"}, {"Location": f"{self.url}/repos/team/other/issues/1"}
        if not found[3]:
            return 200, self._shown(self.issues[number], self.name), {}
        if method == "GET":
            return self._page(self.comments[number], found[1], query)
        self.comments[number].append({"body": json.loads(body)["body"], "user": self.user})
        self.edit(number)
        return 201, self.comments[number][-1], {}

    def _list(self, query):
        issues = [
            self._shown(issue, self.name)
            for number, issue in self.issues.items()
            if number not in self.deleted | self.transferred
            and query.get("state", "open") in ("all", issue["state"])
            and issue["updated_at"] > query.get("since", "")
        ]
        issues.sort(key=lambda issue: issue[query.get("sort", "created") + "_at"])
        answer = self._page(issues if query.get("direction") == "asc" else issues[::-1], "/issues", query)
        self.listed += [issue["number"] for issue in answer[1]]
        self.after_page()
        return answer

    def _page(self, items, path, query):
        """The next page's address cannot be guessed, so a client has to follow the link."""
        size = min(int(query.get("per_page", 30)), self.page_size)
        start = int(query.get("after", "at0").removeprefix("at"))
        links = [f'<{self.url}/repositories/7{path}>; rel="first"']
        if start + size < len(items):
            following = urlencode(query | {"after": f"at{start + size}"})
            links.append(f'<{self.url}/repositories/7{path}?{following}>; rel="next"')
        return 200, items[start : start + size], {"Link": ", ".join(links)}

    def _shown(self, issue, name):
        return issue | {
            "repository_url": f"{self.url}/repos/{name}",
            "comments_url": f"{self.url}/repos/{name}/issues/{issue['number']}/comments",
            "html_url": f"https://github.example/{name}/issues/{issue['number']}",
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github = self.server.github
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        date = format_datetime(github.now, usegmt=True)
        status, content, headers = github.answer(self.command, self.path, self.headers, body)
        if status is None:
            return
        self.send_response_only(status)
        for name, value in {"Date": date, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"<html>Bad gateway</html>" if status == 502 else json.dumps(content).encode())

    do_POST = do_GET


@pytest.fixture
def github(monkeypatch):
    """The stand-in, with the environment of a workflow that runs against it."""
    stand_in = GitHub()
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.github = stand_in
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("GITHUB_API_URL", stand_in.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", "team/notes")
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)
        monkeypatch.setattr("pairsift.triage.github.client.sleep", stand_in.sleep)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        server.shutdown()
