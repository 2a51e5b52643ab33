import contextlib

import pytest

from bridge.config import Settings
from bridge.search import Searcher, Upstream


class Recording(Upstream):
    def __init__(self, settings):
        super().__init__(settings)
        self.requests, self.responses = [], []

    async def send(self, request, **options):
        self.requests.append(request)
        self.responses.append(await super().send(request, **options))
        return self.responses[-1]


@pytest.fixture
async def make_searcher(cluster_url):
    """Searchers over the real cluster, whose transports keep what went through them."""
    async with contextlib.AsyncExitStack() as stack:

        async def make(rescorer=None, **options):
            settings = Settings(upstream=(cluster_url,), **options)
            transport = await stack.enter_async_context(Recording(settings))
            return Searcher(settings, transport, rescorer and {(): rescorer})

        yield make
