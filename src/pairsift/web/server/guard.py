"""The checks that every request passes before any route sees it, and the headers that every answer carries."""

import base64
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1024 * 1024
# Many clients read no answer until they have sent everything, so this much of a refused body is still received.
MAX_DISCARDED_BYTES = 64 * MAX_BODY_BYTES
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """ASGI middleware that refuses strangers, other sites' pages and oversized bodies."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            body = await _read_body(request)
            _check_site(request)
            if self.token is None:
                _check_host(request.headers)
            else:
                _check_token(request.headers, self.token)
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await response(scope, receive, send_with_headers)
        except ClientDisconnect:
            return
        else:
            # `curl -d` calls its JSON a form. No page of another site gets this far, so the type protects nothing.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
            await self.app(scope, _replaying(body, receive), send_with_headers)


async def _read_body(request: Request) -> bytes:
    """The whole body. Its bytes are counted as they come, since a chunked one declares no length."""
    too_large = HTTPException(413, f"The body is larger than the limit of {MAX_BODY_BYTES:,} bytes.")
    declared = int(request.headers.get("content-length", 0))
    if declared > MAX_BODY_BYTES and "expect" in request.headers:  # the client is waiting for leave to send it
        raise too_large
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= MAX_BODY_BYTES:
            chunks.append(chunk)
        elif size > MAX_DISCARDED_BYTES:
            break
    if size > MAX_BODY_BYTES:
        raise too_large
    return b"".join(chunks)


def _replaying(body: bytes, receive: Receive) -> Receive:
    """A channel that gives the body once more, and then whatever the client does next."""
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _check_site(request: Request) -> None:
    """Browsers say which site's page makes a request. Other clients send neither header, and pass."""
    headers = request.headers
    origin = headers.get("origin")
    has_other_origin = origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
    is_from_other_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    follows_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if has_other_origin or (is_from_other_site and not follows_link):
        raise HTTPException(403, "The request's Origin is another site, whose pages may not use this server.")


def _check_host(headers: Headers) -> None:
    """A site can point its own name at 127.0.0.1, and so pass for the same origin. Its name gives it away."""
    try:
        name = urlsplit(f"//{headers.get('host', '')}").hostname or ""
        is_loopback = name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        is_loopback = False
    if not is_loopback:
        raise HTTPException(403, "The Host header must be localhost or a loopback address, unless there is a token.")


def _check_token(headers: Headers, token: str) -> None:
    if not hmac.compare_digest(_offered_token(headers), token.encode()):
        raise HTTPException(
            401,
            "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN', or in a browser as the password.",
            {"WWW-Authenticate": 'Basic realm="pairsift", Bearer realm="pairsift"'},
        )


def _offered_token(headers: Headers) -> bytes:
    """The bearer token, or the password that a browser has asked its user for."""
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
