"""The cluster as a `Transport`: `failures.POLICY`, carried out over several nodes."""

import asyncio
import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from bridge.config import Settings
from bridge.protocol import route
from bridge.protocol.messages import Request, Response
from bridge.search.connections import Call, Connections
from bridge.search.failures import POLICY, Fault, RetryBudget, fault_of
from bridge.search.nodes import STALL_SECONDS, Nodes, UpstreamNode
from bridge.search.transport import Helped, UpstreamError

log = logging.getLogger(__name__)

MAX_RETRIES = 2
BACKOFF_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class _Attempt:
    node: UpstreamNode
    outcome: Response | UpstreamError
    fault: Fault | None

    def succeeded(self) -> bool:
        return self.fault is None

    def response(self) -> Response:
        if isinstance(self.outcome, UpstreamError):
            raise self.outcome
        return self.outcome


class Upstream:
    """Use it as an async context manager. `on_fault` is told of every fault of a node."""

    def __init__(self, settings: Settings, on_fault: Callable[[Fault], None] | None = None) -> None:
        self._connections = Connections(settings)
        self._nodes = Nodes(settings.upstream)
        self._budget = RetryBudget()
        self._on_fault = on_fault

    async def __aenter__(self) -> Self:
        self._connections.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connections.close()

    async def send(
        self, request: Request, *, limit: int | None = None, sent: asyncio.Event | None = None
    ) -> Response:
        return await self.call(Call(request, limit, sent))

    async def resend(
        self, request: Request, *, limit: int | None = None, helped: Helped | None = None
    ) -> Response | None:
        attempt = await self._retry(Call(request, limit), None, 1, helped)
        return attempt.response() if attempt else None

    async def call(self, call: Call) -> Response:
        self._budget.earn()
        request = call.request
        is_read = request.rest is None and route.is_repeatable(request.method, request.path)
        nodes = self._nodes.in_order()
        several = len(nodes) > 1
        last = await (self._watched if is_read and several else self._reach)(call, nodes)
        retried: set[Fault] = set()
        while is_read and last.fault and last.fault not in retried and len(retried) < MAX_RETRIES:
            resend = POLICY[last.fault].resend
            if resend == "never" or (resend == "elsewhere" and not several):
                break
            retried.add(last.fault)
            if not (again := await self._retry(call, last.node, len(retried))):
                break
            if last.fault == "error" and again.succeeded():
                last.node.pass_over(POLICY["unavailable"].rest)
            # The cluster's own refusal tells the client more than our 502 would.
            if isinstance(again.outcome, Response) or isinstance(last.outcome, UpstreamError):
                last = again
        return last.response()

    async def _retry(
        self, call: Call, avoid: UpstreamNode | None, number: int, helped: Helped | None = None
    ) -> _Attempt | None:
        async def after_backoff() -> _Attempt:
            await asyncio.sleep(random.uniform(0.5, 1.5) * BACKOFF_SECONDS * number**2)
            return await self._reach(call, self._nodes.in_order(avoid))

        def was_worth_it(attempt: _Attempt) -> bool:
            return attempt.succeeded() and (not helped or helped(attempt.response()))

        return await self._budget.spend(after_backoff, was_worth_it)

    async def _watched(self, call: Call, nodes: Sequence[UpstreamNode]) -> _Attempt:
        """If the node seems to have hung, ask another as well. The first may still win."""
        started = time.monotonic()
        tasks: list[asyncio.Task[_Attempt | None]] = []
        first = asyncio.create_task(self._reach(call, nodes))
        try:
            while not (await asyncio.wait([first], timeout=STALL_SECONDS))[0]:
                if not (rival := self._nodes.rival(nodes[0], time.monotonic() - started)):
                    continue
                hedge = partial(self._reach, call, [rival])
                tasks.append(asyncio.create_task(self._budget.spend(hedge, _Attempt.succeeded)))
                await asyncio.wait([first, tasks[-1]], return_when=asyncio.FIRST_COMPLETED)
                if first.done() or not (second := tasks[-1].result()):
                    continue
                if not second.succeeded():
                    return await first
                self._blame(nodes[0], "stalled")
                return second
            return first.result()
        finally:
            for task in (first, *tasks):
                task.cancel()

    async def _reach(self, call: Call, nodes: Sequence[UpstreamNode]) -> _Attempt:
        """Ask the first node that takes a connection. The others have seen nothing."""
        for node in nodes:
            started = time.monotonic()
            try:
                response = await self._connections.exchange(node.url, call)
            except UpstreamError as error:
                attempt = _Attempt(node, error, error.fault)
                self._blame(node, error.fault, error)
                if error.fault == "unreachable":
                    continue
            else:
                # An answer that is being passed on as it comes cannot be taken back.
                fault = None if response.rest else fault_of(response)
                attempt = _Attempt(node, response, fault)
                node.note_answer(started, well=fault is None)
                if fault:
                    self._blame(node, fault)
            break
        return attempt

    def _blame(self, node: UpstreamNode, fault: Fault, error: UpstreamError | None = None) -> None:
        remedy = POLICY[fault]
        node.pass_over(remedy.rest)
        problem = str(error or f"The cluster at {node.url} {remedy.problem}.")
        log.warning(
            "upstream failed", extra={"node": str(node.url), "reason": fault, "problem": problem}
        )
        if self._on_fault:
            self._on_fault(fault)
