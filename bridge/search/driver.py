"""Run the flows of one request. Each round gathers what they want into one upstream request."""

import asyncio
import itertools
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeGuard

from multidict import CIMultiDict

from bridge.config import Settings
from bridge.protocol import codec
from bridge.protocol.batch import Answer, Batch
from bridge.protocol.messages import Request, Response, Search, Skip
from bridge.protocol.splicing import Frame
from bridge.search.load import Load
from bridge.search.outcome import Result
from bridge.search.steps import (
    Compute,
    Ending,
    Failure,
    Fetch,
    Fetched,
    Flow,
    Forward,
    Page,
    Refused,
    Wait,
)
from bridge.search.transport import Transport, UpstreamError

MAX_ALONE = 8
HEAVY_REQUEST_BYTES = 16 * 1024
HEAVY_RESPONSE_BYTES = 1024 * 1024


@dataclass
class Driver:
    batch: Batch
    flows: Mapping[int, Flow]
    """By place in the batch."""
    transport: Transport
    load: Load
    settings: Settings
    is_background: bool = False

    def __post_init__(self) -> None:
        self._states: dict[int, Fetch | Ending] = {}
        self._first: tuple[CIMultiDict[str], Frame] | None = None
        self._most_in_a_round = len(self.flows)

    async def run(self) -> list[Ending]:
        """Every flow's ending. If any is not a `Page`, it holds for the whole request."""
        for at in self.flows:
            await self._advance(at, None)
        while not (whole := self._for_the_whole()) and (rounds := self._next_rounds()):
            if len(rounds) == 1:
                await self._round(*rounds[0])
            else:
                await asyncio.gather(*itertools.starmap(self._round, rounds))
        # What is still to be fetched shares the fate of the whole request.
        endings = (whole if isinstance(state, Fetch) else state for state in self._states.values())
        return list(filter(None, endings))

    def response(self, pages: Sequence[Page]) -> Response:
        assert self._first
        headers, frame = self._first
        for name in ("Content-Length", "Content-Encoding"):
            headers.popall(name, None)
        return Response(200, headers, frame.fill([page.body for page in pages]))

    def _for_the_whole(self) -> Ending | None:
        """An ending that leaves nothing more to do item by item."""
        for state in self._states.values():
            match state:
                # The engine may refuse a request over one unreadable item, and name a place in it.
                case Refused() | Forward(result=Result(skipped="unreadable_request")):
                    return state
        forwards = [state for state in self._states.values() if _can_go_whole(state)]
        return forwards[0] if len(forwards) == len(self._states) else None

    def _next_rounds(self) -> list[tuple[Batch, list[int]]]:
        """As many searches together as fit in one answer, and a few of those that must go alone."""
        together: list[int] = []
        alone: list[tuple[Batch, list[int]]] = []
        room = self.settings.max_response_bytes * 0.8
        for at, state in self._states.items():
            if isinstance(state, Fetch) and (own := self.batch.alone(at, state.search)):
                alone.append((own, [at]))
            elif isinstance(state, Fetch | Forward):
                room -= state.expected_bytes if isinstance(state, Fetch) else 0
                if not together or (room >= 0 and len(together) < self._most_in_a_round):
                    together.append(at)
            if len(alone) == MAX_ALONE:
                break
        return [(self.batch, together)] * bool(together) + alone

    async def _round(self, batch: Batch, places: Sequence[int]) -> None:
        started = time.perf_counter()
        answers: Sequence[Answer | Failure | Skip]
        try:
            answers = await self._exchange(batch, places)
        except Skip as skip:
            if skip.reason == "response_too_large" and len(places) > 1:
                self._most_in_a_round = max(len(places) // 4, 1)
                return
            answers = [skip] * len(places)
        except Failure as failure:
            # A refusal of an item that went alone is that item's, and it goes again with the rest.
            is_an_item = batch is not self.batch and failure.reason == "upstream_refused"
            answers = [Skip("upstream_refused") if is_an_item else failure] * len(places)
        seconds = time.perf_counter() - started
        rewrites = any(isinstance(self._states[at], Fetch) for at in places)
        for number, at in enumerate(places):
            state, answer = self._states[at], answers[number]
            if isinstance(state, Forward):
                self._settle(at, state, answer, rewrites)
            elif isinstance(answer, Answer):
                is_found = answer.status == 200
                await self._advance(
                    at, Fetched(answer.body, seconds) if is_found else Failure(answer)
                )
            else:
                await self._advance(at, answer)

    def _settle(
        self, at: int, state: Forward, answer: Answer | Failure | Skip, rewrites: bool
    ) -> None:
        """A forwarded item takes its answer, good or bad."""
        if isinstance(answer, Answer):
            self._states[at] = Page(state.result, answer.body, state.measure)
        elif isinstance(answer, Failure) and answer.is_final:
            self._states[at] = Refused(replace(state.result, skipped=answer.reason), answer)
        elif not rewrites:
            # The items do not come back apart, so the whole request goes as it came.
            after = answer if isinstance(answer, Failure) and answer.is_fault else None
            self._states = dict.fromkeys(self._states, replace(state, after=after))

    async def _exchange(self, batch: Batch, places: Sequence[int]) -> list[Answer]:
        states = [self._states[at] for at in places]
        searches: dict[int, Search | None] = {
            at: state.search if isinstance(state, Fetch) else None
            for at, state in zip(places, states, strict=True)
        }
        write = partial(batch.write, searches, self.settings.upstream_gzip)
        is_large = len(self.batch.envelope.content) > HEAVY_REQUEST_BYTES
        request = await self.load.aside_if(is_large, write)
        faults = [s.after for s in states if isinstance(s, Forward) and s.after]
        try:
            if len(faults) < len(states):
                response = await self._send(request, [s for s in states if isinstance(s, Fetch)])
            elif again := await self._resend(request, len(places)):
                response = again
            elif whole := next((fault for fault in faults if fault.is_whole), None):
                raise whole
            else:
                return [fault.cause for fault in faults if isinstance(fault.cause, Answer)]
        except UpstreamError as error:
            raise Failure(error) from error
        if response.rest:
            response.rest.close()
            raise Skip("response_too_large")

        unpack = partial(self._unpack, batch, response, len(places))
        frame, answers = await self.load.aside_if(len(response.body) > HEAVY_RESPONSE_BYTES, unpack)
        self._first = self._first or (response.headers, frame)
        for warning in response.headers.getall("Warning", ()):
            if warning not in self._first[0].getall("Warning", ()):
                self._first[0].add("Warning", warning)
        return answers

    def _unpack(self, batch: Batch, response: Response, count: int) -> tuple[Frame, list[Answer]]:
        encoding, limit = (
            response.headers.get("Content-Encoding", ""),
            self.settings.max_response_bytes,
        )
        body = codec.decompress(response.body, encoding, limit, "response_too_large")
        if response.status != 200:
            headers = response.headers.copy()
            headers.popall("Content-Encoding", None)
            raise Failure(Response(response.status, headers, body))
        return batch.split(body, count)

    async def _resend(self, request: Request, count: int) -> Response | None:
        def helped(response: Response) -> bool:
            with suppress(Skip, Failure):
                return any(
                    answer.status < 500 for answer in self._unpack(self.batch, response, count)[1]
                )
            return False

        return await self.transport.resend(
            request, limit=self.settings.max_response_bytes, helped=helped
        )

    async def _send(self, request: Request, fetches: Sequence[Fetch]) -> Response:
        limit = self.settings.max_response_bytes
        if not (works := [fetch.meanwhile for fetch in fetches if fetch.meanwhile]):
            return await self.transport.send(request, limit=limit)
        sent = asyncio.Event()

        async def overlap() -> None:
            await sent.wait()
            for work in works:
                await self.load.in_spare_time(work)

        overlapping = asyncio.create_task(overlap())
        try:
            return await self.transport.send(request, limit=limit, sent=sent)
        finally:
            overlapping.cancel()

    async def _advance(self, at: int, event: Any) -> None:
        """Run a flow until it wants the cluster, or ends."""
        flow = self.flows[at]
        if at:
            await asyncio.sleep(0)  # other clients go between the items
        while True:
            try:
                command = flow.throw(event) if isinstance(event, Exception) else flow.send(event)
            except StopIteration as stop:
                self._states[at] = stop.value
                return
            try:
                match command:
                    case Fetch():
                        self._states[at] = command
                        return
                    case Compute(work, heavy, optional):
                        heavy = heavy or self.is_background
                        event = await self.load.run(work, heavy=heavy, optional=optional)
                    case Wait(start):
                        event = await start()
            except Exception as error:
                event = error


def _can_go_whole(state: Fetch | Ending) -> TypeGuard[Forward]:
    """An item that failed alone goes again alone, so that its error can stand if it may not."""
    return isinstance(state, Forward) and (not state.after or state.after.is_whole)
