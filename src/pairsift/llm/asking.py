"""Get checked answers: from the cache, then from batch files or a server, within the budget."""

import logging
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Generic

from pairsift.core.progress import progress
from pairsift.llm.answers import Answer, Failure, Reply, check_reply
from pairsift.llm.batch import REQUESTS, read_responses, write_requests
from pairsift.llm.options import LlmOptions
from pairsift.llm.prompts import Item, Prompt, Question, Request, count_tokens, make_request
from pairsift.llm.usage import Usage
from pairsift.storage.cache import JSON, look_up, store

LEAST_ANSWER_TOKENS = 256  # with less of the budget left than this, an answer would only be cut off
MOST_OUTAGES = 4  # in a row, each after the client's own retries
_CACHE_KEY = "language model's reply"
_OUTAGES = (Failure.RATE_LIMITED, Failure.SERVER_ERROR, Failure.TIMED_OUT, Failure.UNREACHABLE)
_WORTH_A_SECOND_TRY = (Failure.MALFORMED, Failure.UNFOUNDED, Failure.CUT_OFF)
log = logging.getLogger(__name__)


def ask(
    prompt: Prompt[Question, Item], questions: Sequence[Question], options: LlmOptions
) -> tuple[list[Answer[Item] | None], Usage]:
    """An answer to each question, or None where there is none, and the account of what that took.

    An empty answer counts as none: it is what a weak model gives, or one that a text has talked round.
    Put the most important questions first, since the budget may run out. Their texts must be `sendable` ones.
    """
    options.check()
    requests = [make_request(prompt, question, options) for question in questions]
    ledger = _Ledger(prompt, requests, questions, options)
    if options.batch:
        _exchange_files(ledger, Path(options.batch), options)
    else:
        _ask_server(ledger, options)
    usage = ledger.close()
    log.log(logging.WARNING if usage.unanswered else logging.INFO, "%s", usage.notice())
    answers = [ledger.answers.get(request.id) for request in requests]
    return [answer if answer and answer.items else None for answer in answers], usage


class _Ledger(Generic[Question, Item]):
    """What has become of each distinct request. It starts from the cache, and adds each good reply to it at once."""

    def __init__(
        self,
        prompt: Prompt[Question, Item],
        requests: list[Request],
        questions: Sequence[Question],
        options: LlmOptions,
    ) -> None:
        self.prompt = prompt
        self.requests = {request.id: request for request in requests}
        self.questions = {request.id: question for request, question in zip(requests, questions, strict=True)}
        self.answers: dict[str, Answer[Item]] = {}
        self.failures: dict[str, Failure] = {}
        self.details: dict[str, str] = {}
        self.cached_texts: dict[str, str] = look_up(_CACHE_KEY, self.requests, JSON)
        for request_id, text in self.cached_texts.items():
            answer = check_reply(Reply(text), prompt, self.questions[request_id])
            if isinstance(answer, Answer):
                self.answers[request_id] = answer
        self.usage = Usage(options, prompt.version, requests=len(self.requests), cached=len(self.answers))

    def unanswered(self) -> list[Request]:
        return [request for request in self.requests.values() if request.id not in self.answers]

    def enter(self, request: Request, reply: Reply) -> Failure | None:
        """Count a reply's tokens, check it and keep it. Gives the reason if it is of no use."""
        if reply.text or reply.prompt_tokens or reply.failure in (None, Failure.CUT_OFF, Failure.TIMED_OUT):
            self.usage.prompt_tokens += reply.prompt_tokens or request.tokens
            self.usage.answer_tokens += reply.answer_tokens or count_tokens(reply.text)
        answer = check_reply(reply, self.prompt, self.questions[request.id])
        if isinstance(answer, Failure):
            self.failures[request.id] = answer
            self.details[request.id] = reply.detail
            return answer
        self.answers[request.id] = answer
        store(_CACHE_KEY, request.id, reply.text, JSON)
        return None

    def give_up(self, request: Request, reason: Failure) -> None:
        """An earlier failure of the same request says more, and stands."""
        self.failures.setdefault(request.id, reason)

    def close(self) -> Usage:
        unanswered = [request.id for request in self.unanswered()]
        self.usage.failures.update(self.failures[request_id] for request_id in unanswered)
        self.usage.detail = next(filter(None, map(self.details.get, unanswered)), "")
        self.usage.rejected_items = sum(len(answer.rejected) for answer in self.answers.values())
        self.usage.empty = sum(not answer.items for answer in self.answers.values())
        return self.usage


