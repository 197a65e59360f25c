"""Requests to GitHub's REST API, one at a time, with its rules for paging, redirects and rate limits."""

import logging
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from pydantic import TypeAdapter, ValidationError

from pairsift.core.errors import PairsiftError

API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 30  # GitHub itself gives a request 10
RETRIES = 5
MAX_REDIRECTS = 5
SECONDARY_LIMIT_SECONDS = 60
_ADVICE = {
    401: "The token is wrong or has expired.",
    403: "The workflow needs the permission 'issues: write'.",
    404: "It does not exist, or the token may not see it.",
    410: "It was deleted, or the repository's issues are switched off.",
}
log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")


class Refused(PairsiftError):
    """GitHub has answered that it will not do this, so there is no use in asking again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(PairsiftError):
    """GitHub has failed or not answered. It may have carried out the request all the same."""


class Client:
    """A session with the API at `base_url`, which waits for at most `max_wait` seconds in all."""

    def __init__(self, base_url: str, token: str, max_wait: float) -> None:
        address = urlsplit(base_url)
        if address.scheme != "https" and (address.scheme, address.hostname) != ("http", "127.0.0.1"):
            raise PairsiftError(f"The API's address must start with https://, and {base_url} does not.")
        if not token.isascii() or not token.isprintable():  # the error of `requests` would quote it
            raise PairsiftError("GITHUB_TOKEN holds characters that no token has.")
        self.base_url = base_url.rstrip("/")
        self._token = token
        self._seconds_left = max_wait
        self._session = requests.Session()
        self._session.auth = self._authorise  # as a plain header, it would give way to a .netrc file
        self._session.headers.update(
            {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": API_VERSION, "User-Agent": "pairsift"}
        )

    def get(self, url: str) -> requests.Response:
        """The answer, after as many tries as GitHub's failures take."""
        for attempt in range(RETRIES):
            try:
                return self._request("GET", url)
            except Unavailable as error:
                self.wait(2**attempt, str(error))
        return self._request("GET", url)

    def get_unless(self, statuses: Collection[int], url: str) -> requests.Response | None:
        """As `get`, but None if GitHub refuses with one of these statuses."""
        try:
            return self.get(url)
        except Refused as error:
            if error.status in statuses:
                return None
            raise

    def pages(self, url: str) -> Iterator[requests.Response]:
        """Each page of a list, by the `Link` headers."""
        following: str | None = url
        while following:
            page = self.get(following)
            yield page
            following = next_page(page)

    def post(self, url: str, fields: Mapping[str, str]) -> requests.Response:
        """Send once. After `Unavailable`, only the caller can find out whether it arrived."""
        return self._request("POST", url, fields)

    def wait(self, seconds: float, cause: str) -> None:
        """Sleep, or raise if that would take more than is left of `max_wait`."""
        if seconds > self._seconds_left:
            raise PairsiftError(f"{cause} To wait {seconds:,.0f} seconds would pass --max-wait. Run this again later.")
        log.warning("%s Waiting %.0f seconds.", cause, seconds)
        self._seconds_left -= seconds
        sleep(seconds)

    def _request(self, method: str, url: str, fields: Mapping[str, str] | None = None) -> requests.Response:
        """The answer once no rate limit is in the way. A request that was limited was not carried out."""
        for attempt in range(RETRIES + 1):
            response = self._redirected(method, url, fields)
            seconds = _rate_limit_seconds(response, attempt)
            if seconds is None:
                return _successful(response)
            if attempt < RETRIES:
                self.wait(seconds, "GitHub's rate limit is reached.")
        raise PairsiftError(f"GitHub's rate limit still holds after {RETRIES} waits. Run this again later.")

    def _redirected(self, method: str, url: str, fields: Mapping[str, str] | None) -> requests.Response:
        """GitHub wants the same request repeated, whereas `requests` would turn a redirected POST into a GET."""
        for _ in range(MAX_REDIRECTS + 1):
            if urlsplit(url)[:2] != urlsplit(self.base_url)[:2]:
                raise Refused(f"GitHub points to {urlsplit(url).netloc}, which is not given the token.", 301)
            try:
                response = self._session.request(
                    method, url, json=fields, timeout=TIMEOUT_SECONDS, allow_redirects=False
                )
            except requests.RequestException as error:
                raise Unavailable(f"No answer from {self.base_url}: {type(error).__name__}.") from error
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["location"])
        raise PairsiftError(f"GitHub has redirected a request more than {MAX_REDIRECTS} times.")

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def parsed(response: requests.Response, kind: type[Parsed]) -> Parsed:
    """An answer's JSON as a value of this type."""
    try:
        return TypeAdapter(kind).validate_python(response.json())
    except (ValidationError, requests.JSONDecodeError):
        raise PairsiftError(f"The answer from {response.url} is not what GitHub's API gives.") from None


def next_page(page: requests.Response) -> str | None:
    """The address of the page that follows, if any."""
    return page.links.get("next", {}).get("url")


def answered_at(response: requests.Response) -> datetime:
    """The time by GitHub's clock, from which this machine's may differ."""
    date = response.headers.get("date")
    return parsedate_to_datetime(date) if date else datetime.now(UTC)


def _rate_limit_seconds(response: requests.Response, attempt: int) -> float | None:
    """How long GitHub asks a client to wait; None if the answer is not about a rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(int(headers["x-ratelimit-reset"]) - answered_at(response).timestamp(), 0) + 1
    if response.status_code == 429 or "rate limit" in _message(response).lower():
        return SECONDARY_LIMIT_SECONDS * 2**attempt
    return None


def _successful(response: requests.Response) -> requests.Response:
    status = response.status_code
    if status < 400:
        return response
    request = f"{response.request.method} {urlsplit(response.url).path}"
    sentence = f"GitHub answered {request} with {status}: {_message(response).rstrip('.')}."
    if status >= 500:
        raise Unavailable(sentence)
    raise Refused(f"{sentence} {_ADVICE.get(status, '')}".strip(), status)


def _message(response: requests.Response) -> str:
    try:
        return " ".join(str(response.json()["message"]).split())
    except (requests.JSONDecodeError, KeyError, TypeError):  # a gateway's error is a web page
        return response.reason
