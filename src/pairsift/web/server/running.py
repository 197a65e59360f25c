"""Run an application until it is told to stop."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from pairsift.web.server.listener import Listener

GRACE_SECONDS = 10  # for the requests that are under way when the server is stopped


class Server(uvicorn.Server):
    """Uvicorn on a listener's socket, without a log of requests. Off the main thread, set `should_exit` to stop it."""

    def __init__(self, app: ASGIApp, listener: Listener, on_ready: Callable[[str], object]) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)
        self.listener = listener
        self.on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([self.listener.connection])
        self.on_ready(self.listener.url)


def run(app: ASGIApp, listener: Listener, on_ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C or SIGTERM, finish the requests under way, and return.

    `on_ready` gets the server's URL once it answers. Print it with `click.echo`, which flushes.
    """
    # Uvicorn raises the signal again once it has stopped. SIGTERM's default would skip the caller's clean-up.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            Server(app, listener, on_ready).run()
    finally:
        signal.signal(signal.SIGTERM, previous)
