"""Requests and responses as files, in the format of OpenAI's Batch API."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pairsift.core.errors import PairsiftError
from pairsift.llm.answers import Failure, Reply, failure_of_status, read_completion
from pairsift.llm.prompts import Request
from pairsift.storage.files import replacing

REQUESTS = "requests.jsonl"
RESPONSES = "responses.jsonl"
log = logging.getLogger(__name__)


class _Response(BaseModel):
    status_code: int = 200
    body: Any = None


class _Line(BaseModel):
    custom_id: str
    response: _Response | None  # None when the request failed or expired


def write_requests(requests: Iterable[Request], folder: Path) -> None:
    """Replace the folder's requests.jsonl. With no requests it is empty, so that nobody pays for old ones twice."""
    lines = [
        {"custom_id": request.id, "method": "POST", "url": "/v1/chat/completions", "body": request.body}
        for request in requests
    ]
    with replacing(folder / REQUESTS) as draft:
        draft.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")


def read_responses(folder: Path) -> list[tuple[str, Reply]]:
    """The request's id and the reply of each line in the folder's responses.jsonl, if there is one."""
    file = folder / RESPONSES
    if not file.exists():
        return []
    try:
        lines = [line for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    except UnicodeDecodeError:
        raise PairsiftError(f"{file} is not UTF-8. Save it in that encoding.") from None
    replies = []
    for line in lines:
        try:
            parsed = _Line.model_validate_json(line)
        except ValidationError:
            continue
        replies.append((parsed.custom_id, _reply(parsed.response)))
    if len(replies) < len(lines):
        log.warning("Skipped %d lines of %s that are not in OpenAI's Batch format.", len(lines) - len(replies), file)
    return replies


def _reply(response: _Response | None) -> Reply:
    if response is None:
        return Reply(failure=Failure.SERVER_ERROR)
    if response.status_code != 200:
        return Reply(failure=failure_of_status(response.status_code), detail=f"HTTP {response.status_code}.")
    return read_completion(response.body)
