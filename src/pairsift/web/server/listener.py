"""The socket that a server listens on, and the token that any address but loopback needs."""

import errno
import ipaddress
import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pairsift.core.errors import PairsiftError

TOKEN_VARIABLE = "PAIRSIFT_TOKEN"
MIN_TOKEN_LENGTH = 16
_MAKE_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())"'


@dataclass(frozen=True)
class Listener:
    """An open socket, and the token that its clients must send, if any."""

    connection: socket.socket
    token: str | None = field(repr=False)

    @property
    def url(self) -> str:
        """The address at which a browser on this machine finds the server."""
        host, port = self.connection.getsockname()[:2]
        if ipaddress.ip_address(host).is_unspecified:
            host = "::1" if ":" in host else "127.0.0.1"
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def listen(host: str = "127.0.0.1", port: int = 0, token_file: Path | None = None) -> Iterator[Listener]:
    """Take a port, or with 0 any free one. Do so before slow work, so that a busy port is reported at once.

    The token comes from `token_file`, or else from the environment. Once there is one, loopback needs it too.
    """
    token = _read_token(token_file)
    family, address = _resolve(host, port)
    if token is None and not ipaddress.ip_address(address[0]).is_loopback:
        raise PairsiftError(
            f"Other machines can reach {host}, so serving on it needs a token. Set {TOKEN_VARIABLE} or give "
            f"--token-file. To make one: {_MAKE_TOKEN}"
        )
    try:
        connection = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PairsiftError(f"Port {port} is in use. Choose another, or any free one with --port 0.") from None
        raise PairsiftError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    with connection:
        # asyncio leaves this off on a socket that it is handed, and each answer would then wait 40 ms.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield Listener(connection, token)


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple]:
    """The host's address; that of IPv4 if it has both kinds, as `localhost` often does."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise PairsiftError(f"--host {host!r} is not an address or a known name.") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


def _read_token(token_file: Path | None) -> str | None:
    if token_file is not None:
        source, token = str(token_file), token_file.read_text(encoding="utf-8-sig", errors="replace").strip()
    elif os.environ.get(TOKEN_VARIABLE):
        source, token = TOKEN_VARIABLE, os.environ[TOKEN_VARIABLE].strip()
    else:
        return None
    if len(token) < MIN_TOKEN_LENGTH or not re.fullmatch(r"[!-~]+", token):
        raise PairsiftError(
            f"The token in {source} must be at least {MIN_TOKEN_LENGTH} ASCII characters, without spaces. "
            f"To make one: {_MAKE_TOKEN}"
        )
    return token
