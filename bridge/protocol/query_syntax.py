"""The plain words of a `query_string` or a `simple_query_string`.

Operators that decide what matches keep their effect by themselves, since only hits are reordered.
Those that decide the score, such as a boost or an optional `field:value`, would be lost.
"""

import re
from typing import NamedTuple

from bridge.protocol.field_names import FieldRole, role_of

_TOKEN = re.compile(
    r"""(?P<join>&&|\|\||(?:AND|OR|NOT)(?=[\s("]))
    | (?P<sign>(?<![^\s(|:])[-+!]) | (?P<field>(?:[\w.*@-]|\\.)+):(?=\S)
    | (?P<bracket>[()]) | (?P<range>[\[{][^\]}]*[\]}]|(?<=:)[<>]=?[^\s()]+)
    | "(?P<phrase>(?:[^"\\]|\\.)*)"(?:~\d*)? | (?P<word>(?:[^\s()"\\]|\\.)+)""",
    re.VERBOSE,
)
_SIMPLE_TOKEN = re.compile(
    r"""(?P<join>[|+]) | (?P<sign>(?<![^\s(|+])-) | (?P<bracket>[()])
    | "(?P<phrase>(?:[^"\\]|\\.)*)"(?:~\d*)? | (?P<word>(?:[^\s()"|+\\]|\\.|\+(?=[+\s]|$))+)""",
    re.VERBOSE,
)
_TAIL = re.compile(r"(?<!\\)(\*|~[\d.]*|\?+)$")
_SCORING_SYNTAX = re.compile(r"(?<!\\)(\^\d|[*?].*\w)|^/.*/$")


class Words(NamedTuple):
    text: str
    fields: tuple[str, ...] = ()
    """Those that the words name themselves, if all of them do."""
    has_operators: bool = False
    prefixes: frozenset[str] = frozenset()
    is_fuzzy: bool = False


class ScoringSyntaxError(Exception):
    """The syntax scores by more than the words."""


def plain_words(query: str, *, simple: bool, all_required: bool) -> Words:
    """Raises `ScoringSyntaxError`."""
    words: list[str] = []
    fields: dict[str, None] = {}
    prefixes = set()
    has_operators = is_fuzzy = has_options = has_conditions = False
    scopes = [(False, "")]  # for each open bracket: whether it is negated, and its field
    negated, field, required = False, "", True
    for token in (_SIMPLE_TOKEN if simple else _TOKEN).finditer(query):
        kind, text = token.lastgroup, token[token.lastgroup or 0]
        if kind in ("join", "sign", "field"):
            has_operators = True
            negated = negated or text in ("NOT", "-", "!")
            field = text if kind == "field" else field
            required = required or text in ("AND", "&&", "+", "NOT", "-", "!")
            has_options = has_options or (text in ("OR", "||") and len(scopes) == 1)
            continue
        if text == ")" and kind == "bracket":
            scopes = scopes[:-1] or scopes
            continue
        negated, field = negated or scopes[-1][0], field or scopes[-1][1]
        has_options = has_options or (len(scopes) == 1 and not (required or all_required))
        if kind == "bracket":
            scopes.append((negated, field))
        elif negated:
            pass
        elif kind == "range" or (field and not _is_about_the_topic(field)):
            has_conditions = True
        else:
            if kind == "word" and not simple and _SCORING_SYNTAX.search(text):
                raise ScoringSyntaxError
            tail = _TAIL.search(text) if kind == "word" else None
            word = re.sub(r"\\(.)", r"\1", text[: tail.start()] if tail else text)
            words.append(word)
            fields[field] = None
            prefixes |= {word} if tail and tail[0] == "*" else set()
            is_fuzzy = is_fuzzy or bool(tail and tail[0][0] == "~")
            has_operators = has_operators or kind == "phrase"
        negated, field, required = False, "", False
    # A condition that every hit has to meet is a filter. One that may be met is a boost.
    if has_conditions and has_options and words:
        raise ScoringSyntaxError
    named = () if "" in fields else tuple(fields)
    has_operators = has_operators or is_fuzzy or bool(prefixes)
    return Words(" ".join(filter(None, words)), named, has_operators, frozenset(prefixes), is_fuzzy)


def _is_about_the_topic(field: str) -> bool:
    return role_of(field) not in (FieldRole.CODE, FieldRole.LABEL, FieldRole.UNKNOWN)
