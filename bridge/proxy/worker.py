"""One worker: serve the shared socket until told to stop, then finish what has been started."""

import asyncio
import contextlib
import gc
import logging
import multiprocessing.connection
import signal
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from aiohttp import web

from bridge.protocol.headers import MAX_HEADER_BYTES, MAX_HEADERS
from bridge.proxy.app import TRAFFIC, Traffic
from bridge.proxy.connection import Connection
from bridge.search import Searcher
from bridge.search.load import Load

log = logging.getLogger(__name__)

BACKLOG = 4096
QUIET_SECONDS = 0.5
"""A request may be on its way over an open connection, so the last ones stay open this long."""
_BUSY_ACCEPTS = 128
_OUT_OF_FILES_SECONDS = 0.5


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
    line: multiprocessing.connection.Connection,
    take_news: Callable[[Any], None],
    searcher: Searcher,
) -> None:
    """Serve until SIGTERM, or until the `line` to the parent closes, as it does if that dies."""
    # The event loop waits this long for the interpreter while a heavy search has it.
    sys.setswitchinterval(0.0005)
    # By default the collector would run several times in each search, and find nothing.
    gc.set_threshold(20_000)
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()

    def listen_to_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                loop.call_soon_threadsafe(take_news, line.recv())
        with contextlib.suppress(RuntimeError):  # SIGTERM came first, and the loop has closed
            loop.call_soon_threadsafe(stop.set)

    loop.add_signal_handler(signal.SIGTERM, stop.set)
    threading.Thread(target=listen_to_parent, daemon=True).start()

    runner = make_runner(app)
    await runner.setup()
    assert runner.server is not None
    door = _Door(listener, runner.server, tls, searcher.load)
    door.open()
    await stop.wait()

    traffic = app[TRAFFIC]
    traffic.draining, traffic.last_seen = True, time.monotonic()
    door.close()
    await _drain(traffic, searcher.settings.shutdown_timeout)
    await runner.cleanup()


class _Door:
    """Accepts connections. uvloop takes one in each turn, and would hide a backlog from `Load`."""

    def __init__(
        self, listener: socket.socket, handlers: web.Server, tls: ssl.SSLContext | None, load: Load
    ) -> None:
        self._listener, self._handlers, self._tls, self._load = listener, handlers, tls, load
        self._loop = asyncio.get_running_loop()
        self._starting: set[asyncio.Task[None]] = set()
        listener.setblocking(False)

    def open(self) -> None:
        if self._listener.fileno() >= 0:
            # An idle worker takes one at a time, which spreads a client's pool over the workers.
            self._loop.add_reader(
                self._listener.fileno(),
                lambda: self._accept(_BUSY_ACCEPTS if self._load.is_busy else 1),
            )

    def close(self) -> None:
        self._loop.remove_reader(self._listener.fileno())
        # Closing the socket would reset the connections that the kernel has already accepted.
        self._accept(BACKLOG)
        self._listener.close()

    def _accept(self, most: int) -> None:
        for _ in range(most):
            try:
                peer = self._listener.accept()[0]
            except (BlockingIOError, ConnectionError):
                return
            except OSError as error:
                log.error("cannot accept connections", extra={"reason": error.strerror})
                self._loop.remove_reader(self._listener.fileno())
                self._loop.call_later(_OUT_OF_FILES_SECONDS, self.open)
                return
            self._starting.add(task := self._loop.create_task(self._start(peer)))
            task.add_done_callback(self._starting.discard)

    async def _start(self, peer: socket.socket) -> None:
        with contextlib.suppress(OSError):  # a failed handshake is the client's affair
            await self._loop.connect_accepted_socket(
                lambda: Connection(self._handlers()), peer, ssl=self._tls
            )


async def _drain(traffic: Traffic, timeout: float) -> None:
    """aiohttp's own shutdown stops reading, which would strand a request that is being uploaded."""
    deadline = time.monotonic() + timeout
    while traffic.in_flight or time.monotonic() < traffic.last_seen + QUIET_SECONDS:
        if time.monotonic() > deadline:
            log.warning("shutdown_timeout passed", extra={"abandoned": traffic.in_flight})
            return
        await asyncio.sleep(0.05)
