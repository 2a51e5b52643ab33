"""One judged query through the proxy's own flow, alike for `eval` and for the console."""

from collections.abc import Callable
from urllib.parse import quote

import msgspec
from msgspec import structs

from bridge.config import Profile
from bridge.errors import SensebridgeError
from bridge.evaluation.templates import fill
from bridge.protocol.messages import Json
from bridge.protocol.refusals import blame, member, parse
from bridge.search import Options, Outcome, Request, Searcher

DEPTH = 100


class Identified(msgspec.Struct):
    id: str = msgspec.field(name="_id")


class _Hits(msgspec.Struct):
    hits: list[Identified]


class _Shards(msgspec.Struct):
    failed: int = 0


class _Answer(msgspec.Struct):
    hits: _Hits
    timed_out: bool = False
    shards: _Shards = msgspec.field(name="_shards", default_factory=_Shards)


def search_path(index: str) -> str:
    return f"/{quote(index, safe=',*:')}/_search"


def first_pages(template: Json, query: str, whole: bool) -> Json:
    """The client's first page, or if `whole` all of its pages down to `DEPTH`."""
    body: Json = fill(template, query) | {"from": 0}
    return body | {"size": DEPTH} if whole else body


async def search_whole(
    searcher: Searcher,
    request: Callable[[bool], Request],
    options: Options,
    profile: Profile,
    background: bool = False,
) -> Outcome:
    """The order that a client gets by paging. `request` is given `whole`."""
    if (options.widen or profile.widen) == "sparse" and options.mode != "off":
        # Whether a search finds too little depends on the client's page, not on ours.
        first = await searcher.search(request(False), options, background=background)
        if first.skipped == "overloaded":
            return first
        options = structs.replace(options, widen="always" if first.result.widened else "never")
    return await searcher.search(request(True), options, background=background)


def found_ids(outcome: Outcome, query: str) -> list[str]:
    response = outcome.response
    if response.status != 200:
        cause, _ = blame(member(parse(response), "error"))
        cause = cause or response.body[:300].decode(errors="replace")
        raise SensebridgeError(f"The cluster answered {response.status} to {query!r}: {cause}")
    try:
        answer = msgspec.json.decode(response.body, type=_Answer)
    except msgspec.DecodeError as error:
        raise SensebridgeError(
            f"The answer to {query!r} holds no hits with ids: {error}."
        ) from error
    if answer.timed_out or answer.shards.failed:
        raise SensebridgeError(f"The cluster gave only partial results for {query!r}. Try again.")
    return [hit.id for hit in answer.hits.hits]
