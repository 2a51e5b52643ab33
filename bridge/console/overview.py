"""Many queries under the current settings. The page asks for one at a time, so it can stop."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, structs
from multidict import CIMultiDict

from bridge.config import Name, Profile
from bridge.console.comparison import preview
from bridge.console.trust import Refusal, check_allowed
from bridge.evaluation.collection import Collection
from bridge.evaluation.measures import CUTOFF, MAIN_MEASURE
from bridge.evaluation.report import Run, compare
from bridge.evaluation.searching import first_pages, found_ids, search_path, search_whole
from bridge.protocol.messages import Json
from bridge.search import Options, Request, Searcher


class Tried(Struct, frozen=True):
    """A query with its grades, and the ids on each side's first page."""

    query: Name
    grades: dict[str, float]
    engine: list[str]
    rescored: list[str]


async def first_page_ids(
    searcher: Searcher,
    index: str,
    profile: Profile,
    template: Json,
    query: str,
    options: Options,
    headers: CIMultiDict[str],
) -> Json:
    """As `eval` searches, with the mode off and then as `options` say."""

    def request(whole: bool) -> Request:
        return Request.json(search_path(index), first_pages(template, query, whole), headers)

    found: Json = {}
    for side, own in (("engine", structs.replace(options, mode="off")), ("rescored", options)):
        outcome = await search_whole(searcher, request, own, profile, background=True)
        if outcome.skipped == "shadow":
            own = preview(searcher.settings, outcome, [index], own)
            outcome = await search_whole(searcher, request, own, profile, background=True)
        check_allowed(outcome.response)
        if "overloaded" in (outcome.skipped, outcome.fallback) or outcome.response.status == 429:
            raise Refusal(429, "busy", "Live searches have the worker or the cluster.")
        found[side] = list(dict.fromkeys(found_ids(outcome, query)))[:CUTOFF]
    return found | {"skipped": outcome.skipped, "fallback": outcome.fallback}


def measure(tried: Sequence[Tried]) -> Mapping[str, Any]:
    """`eval`'s figures, for queries that each have a relevant document."""
    grades = {row.query: row.grades for row in tried}
    collection = Collection("", {query: query for query in grades}, grades, None)
    sides = ("engine", "rescored")
    runs = {side: Run({row.query: getattr(row, side) for row in tried}) for side in sides}
    engine, rescored = compare(collection, runs).modes.values()
    return {
        "engine": engine.measures[MAIN_MEASURE],
        "rescored": rescored.measures[MAIN_MEASURE],
        "change": rescored.changes[MAIN_MEASURE],
        "won": rescored.won,
        "lost": rescored.lost,
        "queries": [[q, engine.by_query[q], rescored.by_query[q]] for q in grades],
    }
