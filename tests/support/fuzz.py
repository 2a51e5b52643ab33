"""Feed damaged requests to the flow. Any may be skipped, but none may raise."""

import json
import random
from typing import get_args

from multidict import CIMultiDict

from bridge.config import Profile, Rule, Settings
from bridge.ranking.results import Expansion
from bridge.search import Request, Response, Searcher
from tests.support.fakes import Reverser, window
from tests.support.searches import generate

KEYS = [
    *("query", "bool", "must", "should", "dis_max", "queries", "match", "multi_match", "fields"),
    *("field", "boost", "title", "size", "from", "sort", "_source", "collapse", "type", "index"),
    *("operator", "minimum_should_match", "default_field", "nested", "post_filter", "preference"),
    *("stored_fields", "docvalue_fields", "script_fields", "function_score", "analyzer", "", "."),
]
VALUES = [None, True, 0, -1, 1.5, 10**400, "", "*", "a.", "^", "²", "\ud800", "apple", [], {}, [[]]]
SPLINTERS = [
    b"{",
    b"}",
    b"[",
    b'"',
    b"\\",
    b"\n",
    b"\r",
    b"\x00",
    b"\xff",
    b"1e999",
    b",",
    b"%",
    b";",
]
OPTIONS = [
    ("X-Sensebridge-Widen", "always"),
    ("X-Sensebridge-Widen", "sparse"),
    ("X-Sensebridge-Window", "3"),
    ("X-Sensebridge-Window", "x"),
    ("X-Sensebridge-Weights", '{"en":{"wpl":2}}'),
    ("X-Sensebridge-Weights", "[\udcff"),
    ("X-Sensebridge-Mode", "\udcff"),
    ("Content-Encoding", "deflate"),
]


class Agreeable:
    """A cluster that answers anything with three hits."""

    async def send(self, request, *, limit=None, sent=None):
        answer = window(3)
        for hit in answer["hits"]["hits"]:
            hit["fields"] = {"title": [hit["_source"]["title"]]}
        if "_msearch" in request.target:
            answer = {"responses": [answer] * (request.body.count(b"\n") // 2)}
        return Response(200, CIMultiDict(), json.dumps(answer).encode())


def searchers():
    ranker = Reverser(expansions=[Expansion("red", 0, 3, {"crimson": 0.9, "blood red": 0.2})])
    open_minded = Profile(index="*", allow=frozenset(get_args(Rule)), fetch="lean")
    return [
        Searcher(Settings(profiles=profiles), Agreeable(), {(): ranker})
        for profiles in ((), (open_minded,))
    ]


async def fuzz_once(searchers, seed):
    """Returns the reason for skipping, if any."""
    rng = random.Random(seed)
    search = generate(rng)
    method, target, headers, content = search.wire("films")
    if "Content-Encoding" not in headers:
        lines = content.split(b"\n")
        content = b"\n".join(
            line and json.dumps(_damage(rng, json.loads(line))).encode() for line in lines
        )
    if rng.random() < 0.15:
        content = _splinter(rng, content)
    if rng.random() < 0.15:
        target = _splinter(rng, target.encode()).decode(errors="surrogateescape")
    headers.update(
        option for option in OPTIONS if rng.random() < (0.3 if "Widen" in option[0] else 0.02)
    )
    outcome = await rng.choice(searchers).search(
        Request(method, target, CIMultiDict(headers), content)
    )
    reasons = [result.skipped for result in outcome.results]
    assert "internal_error" not in reasons, f"seed {seed}"
    outcome.response.json()
    return outcome.skipped


def _damage(rng, node):
    """Replace, rename, wrap or add a member here and there."""
    if rng.random() < 0.04:
        return rng.choice([rng.choice(VALUES), [node], {rng.choice(KEYS): node}])
    if isinstance(node, list):
        return [_damage(rng, member) for member in node]
    if not isinstance(node, dict):
        return node
    if rng.random() < 0.1:
        node = node | {rng.choice(KEYS): rng.choice(VALUES)}
    return {
        rng.choice(KEYS) if rng.random() < 0.02 else key: _damage(rng, value)
        for key, value in node.items()
    }


def _splinter(rng, data):
    at = rng.randint(0, len(data))
    return data[:at] + rng.choice(SPLINTERS) + data[at + rng.randint(0, 2) :]
