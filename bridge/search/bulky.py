"""Remember which indices have hits that are mostly something other than text, such as vectors.

This chooses between the full and the lean fetch, which give the same response.
"""

import msgspec

from bridge.protocol.plan import Plan
from bridge.protocol.window import Window

SPARE_BYTES = 512 * 1024
"""Unread bytes in a window past which a second search is the cheaper way."""
MAX_REMEMBERED = 1024


class BulkyIndices:
    def __init__(self) -> None:
        self._spare_per_hit: dict[int, float] = {}

    def __contains__(self, plan: Plan) -> bool:
        spare = self._spare_per_hit.get(_key(plan), 0)
        return spare * (plan.fetch_size - plan.size) > SPARE_BYTES

    def note(self, plan: Plan, window: Window) -> None:
        """Learn from hits in the form that the client asked for."""
        if not window.hits or (len(window.body) < SPARE_BYTES and plan not in self):
            return
        if len(self._spare_per_hit) >= MAX_REMEMBERED:
            self._spare_per_hit.clear()
        text = len(msgspec.json.encode([hit.values for hit in window.hits]))
        self._spare_per_hit[_key(plan)] = (sum(map(len, window.raw)) - text) / len(window.hits)


def _key(plan: Plan) -> int:
    # A hash, because clients choose the names and so their length.
    return hash((plan.search.indices, plan.from_source))
