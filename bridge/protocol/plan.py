"""Decide whether a search is rescored, and with which hits and fields."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from bridge.config import WHOLE_LIST_RULES, Profile, Rule, fits
from bridge.protocol import shape
from bridge.protocol.field_names import USUAL_BODIES, USUAL_TITLES, FieldRole, role_of
from bridge.protocol.fields import Names
from bridge.protocol.messages import Json, Search, Skip
from bridge.protocol.probes import Probe, make_probes
from bridge.protocol.rules import Level, find_levels
from bridge.protocol.scoring import as_list
from bridge.protocol.text import source_keys
from bridge.protocol.text_query import TextQuery, find_text_query, within

NAMED_SCORES = "include_named_queries_score"
DEFAULT_SIZE = 10
SOURCE_PARAMS = (
    "_source",
    "_source_includes",
    "_source_excludes",
    "_source_include",
    "_source_exclude",
)

_RULE_KEYS: dict[str, Rule] = {
    "rescore": "rescore",
    "knn": "knn",
    "retriever": "retriever",
    "rank": "rank",
    "sub_searches": "rank",
    "indices_boost": "indices_boost",
    "ext": "search_pipeline",
}
_BY_SCORE: tuple[str | Json, ...] = (
    "_score",
    "_score:desc",
    {"_score": "desc"},
    {"_score": {}},
    {"_score": {"order": "desc"}},
)
# The URL parameters that the engine turns into a `query_string` query when `q` is given.
Q_OPTIONS = {
    "q": "query",
    "df": "default_field",
    "default_operator": "default_operator",
    "analyzer": "analyzer",
    "analyze_wildcard": "analyze_wildcard",
    "lenient": "lenient",
}


@dataclass(frozen=True, slots=True)
class Plan:
    search: Search
    """The client's search, held to one set of replicas."""
    profile: Profile
    query: Json
    """The query in effect, which `?q=` may have replaced."""
    text_query: TextQuery
    start: int
    size: int
    fetch_size: int
    """To the end of the window or of a page that straddles it, and at least a page's worth."""
    cursor: Sequence[Any] | None
    """`search_after`, which stands in for `start` until the order is known."""
    text_fields: Names
    """Those to read, besides any that `patterns` finds."""
    patterns: Names
    from_source: bool
    """Whether the text is read from `_source`, and not asked for through `fields`."""
    added_fields: Names
    must_be_lean: bool
    """Whether the text cannot come along with what the client asks for."""
    can_be_lean: bool
    levels: Level | None
    """Where more than the text scores, the levels of the query that are named."""
    probes: Mapping[str, Probe]
    adds_sort: bool
    """Whether sort values are asked for. They show each score before any pipeline changed it."""
    added_paths: Names
    """What `filter_path` has to let through besides."""
    filtered: bool
    pretty: bool
    widened: Mapping[int, Json] = field(default_factory=dict)
    """What stands in place of some nodes of `query`, by their `id`."""

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def is_beyond(self) -> bool:
        return self.start >= self.profile.window

    @property
    def wants_named_scores(self) -> bool:
        """Whether the client itself does."""
        return self.search.params.get(NAMED_SCORES, "false") != "false"


