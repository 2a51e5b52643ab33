"""The worker's queues for the processor, whose length is what tells overload from concurrency.

A search that waits for the cluster is in no queue. Work is done one piece in each turn of the event
loop, so connections are accepted and read in between, and all that is waiting shows here.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bridge.protocol.messages import Skip

T = TypeVar("T")

_USUAL_QUEUE = 36
"""Without `max_backlog`, this many searches may wait, or as many as take `_LEAST_SECONDS`."""
_LEAST_SECONDS = 0.1
_HEAVY_SECONDS = 1.0
# A burst may fill the queue. Once it has overflowed, a long queue would only add delay.
_TIGHTENED = 0.25
_TIGHT_SECONDS = 1.0
_SHORT_SECONDS = 0.02
_PAUSE = 3  # times what a heavy piece took, which leaves ordinary searches three quarters


class _Usual:
    """A recent mean without the two highest, so that one slow search costs the others nothing."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._recent: deque[float] = deque(maxlen=32)

    def note(self, seconds: float) -> None:
        self._recent.append(seconds)
        kept = sorted(self._recent)[:-2]
        self.seconds = sum(kept) / max(len(kept), 1)


class _Queue:
    def __init__(self, max_backlog: float | None) -> None:
        self.waiting = 0
        self.finished_at = self._overflowed_at = -math.inf
        self._max_backlog = max_backlog
        self._turn = asyncio.Lock()
        self.work = _Usual()
        self._interval = _Usual()  # also counts the I/O in between, which holds the queue up too

    @property
    def fullness(self) -> float:
        return self.waiting * self._interval.seconds / self._limit

    @property
    def _limit(self) -> float:
        limit = self._max_backlog or max(_LEAST_SECONDS, _USUAL_QUEUE * self.work.seconds)
        is_tight = time.monotonic() - self._overflowed_at < _TIGHT_SECONDS
        return limit * _TIGHTENED if is_tight else limit

    def overflows(self, waited: float | None = None) -> bool:
        """By the wait ahead, or by `waited`: a burst can get in before its cost is known."""
        is_over = self.fullness > 1 if waited is None else waited > 2 * self._limit
        if is_over:
            self._overflowed_at = time.monotonic()
        return is_over

    async def run(self, work: Callable[[], Awaitable[T]], optional: bool) -> T:
        if optional and self.overflows():
            raise Skip("overloaded")
        queued_at = time.monotonic()
        self.waiting += 1
        try:
            async with self._turn:
                if optional and self.overflows(time.monotonic() - queued_at):
                    raise Skip("overloaded")
                try:
                    return await work()
                finally:
                    now = time.monotonic()
                    self._interval.note(now - max(queued_at, self.finished_at))
                    self.finished_at = now
        finally:
            self.waiting -= 1


class Load:
    def __init__(self, max_backlog: float | None) -> None:
        self._ordinary = _Queue(max_backlog)
        self._heavy = _Queue(max(max_backlog or 0, _HEAVY_SECONDS))
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="heavy")
        self._heavy_resumes_at = 0.0
        self._model = _Queue(max(max_backlog or 0, _HEAVY_SECONDS))
        self._model_thread = ThreadPoolExecutor(1, thread_name_prefix="model")

    @property
    def is_busy(self) -> bool:
        return self._ordinary.waiting > 0

    @property
    def fullness(self) -> float:
        """The wait that new work would have, as a share of what is allowed."""
        return self._ordinary.fullness

    def sheds(self) -> bool:
        """Whether a search that arrives now is to go without rescoring."""
        return self._ordinary.overflows()

    async def run(self, work: Callable[[], T], *, heavy: bool = False, optional: bool = False) -> T:
        """Raises `Skip` if the work is `optional` and its queue is too long."""
        if heavy:
            return await self._heavy.run(lambda: self._on_thread(work), optional)
        return await self._ordinary.run(lambda: self._after_a_turn(work), optional)

    async def run_model(self, work: Callable[[], T]) -> T:
        """On a thread of its own, which seldom needs the interpreter. It may raise `Skip`."""
        start = asyncio.get_running_loop().run_in_executor
        return await self._model.run(lambda: start(self._model_thread, work), optional=True)

    async def aside_if(self, heavy: bool, work: Callable[[], T]) -> T:
        """For work that is too little to queue for, unless its input is large."""
        return await self.run(work, heavy=True) if heavy else work()

    async def _after_a_turn(self, work: Callable[[], T]) -> T:
        await asyncio.sleep(0)
        started = time.monotonic()
        try:
            return work()
        finally:
            self._ordinary.work.note(time.monotonic() - started)

    async def _on_thread(self, work: Callable[[], T]) -> T:
        """The thread shares the interpreter's lock, so it rests while others have use for that."""
        now = time.monotonic()
        if self.is_busy or now - self._ordinary.finished_at < 1:
            await asyncio.sleep(self._heavy_resumes_at - now)
        started = time.monotonic()
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            now = time.monotonic()
            self._heavy_resumes_at = now + _PAUSE * (now - started - _SHORT_SECONDS)

    async def in_spare_time(self, work: Callable[[], object]) -> None:
        """Do it now if nothing else is waiting, and otherwise not at all."""
        await asyncio.sleep(0)
        if not self.is_busy:
            work()
            # Searches that arrived together must not all do theirs in this turn.
            self._ordinary.waiting += 1
            asyncio.get_running_loop().call_soon(self._end_turn)

    def _end_turn(self) -> None:
        self._ordinary.waiting -= 1
