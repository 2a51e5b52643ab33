"""A small index in the real cluster, proxies in front of it, and a headless Chromium."""

import asyncio
import base64
import json
import os
import shutil
import threading
import uuid
from urllib.parse import urlencode

import aiohttp
import pytest
import urllib3
from aiohttp import web

from bridge.config import Settings
from bridge.proxy.app import create_app
from bridge.proxy.metrics import Metrics
from bridge.search import Searcher, Upstream
from index_mappings import index_body
from tests.support.catalogue import temporary_index

PATIENCE_SECONDS = int(os.environ.get("SENSEBRIDGE_TEST_PATIENCE", 60))
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DOCUMENTS = {
    "tickets": ("电影院有哪些儿童票优惠，儿童有哪些免票条件", "身高不足一米三的儿童可以免票。"),
    "medicine": ("儿童感冒药有哪些", "儿童用药要按体重计算剂量。"),
    "films": ("儿童电影", "为少年儿童拍摄的影片。"),
    "festival": ("🎬 兒童電影節", "今年放映四十部影片。"),
    "synonyms": ("小孩看的影片", "适合儿童。"),
    "costs": ("Car repair costs", "What a garage charges."),
    "bicycle": ("Bicycle repair: repair a chain, repair a tyre", "Repair it at home."),
    "automobile": ("Automobile repair", "Most automobile faults are easy."),
    "motorcar": ("Motorcar maintenance", "Servicing an automobile."),
    "=007": ('<img src=x onerror="document.title=1"> <b>markup</b>', "<script>alert(1)</script>"),
    "odd": (None, "untitled \ud800 oddity"),
}


@pytest.fixture(scope="session")
def index(cluster_url):
    name = f"console-test-{uuid.uuid4().hex[:8]}"
    lines = "".join(
        json.dumps({"index": {"_id": id}})
        + "\n"
        + json.dumps({"title": title, "text": text})
        + "\n"
        for id, (title, text) in DOCUMENTS.items()
    )
    url = f"{cluster_url}/{name}"
    assert urllib3.request("PUT", url, json=index_body(), timeout=PATIENCE_SECONDS).status == 200
    try:
        loaded = urllib3.request(
            "POST",
            f"{url}/_bulk?refresh=true",
            body=lines,
            headers={"Content-Type": "application/json"},
            timeout=PATIENCE_SECONDS,
        )
        assert not loaded.json()["errors"]
        yield name
    finally:
        urllib3.request("DELETE", url, timeout=PATIENCE_SECONDS)


PRODUCTS = {
    "drill": ("Cordless drill", "A drill with two batteries.", "Power tools for the home", 1),
    "bits": ("Drill bit set for any drill", "Bits for wood.", "Things that fit a drill", 0),
    "press": ("Bench drill press", "A heavy drill for the workshop.", "Floor machines", 1),
    "saw": ("Hand saw", "It needs no drill and no battery.", "Simple hand tools", 1),
}


@pytest.fixture(scope="session")
def shop(cluster_url):
    """An index that Sensebridge did not make, with names of its own."""
    names = ("name", "description", "blurb", "stock")
    rows = ((id, dict(zip(names, values, strict=True))) for id, values in PRODUCTS.items())
    with temporary_index(cluster_url, rows, {}) as name:
        yield name


@pytest.fixture(scope="module")
def host():
    """Serve applications on loopback from another thread, since Playwright blocks this one."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    runners = []

    async def start(app):
        runners.append(runner := web.AppRunner(app, auto_decompress=False, shutdown_timeout=1))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"

    yield lambda app: asyncio.run_coroutine_threadsafe(start(app), loop).result()
    for runner in reversed(runners):
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture(scope="module")
def start_proxy(host, cluster_url, rescorer):
    rescorer.warm()

    def start(upstream=cluster_url, **given):
        # A busy test machine must not look like overload.
        settings = Settings(upstream=(upstream,), max_backlog=600, **given)
        transport = Upstream(settings)
        searcher = Searcher(settings, transport, {(): rescorer})
        return host(create_app(searcher, transport, Metrics(rows=1)))

    return start


@pytest.fixture(scope="module")
def proxy(start_proxy):
    return start_proxy()


class Front:
    """Stands before the cluster as its security plugin would, and notes each request's headers."""

    user, password = "编辑", "pass: 'wörd'"
    authorization = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

    def __init__(self, cluster_url):
        self.cluster_url, self.seen, self.forbidden = cluster_url, [], ()
        self.is_open, self.delay, self.faults = False, 0, {}
        """`faults` maps a part of a path to "hang", "cut", or the status of a gateway's page."""

    async def handle(self, request):
        self.seen.append(request.headers)
        fault = next((how for part, how in self.faults.items() if part in request.path), None)
        await asyncio.sleep(self.delay)
        while fault == "hang" and "hang" in self.faults.values():
            await asyncio.sleep(0.02)
        is_known = request.headers.get("Authorization") in (self.authorization, "ApiKey key")
        if isinstance(fault, int) and not (fault == 403 and is_known):
            return web.Response(status=fault, text="<h1>No</h1>", content_type="text/html")
        if not (is_known or self.is_open):
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="cluster"'})
        if request.path.startswith(self.forbidden):
            return web.json_response({"error": {"reason": "no permissions"}}, status=403)
        url, headers = self.cluster_url + request.raw_path, {"Content-Type": "application/json"}
        data = await request.read() or None
        async with aiohttp.request(request.method, url, data=data, headers=headers) as answer:
            body = await answer.read()
        if fault == "cut":
            request.transport.abort()
        return web.Response(status=answer.status, body=body, content_type="application/json")


@pytest.fixture
def front(host, start_proxy, cluster_url):
    front = Front(cluster_url)
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", front.handle)
    front.proxy = start_proxy(host(app))
    yield front
    front.faults = {}


@pytest.fixture
def flaky(front):
    """The same with no password, to be made slow, hung or cut."""
    front.is_open = True
    return front


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright is running, no asyncio test can run in this thread."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("The console's browser tests need Chromium, and there is none on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def context(browser):
    """A fresh profile. A script error or a breach of the security policy fails the test."""
    context = browser.new_context(locale="en-GB", permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    problems = []

    def note(message):
        # The browser also logs each status of 400 and above, and those are answers.
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    context.on("console", note)
    context.on("weberror", lambda error: problems.append(error.error.stack))
    yield context
    context.close()
    assert problems == []


@pytest.fixture
def visit(context, proxy, index):
    """Open a new tab on a link with these values."""

    def visit(at=proxy, **link):
        page = context.new_page()
        page.goto(f"{at}/_sensebridge/#{urlencode({'index': index} | link)}")
        page.wait_for_selector("header.top")
        return page

    return visit
