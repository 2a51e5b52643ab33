"""Run the flow for an HTTP request, over a transport."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import bridge
from bridge import ranking
from bridge.config import DEFAULT_PROFILE, Settings
from bridge.errors import SensebridgeError
from bridge.protocol import codec, envelope, route
from bridge.protocol.envelope import Envelope, Item
from bridge.protocol.messages import Reason, Request, Response, Search, Skip
from bridge.protocol.plan import plan_search
from bridge.protocol.window import splice, unmask
from bridge.ranking.results import MAX_QUERY_CHARS
from bridge.search.bulky import BulkyIndices
from bridge.search.flow import Flow
from bridge.search.load import Load
from bridge.search.options import Options, choose_profile, read_options
from bridge.search.outcome import Outcome, Result
from bridge.search.transport import Transport, UpstreamError

if TYPE_CHECKING:
    from bridge import Rescorer

log = logging.getLogger(__name__)

MAX_ITEMS = 1000

Rescorers = Mapping[tuple[Path, ...], "Rescorer"]
"""A rescorer for each list of synonym files that a profile names."""


def make_rescorers(settings: Settings) -> Rescorers:
    """Also checks each profile's weights, which only ranking can."""
    for number, profile in enumerate(settings.profiles):
        try:
            ranking.check_weights(profile.weights)
        except SensebridgeError as error:
            raise SensebridgeError(f"`profiles[{number}].weights`: {error}") from error
    lists = {profile.synonyms for profile in (DEFAULT_PROFILE, *settings.profiles)}
    return {synonyms: bridge.Rescorer(synonyms) for synonyms in lists}


