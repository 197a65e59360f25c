"""What comes back, and the checks that it must pass."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Generic

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from pairsift.core.masking import mask
from pairsift.llm.prompts import Item, Prompt, Question

LONGEST_REMARK = 300
_WRAPPING = re.compile(r"\A\s*(?:<think>.*?</think>)?\s*(?:```(?:json)?)?|```\s*\Z", re.DOTALL)


class Failure(StrEnum):
    """Why a request has no answer."""

    AWAITED = "not yet in responses.jsonl"
    OVER_BUDGET = "over the budget"
    MALFORMED = "not in the form asked for"
    UNFOUNDED = "with invented ids or quotes"
    REFUSED = "refused by the model"
    CUT_OFF = "cut off"
    DENIED = "denied by the server"
    BAD_REQUEST = "rejected by the server"
    RATE_LIMITED = "rate-limited"
    SERVER_ERROR = "failed on the server"
    TIMED_OUT = "timed out"
    UNREACHABLE = "without a connection"
    NOT_SENT = "not sent after that"


@dataclass(frozen=True)
class Reply:
    """A model's message, or why there is none. The counts of tokens are the server's, and 0 if it gives none."""

    text: str = ""
    failure: Failure | None = None
    detail: str = ""  # the server's own words about a failure
    prompt_tokens: int = 0
    answer_tokens: int = 0


@dataclass(frozen=True)
class Answer(Generic[Item]):
    """The items that passed the checks, and the well-formed ones that did not."""

    items: list[Item]
    rejected: list[Item]


def _one_line(remark: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in mask(remark))
    return " ".join(printable.split())[:LONGEST_REMARK]


Remark = Annotated[str, AfterValidator(_one_line)]  # a model's own words, which reach pages and sheets
Confidence = Annotated[int, Field(ge=0, le=100)]


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)
    completion_tokens: int | None = Field(None, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


class _Items(BaseModel, Generic[Item]):
    answers: list[Item]


def read_completion(body: Any) -> Reply:
    """The reply in the JSON of a chat completion."""
    try:
        completion = _Completion.model_validate(body)
    except ValidationError:
        return Reply(failure=Failure.MALFORMED, detail="The response is no chat completion.")
    choice, usage = completion.choices[0], completion.usage or _Tokens()
    failure = None
    if choice.message.refusal or choice.finish_reason == "content_filter":
        failure = Failure.REFUSED
    elif choice.finish_reason == "length":
        failure = Failure.CUT_OFF
    return Reply(choice.message.content or "", failure, "", usage.prompt_tokens or 0, usage.completion_tokens or 0)


def failure_of_status(status: int) -> Failure:
    """What an HTTP status other than 200 means. A denial would meet every other request too."""
    if status in (401, 402, 403, 404, 405) or 300 <= status < 400:
        return Failure.DENIED
    if status == 429:
        return Failure.RATE_LIMITED
    if status == 408:
        return Failure.TIMED_OUT
    return Failure.SERVER_ERROR if status >= 500 else Failure.BAD_REQUEST


def check_reply(reply: Reply, prompt: Prompt[Question, Item], question: Question) -> Answer[Item] | Failure:
    """An answer is of no use if it is malformed, or if more of its items fail the prompt's check than pass it."""
    if reply.failure:
        return reply.failure
    try:
        parsed = _Items[prompt.item].model_validate_json(_WRAPPING.sub("", reply.text))  # type: ignore[name-defined]
    except ValidationError:
        return Failure.MALFORMED
    answer: Answer[Item] = Answer([], [])
    for item in parsed.answers:
        if accepted := prompt.accept(item, question):
            answer.items.append(accepted)
        else:
            answer.rejected.append(item)
    return Failure.UNFOUNDED if len(answer.rejected) > len(answer.items) else answer


def find_quote(quote: str, text: str) -> str | None:
    """The span of `text` that `quote` copies, give or take letter case, spacing and the style of quotation marks."""
    signs = "".join(quote.split()).strip("\"'“”‘’.,;…")
    if not signs or len(signs) > len(text):
        return None
    pattern = r"\s*".join("[\"'“”‘’„«»]" if sign in "\"'“”‘’„«»" else re.escape(sign) for sign in signs)
    found = re.search(pattern, text, re.IGNORECASE)
    return found[0] if found else None
