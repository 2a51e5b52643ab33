"""The console: a page for trying, explaining and judging searches, and the API behind it.

    assets      the page's files, under a strict content security policy
    trust       who may call the API, and which of their headers reach the cluster
    calls       what the page sends, checked
    api         the handlers
    comparison  one search through the proxy's own flow, with both orders and the explanation
    listing     a search's hits as rows to show
    scores      the parts of a hit's score
    overview    many queries at once, measured as `eval` does
    answer      the cluster's response as text, with the place of an error
    transfer    judgement files, read and written in a process of their own
    profiles    the settings in effect, as the page's controls show them

The server keeps nothing. Judgements and history stay in the browser.
"""

from aiohttp import web

from bridge.console.api import Api
from bridge.console.assets import asset_routes
from bridge.search import Searcher

__all__ = ["console_routes"]


def console_routes(searcher: Searcher, prefix: str) -> list[web.RouteDef]:
    """The page at `prefix/`, and its API under `prefix/api/`."""
    return asset_routes(prefix) + Api(searcher).routes(f"{prefix}/api")
