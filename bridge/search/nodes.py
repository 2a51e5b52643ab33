"""Which node to ask next, going by how each has done lately."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from yarl import URL

STALL_SECONDS = 1.0
"""A node that has answered nothing for this long, though it was asked, may have hung."""
MAX_REST_SECONDS = 30.0
_SLOWER = 3  # times another node's last answer. Less than that is a slow cluster, not a hung node


@dataclass(slots=True, eq=False)
class UpstreamNode:
    url: URL
    rests_until: float = 0.0
    rest: float = 0.0
    """The length of its last rest, or 0 if it has done well since."""
    answered_at: float = 0.0
    last_took: float = 0.0

    def note_answer(self, asked_at: float, well: bool) -> None:
        self.answered_at = time.monotonic()
        self.last_took = self.answered_at - asked_at
        if well:
            self.rest = self.rests_until = 0.0

    def pass_over(self, seconds: float) -> None:
        now = time.monotonic()
        if seconds:
            # Requests that were in flight together report one failure many times.
            is_new = now > self.rests_until - self.rest / 2
            self.rest = min(max(seconds, self.rest * (1 + is_new)), 6 * seconds, MAX_REST_SECONDS)
            self.rests_until = now + self.rest


class Nodes:
    def __init__(self, urls: Sequence[str]) -> None:
        self._nodes = [UpstreamNode(URL(url)) for url in urls]
        self._turn = 0

    def __len__(self) -> int:
        return len(self._nodes)

    def in_order(self, avoid: UpstreamNode | None = None) -> list[UpstreamNode]:
        """In turn, with those that are resting last."""
        if len(self._nodes) == 1:
            return self._nodes
        self._turn = (self._turn + 1) % len(self._nodes)
        now = time.monotonic()
        rotated = self._nodes[self._turn :] + self._nodes[: self._turn]
        ordered = sorted(rotated, key=lambda node: (node is avoid, node.rests_until > now))
        if (first := ordered[0]).rest and first.rests_until <= now:
            # One request finds out whether it is back, while the others still pass it over.
            first.rests_until = now + min(2 * STALL_SECONDS, first.rest / 2)
        return ordered

    def rival(self, silent: UpstreamNode, waited: float) -> UpstreamNode | None:
        """A node that would probably have answered by now, if `silent` seems to have hung."""
        now = time.monotonic()
        if now - silent.answered_at < STALL_SECONDS:
            return None
        others = (n for n in self._nodes if n is not silent and n.rests_until <= now)
        return next((node for node in others if waited > _SLOWER * node.last_took), None)
