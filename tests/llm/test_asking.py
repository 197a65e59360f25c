import json

import pytest

from pairsift.core.errors import PairsiftError
from pairsift.llm import asking
from pairsift.llm.answers import Failure, find_quote
from pairsift.llm.asking import ask
from pairsift.llm.conflicts import CONFLICTS, RequirementList, Section
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import sendable
from pairsift.llm.server import NO_KEY, _key

FINDING = {"a": 1, "b": 2, "quote_a": "RED", "quote_b": "green", "reason": "Two.", "kind": "conflict", "confidence": 90}


def lists(count):
    texts = [{1: f"Lamp {number} is red.", 2: f"Lamp {number} is green."} for number in range(count)]
    return [RequirementList(sections=[Section(requirements=requirements)]) for requirements in texts]


def error(status, message="No.", code=None, **headers):
    return {"status": status, "body": {"error": {"message": message, "code": code}}, "headers": headers}


def test_an_answer_is_checked_and_paid_for_once(stand_in):
    stand_in.answer = lambda material: [FINDING]
    answers, usage = ask(CONFLICTS, lists(2) * 2, stand_in.options())
    assert [answer.items[0].quote_a for answer in answers] == ["red"] * 4
    assert (len(stand_in.bodies), usage.prompt_tokens, usage.answer_tokens) == (2, 1200, 200)

    _, usage = ask(CONFLICTS, lists(3), stand_in.options())
    assert (len(stand_in.bodies), usage.cached, usage.tokens) == (3, 2, 700)
    ask(CONFLICTS, lists(1), stand_in.options(model="another"))
    assert len(stand_in.bodies) == 4