def _announce(ledger: _Ledger, requests: list[Request], destination: str) -> None:
    tokens = sum(request.tokens for request in requests)
    budget = ledger.usage.options.budget
    count = "1 request" if len(requests) == 1 else f"{len(requests):,} requests"
    sentences = [f"For {destination}: {count} of about {tokens:,} tokens, with masked text."]
    if ledger.answers:
        sentences.append(f"Answered already: {len(ledger.answers):,} more.")
    sentences.append(f"The budget is {budget:,} tokens{', which is too little for all' if tokens > budget else ''}.")
    log.info("%s", " ".join(sentences))


def _exchange_files(ledger: _Ledger, folder: Path, options: LlmOptions) -> None:
    for request_id, reply in read_responses(folder):
        if request_id in ledger.requests and ledger.cached_texts.get(request_id) != reply.text:
            ledger.enter(ledger.requests[request_id], reply)

    affordable, tokens = [], 0
    for request in ledger.unanswered():
        tokens += request.tokens
        if tokens > options.budget:
            ledger.give_up(request, Failure.OVER_BUDGET)
            continue
        was_cut_off = ledger.failures.get(request.id) == Failure.CUT_OFF
        affordable.append(_with_more_room(request) if was_cut_off else request)
        ledger.give_up(request, Failure.AWAITED)
    if affordable:
        _announce(ledger, affordable, str(folder / REQUESTS))
    write_requests(affordable, folder)


def _ask_server(ledger: _Ledger, options: LlmOptions) -> None:
    waiting = deque(ledger.unanswered())
    if not waiting:
        return
    from pairsift.llm.server import connect

    _announce(ledger, list(waiting), f"{options.model} at {options.url}")
    running: dict[Future[Reply], Request] = {}
    outages, is_denied = 0, False
    with connect(options) as send, progress("asking", len(waiting)) as bar:
        while True:
            has_stopped = is_denied or outages >= MOST_OUTAGES
            while waiting and len(running) < options.parallel and not has_stopped:
                request = _within_budget(waiting[0], list(running.values()), ledger.usage)
                if request is None:
                    break
                waiting.popleft()
                running[send(request)] = request
            if not running:
                break
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                request = running.pop(future)
                is_first_try = request.id not in ledger.failures
                failure = ledger.enter(request, future.result())
                outages = outages + 1 if failure in _OUTAGES else 0
                is_denied = is_denied or failure == Failure.DENIED
                if is_first_try and failure in _WORTH_A_SECOND_TRY:
                    waiting.append(_with_more_room(request) if failure == Failure.CUT_OFF else request)
                bar.update(int(is_first_try))
    for request in waiting:
        ledger.give_up(request, Failure.NOT_SENT if has_stopped else Failure.OVER_BUDGET)


def _within_budget(request: Request, running: list[Request], usage: Usage) -> Request | None:
    """The request if it may start now. Each one under way holds the most that it can cost, so no answer overspends."""
    held = sum(other.tokens + other.answer_tokens for other in running)
    left_for_answer = usage.options.budget - usage.tokens - held - request.tokens
    if left_for_answer >= request.answer_tokens:
        return request
    if running or left_for_answer < LEAST_ANSWER_TOKENS:
        return None
    return replace(request, answer_tokens=left_for_answer)


def _with_more_room(request: Request) -> Request:
    return replace(request, answer_tokens=2 * request.answer_tokens)
