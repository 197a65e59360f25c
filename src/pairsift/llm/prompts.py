"""What a request is made of: fixed instructions, the user's masked text as JSON, and the form of the answer."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from pairsift.core.masking import mask
from pairsift.llm.options import LlmOptions
from pairsift.storage.cache import digest

BYTES_PER_TOKEN = 4

Question = TypeVar("Question", bound=BaseModel)
Item = TypeVar("Item", bound=BaseModel)
Json = dict[str, Any]


@dataclass(frozen=True)
class Prompt(Generic[Question, Item]):
    """One kind of request. Every answer is `{"answers": [item, ...]}`."""

    name: str
    instructions: str
    item: type[Item]
    accept: Callable[[Item, Question], Item | None]  # None for an item that the question does not bear out
    usual_request_tokens: int = 8000

    @cached_property
    def schema(self) -> Json:
        """The answer's JSON schema, with only the keywords that every server knows."""
        fields = {
            name: {keyword: value for keyword, value in field.items() if keyword in ("type", "enum", "items")}
            for name, field in self.item.model_json_schema()["properties"].items()
        }
        return _closed_object({"answers": {"type": "array", "items": _closed_object(fields)}})

    @property
    def version(self) -> str:
        """A name that changes with the instructions or the schema."""
        return f"{self.name}-{digest(self.instructions, self.schema)[:8]}"

    @property
    def tokens(self) -> int:
        """What every request costs before it holds any text."""
        return count_tokens(self.instructions + json.dumps(self.schema))

    def request_tokens(self, options: LlmOptions) -> int:
        """The most that one request may hold."""
        return options.request_tokens or self.usual_request_tokens


@dataclass(frozen=True)
class Request:
    """A chat completion to ask for."""

    id: str  # a digest of the content, by which an answer is cached and found in a batch
    content: Json
    tokens: int
    answer_tokens: int

    @property
    def body(self) -> Json:
        """The JSON that the API takes."""
        return self.content | {"max_completion_tokens": self.answer_tokens}


def make_request(prompt: Prompt[Question, Any], question: Question, options: LlmOptions) -> Request:
    """The instructions never hold the user's text, and JSON keeps that text from closing its own quotation."""
    material = question.model_dump_json(exclude_defaults=True)
    messages = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": material}]
    content: Json = {"model": options.model, "messages": messages}
    if options.send_schema:
        named_schema = {"name": prompt.name, "strict": True, "schema": prompt.schema}
        content["response_format"] = {"type": "json_schema", "json_schema": named_schema}
    if options.temperature is not None:
        content["temperature"] = options.temperature
    return Request(digest(content), content, prompt.tokens + count_tokens(material), options.answer_tokens)


def sendable(text: str, most_tokens: int) -> str:
    """A text as it may be sent: masked, then on one line and cut to length."""
    line = " ".join(mask(text, tagged=True).split())
    return line.encode(errors="replace")[: most_tokens * BYTES_PER_TOKEN].decode(errors="ignore")


def count_tokens(text: str) -> int:
    """An estimate, since every model has a tokenizer of its own."""
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def _closed_object(fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
