"""The searches that a plan sends in place of the client's.

The full fetch is one search: the client's, from 0 to the end of the window. The lean fetch is two,
for windows that are costly to render: the window with nothing but its text, then the page as the
client asked for it. Both read the same text, so they give the same order.
"""

from collections.abc import Iterable, Sequence

from bridge.protocol.messages import Search
from bridge.protocol.plan import SOURCE_PARAMS, Plan
from bridge.protocol.text import source_keys

_PER_HIT = (
    *SOURCE_PARAMS,
    "highlight",
    "explain",
    "fields",
    "docvalue_fields",
    "script_fields",
    "stored_fields",
)
_PER_SEARCH = ("aggs", "aggregations", "suggest", "profile")


def full_window(plan: Plan) -> Search:
    search = plan.search
    params, body = dict(search.params), dict(search.body)
    if plan.added_fields:
        body["fields"] = [*body.get("fields", ()), *plan.added_fields]
    if plan.added_paths:
        params["filter_path"] = ",".join([params["filter_path"], *plan.added_paths])
    return _first(plan.fetch_size, Search(search.indices, params, body))


def lean_window(plan: Plan) -> Search:
    search = _without(plan.search, _PER_HIT)
    if plan.from_source:
        search.body["_source"] = source_keys(plan.text_fields)
    else:
        search.body.update(_source=False, fields=plan.text_fields)
    return _first(plan.fetch_size, search)


def lean_page(plan: Plan, ids: Sequence[str]) -> Search:
    """A `post_filter` leaves the query alone, and with it highlights and explanations."""
    search = _without(plan.search, _PER_SEARCH)
    own = [search.body["post_filter"]] if "post_filter" in search.body else []
    search.body["post_filter"] = {"bool": {"filter": [{"ids": {"values": ids}}, *own]}}
    # Other indices may use the same ids, so leave room.
    return _first(plan.fetch_size, search)


def renders_slowly(plan: Plan) -> bool:
    """Whether each hit costs the engine several times what its source alone would."""
    body = plan.search.body
    explain = plan.search.params.get("explain", body.get("explain", False))
    return "highlight" in body or "script_fields" in body or explain not in (False, "false")


def _without(search: Search, names: Iterable[str]) -> Search:
    params, body = dict(search.params), dict(search.body)
    for name in names:
        params.pop(name, None)
        body.pop(name, None)
    return Search(search.indices, params, body)


def _first(size: int, search: Search) -> Search:
    search = _without(search, ("from", "size"))
    if search.body:
        return Search(search.indices, search.params, search.body | {"size": size})
    # Some load balancers refuse a GET with a body, so a search without one stays so.
    return Search(search.indices, {**search.params, "size": str(size)}, {})
