"""Remember which indices have hits that are mostly something other than text, such as vectors.

This chooses between the full and the lean fetch, which give the same response.
"""

import msgspec

from bridge.protocol.plan import Plan
from bridge.protocol.rewrite import renders_slowly
from bridge.protocol.window import Window

RENDERED_BYTES = 512 * 1024
"""Bytes highlighted off the page, past which a second search is the cheaper way."""
SPARE_BYTES = 4 * 1024 * 1024
"""The same for bytes that are only sent. To drop them, the engine has to parse them."""
MAX_REMEMBERED = 1024
SAMPLE = 10


class BulkyIndices:
    def __init__(self) -> None:
        self._per_hit: dict[int, tuple[float, float]] = {}

    def __contains__(self, plan: Plan) -> bool:
        whole, text = self._per_hit.get(_key(plan), (0, 0))
        # Text has to be fetched either way, but it need not be highlighted.
        spare, limit = (
            (whole, RENDERED_BYTES) if renders_slowly(plan) else (whole - text, SPARE_BYTES)
        )
        return spare * (plan.fetch_size - plan.size) > limit

    def note(self, plan: Plan, window: Window) -> None:
        """Learn from hits in the form that the client asked for."""
        if not window.hits or (len(window.body) < RENDERED_BYTES and plan not in self):
            return
        if len(self._per_hit) >= MAX_REMEMBERED:
            self._per_hit.clear()
        count = min(len(window.hits), SAMPLE)
        text = len(msgspec.json.encode([hit.values for hit in window.hits[:count]]))
        self._per_hit[_key(plan)] = sum(map(len, window.raw[:count])) / count, text / count


def _key(plan: Plan) -> int:
    # A hash, because clients choose the names and so their length.
    return hash((plan.search.indices, plan.from_source))
