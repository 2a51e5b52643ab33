"""Read a request's URL the way the engine does."""

import re
from collections.abc import Mapping
from typing import Literal
from urllib.parse import quote, unquote, unquote_plus

from bridge.protocol.messages import Reason, Skip

MAX_NAMES = 256

Endpoint = Literal["_search", "_msearch"]

# No index starts with an underscore, which keeps out writes such as POST /_scripts/_search.
_INDEX = r"(?:/(?P<index>_all|[^/_][^/]*))?"
# Elasticsearch 7 takes a type after the index. With the type `_doc`, later engines write instead.
_SEARCH = re.compile(
    r"(?:/(?P<index>_all|[^/_][^/]*)(?:/(?P<type>_doc|[a-zA-Z][\w-]*))?)?/(?P<endpoint>_m?search)/*"
)
_OTHER_SEARCHES: dict[Reason, re.Pattern[str]] = {
    "scroll": re.compile(r"/_search/scroll(/.*)?"),
    "template": re.compile(_INDEX + r"/_m?search/template/*"),
    "async_search": re.compile(
        _INDEX + r"/(_async_search|(_plugins|_opendistro)/_asynchronous_search)(/.*)?"
    ),
}
_READ_BY_POST = re.compile(
    _INDEX + r"/(_m?search(/template)?|_render/template(/[^/]+)?|_count|_mget|_field_caps|_analyze"
    r"|_explain/[^/]+|_validate/query|_m?termvectors(/[^/]+)?|_rank_eval|_search_shards"
    r"|_terms_enum)/*|/_ingest/pipeline(/[^/]+)?/_simulate|/_cluster/allocation/explain"
)
_SNIFF = re.compile(r"/_nodes(/_all)?/http/*")
_SEPARATOR = re.compile("[&;]")


def endpoint(method: str, path: str, *, typed: bool = False) -> Endpoint | None:
    """Which endpoint that can be rescored this is, if any, on an engine that is `typed` or not."""
    match = _SEARCH.fullmatch(path) if method in ("GET", "POST") else None
    if not match or (match["type"] == "_doc" and not typed):
        return None
    return "_search" if match["endpoint"] == "_search" else "_msearch"


def other_search(method: str, path: str) -> Reason | None:
    """Why this search is never rescored, or None if it is no search."""
    if method not in ("GET", "POST") or "search" not in path:
        return None
    return next((why for why, route in _OTHER_SEARCHES.items() if route.fullmatch(path)), None)


def is_repeatable(method: str, path: str) -> bool:
    """Whether sending the request twice is harmless. A scroll is not: it would skip a batch."""
    if method == "POST":
        return bool(endpoint(method, path) or _READ_BY_POST.fullmatch(path))
    return method in ("GET", "HEAD") and not _OTHER_SEARCHES["scroll"].fullmatch(path)


def is_sniffing(method: str, path: str) -> bool:
    return method == "GET" and bool(_SNIFF.fullmatch(path))


def indices(path: str, params: Mapping[str, str]) -> tuple[str, ...]:
    """The index names in a search's URL, as written."""
    match = _SEARCH.fullmatch(path)
    return split_names(unquote(match["index"]) if match and match["index"] else params.get("index"))


def split_names(names: str | None) -> tuple[str, ...]:
    if names and names.count(",") >= MAX_NAMES:
        raise Skip("request_too_large")
    return tuple("*" if name == "_all" else name for name in (names or "*").split(","))


def parameters(query: str) -> dict[str, str]:
    """Of two parameters with one name, the last counts."""
    return dict(_parameter(piece) for piece in _SEPARATOR.split(query) if piece)


def with_parameters(query: str, params: Mapping[str, str]) -> str:
    """A query string that says `params`. Unchanged parameters keep their bytes from `query`."""
    before = parameters(query)
    same = {name for name, value in before.items() if params.get(name) == value}
    kept = [piece for piece in _SEPARATOR.split(query) if piece and _parameter(piece)[0] in same]
    added = [f"{name}={quote(value, ',*')}" for name, value in params.items() if name not in same]
    return "&".join(kept + added)


def _parameter(piece: str) -> tuple[str, str]:
    name, _, value = piece.lstrip("=").partition("=")
    return unquote_plus(name), unquote_plus(value)
