"""Find the question in a query: the free text that it scores by, and the fields searched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.config import Profile, Rule, fits
from bridge.protocol.field_names import USUAL_BODIES, USUAL_TITLES, FieldRole, role_of
from bridge.protocol.fields import MAX_FIELDS, Names
from bridge.protocol.messages import Skip
from bridge.protocol.scoring import RULES, Clause, Part, scoring_tree

MAX_FIELD_CHARS = 255
MAX_CLAUSES = 256


@dataclass(frozen=True, slots=True)
class TextQuery:
    text: str
    clauses: tuple[Clause, ...]
    """Those that search for the text. What they score is the text's share."""
    tree: Part
    searched: Mapping[str, float]
    """The fields that are searched by name, with their boosts."""
    patterns: Names
    """The wildcards that are searched, which only the hits can turn into names."""
    rules: frozenset[Rule]


def find_text_query(query: Any, profile: Profile) -> TextQuery:
    """Raises `Skip` if there is none."""
    tree = scoring_tree(query)
    parts = [part for part in tree or () if part.clause]
    if len(parts) > MAX_CLAUSES:
        raise Skip("request_too_large")
    roles = {id(part): _role(part.clause, profile) for part in parts if part.clause}
    # Alone, a prefix query completes a word, and has no meaning to go by.
    asking = [
        part for part in parts if roles[id(part)] > FieldRole.LABEL and "prefix" not in part.kind
    ]
    if not tree or not asking:
        raise _no_question(tree, parts, roles)

    # A boosted extra, such as a preference for "sale", is a rule and not part of the question.
    first = min(asking, key=lambda part: (part.optional, part.boosted, -roles[id(part)]))
    assert first.clause
    texts = {first.clause.text: None}
    for part in asking:
        assert part.clause
        is_extra = part.optional and part.boosted and not first.boosted
        is_alike = roles[id(part)] != FieldRole.UNKNOWN or part.clause.fields == first.clause.fields
        if is_alike and not is_extra:
            texts[part.clause.text] = None
    # An exact match on a code is how shops pin a product, even if it is for the same text.
    own = [
        p for p in parts if p.clause and p.clause.text in texts and roles[id(p)] != FieldRole.CODE
    ]
    clauses = tuple(part.clause for part in own if part.clause)

    rules = {RULES[part.kind] for part in tree if part.kind in RULES}
    others = (p for p in tree if not (p.is_compound or p.kind in RULES or any(p is o for o in own)))
    if any(part.optional and part.boosted for part in others):
        rules.add("boosted_should")
    boosts: dict[str, float] = {}
    for clause in clauses:
        for name, boost in clause.fields.items():
            if 0 < len(name) <= MAX_FIELD_CHARS and len(boosts) < 4 * MAX_FIELDS:
                boosts[name] = max(boost, boosts.get(name, boost))
    # Without the mapping, `text.en` may be a sub-field or part of an object, so it is read as well
    # unless `text` itself is searched.
    named = [n for n in boosts if "*" not in n and n.rpartition(".")[0] not in boosts]
    searched = {name: boosts[name] for name in named[: 2 * MAX_FIELDS]}
    patterns = tuple(name for name in boosts if "*" in name)
    ordered = dict.fromkeys(clause.text for clause in clauses)
    return TextQuery(" ".join(ordered), clauses, tree, searched, patterns, frozenset(rules))


def _role(clause: Clause, profile: Profile) -> FieldRole:
    """The best that any of the clause's fields could be."""
    named = (*filter(None, [profile.title]), *(profile.body or ()))
    usual = (*USUAL_TITLES[:1], *USUAL_BODIES)

    def role(pattern: str) -> FieldRole:
        if any(_reaches(pattern, name) for name in named):
            return FieldRole.TITLE
        if named and not any(_reaches(pattern, name) for name in usual):
            return FieldRole.LABEL if role_of(pattern) != FieldRole.CODE else FieldRole.CODE
        return role_of(pattern[:MAX_FIELD_CHARS])

    return max(map(role, list(clause.fields)[: 4 * MAX_FIELDS]))


def _no_question(tree: Part | None, parts: Sequence[Part], roles: Mapping[int, FieldRole]) -> Skip:
    if any(part.has_scoring_syntax for part in tree or ()):
        return Skip("query_syntax")
    if any(
        part.kind in ("knn", "hybrid", "wrapper") or RULES.get(part.kind) == "neural"
        for part in tree or ()
    ):
        return Skip("custom_ranking")
    fields = [
        n for p in parts if p.clause and roles[id(p)] <= FieldRole.LABEL for n in p.clause.fields
    ]
    fields = [name[:MAX_FIELD_CHARS] for name in fields[: 4 * MAX_FIELDS]]
    return Skip("no_prose", fields) if fields else Skip("no_text_query")


def within(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")


def _reaches(pattern: str, name: str) -> bool:
    """Whether searching `pattern` searches the field `name` or a sub-field of it."""
    return within(pattern, name) or fits(pattern, name)
