"""Tokenise and parse an English question, and map spaCy's labels to the paper's."""

import re
from collections.abc import Sequence

from bridge.text.parse import Kind, Role, Span, Token, dependency_parse, inside
from bridge.text.stop_words import STOP_WORDS, is_question_word

_KINDS: dict[str, Kind | None] = {"VB": "verb", "JJ": "adjective", "CD": "number", "RB": None}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("nsubj", "nsubjpass"), "SBV"),
    **dict.fromkeys(("dobj", "attr"), "VOB"),
    "pobj": "POB",
    "ROOT": "HED",
}
_MODIFYING_CLAUSES = frozenset({"acl", "relcl"})
_NOUN_TAGS = "NN"
_TOKEN = re.compile(
    r"""
    (?=[\w.-]{0,30}\d) [^\W_]+ (?:[-_.][^\W_]+|,\d{3})+   # model codes and decimals stay whole
    | [^\W_]+(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|d|m|ll|re|ve)\b
    | [^\W_]+ | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


def segment(text: str) -> list[Span]:
    return [match.span() for match in _TOKEN.finditer(text)]


def parse(text: str, spans: Sequence[Span]) -> list[Token]:
    words = [text[start:end] for start, end in spans]
    arcs = dependency_parse("en", words)
    tokens = []
    for position, arc in enumerate(arcs):
        word = words[position].lower()
        # In "effects of smoking" the preposition's object only modifies the noun.
        modifies = inside(_MODIFYING_CLAUSES, position, arcs) or (
            arc.label == "pobj" and arcs[arcs[arc.parent].parent].tag.startswith(_NOUN_TAGS)
        )
        role = None if modifies else _ROLES.get(arc.label)
        tokens.append(Token(word, *spans[position], arc, _kind(word, arc.tag), role))
    return tokens


def _kind(word: str, tag: str) -> Kind | None:
    if is_question_word(word):
        return "pronoun"
    if word in STOP_WORDS or not word[0].isalnum() or "'" in word or "’" in word:
        return None
    return _KINDS.get(tag[:2], "noun") if any(map(str.isalpha, word)) else "number"
