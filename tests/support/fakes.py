"""Stand-ins for what a real cluster or ranker cannot be made to do on demand."""

import asyncio
import contextlib
import http.server
import json
import threading
from dataclasses import dataclass
from email.message import Message

import uvloop
from aiohttp import web

from bridge.config import Settings
from bridge.proxy.app import create_app
from bridge.proxy.metrics import Metrics
from bridge.proxy.worker import make_runner
from bridge.ranking.results import Ranking
from bridge.search import Searcher, Upstream

SEARCH = {"query": {"match": {"title": "red apple"}}}


class Reverser:
    """A ranker that turns the window upside down. `before` runs at the start of each ranking."""

    def __init__(self, before=lambda question: None, expansions=()):
        self._before, self._expansions = before, tuple(expansions)

    def parse(self, query, mode):
        return query

    def broaden(self, question, expansions):
        return expansions

    def shortlist(self, question, hits, weights, tokens):
        self._before(question)
        positions = list(range(len(hits)))
        scores = list(map(float, positions))
        return Ranking(positions[::-1], scores, "en", self._expansions, {}, {}), None


@contextlib.contextmanager
def proxy_thread(*upstream, rescorer=None, **settings):
    """The proxy's application in this process, which starts at once. Yields its URL."""
    settings = Settings(upstream=upstream, console=False, **settings)
    metrics = Metrics()
    metrics.add_profiles(settings.profiles)
    transport = Upstream(settings, lambda fault: metrics.count("upstream_faults", fault))
    searcher = Searcher(settings, transport, {(): rescorer or Reverser()})
    loop = uvloop.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def start():
        runner = make_runner(create_app(searcher, transport, metrics))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    try:
        runner = asyncio.run_coroutine_threadsafe(start(), loop).result()
        try:
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def window(count=100, total=None, **members):
    """The engine's answer to a search."""
    hits = [
        {"_index": "films", "_id": str(n), "_score": 200.0 - n, "_source": {"title": f"apple {n}"}}
        for n in range(count)
    ]
    total = {"value": count if total is None else total, "relation": "eq"}
    return {
        "took": 1,
        "timed_out": False,
        "_shards": {"total": 1, "successful": 1, "failed": 0},
        "hits": {"total": total, "max_score": 200.0, "hits": hits},
        **members,
    }


@dataclass
class Seen:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def is_rewritten(self):
        return "preference=" in self.target


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._handle
        raise AttributeError(name)

    def _handle(self):
        # `path` has had its leading slashes merged.
        target = self.requestline.split(" ")[1]
        self.seen = Seen(self.command, target, self.headers, b"")
        self.server.seen.append(self.seen)
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                self.seen.body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            self.seen.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.script(self)

    def reply(self, body, status=200, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (("Content-Type", "application/json"), *headers):
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def hang_up(self, after=b""):
        self.wfile.write(after)
        self.close_connection = True

    def log_message(self, *_):
        pass


class FakeCluster(http.server.ThreadingHTTPServer):
    """Records each request in `seen`, and lets `script` answer it."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self, script=lambda call: call.reply(window()), tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.script, self.seen = script, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The proxy hangs up on purpose in several tests."""


@contextlib.contextmanager
def proxied(script=lambda call: call.reply(window()), **options):
    """A fake cluster, and the URL of a proxy in front of it."""
    with FakeCluster(script) as cluster, proxy_thread(cluster.url, **options) as url:
        yield cluster, url