def plan_search(
    search: Search,
    profile: Profile,
    *,
    words_of: Callable[[str], Sequence[str]] = str.split,
    needs_index: bool = False,
    scores_names: bool = True,
) -> Plan:
    """Raises `Skip` for a search to relay.

    `words_of` splits the question, and `needs_index` is for knowing each hit's index.
    `scores_names` says whether the engine reports the scores of named queries.
    """
    params, body = search.params, search.body
    sorts = _score_order(search)
    start, size = _count(search, "from", 0), _count(search, "size", DEFAULT_SIZE)
    cursor = _cursor(search, sorts, start)
    if size == 0:
        raise Skip("size_zero")
    if "_none_" in _listed(search, "stored_fields"):
        raise Skip("stored_fields_none")

    query = body.get("query", {})
    if "q" in params:
        query = {
            "query_string": {new: params[old] for old, new in Q_OPTIONS.items() if old in params}
        }
    if (rules := _rules(search)) & WHOLE_LIST_RULES - profile.allow:
        raise Skip("custom_ranking", sorted(rules))
    text_query = find_text_query(query, profile)
    if not (rules := rules | text_query.rules) <= profile.allow:
        raise Skip("custom_ranking", sorted(rules))
    words = words_of(text_query.text)
    # A ranking of the whole list is taken as it is, and may depend on every detail of the search.
    is_ours = rules.isdisjoint(WHOLE_LIST_RULES)
    levels = find_levels(text_query, "indices_boost" in rules) if is_ours else None
    is_dfs = {**(search.outer or {}), **params}.get("search_type") == "dfs_query_then_fetch"
    if levels and is_dfs and any(clause.blends_terms for clause in text_query.clauses):
        # The shards then share one statistic for a term, and the query's very shape decides whose.
        raise Skip("custom_ranking")
    if levels and not scores_names:
        if rules:
            raise Skip("old_engine")
        levels = None  # with no boost, another clause is no more a rule than a second word is
    probes = make_probes(text_query, words) if is_ours else {}
    # In a point in time, Elasticsearch adds a tie-breaker to any sort, and so has sort values.
    adds_sort = is_ours and len(sorts) < 2 and not (sorts and "pit" in body)

    fields, patterns = _fields_to_read(text_query, profile)
    from_source = _has_whole_source(search)
    added, clash = ((), False) if from_source else _fields_to_add(search, fields)
    if patterns and not from_source:
        # Only the source shows which fields a wildcard stands for.
        added, clash, from_source = (), True, True
    # The levels' names would show in an explanation.
    clash = clash or bool(levels and wants_explanations(search))
    url = params if search.outer is None else search.outer
    filtered = bool(url.get("filter_path"))
    borrowed = {
        "_index": needs_index or bool(levels),
        "_id": bool(levels),
        "matched_queries": bool(levels or probes),
        "sort": adds_sort or len(sorts) > 1,
    }
    keys = [key for key, is_needed in borrowed.items() if is_needed]
    paths = _paths_to_add(search, fields, bool(patterns), from_source, keys) if filtered else ()
    # `filter_path` may hide the ids, and a ranking of the client's may depend on the set of hits.
    can_be_lean = not filtered and rules.isdisjoint(WHOLE_LIST_RULES - {"rescore", "wrapper"})
    if clash and not can_be_lean:
        raise Skip("filter_path" if filtered else "no_readable_text")
    if profile.preference and "preference" not in params and "pit" not in body:
        # Replicas break ties differently, so every page of one query must reach the same ones.
        digest = hashlib.blake2b(msgspec.json.encode(text_query.text), digest_size=8).hexdigest()
        search = replace(search, params={**params, "preference": digest})
    window = profile.window
    return Plan(
        search=search,
        profile=profile,
        query=query,
        text_query=text_query,
        start=start,
        size=size,
        fetch_size=window + size if cursor else max(window, size + start * (start < window)),
        cursor=cursor,
        text_fields=fields,
        patterns=patterns,
        from_source=from_source,
        added_fields=added,
        must_be_lean=clash,
        can_be_lean=can_be_lean,
        levels=levels,
        probes=probes,
        adds_sort=adds_sort,
        added_paths=paths,
        filtered=filtered,
        pretty=url.get("pretty", "false") != "false",
    )


def wants_explanations(search: Search) -> bool:
    return search.params.get("explain", search.body.get("explain", False)) not in (False, "false")


def _score_order(search: Search) -> list[Any]:
    """The sort, which has to start with the score. Tie-breakers may follow."""
    if "scroll" in search.params:
        raise Skip("scroll")
    sorts = _listed(search, "sort")
    # One object can hold several keys, in order.
    if len(sorts) == 1 and isinstance(sorts[0], dict):
        sorts = [{key: value} for key, value in sorts[0].items()]
    if sorts and sorts[0] not in _BY_SCORE:
        raise Skip("sort")
    return sorts


def _cursor(search: Search, sorts: Sequence[Any], start: int) -> Sequence[Any] | None:
    """Only one that the engine would take, as it never sees this one."""
    body = search.body
    if "search_after" not in body:
        return None
    cursor = body["search_after"]
    lengths = (len(sorts), len(sorts) + ("pit" in body))
    if not isinstance(cursor, list) or len(cursor) not in lengths or len(cursor) < 2 or start:
        raise Skip("search_after")
    if "collapse" in body or not re.fullmatch(r"\d{1,40}(\.\d*)?([eE][-+]?\d\d?)?", str(cursor[0])):
        raise Skip("search_after")
    return cursor


