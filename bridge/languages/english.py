"""English: tokenising and parsing a question, and what counts as a synonym."""

import re
from collections.abc import Sequence

from bridge.languages.language import Language, SynonymBar
from bridge.languages.parse import Role, Span, Token, WordClass, dependency_parse, inside
from bridge.text.stems import stems
from bridge.text.stop_words import NEGATIONS, STOP_WORDS, is_question_word
from bridge.text.words import SYMBOLS

PARSER = "en_core_web_sm"

_KINDS: dict[str, WordClass | None] = {"VB": "verb", "JJ": "adjective", "CD": "number", "RB": None}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("nsubj", "nsubjpass"), "SBV"),
    **dict.fromkeys(("dobj", "attr"), "VOB"),
    "pobj": "POB",
    "ROOT": "HED",
}
_MODIFYING_CLAUSES = frozenset({"acl", "relcl"})
_NOUN_TAGS = "NN"
_ALSO_NOUNS = frozenset({"can", "may", "will", "it", "us"})
_TERSE = 4
_TOKEN = re.compile(
    rf"""
    (?=[\w.-]{{0,30}}\d) [^\W_]+ (?:[-_.][^\W_]+|,\d{{3}})+   # model codes and decimals stay whole
    | [^\W_]+(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|d|m|ll|re|ve)\b
    | [^\W_]+ {SYMBOLS.pattern}? | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


def segment(text: str) -> list[Span]:
    return [match.span() for match in _TOKEN.finditer(text)]


def tag(text: str, spans: Sequence[Span]) -> list[Token]:
    """With no model, any word that carries meaning counts as a noun."""
    words = [text[start:end] for start, end in spans]
    return [
        Token(word.lower(), *spans[n], "noun" if _is_name(n, words) else _kind(word.lower(), ""))
        for n, word in enumerate(words)
    ]


def _is_name(position: int, words: Sequence[str]) -> bool:
    """Whether what looks like a stop word is a thing: IT jobs, vitamin A, can lights."""
    word, following = words[position], words[position + 1 : position + 2]
    if word.lower() not in STOP_WORDS or not word.isalpha():
        return False
    is_shouted = all(other.isupper() for other in words if other.isalpha())
    if len(word) == 1:
        return position > 0 and (word in "aAI" if not following else word == "A" and not is_shouted)
    if word.isupper() and word not in ("AND", "OR", "NOT"):
        return not is_shouted
    is_terse = len(words) <= _TERSE and sum(w.lower() in STOP_WORDS for w in words) == 1
    return is_terse and word.lower() in _ALSO_NOUNS


def parse(text: str, spans: Sequence[Span]) -> list[Token]:
    words = [text[start:end] for start, end in spans]
    arcs = dependency_parse(PARSER, words)
    tokens = []
    for position, arc in enumerate(arcs):
        word = words[position].lower()
        # In "effects of smoking" the preposition's object only modifies the noun.
        modifies = inside(_MODIFYING_CLAUSES, position, arcs) or (
            arc.label == "pobj" and arcs[arcs[arc.parent].parent].tag.startswith(_NOUN_TAGS)
        )
        role = None if modifies else _ROLES.get(arc.label)
        kind = "noun" if _is_name(position, words) else _kind(word, arc.tag)
        tokens.append(Token(word, *spans[position], kind, arc, role))
    return tokens


def _kind(word: str, tag: str) -> WordClass | None:
    if is_question_word(word):
        return "pronoun"
    if word in NEGATIONS:
        return "adjective"
    if word in STOP_WORDS or not word[0].isalnum() or "'" in word or "’" in word:
        return None
    return _KINDS.get(tag[:2], "noun") if any(map(str.isalpha, word)) else "number"


def _repeats(other: str, word: str) -> bool:
    """As "e-mail" does "mail"."""
    own, *parts = stems([word, *other.split("-")])
    return own in parts


ENGLISH = Language(
    code="en",
    letters="a-zA-Z\u00aa-\u024f\u1e00-\u1eff\uff21-\uff3a\uff41-\uff5a",
    is_spaced=True,
    example="which films are for children",
    segment=segment,
    seam=lambda *_: 0,
    tag=tag,
    parser=PARSER,
    segment_for_parser=segment,
    parse=parse,
    synonym_bar=SynonymBar(chance=0.4, strength=0.05, cosine=0.3, total=0.72),
    is_written=lambda word: " " not in word,  # a phrase is mostly a gloss: "tabular array"
    repeats=_repeats,
    look_alike=lambda *_: 0,
    context_chars=120,
    passage_chars=600,
    cross_encoder="cross-encoder/ms-marco-MiniLM-L6-v2",
    sentence_encoder="sentence-transformers/all-MiniLM-L6-v2",
    analyzer="english",
)
