"""Segment and parse a Chinese question, and map spaCy's labels to the paper's."""

import functools
import itertools
import re
from collections.abc import Sequence

import rjieba

from bridge.text.folding import HAN
from bridge.text.parse import Arc, Kind, Role, Span, Token, dependency_parse, inside, pkuseg
from bridge.text.stop_words import STOP_WORDS, is_question_word
from bridge.text.words import SYMBOLS

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("NN", "NR", "NT", "FW", "URL"), "noun"),
    **dict.fromkeys(("VA", "JJ"), "adjective"),
    **dict.fromkeys(("CD", "OD"), "number"),
    **dict.fromkeys(("PN", "DT"), "pronoun"),
    "VV": "verb",
}
_DICTIONARY_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys("cdefopquy"),  # function words
    **dict.fromkeys("abz", "adjective"),
    "m": "number",
    "r": "pronoun",
    "v": "verb",
}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("nsubj", "nsubjpass", "nsubj:xsubj", "nmod:topic"), "SBV"),
    **dict.fromkeys(("dobj", "nmod:range"), "VOB"),
    "nmod:prep": "POB",
}
_NEGATIONS = "不没无未非"
_MODIFYING_CLAUSES = frozenset({"acl"})
_FOREIGN_WORD = re.compile(rf"[0-9A-Za-zÀ-ɏ]+(?:[-_.][0-9A-Za-zÀ-ɏ]+)*{SYMBOLS.pattern}?")


def tag(text: str, spans: Sequence[Span]) -> list[Token]:
    """By the dictionary alone."""
    words = (text[start:end].lower() for start, end in spans)
    return [Token(word, *span, _kind(word, "")) for word, span in zip(words, spans, strict=True)]


def parse(text: str, spans: Sequence[Span]) -> list[Token]:
    words = [text[start:end] for start, end in spans]
    arcs = dependency_parse("zh", words)
    kinds = [_kind(word.lower(), arc.tag) for word, arc in zip(words, arcs, strict=True)]
    return [
        Token(words[n].lower(), *spans[n], kinds[n], arcs[n], _role(n, kinds[n], arcs))
        for n in range(len(words))
    ]


def segment(text: str, for_parser: bool = False) -> list[Span]:
    """The segmenter's words, except that Latin words and model codes stay whole."""
    if for_parser:
        runs = re.findall(r"\s+|\S+", text)  # pkuseg drops spaces
        words = [word for run in runs for word in pkuseg()(run) or [run]]
    else:
        words = rjieba.cut(text)
    ends = list(itertools.accumulate(map(len, words)))
    cuts = {0, *ends}
    # Guessing at unknown words, the segmenter glues a short name to its verb: 鲁是, 岛有.
    cuts.update(
        end - 1
        for word, end in zip(words, ends, strict=True)
        if word.endswith(("是", "有")) and not rjieba.has_word(word)
    )
    for word in _FOREIGN_WORD.finditer(text):
        cuts.difference_update(range(word.start(), word.end()))
        cuts.update(word.span())
    spans = itertools.pairwise(sorted(cuts))
    return [(start, end) for start, end in spans if not text[start:end].isspace()]


def is_name(word: str) -> bool:
    """Of a person, a place or a firm; or an idiom. Its parts do not give its meaning."""
    entry: str = rjieba.tag(word)[-1][1]
    return entry.startswith(("nr", "ns", "nt", "nz", "i"))


@functools.lru_cache(maxsize=1 << 14)
def _kind(word: str, tag: str) -> Kind | None:
    if not any(map(str.isalnum, word)):
        return None
    if not HAN.search(word):  # among Chinese words, "IT" or "A" is a name
        return "noun" if any(map(str.isalpha, word)) else "number"
    if is_question_word(word):
        return "pronoun"
    if word in STOP_WORDS:
        return None
    if word[0] in _NEGATIONS:
        return "adjective"
    # In terse queries the tagger takes many nouns for verbs, adverbs or measure words. The
    # segmenter's dictionary has the last word on nouns, and on whatever the tagger would drop.
    entry: str = rjieba.tag(word)[-1][1]
    if tag in _KINDS and not (entry.startswith("n") and len(word) > 1):
        return _KINDS[tag]
    return _DICTIONARY_KINDS.get(entry[0], "noun")


def _role(position: int, kind: Kind | None, arcs: Sequence[Arc]) -> Role | None:
    _, label, parent = arcs[position]
    if label == "ROOT":
        has_copula = any(arc.label == "cop" and arc.parent == position for arc in arcs)
        return "VOB" if kind == "noun" and has_copula else "HED"
    if inside(_MODIFYING_CLAUSES, position, arcs):
        return None
    # The model leaves the subject of 有 unlabelled, as in the paper's own examples.
    if label == "dep" and kind == "noun" and position < parent and arcs[parent].label == "ROOT":
        return "SBV"
    return _ROLES.get(label)
