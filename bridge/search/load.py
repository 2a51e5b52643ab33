"""Tell real overload from ordinary concurrency."""

from collections import deque

from bridge.search.outcome import Result

MAX_IN_FLIGHT = 1024
"""Each search in flight may hold a window in memory, however fast ranking is."""
_OWN_STAGES = ("parse", "read", "rank", "page")


class Load:
    """The searches admitted for rescoring, and how long it would take to work them off."""

    def __init__(self, max_backlog: float) -> None:
        self.in_flight = 0
        self._max_backlog = max_backlog
        self._costs: deque[float] = deque(maxlen=32)

    def is_over(self) -> bool:
        if not self.in_flight:
            return False
        # Without the two highest, so that one heavy search does not cost others their rescoring.
        usual = sorted(self._costs)[:-2] or [0.0]
        backlog = self.in_flight * sum(usual) / len(usual)
        return backlog > self._max_backlog or self.in_flight >= MAX_IN_FLIGHT

    def note(self, result: Result) -> None:
        if result.ranking:
            self._costs.append(sum(result.seconds.get(stage, 0.0) for stage in _OWN_STAGES))
