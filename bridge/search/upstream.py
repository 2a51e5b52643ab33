"""The cluster over HTTP: TLS, several nodes, and when a request may be sent again."""

import asyncio
import contextlib
import logging
import re
import socket
import ssl
import time
import zlib
from collections import deque
from collections.abc import AsyncIterable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
from yarl import URL

from bridge.config import Settings
from bridge.errors import SensebridgeError
from bridge.protocol import route
from bridge.protocol.headers import MAX_HEADER_BYTES, MAX_HEADERS, for_client, for_cluster
from bridge.protocol.messages import Request, Response, Skip
from bridge.search.transport import UpstreamError

log = logging.getLogger(__name__)

REST_SECONDS = 5.0
"""How long a node that failed is tried only after the others."""
_AUTO_HEADERS = ("Accept", "Accept-Encoding", "User-Agent", "Content-Type")
# A node that is shutting down still answers for a moment, with errors that another would not give.
_TRY_ANOTHER = (429, 500, 502, 503)
_FAILURE_BYTES = 1024
_NODE_GONE = re.compile(rb"node_(closed|disconnected|not_connected)_exception|transport_exception")

_on_sent: ContextVar[Callable[[], None] | None] = ContextVar("on_sent", default=None)


class _Response(aiohttp.ClientResponse):
    async def start(self, connection: Any) -> aiohttp.ClientResponse:
        # aiohttp writes a body in the loop's next turn, and uvloop flushes at the end of that
        # turn. Anything slow that ran sooner would hold the request back.
        if sent := _on_sent.get():
            loop = asyncio.get_running_loop()
            loop.call_soon(loop.call_soon, sent)
        return await super().start(connection)


@dataclass(slots=True)
class _Node:
    url: URL
    rests_until: float = 0.0


@dataclass(frozen=True, slots=True)
class Reply:
    """The start of an answer. Whoever gets one with a `rest` has to close that."""

    response: Response
    rest: aiohttp.ClientResponse | None
    """Where more of the body can be read, if `response` does not hold it all."""


