"""Bind the port, load the models, fork the workers and replace those that die."""

import gc
import logging
import multiprocessing
import os
import resource
import signal
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import threadpoolctl
import uvloop

from bridge.config import Settings
from bridge.errors import SensebridgeError
from bridge.proxy.app import create_app
from bridge.proxy.logs import configure_logs
from bridge.proxy.metrics import Metrics
from bridge.proxy.worker import BACKLOG, work
from bridge.search import Searcher, Upstream

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def serve(settings: Settings, ready: Callable[[str], None] | None = None) -> None:
    """Run the proxy until SIGTERM or SIGINT. Call it from the main thread.

    `ready` is called with the proxy's URL once that takes requests.
    """
    tls = _tls_context(settings)
    upstream = Upstream(settings)
    with _bind(settings) as listener:
        searcher = Searcher(settings, upstream)
        configure_logs(settings)
        searcher.rescorers[()].warm()
        # The matrices are small, and the other cores belong to the other workers.
        threadpoolctl.threadpool_limits(1)
        _allow_many_connections()
        # The collector would write to every object, and end the sharing of their pages.
        gc.collect()
        gc.freeze()

        metrics = Metrics(rows=settings.workers + 1)
        lifeline, held_end = os.pipe()

        def run_worker(number: int) -> None:
            os.close(held_end)
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes Ctrl-C on
            metrics.use_row(number + 1)
            searcher.rescorers[()].warm()  # takes a new process's page faults before any search
            app = create_app(searcher, upstream, metrics)
            uvloop.run(work(app, listener, tls, lifeline, settings.shutdown_timeout))

        def announce() -> None:
            host, port = listener.getsockname()[:2]
            url = f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
            fields = {"url": url, "upstream": settings.upstream, "workers": settings.workers}
            log.info("listening", extra=fields)
            if ready:
                ready(url)

        def stop_workers() -> None:
            listener.close()
            os.close(held_end)

        _listen(listener, settings)
        _supervise(settings.workers, run_worker, announce, stop_workers, metrics)
        os.close(lifeline)


def _supervise(
    count: int,
    run_worker: Callable[[int], None],
    announce: Callable[[], None],
    stop_workers: Callable[[], None],
    metrics: Metrics,
) -> None:
    def spawn(number: int) -> BaseProcess:
        worker = multiprocessing.get_context("fork").Process(target=run_worker, args=(number,))
        worker.start()
        return worker

    signals: list[int] = []
    previous = {n: signal.signal(n, lambda got, _: signals.append(got)) for n in _STOP_SIGNALS}
    workers: list[BaseProcess] = []
    try:
        workers += map(spawn, range(count))
        announce()
        while not signals:
            time.sleep(POLL_SECONDS)
            for number, worker in enumerate(workers):
                if not worker.is_alive() and not signals:
                    log.error("worker died", extra={"worker": worker.pid, "exit": worker.exitcode})
                    metrics.count("worker_restarts")
                    workers[number] = spawn(number)
    finally:
        log.info("stopping")
        stop_workers()
        while alive := [worker for worker in workers if worker.is_alive()]:
            # A second Ctrl-C means now.
            if signal.SIGINT in signals[1:]:
                for worker in alive:
                    worker.kill()
            wait([worker.sentinel for worker in alive], timeout=POLL_SECONDS)
        for number, handler in previous.items():
            signal.signal(number, handler)


def _bind(settings: Settings) -> socket.socket:
    """Claim the port before the models load, so that a clash is reported at once."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    listener = socket.socket(family)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise _cannot_listen(settings, error) from error
    return listener


def _listen(listener: socket.socket, settings: Settings) -> None:
    try:
        listener.listen(BACKLOG)
    except OSError as error:
        raise _cannot_listen(settings, error) from error


def _cannot_listen(settings: Settings, error: OSError) -> SensebridgeError:
    return SensebridgeError(
        f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
        "Choose another --port or --host."
    )


def _allow_many_connections() -> None:
    """Each request in flight takes two descriptors, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else hard
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_cert is None:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        raise SensebridgeError(
            f"Cannot use `tls_cert`: {error}. Give PEM files, with a key that has no password."
        ) from error
    return context
