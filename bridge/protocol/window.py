"""Read the cluster's answer to a rewritten search, and check that it is whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from bridge.protocol.messages import Skip
from bridge.protocol.plan import Plan
from bridge.protocol.text import HitText, hit_decoder

# The engine stores and returns half a surrogate pair, which msgspec refuses. While the proxy holds
# such a body, the escape is spelled with a noncharacter in place of its `\u`.
_MASK = rb"\uFdD0"
_ESCAPES = re.compile(
    rb"\\\\|\\ud[89ab]..\\ud[c-f]..|\\u(?P<lone>d[89a-f]..)",
    re.IGNORECASE,
)


class _Total(msgspec.Struct):
    value: int = 0


class _Hits(msgspec.Struct):
    total: _Total | int | None = None
    hits: list[msgspec.Raw] = []


class _Shards(msgspec.Struct):
    failed: int = 0


class _Clusters(msgspec.Struct):
    skipped: int = 0
    partial: int = 0
    failed: int = 0


class _Answer(msgspec.Struct):
    timed_out: bool
    shards: _Shards = msgspec.field(name="_shards")
    clusters: _Clusters = msgspec.field(name="_clusters", default_factory=_Clusters)
    hits: _Hits = msgspec.field(default_factory=_Hits)


_answer = msgspec.json.Decoder(_Answer)


@dataclass(frozen=True, slots=True)
class Window:
    body: bytes
    raw: Sequence[msgspec.Raw]
    """Each hit's bytes, in the engine's order."""
    hits: Sequence[HitText]
    scores: list[float]
    total: int
    """At least this many documents match."""


def read_window(body: bytes, plan: Plan) -> Window:
    """Raises `Skip` unless the answer holds the top `plan.fetch_size` hits of every shard."""
    window = read_hits(body, plan)
    count = len(window.hits)
    # With `collapse` the total counts documents and the hits are groups.
    expected = 0 if "collapse" in plan.search.body else min(plan.fetch_size, window.total)
    if not expected <= count <= plan.fetch_size:
        raise Skip("partial_results")
    # An index's default pipeline can bring an order of its own, which only the scores give away.
    in_order = window.scores == sorted(window.scores, reverse=True)
    if not in_order and plan.profile.allow.isdisjoint(("rescore", "search_pipeline")):
        raise Skip("custom_ranking")
    return window


def read_hits(body: bytes, plan: Plan) -> Window:
    decode_hit = hit_decoder(plan.text_fields, plan.from_source).decode
    try:
        answer = _answer.decode(body)
        hits = list(map(decode_hit, answer.hits.hits))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        if (masked := mask(body)) != body:
            return read_hits(masked, plan)
        raise Skip("unreadable_response") from None
    if answer.timed_out or answer.shards.failed or answer.clusters != _Clusters():
        raise Skip("partial_results")
    total = answer.hits.total
    count = total.value if isinstance(total, _Total) else total or 0
    return Window(body, answer.hits.hits, hits, [hit.score for hit in hits], max(count, len(hits)))


def mask(body: bytes) -> bytes:
    return _ESCAPES.sub(lambda found: _MASK + found["lone"] if found["lone"] else found[0], body)


def unmask(body: bytes) -> bytes:
    return body.replace(_MASK, rb"\u")


def splice(body: bytes, old: Sequence[msgspec.Raw], new: Sequence[bytes]) -> bytes:
    """Replace the members of a JSON array in `body`, leaving every other byte as it is."""
    if not old:
        return body
    start = body.index(old[0])
    after_first = start + len(old[0])
    separator = body[after_first : body.index(old[1], after_first)] if len(old) > 1 else b","
    # The engine puts the same bytes between all members: a comma, and indentation if asked.
    end = start + sum(map(len, old)) + len(separator) * (len(old) - 1)
    if not body.endswith(old[-1], 0, end):
        raise Skip("unreadable_response")
    return b"".join((body[:start], separator.join(new), body[end:]))
