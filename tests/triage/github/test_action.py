"""`pairsift github` against the stand-in. It has never met the real service."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

from pairsift.cli import cli
from pairsift.triage.github.comments import MARKER, quoted

TITLE = "Export fails when a title has a slash"


@pytest.fixture
def new(github):
    """The number of a new issue that repeats #1."""
    github.add(TITLE, "The file is never written.", state="closed", state_reason="completed")
    github.add("Login page is blank")
    github.add("Search ignores accents")
    return github.add(TITLE, "No file is written.")


@pytest.fixture
def run(github, word_index, tmp_path):
    def invoke(*arguments, status=0):
        arguments = ["github", "--out", tmp_path / "index", *arguments]
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


def listed(github, number):
    """The issues that each of an issue's comments names."""
    return [re.findall(r"^- #(\d+)", comment["body"], re.M) for comment in github.comments[number]]


def test_a_new_issue_gets_one_comment_and_nothing_else_changes(github, new, run):
    github.add(TITLE, "No file is written.")  # a later issue is no original
    assert "Commented on #4" in run("--issue", new)
    [comment] = github.comments[new]
    assert f"- #1 `{TITLE}` (closed, completed, likely the same, possibly a regression)" in comment["body"]
    assert "duplicate of" not in comment["body"].lower()
    assert listed(github, new) == [["1"]]
    assert [line for line in github.requests if "GET" not in line] == ["POST /repos/team/notes/issues/4/comments"]


def test_it_is_silent_unless_something_is_close(github, new, run):
    assert "no earlier issue is close" in run("--issue", 1) + run("--issue", 3)
    related = github.add("Login page is slow to load")
    assert "no earlier issue is close" in run("--issue", related)
    assert "- #2" in run("--issue", related, "--related", "--dry-run")
    assert not any(github.comments.values())


@pytest.mark.parametrize("user", [None, {"login": "maintainer", "type": "User"}])
def test_a_rerun_does_not_comment_again_even_without_its_cache(github, new, run, tmp_path, user):
    github.user = user or github.user
    github.page_size = 2
    github.comments[new] += [{"body": f"> {MARKER}", "user": {"login": "reporter", "type": "User"}}] * 3
    github.comments[new] += [{"body": "The author's account is gone.", "user": None}]
    run("--issue", new)
    shutil.rmtree(tmp_path / "index")
    assert "has had one already" in run("--issue", new)
    assert listed(github, new) == [[], [], [], [], ["1"]]


def test_a_deleted_comment_does_not_come_back(github, new, run):
    run("--issue", new)
    github.comments[new].clear()
    run("--issue", new)
    assert github.comments[new] == []


def test_every_page_is_read_and_pull_requests_are_left_out(github, run):
    github.page_size = 2
    for _ in range(4):
        github.add(TITLE, pull_request={"url": "https://github.example/pull"})
    original, new = github.add(TITLE), github.add(TITLE)
    assert "the index holds 2" in run("--issue", new)
    assert listed(github, new) == [[str(original)]]
    assert "is not an issue" in run("--issue", 2)


def test_a_later_run_fetches_only_what_changed(github, new, run, word_index):
    run()
    github.listed.clear()
    github.edit(2, title="Printing cuts off the last line")
    newest = github.add("Printing cuts off the last line")
    run("--issue", newest)
    assert github.listed == [2, new, newest]  # the last change that was seen comes once more
    assert listed(github, newest) == [["2"]]
    assert word_index.built == [4]


def test_an_edit_during_the_listing_is_not_lost(github, new, run):
    def edit_once():
        github.after_page = lambda: None
        github.edit(1, title="Printing cuts off the last line", body="")
        github.edit(4)

    github.page_size, github.after_page = 2, edit_once
    assert "the index holds 4" in run()
    newest = github.add("Printing cuts off the last line")
    run("--issue", newest)
    assert listed(github, newest) == [["1"]]


@pytest.mark.parametrize("fate", ["deleted", "transferred"])
def test_an_issue_that_is_gone_is_neither_named_nor_answered(github, new, run, fate):
    run()
    getattr(github, fate).add(new)
    newest = github.add(TITLE, "No file is written.")
    run("--issue", newest, "--top", 1)
    assert listed(github, newest) == [["1"]]
    assert "deleted or moved" in run("--issue", new)


@pytest.mark.parametrize("change", [{"locked": True}, {"state": "closed"}, {"title": "\u200b", "body": None}])
def test_a_closed_locked_or_empty_issue_is_left_alone(github, new, run, change):
    github.edit(new, **change)
    assert "No comment" in run("--issue", new)


def test_redirects_are_followed_with_the_same_request(github, new, run):
    github.name = "team/renamed"
    github.fail("POST", 301, headers={"Location": f"{github.url}/repositories/7/issues/4/comments"})
    run("--issue", new)
    assert listed(github, new) == [["1"]]