def _fields_to_read(text_query: TextQuery, profile: Profile) -> tuple[Names, Names]:
    """The fields that may hold a title or a body, and the wildcards that may stand for more."""
    fields = [*filter(None, [profile.title]), *text_query.searched, *(profile.body or ())]
    if profile.title and profile.body is not None:
        fields = [n for n in fields if within(n, profile.title) or n in profile.body]
        return tuple(dict.fromkeys(fields)), ()
    if not profile.title and max(map(role_of, text_query.searched), default=0) < FieldRole.TITLE:
        fields += USUAL_TITLES  # a search of the bodies alone still has titles to go by
    if profile.title or profile.body is not None:
        # With a profile, a wildcard is no reason to fetch the whole source.
        usual = (*USUAL_TITLES, *USUAL_BODIES)
        fields += [n for n in usual if any(fits(pattern, n) for pattern in text_query.patterns)]
        return tuple(dict.fromkeys(fields)), ()
    return tuple(dict.fromkeys(fields)), text_query.patterns


def _listed(search: Search, name: str) -> list[Any]:
    """The values of an option that the body and the URL can both give."""
    in_url = search.params.get(name)
    return as_list(search.body.get(name)) + (in_url.split(",") if in_url else [])


def _count(search: Search, name: str, default: int) -> int:
    """`from` or `size`. The URL wins, but the engine checks the body's value all the same."""
    value = search.body.get(name, default)
    in_url = search.params.get(name)
    try:
        number = float(value) if _is_decimal(str(value).replace(".", "", 1)) else -1
    except (ValueError, OverflowError):
        number = -1
    if not 0 <= number < 2**31 or not (in_url is None or _is_decimal(in_url, 9)):
        raise Skip("unreadable_request")
    return int(number if in_url is None else in_url)


def _is_decimal(text: str, max_digits: int = 20) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= max_digits


def _rules(search: Search) -> set[Rule]:
    rules = {rule for key, rule in _RULE_KEYS.items() if search.body.get(key)}
    pipelines = (search.params.get("search_pipeline"), search.body.get("search_pipeline"))
    if any(pipeline not in (None, "_none") for pipeline in pipelines):
        rules.add("search_pipeline")
    return rules


def _has_whole_source(search: Search) -> bool:
    params, body = search.params, search.body
    if in_url := {name: params[name] for name in SOURCE_PARAMS if name in params}:
        return in_url == {"_source": "true"}
    if "_source" in body:
        return body["_source"] is True
    # Asking for either of these turns the default off.
    return not ("stored_fields" in params or "stored_fields" in body or "script_fields" in body)


def _fields_to_add(search: Search, wanted: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """The fields that the client's own `fields` lacks, and whether adding them would show."""
    body = search.body
    own = body.get("fields", [])
    if not isinstance(own, list):
        raise Skip("unreadable_request")
    plain = [entry for entry in own if isinstance(entry, str)]
    others = [entry for entry in own if not isinstance(entry, str)]
    others += _listed(search, "docvalue_fields") + _listed(search, "stored_fields")
    others += as_list(body.get("collapse"))
    if isinstance(body.get("script_fields"), dict):
        others += body["script_fields"]
    patterns = [str(entry.get("field") if isinstance(entry, dict) else entry) for entry in others]
    added = tuple(name for name in wanted if not any(fits(pattern, name) for pattern in plain))
    # A dotted field can come back under its parent, mixed with what the client wants from there.
    parents = {name.partition(".")[0] for name in added if "." in name}
    shared = any(fits(pattern.partition(".")[0], name) for pattern in plain for name in parents)
    keys = source_keys(wanted)
    return added, shared or any(fits(pattern, key) for pattern in patterns for key in keys)


def _paths_to_add(
    search: Search, fields: Names, whole_source: bool, from_source: bool, borrowed: Sequence[str]
) -> Names:
    # A sub-field's text sits at its parent in `_source`, and under its full name in `fields`.
    texts = [f"_source.{name.partition('.')[0]}" for name in fields] if from_source else ["fields"]
    needed = [f"hits.hits.{path}" for path in ("_score", *texts, *["_source"] * whole_source)]
    url = search.outer or search.params
    as_int = url.get("rest_total_hits_as_int", "false") != "false"
    prefix = "" if search.outer is None else "responses."
    wanted = [f"hits.hits.{key}" for key in borrowed]
    paths = shape.missing_checks(url["filter_path"], needed, as_int, prefix, wanted)
    # An item with rules goes as a search of its own, to which the filter would not apply.
    if prefix and (paths or "_id" in borrowed):
        raise Skip("filter_path")
    return paths
