"""One worker: serve the shared socket until told to stop, then finish what has been started."""

import asyncio
import contextlib
import logging
import signal
import socket
import ssl
import sys
import time

from aiohttp import web

from bridge.protocol.headers import MAX_HEADER_BYTES, MAX_HEADERS
from bridge.proxy.app import TRAFFIC, Traffic
from bridge.proxy.connection import Connection

log = logging.getLogger(__name__)

BACKLOG = 4096
QUIET_SECONDS = 0.5
"""A request may be on its way over an open connection, so the last ones stay open this long."""


def make_runner(app: web.Application) -> web.AppRunner:
    return web.AppRunner(
        app,
        access_log=None,
        auto_decompress=False,
        # Hanging up on the cluster in turn is what makes it cancel an abandoned search.
        handler_cancellation=True,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        max_headers=MAX_HEADERS,
        shutdown_timeout=1.0,
    )


async def work(
    app: web.Application,
    listener: socket.socket,
    tls: ssl.SSLContext | None,
    lifeline: int,
    shutdown_timeout: float,
) -> None:
    """Serve until SIGTERM, or until the pipe `lifeline` closes, as it does if the parent dies."""
    # The event loop waits this long for the interpreter while a heavy search has it.
    sys.setswitchinterval(0.0005)
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stop.set)
    loop.add_reader(lifeline, stop.set)

    runner = make_runner(app)
    await runner.setup()
    assert runner.server is not None
    handlers = runner.server

    def connection() -> Connection:
        return Connection(handlers())

    server = await loop.create_server(connection, sock=listener.dup(), ssl=tls, backlog=BACKLOG)
    await stop.wait()
    loop.remove_reader(lifeline)

    traffic = app[TRAFFIC]
    traffic.draining, traffic.last_seen = True, time.monotonic()
    server.close()
    # Closing the socket would reset the connections that the kernel has already accepted.
    accepted = []
    with listener, contextlib.suppress(OSError):
        listener.setblocking(False)
        while True:
            accepted.append(listener.accept()[0])
    starting = [loop.connect_accepted_socket(connection, peer, ssl=tls) for peer in accepted]
    handshakes = asyncio.gather(*starting, return_exceptions=True)
    await _drain(traffic, shutdown_timeout)
    handshakes.cancel()
    await runner.cleanup()


async def _drain(traffic: Traffic, timeout: float) -> None:
    """aiohttp's own shutdown stops reading, which would strand a request that is being uploaded."""
    deadline = time.monotonic() + timeout
    while traffic.in_flight or time.monotonic() < traffic.last_seen + QUIET_SECONDS:
        if time.monotonic() > deadline:
            log.warning("shutdown_timeout passed", extra={"abandoned": traffic.in_flight})
            return
        await asyncio.sleep(0.05)
