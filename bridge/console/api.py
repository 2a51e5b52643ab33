"""The console's API. Every call is a POST that answers with JSON."""

import json
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import structs
from multidict import CIMultiDict

from bridge import ranking
from bridge.config import DEFAULT_PROFILE, MAX_WINDOW, MIB, Profile
from bridge.console import overview, transfer
from bridge.console.answer import ShownAnswer, read_answer
from bridge.console.calls import (
    QueryCall,
    SearchCall,
    SendCall,
    TitlesCall,
    Typed,
    check_json,
    from_box,
)
from bridge.console.comparison import Asked, compare
from bridge.console.listing import titles_of
from bridge.console.profiles import controls
from bridge.console.trust import (
    SAFETY_HEADERS,
    Refusal,
    check_allowed,
    check_origin,
    upstream_headers,
)
from bridge.errors import SensebridgeError
from bridge.evaluation.templates import SAMPLE_SEARCH, fill, sources_in, usual_template
from bridge.protocol import route
from bridge.protocol.headers import from_caller
from bridge.protocol.messages import Json, Skip
from bridge.protocol.refusals import member, parse
from bridge.search import Options, Request, Response, Searcher, UpstreamError
from bridge.search.connections import read_up_to
from bridge.search.driver import HEAVY_REQUEST_BYTES, HEAVY_RESPONSE_BYTES
from bridge.search.options import with_options

MAX_JUDGEMENT_BYTES = 16 * MIB

T = TypeVar("T")


@dataclass(frozen=True)
class Api:
    searcher: Searcher
    converter: transfer.Converter = field(default_factory=transfer.Converter)

    def routes(self, prefix: str) -> list[web.RouteDef]:
        calls = {
            "setup": self.setup,
            "indices": self.indices,
            "search": self.search,
            "send": self.send,
            "titles": self.titles,
            "overview/query": self.try_query,
            "overview/measure": self.measure,
            "judgements/import": self.import_judgements,
            "judgements/export": self.export_judgements,
        }
        return [web.post(f"{prefix}/{name}", _guarded(call)) for name, call in calls.items()]

    async def setup(self, _: web.Request) -> Any:
        """What is the same in every installation, and so needs no credentials."""
        return {
            "signals": list(ranking.SIGNALS),
            "deep_signals": list(ranking.DEEP_SIGNALS),
            "defaults": controls(DEFAULT_PROFILE, "blend"),
            "max_window": MAX_WINDOW,
        }

    async def indices(self, incoming: web.Request) -> Any:
        """The names that the caller can see, or null if the cluster will not list them."""
        request = Request("GET", "/_resolve/index/*", self._headers(incoming))
        response = await self._send(request)
        if response.status != 403:  # whoever may not list indices may still search one
            check_allowed(response)
        if response.status != 200 or (found := parse(response)) is None:
            return {"indices": None}
        names = {
            entry["name"]
            for kind in ("indices", "aliases", "data_streams")
            for entry in member(found, kind) or ()
        }
        return {"indices": sorted(name for name in names if not name.startswith("."))}

    async def search(self, incoming: web.Request) -> Any:
        """The only call that a link makes, so it takes nothing but a `_search`."""
        call = await _read_call(incoming, SearchCall, self.searcher.settings.max_request_bytes)
        sample: Sequence[Any] = ()
        if call.request and not (call.index or call.query):
            typed = call.request
        elif call.index and call.query and not call.request:
            _, template, sample = await self._box(call, call.index, incoming)
            typed = from_box(call.index, fill(template, call.query) | {"size": call.size})
        else:
            raise Refusal(400, "bad_call", "Give either `index` and `query`, or `request`.")
        if not typed.is_search:
            raise Refusal(400, "not_a_search", f"{typed.method} {typed.path} is not a search.")
        ranking.check_weights(call.options.weights or {})
        asked = Asked(await self._request(typed, incoming), call.options, call.template, sample)
        compared = await compare(self.searcher, asked)
        if isinstance(compared, ShownAnswer):
            return {"request": typed, "answer": compared}
        return {"request": typed, **vars(compared), "question": call.query or compared.question}

    async def send(self, incoming: web.Request) -> Any:
        """Any other request of the editor's, answered as the proxy would."""
        call = await _read_call(incoming, SendCall, self.searcher.settings.max_request_bytes)
        typed = call.request
        request = await self._request(typed, incoming)
        if typed.may_write and not call.confirmed:
            raise Refusal(409, "unconfirmed", "This may change the cluster. Set `confirmed`.")
        started = time.perf_counter()
        try:
            if route.endpoint(typed.method, typed.path):
                ranking.check_weights(call.options.weights or {})
                response = (await self.searcher.search(request, call.options)).response
            else:
                response = await self._send(request)
        except (UpstreamError, Refusal) as error:
            never_left = isinstance(error, UpstreamError) and error.fault == "unreachable"
            if typed.may_write and not never_left:
                raise Refusal(502, "maybe_applied", "The write may have been applied.") from error
            raise
        check_allowed(response)
        seconds = {"fetch": time.perf_counter() - started}
        is_large = len(response.body) > HEAVY_RESPONSE_BYTES
        answer = await self.searcher.load.aside_if(is_large, lambda: read_answer(response))
        return {"request": typed, "answer": answer, "seconds": seconds, "wrote": typed.may_write}

    async def titles(self, incoming: web.Request) -> Any:
        """For judgements that came without them."""
        call = await _read_call(incoming, TitlesCall, self.searcher.settings.max_request_bytes)
        body = {"size": len(call.ids), "query": {"ids": {"values": call.ids}}}
        hits = member(await self._plain_search(call.index, body, incoming), "hits", "hits") or ()
        profile = self._profile(call.index, call.options)
        return await self.searcher.load.run(lambda: titles_of(hits, profile), heavy=True)

    async def try_query(self, incoming: web.Request) -> Any:
        call = await _read_call(incoming, QueryCall, self.searcher.settings.max_request_bytes)
        if not (call.index and call.query):
            raise Refusal(400, "bad_call", "Give `index` and `query`.")
        ranking.check_weights(call.options.weights or {})
        profile, template, _ = await self._box(call, call.index, incoming, samples=False)
        found = await overview.first_page_ids(
            self.searcher,
            call.index,
            profile,
            template,
            call.query,
            call.options,
            self._headers(incoming),
        )
        # Sent back with the next query, it spares that a sample.
        return found | {"template": json.dumps(template)}

    async def measure(self, incoming: web.Request) -> Any:
        data = await _read(incoming, MAX_JUDGEMENT_BYTES)
        kind: Any = Annotated[list[overview.Tried], msgspec.Meta(min_length=1)]
        run = self.searcher.load.run
        return await run(lambda: overview.measure(_decode(data, kind)), heavy=True, optional=True)

    async def import_judgements(self, incoming: web.Request) -> Any:
        name, encoding = incoming.query.get("name", "The file"), incoming.query.get("encoding")
        data = await _read(incoming, MAX_JUDGEMENT_BYTES)
        return await self.converter.convert(data, "import", name, *filter(None, [encoding]))

    async def export_judgements(self, incoming: web.Request) -> Any:
        return await self.converter.convert(await _read(incoming, MAX_JUDGEMENT_BYTES), "export")

    def _profile(self, index: str, options: Options) -> Profile:
        settings = self.searcher.settings
        return with_options(settings.profile_for(index), settings, options)

    async def _box(
        self, call: QueryCall, index: str, incoming: web.Request, samples: bool = True
    ) -> tuple[Profile, Json, Sequence[Any]]:
        """The search box's profile and template, and some of the index's documents."""
        profile = self._profile(index, call.options)
        if call.template:
            check_json(call.template)
            profile = structs.replace(profile, template=call.template)
        sample = []
        if samples or not profile.template:
            sample = sources_in(await self._plain_search(index, SAMPLE_SEARCH, incoming))
        return profile, usual_template(profile, sample), sample

    async def _plain_search(self, index: str, body: Json, incoming: web.Request) -> Any:
        response = await self._send(await self._request(from_box(index, body), incoming))
        check_allowed(response)
        is_large = len(response.body) > HEAVY_RESPONSE_BYTES
        return await self.searcher.load.aside_if(is_large, partial(parse, response))

    def _headers(self, incoming: web.Request) -> CIMultiDict[str]:
        trusted = self.searcher.settings.trusted_proxies
        return upstream_headers(from_caller(incoming.headers, incoming.remote, trusted))

    async def _request(self, typed: Typed, incoming: web.Request) -> Request:
        check = partial(typed.to_request, self._headers(incoming))
        return await self.searcher.load.aside_if(len(typed.body) > HEAVY_REQUEST_BYTES, check)

    async def _send(self, request: Request) -> Response:
        limit = self.searcher.settings.max_response_bytes
        response = await self.searcher.transport.send(request, limit=limit)
        if response.rest:
            response.rest.close()
            raise Refusal(502, "too_large", "The answer is larger than `max_response_bytes`.")
        return response


