"""The one flow that the proxy, the console and `eval` all run: plan, fetch, rank, page.

    async with Upstream(settings) as upstream:
        searcher = Searcher(settings, upstream)
        request = Request.json("/films/_search", {"query": {"match": {"title": "儿童电影"}}})
        outcome = await searcher.search(request, Options(mode="paper"))

`flow` is the life of one search, and does no I/O: it yields the searches that it needs. `searcher`
sends them, alone or gathered into an `_msearch`, through any `Transport`.
"""

from bridge.protocol.messages import Request, Response
from bridge.search.options import Options
from bridge.search.outcome import Outcome, Result
from bridge.search.searcher import Searcher
from bridge.search.transport import Transport, UpstreamError
from bridge.search.upstream import Upstream

__all__ = [
    "Options",
    "Outcome",
    "Request",
    "Response",
    "Result",
    "Searcher",
    "Transport",
    "Upstream",
    "UpstreamError",
]