def test_an_interrupted_run_resumes(stand_in, monkeypatch):
    wait = asking.wait

    def interrupted(*arguments, **options):
        finished = wait(*arguments, **options)
        if len(stand_in.bodies) == 3:
            raise KeyboardInterrupt
        return finished

    monkeypatch.setattr(asking, "wait", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ask(CONFLICTS, lists(5), stand_in.options())
    _, usage = ask(CONFLICTS, lists(5), stand_in.options())
    assert (usage.cached, usage.unanswered) == (2, 0)


def test_the_environment_is_not_consent(start_stand_in, monkeypatch):
    named, other = start_stand_in(), start_stand_in()
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    for variable in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(variable, other.url)
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    for url in (None, ""):
        with pytest.raises(PairsiftError, match="--llm-url"):
            ask(CONFLICTS, lists(1), LlmOptions(model="any", url=url))

    named.script = [error(307, Location=f"{other.url}/chat/completions")]
    _, usage = ask(CONFLICTS, lists(1), named.options())
    assert usage.failures == {Failure.DENIED: 1}
    assert named.headers[0]["Authorization"] == "Bearer a-key"
    assert not other.bodies


def test_a_key_for_other_programs_is_not_sent_in_the_clear(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "shared")
    assert _key(LlmOptions(url="https://models.invalid/v1")) == "shared"
    assert _key(LlmOptions(url="http://models.invalid/v1")) == NO_KEY
    monkeypatch.setenv("PAIRSIFT_LLM_KEY", "own\n")
    assert _key(LlmOptions(url="http://models.invalid/v1")) == "own"


@pytest.mark.parametrize("url", ["https://me:hunter2@x.invalid/v1", "http://x.invalid/?key=hunter2", "hunter2:80/v1"])
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(PairsiftError) as raised:
        LlmOptions(url=url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("fault", "failure", "tries"),
    [
        ({"content": "Sure! Here they are:"}, Failure.MALFORMED, 2),
        ({"content": json.dumps({"answers": [FINDING | {"confidence": 900}]})}, Failure.MALFORMED, 2),
        ({"body": "<html>"}, Failure.MALFORMED, 2),
        ({"body": {"choices": []}}, Failure.MALFORMED, 2),
        ({"content": json.dumps({"answers": [FINDING | {"b": 7}]})}, Failure.UNFOUNDED, 2),
        ({"content": json.dumps({"answers": [FINDING | {"quote_b": "blue"}]})}, Failure.UNFOUNDED, 2),
        ({"content": '{"answers": []}', "finish_reason": "length"}, Failure.CUT_OFF, 2),
        ({"refusal": "I cannot."}, Failure.REFUSED, 1),
        ({"content": "", "finish_reason": "content_filter"}, Failure.REFUSED, 1),
        (error(400), Failure.BAD_REQUEST, 1),
        (error(429), Failure.RATE_LIMITED, 1),
        (error(503), Failure.SERVER_ERROR, 1),
        ({"hang": True}, Failure.TIMED_OUT, 1),
        ({"trickle": True}, Failure.TIMED_OUT, 1),
    ],
)
def test_a_fault_is_counted_and_never_cached(stand_in, fault, failure, tries):
    stand_in.script = [fault] * tries
    timeout = 0.5 if failure == Failure.TIMED_OUT else 30
    answers, usage = ask(CONFLICTS, lists(1), stand_in.options(timeout=timeout))
    assert (answers, usage.failures, len(stand_in.bodies)) == ([None], {failure: 1}, tries)
    assert ask(CONFLICTS, lists(1), stand_in.options())[1].unanswered == 0


def test_passing_faults_are_tried_again(stand_in):
    fenced = f"<think>{{Hm.}}</think>\n```json\n{json.dumps({'answers': [FINDING]})}\n```"
    cut_off = {"content": "{", "finish_reason": "length"}
    stand_in.script = [error(429, **{"Retry-After": "0.7"}), error(500), cut_off, {"content": fenced}]
    answers, _ = ask(CONFLICTS, lists(1), stand_in.options(retries=2, answer_tokens=500))
    assert len(answers[0].items) == 1
    assert stand_in.times[1] - stand_in.times[0] >= 0.7
    assert [body["max_completion_tokens"] for body in stand_in.bodies] == [500, 500, 500, 1000]


@pytest.mark.parametrize("fault", [error(401, "Wrong: plain***rds"), error(403, "Not plain words"), error(404)])
def test_a_denial_stops_the_run_and_shows_no_key(stand_in, monkeypatch, fault):
    monkeypatch.setenv("PAIRSIFT_LLM_KEY", "plain words")
    stand_in.script = [fault]
    _, usage = ask(CONFLICTS, lists(5), stand_in.options(retries=3))
    assert len(stand_in.bodies) == 1
    assert usage.failures == {Failure.DENIED: 1, Failure.NOT_SENT: 4}
    assert f"HTTP {fault['status']}" in usage.notice()
    assert "plain" not in json.dumps(usage.summary())


def test_a_server_that_is_down_is_given_up(stand_in):
    stand_in.shutdown()
    stand_in.server_close()
    _, usage = ask(CONFLICTS, lists(10), stand_in.options())
    assert usage.failures == {Failure.UNREACHABLE: 4, Failure.NOT_SENT: 6}


@pytest.mark.parametrize("parallel", [1, 4])
def test_the_budget_holds_whatever_the_answers_cost(stand_in, parallel):
    _, usage = ask(CONFLICTS, lists(10), stand_in.options(budget=3000, parallel=parallel))
    assert usage.failures == {Failure.OVER_BUDGET: 6}
    assert usage.tokens == 2800
    assert all(body["max_completion_tokens"] < 2500 - 700 * sent for sent, body in enumerate(stand_in.bodies))


def test_batch_files_are_answered_in_parts(stand_in, tmp_path):
    options = LlmOptions(model="any", batch=str(tmp_path))
    stand_in.answer = lambda material: [FINDING]
    assert ask(CONFLICTS, lists(3), options)[1].failures == {Failure.AWAITED: 3}
    lines = [json.loads(line) for line in (tmp_path / "requests.jsonl").read_text().splitlines()]
    assert {(line["method"], line["url"]) for line in lines} == {("POST", "/v1/chat/completions")}

    stand_in.answer_batch(tmp_path, slice(1))
    with (tmp_path / "responses.jsonl").open("a") as file:
        file.write(json.dumps({"custom_id": lines[1]["custom_id"], "response": None, "error": {}}) + '\n{"custom_')
    answers, usage = ask(CONFLICTS, lists(3), options)
    assert [answer is not None for answer in answers] == [True, False, False]
    assert usage.failures == {Failure.SERVER_ERROR: 1, Failure.AWAITED: 1}

    stand_in.answer_batch(tmp_path)
    _, usage = ask(CONFLICTS, lists(3), options)
    assert (usage.cached, usage.unanswered, usage.tokens) == (1, 0, 1400)
    assert (tmp_path / "requests.jsonl").read_text() == ""
    assert not stand_in.bodies


def test_a_batch_keeps_to_the_budget(tmp_path):
    _, usage = ask(CONFLICTS, lists(5), LlmOptions(model="any", batch=str(tmp_path), budget=1200))
    assert usage.failures == {Failure.AWAITED: 2, Failure.OVER_BUDGET: 3}
    assert len((tmp_path / "requests.jsonl").read_text().splitlines()) == 2


def test_a_text_is_masked_before_it_is_cut():
    assert sendable("Mail\nto jo.bloggs@example.org at once", 4).startswith("Mail to [email#")


@pytest.mark.parametrize(
    ("quote", "found"),
    [("the  USER's (a+b)", "The user’s (a+b)"), ("5 s.", "5 s"), ("user stops", None), ("", None), ("...", None)],
)
def test_a_quote_must_be_in_the_text(quote, found):
    assert find_quote(quote, "The user’s (a+b) stops in 5 s") == found