async def _read(incoming: web.Request, limit: int) -> bytes:
    data = await read_up_to(incoming.content, limit)
    if len(data) > limit:
        raise Refusal(413, "too_large", f"The console takes at most {limit:,} bytes here.")
    return data


async def _read_call(incoming: web.Request, kind: type[T], limit: int) -> T:
    return _decode(await _read(incoming, limit), kind)


def _decode(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(400, "bad_call", str(error)) from error


def _guarded(call: Callable[[web.Request], Awaitable[Any]]) -> Handler:
    async def handler(incoming: web.Request) -> web.Response:
        try:
            check_origin(incoming.headers)
            status, value = 200, await call(incoming)
        except (SensebridgeError, Skip) as error:
            refusal = _as_refusal(error)
            status = refusal.status
            value = {"error": {"code": refusal.code, "message": str(refusal), "line": refusal.line}}
        # `json` escapes a lone surrogate in a hit, which msgspec would refuse to write.
        if not isinstance(value, bytes):
            value = json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()
        headers = {**SAFETY_HEADERS, "Cache-Control": "no-store"}
        return web.json_response(body=value, status=status, headers=headers)

    return handler


def _as_refusal(error: SensebridgeError | Skip) -> Refusal:
    match error:
        case Refusal():
            return error
        # An UpstreamError's own message names the node, which is for the log.
        case UpstreamError(fault="timed_out"):
            return Refusal(504, "cluster_slow", "The cluster did not answer in time.")
        case UpstreamError():
            return Refusal(502, "cluster_down", "The cluster gave no complete answer.")
        case Skip(reason="overloaded"):
            return Refusal(429, "busy", "The proxy is busy.")
        case Skip():
            return Refusal(400, "bad_call", f"The search cannot be shown: {error.reason}.")
    return Refusal(400, "bad_call", str(error))
