"""Chinese: segmenting and parsing a question, and what counts as a synonym."""

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any, cast

import rjieba

from bridge.languages.language import Language, SynonymBar
from bridge.languages.parse import Arc, Role, Span, Token, WordClass, dependency_parse, inside
from bridge.local.language_data import parser_folder
from bridge.text.chinese_table import chinese_table
from bridge.text.folding import HAN, HAN_CLASS
from bridge.text.stop_words import STOP_WORDS, is_question_word
from bridge.text.words import SYMBOLS

PARSER = "zh_core_web_sm"
MAX_COMPOUND = 6
SHARED_CHARACTERS = 0.3

_KINDS: dict[str, WordClass] = {
    **dict.fromkeys(("NN", "NR", "NT", "FW", "URL"), "noun"),
    **dict.fromkeys(("VA", "JJ"), "adjective"),
    **dict.fromkeys(("CD", "OD"), "number"),
    **dict.fromkeys(("PN", "DT"), "pronoun"),
    "VV": "verb",
}
_DICTIONARY_KINDS: dict[str, WordClass | None] = {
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
    arcs = dependency_parse(PARSER, words)
    kinds = [_kind(word.lower(), arc.tag) for word, arc in zip(words, arcs, strict=True)]
    return [
        Token(words[n].lower(), *spans[n], kinds[n], arcs[n], _role(n, kinds[n], arcs))
        for n in range(len(words))
    ]


def segment(text: str) -> list[Span]:
    return _spans(text, rjieba.cut(text))


def segment_for_parser(text: str) -> list[Span]:
    runs = re.findall(r"\s+|\S+", text)  # pkuseg drops spaces
    return _spans(text, [word for run in runs for word in _pkuseg()(run) or [run]])


@functools.cache
def _pkuseg() -> Callable[[str], list[str]]:
    """The segmenter that the parser was trained on."""
    import spacy

    unused = ["tok2vec", "tagger", "parser", "ner", "senter", "attribute_ruler", "vocab"]
    tokenizer: Any = spacy.load(parser_folder(PARSER), exclude=unused).tokenizer
    return cast("Callable[[str], list[str]]", tokenizer.pkuseg_seg.cut)


def _spans(text: str, words: Sequence[str]) -> list[Span]:
    """A segmenter's words, except that Latin words and model codes stay whole."""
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


def seam(word: str, has_sense: Callable[[str], object]) -> int:
    """A compound with no sense of its own parts into two words that have: 申请 and 材料."""
    if not 2 < len(word) <= MAX_COMPOUND or has_sense(word):
        return 0
    if _is_name(word) or is_question_word(word):
        return 0
    seams = sorted(range(1, len(word) - 1), key=lambda at: abs(at - 2))
    return next((at for at in seams if has_sense(word[:at]) and has_sense(word[at:])), 0)


def _is_name(word: str) -> bool:
    """Of a person, a place or a firm; or an idiom. Its parts do not give its meaning."""
    entry: str = rjieba.tag(word)[-1][1]
    return entry.startswith(("nr", "ns", "nt", "nz", "i"))


@functools.lru_cache(maxsize=1 << 14)
def _kind(word: str, tag: str) -> WordClass | None:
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


def _role(position: int, kind: WordClass | None, arcs: Sequence[Arc]) -> Role | None:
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


def _look_alike(word: str, other: str) -> float:
    return SHARED_CHARACTERS * sum(character in word for character in other) / len(other)


CHINESE = Language(
    code="zh",
    letters=HAN_CLASS,
    is_spaced=False,
    example="儿童电影有哪些",
    segment=segment,
    seam=seam,
    tag=tag,
    parser=PARSER,
    segment_for_parser=segment_for_parser,
    parse=parse,
    # Its words reach WordNet through translations, whose senses and strengths are rough.
    synonym_bar=SynonymBar(chance=0.2, strength=0.01, cosine=0.5, total=1),
    is_written=lambda word: chinese_table().is_common(word),
    repeats=str.__contains__,
    look_alike=_look_alike,
    context_chars=30,
    passage_chars=160,
    cross_encoder="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    sentence_encoder="",
    analyzer="cjk",
)