class Searcher:
    def __init__(
        self, settings: Settings, transport: Transport, rescorers: Rescorers | None = None
    ) -> None:
        self.settings = settings
        self.transport = transport
        self.rescorers = make_rescorers(settings) if rescorers is None else rescorers
        self._load = Load(settings.max_backlog)
        self._bulky = BulkyIndices()
        # One thread, so heavy searches queue behind each other and share the core with the rest.
        self._heavy = ThreadPoolExecutor(1, thread_name_prefix="heavy-search")

    async def search(self, request: Request, options: Options | None = None) -> Outcome:
        """Answer a `_search` or `_msearch` as the proxy would.

        Without `options`, they are read from the request's `X-Sensebridge-*` headers.
        Raises `UpstreamError` if the cluster does not answer.
        """
        outcome = await self.attempt(request, options)
        if isinstance(outcome, Outcome):
            return outcome
        started = time.perf_counter()
        headers = request.headers.copy()
        headers.popall("Accept-Encoding", None)
        plain = Request(request.method, request.target, headers, request.body)
        response = await self.transport.send(plain)
        return Outcome(
            response, [Result(outcome, seconds={"fetch": time.perf_counter() - started})]
        )

    async def attempt(self, request: Request, options: Options | None = None) -> Outcome | Reason:
        """Like `search`, but where the request is to be relayed as it is, only say why."""
        shed = self._load.is_over()
        self._load.in_flight += not shed
        try:
            options = read_options(request.headers) if options is None else options
            if options.mode == "off":
                raise Skip("off")
            opened = envelope.open_envelope(request, self.settings.max_request_bytes)
            match route.endpoint(request.method, opened.path):
                case "_search":
                    return await self._one(opened, options, shed)
                case "_msearch":
                    return await self._many(opened, options, shed)
            return route.other_search(request.method, opened.path) or "unreadable_request"
        except Skip as skip:
            return skip.reason
        except UpstreamError:
            raise
        except Exception:
            log.exception("rescoring failed")
            return "internal_error"
        finally:
            self._load.in_flight -= not shed

    def _start(
        self, search: Search, options: Options, shed: bool, outer: Mapping[str, str] | None = None
    ) -> Flow:
        started = time.perf_counter()
        plan = plan_search(search, choose_profile(self.settings, search.indices, options), outer)
        if len(plan.question.text) > MAX_QUERY_CHARS:
            raise Skip("query_too_long")
        if not ranking.supports(plan.question.text):
            raise Skip("unsupported_query")
        flow = Flow(plan, self.rescorers[plan.profile.synonyms], self.settings, self._bulky, shed)
        flow.result.seconds["plan"] = time.perf_counter() - started
        return flow

    async def _one(self, opened: Envelope, options: Options, shed: bool) -> Outcome | Reason:
        flow = self._start(envelope.read_search(opened), options, shed)
        responses: list[Response] = []
        while flow.wanted:
            request = envelope.write_search(opened, flow.wanted, self.settings.upstream_gzip)
            try:
                responses.append(await self._fetch(request, [flow]))
            except Skip as skip:
                flow.advance(skip)
                continue
            if responses[-1].status != 200:
                return Outcome(responses[-1], [Result("upstream_refused")])
            await self._advance(flow, responses[-1].body)
        self._load.note(flow.result)
        if flow.body is None:
            return flow.result.skipped or "internal_error"
        return Outcome(_with_body(responses, flow.body), [flow.result])

    async def _many(self, opened: Envelope, options: Options, shed: bool) -> Outcome | Reason:
        items = envelope.split_items(opened)
        if len(items) > MAX_ITEMS:
            raise Skip("request_too_large")
        flows: dict[int, Flow] = {}
        results = []
        for at, item in enumerate(items):
            try:
                search = envelope.read_item(opened, item)
                flows[at] = self._start(search, options, shed, opened.params)
                results.append(flows[at].result)
            except Skip as skip:
                if skip.reason == "unreadable_request":
                    raise  # the engine may refuse the whole request, and name a place in it
                results.append(Result(skip.reason))
        if not flows:
            return results[0].skipped or "internal_error"

        # Each round is one upstream request. The first is the last unless a search has to be
        # widened, fetched lean, or sent again as the client wrote it.
        bodies: dict[int, bytes] = {}
        responses: list[Response] = []
        while waiting := [at for at in range(len(items)) if at not in bodies]:
            active = {at: flows[at] for at in waiting if at in flows and flows[at].wanted}
            batch = [_next_item(items[at], active.get(at)) for at in waiting]
            request = envelope.write_items(opened, batch, self.settings.upstream_gzip)
            response = await self._fetch(request, list(active.values()))
            if response.status != 200:
                return Outcome(response, [Result("upstream_refused")])
            body, answers = envelope.split_answers(response.body, len(batch))
            if not responses:
                first_body, first_answers = body, answers
            responses.append(response)
            for at, answer in zip(waiting, map(bytes, answers), strict=True):
                if at not in active:
                    bodies[at] = answer
                elif (done := await self._advance_item(active[at], answer)) is not None:
                    bodies[at] = done
                await asyncio.sleep(0)  # other clients go between the items
        body = unmask(splice(first_body, first_answers, [bodies[at] for at in sorted(bodies)]))
        return Outcome(_with_body(responses, body), results)

    async def _advance(self, flow: Flow, answer: bytes) -> None:
        if flow.is_heavy(answer):
            await asyncio.get_running_loop().run_in_executor(self._heavy, flow.advance, answer)
        else:
            flow.advance(answer)

    async def _advance_item(self, flow: Flow, answer: bytes) -> bytes | None:
        if not envelope.is_failure(answer):
            await self._advance(flow, answer)
        elif envelope.is_final(answer) and "read" not in flow.result.seconds:
            flow.finish(answer, "upstream_refused")
        else:
            flow.advance(Skip("rewrite_refused"))
        if not flow.wanted:
            self._load.note(flow.result)
        return flow.body

    async def _fetch(self, request: Request, flows: Sequence[Flow]) -> Response:
        """A 200, or a refusal that has nothing to do with the rewrite. Otherwise raises `Skip`."""
        started = time.perf_counter()
        limit = self.settings.max_response_bytes
        try:
            response = await self.transport.send(request, limit=limit, sent=_parser(iter(flows)))
        except UpstreamError as error:
            if error.timed_out or not error.reached:
                raise
            raise Skip("unreadable_response") from error
        waited = time.perf_counter() - started
        for flow in flows:
            flow.result.seconds["fetch"] = flow.result.seconds.get("fetch", 0.0) + waited
        if response.status != 200 and response.status not in envelope.FINAL_STATUSES:
            raise Skip("rewrite_refused")
        if encoding := response.headers.popone("Content-Encoding", None):
            body = codec.decompress(response.body, encoding, limit, "response_too_large")
            return Response(response.status, response.headers, body)
        return response


def _parser(flows: Iterator[Flow]) -> Callable[[], None]:
    """A callback that parses the questions, one in each turn of the event loop."""

    def parse_next() -> None:
        if flow := next(flows, None):
            flow.parse_ahead()
            asyncio.get_running_loop().call_soon(_parser(flows))

    return parse_next


def _next_item(item: Item, flow: Flow | None) -> Item:
    return envelope.write_item(item, flow.wanted) if flow and flow.wanted else item


def _with_body(responses: Sequence[Response], body: bytes) -> Response:
    headers = responses[0].headers
    for later in responses[1:]:
        for warning in later.headers.getall("Warning", ()):
            if warning not in headers.getall("Warning", ()):
                headers.add("Warning", warning)
    headers.popall("Content-Length", None)
    return Response(200, headers, body)
