"""The routes: the proxy's own under /_sensebridge/, and the cluster's everywhere else."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from bridge.console import console_routes
from bridge.protocol import codec, route
from bridge.protocol.headers import from_caller
from bridge.protocol.messages import Reason
from bridge.proxy.connection import note_answered
from bridge.proxy.metrics import Metrics
from bridge.proxy.relay import BUFFER_BYTES, gateway_error, relay, whole_body
from bridge.proxy.rerank import Rerank, fallback_mark
from bridge.search import (
    Outcome,
    Request,
    Response,
    Result,
    Searcher,
    Upstream,
    UpstreamError,
    advice,
)
from bridge.search.connections import Call, read_up_to

log = logging.getLogger(__name__)

PREFIX = "/_sensebridge"
MAX_ADVISED = 256
_WORTH_A_WARNING = (
    "overloaded",
    "partial_results",
    "response_too_large",
    "rewrite_refused",
    "unreadable_response",
)


@dataclass
class Traffic:
    """What a graceful shutdown has to know."""

    in_flight: int = 0
    last_seen: float = 0.0
    draining: bool = False


TRAFFIC = web.AppKey("traffic", Traffic)


def create_app(searcher: Searcher, upstream: Upstream, metrics: Metrics) -> web.Application:
    """`upstream` is the searcher's transport. It is open while the application runs."""
    traffic = Traffic()
    proxy = Proxy(searcher, upstream, metrics)

    @web.middleware
    async def track(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        traffic.in_flight += 1
        try:
            response = await handler(request)
            if traffic.draining:
                response.force_close()
            # A request is in flight until a slow client has taken the whole answer.
            with contextlib.suppress(ConnectionError):
                await response.prepare(request)
                await response.write_eof()
            return response
        finally:
            note_answered(request)
            traffic.in_flight -= 1
            traffic.last_seen = time.monotonic()

    async def connect(_: web.Application) -> AsyncIterator[None]:
        async with upstream:
            yield
        await searcher.rerankers.close()

    async def health(_: web.Request) -> web.Response:
        if traffic.draining:
            return web.json_response({"status": "stopping"}, status=503)
        return web.json_response({"status": "ok"})

    async def scrape(_: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(
            body=await searcher.load.aside_if(metrics.is_large, metrics.render), headers=headers
        )

    async def not_found(_: web.Request) -> web.Response:
        raise web.HTTPNotFound

    app = web.Application(middlewares=[track])
    app[TRAFFIC] = traffic
    app.cleanup_ctx.append(connect)
    app.router.add_get(f"{PREFIX}/health", health)
    app.router.add_get(f"{PREFIX}/metrics", scrape)
    if searcher.settings.console:
        app.router.add_routes(console_routes(searcher, PREFIX))
    if searcher.settings.rerank_api:
        app.router.add_post(PREFIX + "/v{version:[12]}/rerank", Rerank(searcher, metrics).handle)
    app.router.add_route("*", PREFIX + r"{rest:(/[\s\S]*)?}", not_found)
    app.router.add_route("*", r"/{path:[\s\S]*}", proxy.handle)
    return app


@dataclass(frozen=True)
class Proxy:
    searcher: Searcher
    upstream: Upstream
    metrics: Metrics
    _measuring: set[asyncio.Task[None]] = field(default_factory=set)
    _advised: set[int] = field(default_factory=set)

    async def handle(self, incoming: web.Request) -> web.StreamResponse:
        started = time.perf_counter()
        results: Sequence[Result] = ()
        response: web.StreamResponse
        is_search = False
        try:
            head = self._head(incoming)
            is_search = await self._is_search(head)
            request = await self._with_body(head, incoming, is_search)
            if is_search:
                outcome = await self.searcher.search(request, buffer=BUFFER_BYTES)
                results = outcome.results
                answer = await self._marked(outcome, incoming.headers.get("Accept-Encoding", ""))
                self._measure_later(outcome)
            else:
                answer = await self.upstream.call(Call(request, BUFFER_BYTES, live=True))
            response = await relay(answer, incoming)
        except UpstreamError as error:
            self.metrics.count("upstream_errors")
            results = [Result("upstream_unavailable")] if is_search else ()
            response = gateway_error(error, _mark("upstream_unavailable") if results else {})
        self._record(incoming.method, response.status, results, time.perf_counter() - started)
        return response

    def _head(self, incoming: web.Request) -> Request:
        target = incoming.raw_path
        if not target.startswith("/"):  # the absolute form names a host, which is ignored
            target = incoming.rel_url.raw_path_qs
        trusted = self.searcher.settings.trusted_proxies
        return Request(
            incoming.method, target, from_caller(incoming.headers, incoming.remote, trusted)
        )

    async def _is_search(self, request: Request) -> bool:
        method, path = request.method, request.path
        if route.endpoint(method, path) or route.other_search(method, path):
            return True
        if route.is_sniffing(method, path):
            log.warning("a client is sniffing nodes and will bypass the proxy; turn sniffing off")
        may_be = route.endpoint(method, path, typed=True)
        return bool(may_be) and await self.searcher.engine.is_typed(request.headers)

    async def _with_body(self, head: Request, incoming: web.Request, is_search: bool) -> Request:
        limit = self.searcher.settings.max_request_bytes if is_search else BUFFER_BYTES
        # A chunked body may be a live stream, which must not be held back.
        wait = is_search or incoming.content_length is not None
        body = await read_up_to(incoming.content, limit) if wait else b""
        rest = None if incoming.content.at_eof() else whole_body(body, incoming.content)
        return Request(head.method, head.target, head.headers, body, rest)

    async def _marked(self, outcome: Outcome, accept_encoding: str) -> Response:
        headers, body = outcome.response.headers, outcome.response.body
        headers.update(_mark(outcome.skipped))
        if any(result.widened for result in outcome.results):
            headers["X-Sensebridge-Widened"] = "true"
        headers.update(fallback_mark(outcome.fallback))
        if outcome.is_forwarded:
            return outcome.response
        headers.popall("Content-Length", None)
        if body and codec.accepts_gzip(accept_encoding):
            headers["Content-Encoding"] = "gzip"
            is_large = len(body) > 4 * BUFFER_BYTES
            body = await self.searcher.load.aside_if(is_large, partial(codec.gzip, body))
        return Response(outcome.response.status, headers, body)

    def _measure_later(self, outcome: Outcome) -> None:
        if measure := outcome.measure:

            async def record() -> None:
                for result in await measure():
                    self.metrics.record_ranking(result, "shadow")

            self._measuring.add(task := asyncio.create_task(record()))
            task.add_done_callback(self._measuring.discard)

    def _advise_once(self, result: Result) -> None:
        key = hash((result.skipped, tuple(result.indices), tuple(result.seen)))
        if result.skipped and key not in self._advised and len(self._advised) < MAX_ADVISED:
            self._advised.add(key)
            about = {"reason": result.skipped, "seen": result.seen[: advice.MAX_SHOWN]}
            remedy = {
                "advice": advice.advice_for(result.skipped),
                "profile": advice.profile_for(result),
            }
            log.info("searches like this are not rescored", extra=about | remedy)

    def _record(self, method: str, status: int, results: Sequence[Result], seconds: float) -> None:
        self.metrics.count("requests", f"{min(status // 100, 5)}xx")
        self.metrics.observe("request_seconds", "search" if results else "other", seconds)
        for result in results:
            self.metrics.record(result)
            if result.seen or result.skipped == "old_engine":
                self._advise_once(result)
            # A rewrite that fails along with the client's own request is no news.
            if result.skipped in _WORTH_A_WARNING and status == 200:
                log.warning("search not rescored", extra={"reason": result.skipped})
        if log.isEnabledFor(logging.DEBUG):
            fields = {
                "method": method,
                "status": status,
                "ms": round(seconds * 1000, 2),
                "searches": [result.skipped or "rescored" for result in results],
                "query": [result.question for result in results],
            }
            log.debug("request", extra=fields)


def _mark(skipped: Reason | None) -> dict[str, str]:
    return {"X-Sensebridge": f"skipped; reason={skipped}" if skipped else "rescored"}
