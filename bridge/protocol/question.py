"""Find what a query scores by: free text, and any ranking rules of its own."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bridge.config import Profile, Rule, fits
from bridge.protocol.messages import Json, Skip

USUAL_BODY = ("text", "body", "content")
MAX_FIELDS = 16
MAX_FIELD_CHARS = 255

Names = tuple[str, ...]

ONE_FIELD = ("match", "match_phrase")
_MANY_FIELDS = ("multi_match", "combined_fields", "query_string", "simple_query_string")
_PREFIX_TEXT = ("match_phrase_prefix", "match_bool_prefix")

# `+` and `-` are operators only at the start of a word, so ab100-n2 is plain.
_SYNTAX = {
    "query_string": re.compile(r'[!(){}\[\]^"~*?:\\/]|&&|\|\||(?<!\S)([-+<>]|(AND|OR|NOT)(?!\S))'),
    "simple_query_string": re.compile(r'[+|"*()~\\]|(?<!\S)-'),
}

_RULES: dict[str, Rule] = {
    "boosting": "boosting",
    "distance_feature": "distance_feature",
    "function_score": "function_score",
    "hybrid": "hybrid",
    "knn": "knn",
    "neural": "neural",
    "neural_sparse": "neural",
    "semantic": "neural",
    "sltr": "neural",
    "sparse_vector": "neural",
    "text_expansion": "neural",
    "weighted_tokens": "neural",
    "pinned": "pinned",
    "rule": "pinned",
    "rule_query": "pinned",
    "rank_feature": "rank_feature",
    "script_score": "script_score",
    "wrapper": "wrapper",  # base64, so it could hide any of the others
}

# Where a compound query keeps the queries that score.
_SCORING_PARTS = {
    "bool": ("must", "should"),
    "dis_max": ("queries",),
    "hybrid": ("queries",),
    "boosting": ("positive",),
    "function_score": ("query",),
    "script_score": ("query",),
    "pinned": ("organic",),
    "rule": ("organic",),
}
# These score by other documents, whose text is not the hit's.
_JOINS = ("nested", "has_child", "has_parent")


@dataclass(frozen=True, slots=True)
class Clause:
    """A query that scores free text."""

    node: Json
    kind: str
    options: Json
    text: str
    fields: Names
    """Without boosts. `*` stands for the index's default fields."""


@dataclass(slots=True)
class Scoring:
    clauses: list[Clause] = field(default_factory=list)
    rules: set[Rule] = field(default_factory=set)
    optional: list[tuple[Json, bool]] = field(default_factory=list)
    """Each `should` clause that is no compound, and whether it has or inherits a boost."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    clauses: tuple[Clause, ...]
    title: Names
    """The fields to read a hit's title from: the title field, and any sub-field of it."""
    body: Names
    rules: frozenset[Rule]


def find_question(query: Any, profile: Profile) -> Question:
    """The text that searches the title, a body field or all fields. It is empty if none does."""
    scoring = Scoring()
    _walk(query, scoring, optional=False, boosted=False)
    known = (profile.title, *(profile.body or ()), *USUAL_BODY)
    texts = dict.fromkeys(
        clause.text
        for clause in scoring.clauses
        if any(_reaches(pattern, name) for pattern in clause.fields for name in known)
    )
    clauses = tuple(clause for clause in scoring.clauses if clause.text in texts)
    if any(boosted and _text_of(node) not in texts for node, boosted in scoring.optional):
        scoring.rules.add("boosted_should")

    names = (name for clause in clauses for name in clause.fields if len(name) <= MAX_FIELD_CHARS)
    title, body = _fields_to_read(tuple(dict.fromkeys(names))[: 4 * MAX_FIELDS], known)
    body = body if profile.body is None else profile.body
    return Question(" ".join(texts), clauses, title, body, frozenset(scoring.rules))


def as_list(value: Any) -> list[Any]:
    """The engine takes a lone value wherever it takes a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _walk(node: Any, found: Scoring, optional: bool, boosted: bool, joined: bool = False) -> None:
    if not isinstance(node, dict) or len(node) != 1:
        return
    [(kind, options)] = node.items()
    if not isinstance(options, dict):
        raise Skip("unreadable_request")
    if kind in _RULES:
        found.rules.add(_RULES[kind])
    if kind in _SCORING_PARTS or kind in _JOINS:
        boosted = boosted or (optional and _is_boost(options.get("boost", 1)))
        parts = [
            (part, child)
            for part in _SCORING_PARTS.get(kind, ("query",))
            for child in as_list(options.get(part))
        ]
        for part, child in parts:
            _walk(child, found, optional or part == "should", boosted, joined or kind in _JOINS)
        return
    if optional and kind not in _RULES:
        found.optional.append((node, boosted or _has_boost(options)))
    if not joined and kind not in _PREFIX_TEXT and (clause := _clause(node)):
        found.clauses.append(clause)


def _clause(node: Json) -> Clause | None:
    [(kind, options)] = node.items()
    if kind in ONE_FIELD + _PREFIX_TEXT and len(options) == 1:
        [(name, value)] = options.items()
        options = value if isinstance(value, dict) else {"query": value}
        fields = [name]
    elif kind in _MANY_FIELDS:
        fields = as_list(options.get("fields") or options.get("default_field") or "*")
    else:
        return None
    text = options.get("query")
    if not isinstance(text, str) or not text.strip():
        return None
    if kind in _SYNTAX and _SYNTAX[kind].search(text):
        return None
    if not all(isinstance(name, str) for name in fields):
        raise Skip("unreadable_request")
    return Clause(node, kind, options, text, tuple(name.partition("^")[0] for name in fields))


def _text_of(node: Json) -> str | None:
    clause = _clause(node)
    return clause.text if clause else None


def _has_boost(options: Json) -> bool:
    """A leaf query's boost sits beside its field, or inside it."""
    places = [options, *(value for value in options.values() if isinstance(value, dict))]
    return any(_is_boost(place.get("boost", 1)) for place in places)


def _is_boost(value: Any) -> bool:
    # Java clients write `"boost": 1.0` on every clause.
    return value not in (1, "1", "1.0")


def _within(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")


def _reaches(pattern: str, name: str) -> bool:
    """Whether searching `pattern` searches the field `name` or a sub-field of it."""
    return _within(pattern, name) or fits(pattern, name)


@functools.lru_cache(maxsize=256)
def _fields_to_read(searched: Names, known: Names) -> tuple[Names, Names]:
    """The title's fields and the body's. The title is the first of the `known` fields."""
    fields = list(_readable(searched, known))
    title = dict.fromkeys([known[0], *(name for name in fields if _within(name, known[0]))])
    body = dict.fromkeys(name for name in fields if name not in title)
    return tuple(title)[:MAX_FIELDS], tuple(body)[:MAX_FIELDS]


def _readable(searched: Names, known: Names) -> Iterator[str]:
    """The fields to read for the searched ones. A wildcard stands for the known ones it reaches."""
    for pattern in searched:
        yield from (name for name in known if _reaches(pattern, name))
        # Without the mapping, `text.en` may be a sub-field or part of an object: read both.
        if "*" not in pattern and pattern and pattern.rpartition(".")[0] not in searched:
            yield pattern
