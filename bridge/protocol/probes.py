"""Ask which of the question's words each hit matched, by the index's own analyzer.

A probe is a named query for one word in one group of fields. The probes go in a `post_filter`
that lets everything through, where they cost nothing until the hits are fetched, and change no
score, highlight, explanation or facet.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.protocol.field_names import FieldRole, base_of, role_of
from bridge.protocol.fields import Names
from bridge.protocol.messages import MARK, Json
from bridge.protocol.scoring import Clause
from bridge.protocol.text_query import TextQuery, within

MAX_WORDS, MAX_WORDS_BEYOND_TITLE = 6, 3
"""Each costs the engine a small search of its own."""
MAX_GROUPS = 3
MAX_BYTES_AS_A_WHOLE = 18
"""A short question is also probed whole, which finds a synonym of several of its words."""
_ANALYSIS = ("analyzer", "fuzziness", "prefix_length", "max_expansions", "fuzzy_transpositions")


@dataclass(frozen=True, slots=True)
class Probe:
    word: str
    fields: Names
    query: Json


def make_probes(text_query: TextQuery, words: Sequence[str]) -> dict[str, Probe]:
    """By name. Of too many `words`, the longest are taken, as the likeliest to be rare."""
    longest = sorted(dict.fromkeys(words), key=len, reverse=True)[:MAX_WORDS]
    is_short = len(text_query.text.encode(errors="replace")) <= MAX_BYTES_AS_A_WHOLE
    whole = [text_query.text] * (len(words) > 1 and is_short and not text_query.patterns)
    probes = [
        Probe(word, fields, _query(word, fields, clauses, is_last=word == words[-1]))
        for number, (fields, clauses) in enumerate(_groups(text_query))
        for word in longest[: MAX_WORDS_BEYOND_TITLE if number else None] + whole
    ]
    return {f"{MARK}{number}": probe for number, probe in enumerate(probes)}


def with_probes(post_filter: Any, probes: Mapping[str, Probe]) -> Json:
    named = []
    for name, probe in probes.items():
        [(kind, options)] = probe.query.items()
        named.append({kind: options | {"_name": name}})
    # Under `constant_score` Lucene drops the optional clauses at once, and never looks them up.
    asked = {"bool": {"filter": post_filter or {"match_all": {}}, "should": named}}
    return {"constant_score": {"filter": asked}}


def is_title(probe: Probe, title: Names) -> bool:
    return all(any(within(base_of(name), base_of(own)) for own in title) for name in probe.fields)


def _groups(text_query: TextQuery) -> Iterator[tuple[Names, list[Clause]]]:
    """The likeliest titles each alone, and then the other fields together."""
    by_base: dict[str, list[str]] = {}
    nestings: dict[str, tuple[str, ...]] = {}
    for clause in text_query.clauses:
        for name in clause.fields:
            if role_of(name) != FieldRole.CODE and name not in nestings:
                by_base.setdefault(base_of(name), []).append(name)
                nestings[name] = clause.nesting
    bases = sorted(by_base, key=lambda base: (-role_of(base), -text_query.searched.get(base, 0)))
    alone = 1 if len(bases) > 2 and role_of(bases[0]) > FieldRole.UNKNOWN else MAX_GROUPS - 1
    groups = [by_base[base] for base in bases[:alone]]
    groups.append([name for base in bases[alone:] for name in by_base[base]])
    for group in filter(None, groups):
        fields = tuple(name for name in group if nestings[name] == nestings[group[0]])
        yield fields, [c for c in text_query.clauses if not c.fields.keys().isdisjoint(fields)]


def _query(word: str, fields: Names, clauses: Sequence[Clause], is_last: bool) -> Json:
    """`multi_match` hands the word to each field's analyzer, and reads no syntax in it."""
    options: Json = {"query": word, "operator": "and", "lenient": True}
    if fields != ("*",):  # with none named, the engine takes the index's default fields
        options["fields"] = fields
    for clause in reversed(clauses):
        options |= {key: clause.options[key] for key in _ANALYSIS if key in clause.options}
        if clause.words.is_fuzzy:
            options.setdefault("fuzziness", "AUTO")
        if word in clause.words.prefixes or (is_last and clause.is_prefix):
            options["type"] = "bool_prefix"
    query = {"multi_match": options}
    for path in reversed(clauses[0].nesting):
        query = {"nested": {"path": path, "query": query, "ignore_unmapped": True}}
    return query
