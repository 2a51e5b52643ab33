"""Add synonyms to a query, so that it finds more documents and loses none.

Each clause that holds the question becomes

    bool
      filter  the clause itself, or enough of the user's words, each literally or by a synonym
      should  the clause's own score for whichever words are there literally
      should  for each keyword, a constant: whole if it is there literally, less for a synonym

A rare synonym has a higher idf than its keyword and would outrank it under any fixed boost.
Constants cannot do that.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from bridge.protocol import rewrite
from bridge.protocol.messages import Json
from bridge.protocol.plan import Plan
from bridge.protocol.scoring import ONE_FIELD, Clause

MAX_SYNONYMS, MAX_STRICT_SYNONYMS = 4, 12
"""For each keyword; the second where every word is required."""
MAX_ADDED_CLAUSES = 512
"""Added to one query, counted per field. The engine's default limit is 1,024."""
SYNONYM_SHARE = 0.5
DEFAULT_FIELDS_COST = 4

_CODE_CHARACTER = re.compile(r"[A-Za-z0-9_-]")
_WORD = re.compile(r"\S*\w\S*")
_STRICTNESS = ("operator", "default_operator", "minimum_should_match", "_name")


class Expandable(Protocol):
    """A span of the question, with its synonyms and the confidence in each, best first."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def synonyms(self) -> Mapping[str, float]: ...


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    synonyms: Sequence[tuple[str, float]] = ()


def widen(plan: Plan, keywords: Sequence[Expandable], top_score: float) -> Plan | None:
    """The plan with a widened query, or None if there is nothing to add."""
    clauses = [clause for clause in plan.text_query.clauses if _can_widen(clause)]
    starts, at = {}, 0
    for text in dict.fromkeys(clause.text for clause in plan.text_query.clauses):
        starts[text], at = at, at + len(text) + 1

    for most in range(MAX_STRICT_SYNONYMS if requires_every_word(plan) else MAX_SYNONYMS, 0, -1):
        split = [(c, list(_words(c, starts[c.text], keywords, most))) for c in clauses]
        split = [(clause, words) for clause, words in split if any(w.synonyms for w in words)]
        if sum(_cost(clause, words) for clause, words in split) <= MAX_ADDED_CLAUSES:
            break
    else:
        return None
    if not split:
        return None
    worth = max(top_score, 0.1) / (2 * len(keywords))
    new = {id(clause.node): _widened(clause, words, worth) for clause, words in split}
    return rewrite.widened(plan, new)


def requires_every_word(plan: Plan) -> bool:
    return all(
        _minimum(clause) == "100%" for clause in plan.text_query.clauses if _can_widen(clause)
    )


def _minimum(clause: Clause) -> object:
    operator = clause.options.get("operator", clause.options.get("default_operator"))
    return "100%" if str(operator).lower() == "and" else clause.options.get("minimum_should_match")


def _can_widen(clause: Clause) -> bool:
    """A phrase, a prefix or an operator asks for those very words."""
    is_phrase = "phrase" in clause.kind or "phrase" in str(clause.options.get("type"))
    return not (is_phrase or clause.is_prefix or clause.words.has_operators)


def _words(
    clause: Clause, offset: int, keywords: Sequence[Expandable], most: int
) -> Iterator[_Word]:
    """The user's words: the keywords, and what lies between them split at spaces."""
    text, at, is_strict = clause.text, 0, _minimum(clause) == "100%"
    for keyword in sorted(keywords, key=lambda keyword: keyword.start):
        start, end = keyword.start - offset, keyword.end - offset
        if at <= start < end <= len(text) and not _splits_code(text, start, end):
            yield from map(_Word, _WORD.findall(text, at, start))
            # To most analyzers, one Chinese character is also a part of any number of words.
            whole = (
                pair
                for pair in keyword.synonyms.items()
                if is_strict or len(pair[0]) > 1 or pair[1] == 1
            )
            yield _Word(text[start:end], list(itertools.islice(whole, most)))
            at = end
    yield from map(_Word, _WORD.findall(text, at))


def _splits_code(text: str, start: int, end: int) -> bool:
    """Whether the span is part of something like ab100-n2."""
    return any(
        0 < edge < len(text) and all(map(_CODE_CHARACTER.match, text[edge - 1 : edge + 1]))
        for edge in (start, end)
    )


def _cost(clause: Clause, words: Sequence[_Word]) -> int:
    fields = sum(DEFAULT_FIELDS_COST if "*" in name else 1 for name in clause.fields)
    return fields * sum(3 * (1 + len(word.synonyms)) for word in words)


def _widened(clause: Clause, words: Sequence[_Word], worth: float) -> Json:
    options = clause.options
    relaxed = {key: value for key, value in options.items() if key not in _STRICTNESS}
    scored = {
        clause.kind: {next(iter(clause.fields)): relaxed} if clause.kind in ONE_FIELD else relaxed
    }
    # With no fields named, the engine searches the index's default ones.
    named = clause.kind in ONE_FIELD or options.get("fields") or options.get("default_field")
    fields = list(clause.fields) if named else []
    bonuses = [_bonus(clause, word, fields, worth) for word in words if word.synonyms]
    return {
        "bool": {
            "filter": [_any_of([clause.node, *_enough_words(clause, words, fields)])],
            "should": [scored, *bonuses],
        }
    }


def _enough_words(clause: Clause, words: Sequence[_Word], fields: list[str]) -> Iterator[Json]:
    options = clause.options
    minimum = _minimum(clause)
    if minimum is None:
        yield from (_phrase(clause, text, fields) for word in words for text, _ in word.synonyms)
        return
    # Most queries want the words together in one field; these let them spread.
    spread = clause.kind in ("combined_fields", "simple_query_string")
    spread = spread or options.get("type") == "cross_fields" or not fields
    for group in [fields] if spread else [[name] for name in fields]:
        # The analyzer drops a stop word. Where every word is required, that must not fail.
        empty = "all" if minimum == "100%" else "none"
        units = [
            _any_of(
                [_literal(clause, word.text, group, empty)]
                + [_phrase(clause, text, group) for text, _ in word.synonyms]
            )
            for word in words
        ]
        some_synonym = [_phrase(clause, text, group) for w in words for text, _ in w.synonyms]
        enough = {"should": units, "minimum_should_match": minimum}
        yield {"bool": enough | {"filter": [_any_of(some_synonym)]}}


def _bonus(clause: Clause, word: _Word, fields: list[str], worth: float) -> Json:
    choices = [(_literal(clause, word.text, fields, "none"), 1.0)]
    choices += [(_phrase(clause, text, fields), SYNONYM_SHARE * p) for text, p in word.synonyms]
    constants = [
        {"constant_score": {"filter": query, "boost": round(worth * share, 6)}}
        for query, share in choices
    ]
    return {"dis_max": {"queries": constants}}


def _literal(clause: Clause, text: str, fields: list[str], empty: str) -> Json:
    return _match(clause, text, fields, operator="and", zero_terms_query=empty)


def _phrase(clause: Clause, text: str, fields: list[str]) -> Json:
    return _match(clause, text, fields, type="phrase")


def _match(clause: Clause, text: str, fields: list[str], **options: str) -> Json:
    """`multi_match` hands the text to each field's analyzer and reads no syntax in it."""
    query: Json = {"query": text, "lenient": True, **options}
    if fields:
        query["fields"] = fields
    if "analyzer" in clause.options:
        query["analyzer"] = clause.options["analyzer"]
    return {"multi_match": query}


def _any_of(queries: list[Json]) -> Json:
    return {"bool": {"should": queries, "minimum_should_match": 1}}
