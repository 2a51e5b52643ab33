"""Cut the client's page out of a reordered window."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Raw
from numpy.typing import NDArray

from bridge.protocol import shape
from bridge.protocol.members import changed, clients_names, members_of, without_our_names
from bridge.protocol.messages import Skip
from bridge.protocol.plan import Plan
from bridge.protocol.splicing import Frame
from bridge.protocol.text import source_keys
from bridge.protocol.window import Window

Scores = NDArray[np.float64]

_FIRST_NUMBER = re.compile(rb"[-+.\deE]+")
_MAX_SCORE = re.compile(rb'("max_score"\s*:\s*)(null|[-+.\deE]+)(?=\s*,\s*"hits"\s*:\s*\[\s*\Z)')


class Placed(NamedTuple):
    position: int
    """Where the engine had the hit."""
    score: float


def stretched(window: Window, order: Sequence[int], scores: Sequence[float]) -> list[Placed]:
    """The window's first hits in `order`, with `scores` spread over the range of the engine's.

    That keeps `max_score` and `min_score` true, and lets later pages follow on.
    """
    engine = window.scores[: len(order)]
    low, high = min(engine), max(engine)
    worst, best = scores[order[-1]], scores[order[0]]
    slope = (high - low) / (best - worst) if best > worst else 0.0
    return _within(low, high, order, high - (best - np.take(scores, order)) * slope)


def clipped(window: Window, scores: Sequence[float], ties: Sequence[float]) -> list[Placed]:
    """The same for `scores` that are on the engine's scale already. `ties` settles equal ones."""
    engine = window.scores[: len(scores)]
    rounded = _rounded(np.array(scores), 12)  # rounding errors must not break a tie
    order = np.lexsort((np.negative(ties), -rounded))
    rounded[order[0]] = max(engine)
    return _within(min(engine), max(engine), order.tolist(), rounded.take(order))


def _within(low: float, high: float, order: Sequence[int], scores: Scores) -> list[Placed]:
    shown = _rounded(scores, 9).clip(low, high)  # the engine's floats have at most nine digits
    shown[scores >= high] = high
    return list(map(Placed, order, shown.tolist()))


def _rounded(scores: Scores, digits: int) -> Scores:
    scales = 10 ** (digits - 1 - np.floor(np.log10(np.abs(scores) + 1e-40)))
    return np.asarray(np.rint(scores * scales) / scales)


def whole_order(window: Window, order: Sequence[Placed]) -> list[Placed]:
    """Hits that `order` does not reach stay put."""
    rest = range(len(order), len(window.hits))
    return [*order, *(Placed(at, window.scores[at]) for at in rest)]


def render(plan: Plan, window: Window, page: Sequence[Placed], fetched: Window | None) -> bytes:
    """The response. With a lean window, `fetched` holds the page's hits in full."""
    if plan.filtered and window.hits and not page:
        raise Skip("filter_path")  # whether an empty list survives is the filter's business
    frame = _frame(plan, window, page)
    if fetched:
        picked = zip(_pick(window, page, fetched), page, strict=True)
        hits = [fetched.unmask(_edit(bytes(raw), placed.score, None)) for raw, placed in picked]
        return Frame(*map(window.unmask, frame)).fill(hits)
    body = frame.fill([_edit(bytes(window.raw[at]), score, plan) for at, score in page])
    if plan.added_paths:
        body = shape.without(body, plan.added_paths)
        body = msgspec.json.format(body, indent=2) + b"\n" if plan.pretty else body
    return window.unmask(body)


def _frame(plan: Plan, window: Window, page: Sequence[Placed]) -> Frame:
    """What is around the hits, as the client's own search would have had it."""
    frame = Frame.around(window.body, window.raw)
    if (plan.probes or plan.levels) and b'"matched_queries"' in (frame.tail or frame.head):
        # Aggregations come after the hits, so cleaning them leaves the head as long as it was.
        cleaned = without_our_names(frame.fill([]), plan.wants_named_scores)
        cut = len(frame.head) if frame.tail else len(cleaned)
        frame = Frame(cleaned[:cut], frame.separator, cleaned[cut:])
    if not (found := _MAX_SCORE.search(frame.head, max(len(frame.head) - 200, 0))):
        return frame
    if plan.adds_sort:  # some engines leave it out of a sorted search
        best = b"%r" % window.scores[0] if found[2] == b"null" else found[2]
    elif plan.cursor and found[2] != b"null":  # it is the best after the cursor
        best = b"%r" % page[0].score if page else b"null"
    else:
        return frame
    return frame._replace(head=frame.head[: found.start(2)] + best + frame.head[found.end(2) :])


def _pick(window: Window, page: Sequence[Placed], fetched: Window) -> list[Raw]:
    found = {(hit.index, hit.id): raw for hit, raw in zip(fetched.hits, fetched.raw, strict=True)}
    wanted = [(window.hits[at].index, window.hits[at].id) for at, _ in page]
    # A document was deleted between the two searches, or routing put one id on two shards.
    if len(found) < len(fetched.hits) or not all(key in found for key in wanted):
        raise Skip("partial_results")
    return [found[key] for key in wanted]


def _edit(hit: bytes, score: float, plan: Plan | None) -> bytes:
    """With its new score, and without what `plan` asked for on ranking's behalf."""
    members = members_of(hit)
    changes: dict[str, bytes | None] = {}
    if float(bytes(members["_score"])) != score:
        changes["_score"] = new = b"%r" % score
        if "sort" in members:
            changes["sort"] = _FIRST_NUMBER.sub(new, bytes(members["sort"]), count=1)
        if "_explanation" in members:
            changes["_explanation"] = _explanation(score, members["_explanation"])
    if plan and plan.adds_sort:
        changes["sort"] = None
    if plan and (plan.probes or plan.levels):
        if "matched_queries" in members:
            names = members["matched_queries"]
            changes["matched_queries"] = clients_names(names, plan.wants_named_scores)
        if "inner_hits" in members:
            inner = bytes(members["inner_hits"])
            changes["inner_hits"] = without_our_names(inner, plan.wants_named_scores)
    # Elasticsearch reports values over `ignore_above` apart.
    for key in members.keys() & ("fields", "ignored_field_values") if plan else ():
        assert plan
        added = dict.fromkeys(source_keys(plan.added_fields))
        own = members_of(members[key])
        changes[key] = changed(bytes(members[key]), own, added) if own.keys() - added else None
    return changed(hit, members, changes) if changes else hit


def _explanation(score: float, engine: Raw) -> bytes:
    wrapper = {"value": score, "description": "rescored by Sensebridge, from:", "details": [engine]}
    # `filter_path` may have left only some of the keys.
    present = members_of(engine)
    return msgspec.json.encode({key: wrapper[key] for key in wrapper if key in present})