def test_the_token_goes_to_no_other_host(github, new, run):
    github.fail("GET", 302, headers={"Location": github.url.replace("127.0.0.1", "localhost") + "/repositories/7"})
    assert "not given the token" in run(status=1)
    assert len(github.requests) == 1


def test_the_primary_limit_is_waited_out(github, new, run):
    github.remaining, github.reset = 2, github.now + timedelta(seconds=300)
    run("--issue", new)
    assert github.waits == [301]
    assert listed(github, new) == [["1"]]


@pytest.mark.parametrize("stale_link", [False, True])
def test_a_limit_that_lasts_too_long_is_continued_from_by_the_next_run(github, new, run, stale_link):
    github.page_size = 1
    github.remaining, github.reset = 3, github.now + timedelta(hours=1)
    assert "rate limit" in run(status=1)
    assert (github.waits, github.listed) == ([], [1, 2])
    github.sleep(4000)
    github.fail("after=", 422, "The cursor is invalid", times=int(stale_link))
    assert "the index holds 4" in run()
    assert github.listed.count(1) == 1 + stale_link


@pytest.mark.parametrize("request_line", [r"GET .*/issues\?", "POST"])
@pytest.mark.parametrize(
    ("status", "headers", "waits"), [(403, {"Retry-After": "7"}, [7, 7]), (403, {}, [60, 120]), (429, {}, [60, 120])]
)
def test_secondary_limits_are_waited_out(github, new, run, request_line, status, headers, waits):
    github.fail(request_line, status, "You have exceeded a secondary rate limit", headers, times=2)
    run("--issue", new)
    assert github.waits == waits
    assert listed(github, new) == [["1"]]


@pytest.mark.parametrize("status", [500, 502, None])
@pytest.mark.parametrize("carried_out", [False, True])
def test_failures_are_retried_and_never_give_two_comments(github, new, run, status, carried_out):
    github.fail(r"GET .*/issues\?", status, times=2)
    github.fail("POST", status, carried_out=carried_out)
    run("--issue", new)
    assert github.waits == [1, 2, 10]
    assert listed(github, new) == [["1"]]


@pytest.mark.parametrize(
    ("request_line", "status", "advice", "tries"),
    [
        ("GET", 401, "token is wrong", 1),
        ("POST", 403, "issues: write", 1),
        ("GET", 404, "does not exist", 1),
        (r"/issues\?", 410, "switched off", 1),
        ("GET", 503, "503", 6),
        ("POST", 503, "503", 6),
    ],
)
def test_a_lasting_error_ends_the_run_with_its_cause(github, new, run, request_line, status, advice, tries):
    github.fail(request_line, status, "No", times=100)
    printed = run("--issue", new, status=1)
    assert advice in printed
    assert os.environ["GITHUB_TOKEN"] not in printed
    assert github.faults[0].times == 100 - tries


def test_a_secret_in_a_title_is_not_repeated(github, run):
    github.add("Mail to zq.person@example.org is never sent")
    run("--issue", github.add("Mail to a person is never sent"))
    assert "`Mail to [email] is never sent`" in github.comments[2][0]["body"]


def test_any_title_stays_one_inert_code_span():
    pieces = ["`", "``", "\n", "\r", " ", "@someone", "#12", "<img src=x>", "[a](b)", "\\", "*", "\u2028", "##[error]"]
    generator = random.Random(0)
    for _ in range(500):
        line = quoted("".join(generator.choices(pieces, k=8)) + "x")
        [inline] = MarkdownIt().parseInline(line)
        assert [token.type for token in inline.children] == ["code_inline"]
        assert not re.search(r"[@#][\w\[]|[\r\n]", line)


def test_the_actions_own_script_runs_with_the_real_index(github, root, tmp_path):
    action = yaml.safe_load((root / "action.yml").read_text())
    steps = action["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    assert "github.event" not in json.dumps(action)

    title = f"Export fails on $(touch {tmp_path}/ran) for @someone"
    for other in ("Login page is blank", "Search ignores accents", title):
        github.add(other, f"{other}, and this happens every time.")
    new = github.add(title, f"{title}, and this happens every time.")
    (tmp_path / "event.json").write_text(json.dumps({"action": "opened", "issue": github.issues[new]}))
    (tmp_path / "pairsift").mkdir()
    (tmp_path / "pairsift" / "venv").symlink_to(Path(sys.executable).parents[1])
    [step] = [step for step in steps if step.get("id") == "answer"]
    inputs = {f"${{{{ inputs.{name} }}}}": entry["default"] for name, entry in action["inputs"].items()}
    given = {name: inputs[value] for name, value in step["env"].items() if value in inputs}
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
    runner["GITHUB_TOKEN"] = os.environ["GITHUB_TOKEN"]
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=os.environ | given | runner, check=True)
    assert listed(github, new) == [["3"]]
    assert "@someone" not in github.comments[new][0]["body"]
    assert not (tmp_path / "ran").exists()
