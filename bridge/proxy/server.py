"""Bind the port, load the models, and fork the workers."""

import gc
import logging
import resource
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import NamedTuple

import threadpoolctl
import uvloop
from msgspec import structs

from bridge.config import RELOADABLE, Settings
from bridge.errors import SensebridgeError
from bridge.local.cache import check_again
from bridge.proxy.app import create_app
from bridge.proxy.logs import configure_logs
from bridge.proxy.metrics import Metrics
from bridge.proxy.supervisor import Supervisor
from bridge.proxy.worker import BACKLOG, work
from bridge.search import Searcher, Upstream
from bridge.search.connections import reading_pem
from bridge.search.rerankers import prepare_rerankers
from bridge.search.rescorers import SynonymFiles, make_rescorers, read_files

log = logging.getLogger(__name__)


class _News(NamedTuple):
    """What the parent read on a reload. Workers take it from there, so that all of them agree."""

    settings: Settings
    files: SynonymFiles
    slots: dict[str, int]


def serve(
    settings: Settings,
    ready: Callable[[str], None] | None = None,
    reread: Callable[[], Settings] | None = None,
) -> None:
    """Run the proxy until SIGTERM or SIGINT. Call it from the main thread.

    `ready` is called with the proxy's URL once that takes requests, and `reread` on SIGHUP.
    """
    tls = _tls_context(settings)
    metrics = Metrics(rows=settings.workers + 1)
    metrics.add_profiles(settings.profiles)
    upstream = Upstream(settings, on_fault=partial(metrics.count, "upstream_faults"))
    with _bind(settings) as listener:
        prepare_rerankers(settings)
        searcher = Searcher(settings, upstream)
        configure_logs(settings)
        _warn_of_unreachable(settings)
        modes = {settings.mode, *(profile.mode for profile in settings.profiles)}
        searcher.rescorers[()].warm("paper" if "paper" in modes else "blend")
        # The matrices are small, and the other cores belong to the other workers.
        threadpoolctl.threadpool_limits(1)
        _allow_many_connections()
        # The collector would write to every object, and end the sharing of their pages.
        gc.collect()
        gc.freeze()
        has_started = False

        def take(news: _News) -> None:
            rescorers = make_rescorers(news.settings, news.files)
            searcher.settings, searcher.rescorers = news.settings, rescorers
            metrics.slots = news.slots

        def run_worker(number: int, line: Connection) -> None:
            if has_started:
                check_again()  # a mapped file that has been cut short may be what killed the last
            metrics.use_row(number + 1)
            searcher.rescorers[()].warm()  # takes a new process's page faults before any search
            app = create_app(searcher, upstream, metrics)
            uvloop.run(work(app, listener, tls, line, take, searcher))

        def announce() -> None:
            nonlocal has_started
            has_started = True
            host, port = listener.getsockname()[:2]
            url = f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
            fields = {"url": url, "upstream": settings.upstream, "workers": settings.workers}
            log.info("listening", extra=fields)
            if ready:
                ready(url)

        def reload() -> _News | None:
            assert reread
            if news := _read_news(searcher.settings, reread, metrics):
                take(news)
            return news

        _listen(listener, settings)
        supervisor = Supervisor(run_worker, metrics)
        supervisor.run(settings.workers, announce, listener.close, reload if reread else None)


def _read_news(old: Settings, reread: Callable[[], Settings], metrics: Metrics) -> _News | None:
    try:
        given = reread()
        settings = structs.replace(old, **{key: getattr(given, key) for key in RELOADABLE})
        files = read_files(settings)
        prepare_rerankers(settings)
    except SensebridgeError as error:
        log.error("reload failed; the old settings stay", extra={"problem": str(error)})
        metrics.count("reloads", "failed")
        return None
    if fixed := [k for k, value in structs.asdict(given).items() if value != getattr(settings, k)]:
        log.warning("these settings change only with a restart", extra={"keys": fixed})
    metrics.add_profiles(settings.profiles)
    metrics.count("reloads", "ok")
    _warn_of_unreachable(settings)
    log.info("reloaded", extra={"profiles": len(settings.profiles)})
    return _News(settings, files, metrics.slots)


def _warn_of_unreachable(settings: Settings) -> None:
    if names := [profile.index for profile in settings.unreachable_profiles()]:
        log.warning("an earlier profile hides these; move them above it", extra={"profiles": names})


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
    with reading_pem("tls_cert"):
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    return context