class Upstream:
    """A `Transport` to `settings.upstream`. Use it as an async context manager."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._nodes = [_Node(URL(url)) for url in settings.upstream]
        self._tls = _tls_context(settings)
        self._turn = 0

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, socket_factory=_socket),
            # Nothing but a search has a time limit: a bulk, a reindex or a snapshot takes its time.
            timeout=aiohttp.ClientTimeout(total=None, connect=self._settings.connect_timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            response_class=_Response,
            auto_decompress=False,
            skip_auto_headers=_AUTO_HEADERS,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )
        # aiohttp would send a PUT or a DELETE again after a lost connection, with no public switch.
        self._session._retry_connection = False
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def send(
        self, request: Request, *, limit: int | None = None, sent: Callable[[], None] | None = None
    ) -> Response:
        token = _on_sent.set(sent)
        try:
            reply = await self.open(request, limit, patient=True)
        finally:
            _on_sent.reset(token)
        if reply.rest:
            reply.rest.close()
            raise Skip("response_too_large")
        return reply.response

    async def open(
        self,
        request: Request,
        limit: int | None,
        *,
        patient: bool,
        stream: AsyncIterable[bytes] | None = None,
    ) -> Reply:
        """Send the request, with `stream` as its body if given, and read about `limit` bytes.

        Unless `patient`, a body of unknown length is left unread: it may be a live stream.
        Any request moves on to the next node if no connection can be made. Only a read is sent
        again once a node may have seen it.
        """
        path = request.target.partition("?")[0]
        repeatable = stream is None and route.is_repeatable(request.method, path)
        timeout = self._settings.search_timeout
        if timeout and not route.endpoint(request.method, path):
            timeout = None
        nodes = deque(self._in_order())
        # One node gets a second try, for a fault that may be over: it had closed an idle
        # connection, or another node left the cluster in the middle of the search.
        second_try = True
        poor_reply = None
        while True:
            node = nodes.popleft()
            try:
                async with asyncio.timeout(timeout):
                    reply = await self._exchange(node, request, limit, patient, stream)
            except (aiohttp.ClientError, TimeoutError) as cause:
                error = self._failed(node, cause)
                passing = error.reached and repeatable and not error.timed_out
                if (error.reached and not passing) or not (nodes or (passing and second_try)):
                    if poor_reply:
                        return poor_reply
                    raise error from cause
            else:
                if reply.rest or not repeatable:
                    return reply
                passing = second_try and _lost_a_node(reply.response)
                if not passing and not (nodes and reply.response.status in _TRY_ANOTHER):
                    return reply
                poor_reply = reply
            if passing and second_try:
                nodes.append(node)
                second_try = False

    def _in_order(self) -> list[_Node]:
        if len(self._nodes) == 1:
            return self._nodes
        self._turn = (self._turn + 1) % len(self._nodes)
        now = time.monotonic()
        rotated = self._nodes[self._turn :] + self._nodes[: self._turn]
        return sorted(rotated, key=lambda node: node.rests_until > now)

    async def _exchange(
        self,
        node: _Node,
        request: Request,
        limit: int | None,
        patient: bool,
        stream: AsyncIterable[bytes] | None,
    ) -> Reply:
        path, _, query = request.target.partition("?")
        # Built from parts, so that no target can name another host or be normalised.
        url = URL.build(
            scheme=node.url.scheme,
            authority=node.url.raw_authority,
            path=node.url.raw_path.rstrip("/") + path,
            query_string=query,
            encoded=True,
        )
        compat = self._settings.elastic_compat
        answer = await self._session.request(
            request.method,
            url,
            headers=for_cluster(request, streamed=stream is not None, elastic_compat=compat),
            data=stream or request.body or None,
            allow_redirects=False,
        )
        try:
            wait = patient or answer.content_length is not None
            body = await read_up_to(answer.content, limit) if wait else b""
        except BaseException:
            answer.close()
            raise
        response = Response(answer.status, for_client(answer.headers, compat), body)
        if answer.content.at_eof() and (limit is None or len(body) <= limit):
            answer.release()
            return Reply(response, None)
        return Reply(response, answer)

    def _failed(self, node: _Node, cause: Exception) -> UpstreamError:
        node.rests_until = time.monotonic() + REST_SECONDS
        timed_out = isinstance(cause, TimeoutError)
        reached = not isinstance(
            cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
        )
        # aiohttp's own messages can quote the URL, and with it the query.
        if isinstance(cause, aiohttp.ClientSSLError):
            problem = "failed the TLS handshake. Check upstream_ca and upstream_cert"
        elif not reached:
            problem = "cannot be reached. Check that it is running"
        elif timed_out:
            problem = "did not answer within search_timeout"
        else:
            problem = "closed the connection before its answer was complete"
        fields = {"node": str(node.url), "problem": problem, "cause": type(cause).__name__}
        log.warning("upstream failed", extra=fields)
        message = f"The cluster at {node.url} {problem}."
        return UpstreamError(message, timed_out=timed_out, reached=reached)


async def read_up_to(content: aiohttp.StreamReader, limit: int | None) -> bytes:
    """Read to the end, or stop at the first chunk that passes `limit` bytes."""
    chunks, size = [], 0
    while (limit is None or size <= limit) and (chunk := await content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _lost_a_node(response: Response) -> bool:
    """Whether shards failed because their node went away, so that a replica can now answer."""
    start = response.body[:_FAILURE_BYTES]
    if response.headers.get("Content-Encoding") == "gzip":
        with contextlib.suppress(zlib.error):
            start = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(start, _FAILURE_BYTES)
    return b'"failures"' in start and bool(_NODE_GONE.search(start))


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """With no read timeout, keep-alive probes are what notices a host that has vanished."""
    family, kind, protocol, _, _ = address
    connection = socket.socket(family, kind, protocol)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 15), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return connection


def _tls_context(settings: Settings) -> ssl.SSLContext:
    key = "upstream_ca"
    try:
        context = ssl.create_default_context(cafile=settings.upstream_ca)
        key = "upstream_cert"
        if settings.upstream_cert:
            context.load_cert_chain(settings.upstream_cert, settings.upstream_key, password="")
    except OSError as error:
        raise SensebridgeError(
            f"Cannot use `{key}`: {error}. Give PEM files, with a key that has no password."
        ) from error
    return context
