"""Requests to the address that the user named, through the official client."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import anyio
import openai
from anyio.from_thread import start_blocking_portal

from pairsift.core.errors import PairsiftError
from pairsift.llm.answers import Failure, Reply, failure_of_status, read_completion
from pairsift.llm.options import KEY_VARIABLE, LlmOptions
from pairsift.llm.prompts import Request

NO_KEY = "no-key"  # the client insists on one, and local servers ignore it
CONNECT_SECONDS = 10
PAUSE_SECONDS = 10  # allowed for each pause between tries

Send = Callable[[Request], Future[Reply]]


@contextmanager
def connect(options: LlmOptions) -> Iterator[Send]:
    """Give a function that starts a request. Leaving by an exception, such as Ctrl-C, cancels those under way."""
    assert options.url, "without one, the client would fall back on its default address"
    # A redirect, or a proxy for loopback, would take the text to an address that the user did not name.
    transport = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not options.is_on_this_machine)
    client = openai.AsyncOpenAI(
        base_url=options.url,
        api_key=_key(options),
        timeout=openai.Timeout(options.timeout, connect=min(options.timeout, CONNECT_SECONDS)),
        max_retries=options.retries,
        http_client=transport,
    )
    # The client's timeout starts anew with each byte, so alone it would wait for ever on a server that trickles.
    deadline = options.timeout + options.retries * (options.timeout + PAUSE_SECONDS)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield lambda request: portal.start_task_soon(_send, client, request, deadline)


def _key(options: LlmOptions) -> str:
    """A key that was set for other programs is not sent across a network in the clear."""
    is_private = options.is_on_this_machine or str(options.url).lower().startswith("https:")
    for variable in [KEY_VARIABLE, "OPENAI_API_KEY"] if is_private else [KEY_VARIABLE]:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise PairsiftError(f"{variable} holds a character that no key has. Copy the key again.")
            return key
    return NO_KEY


async def _send(client: openai.AsyncOpenAI, request: Request, deadline: float) -> Reply:
    """The client itself tries again after 408, 409, 429, 5xx and timeouts, with backoff or as Retry-After says."""
    try:
        with anyio.fail_after(deadline):
            response = await client.chat.completions.with_raw_response.create(**request.body)
    except (TimeoutError, openai.APITimeoutError):
        return Reply(failure=Failure.TIMED_OUT)
    except openai.APIConnectionError:
        return Reply(failure=Failure.UNREACHABLE)
    except openai.APIStatusError as error:
        failure = Failure.DENIED if error.code == "insufficient_quota" else failure_of_status(error.status_code)
        words = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or ""
        without_key = str(words).replace(client.api_key, "[key]")
        # Servers quote parts of a wrong key too.
        advice = f"Check the key in {KEY_VARIABLE}." if error.status_code == 401 else without_key
        return Reply(failure=failure, detail=f"HTTP {error.status_code}. {advice}")
    try:
        return read_completion(response.http_response.json())
    except ValueError:
        return Reply(failure=Failure.MALFORMED, detail="The response is not JSON. Does the address lack /v1?")
