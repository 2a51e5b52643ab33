"""Choose each keyword's sense from the top hits, and take that sense's synonyms."""

import functools
import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from math import ceil
from operator import attrgetter

from bridge.languages import language_of_word
from bridge.lexicon import Lexicon, Pos
from bridge.ranking import synonyms
from bridge.ranking.question import Keyword, Question
from bridge.ranking.results import MAX_TITLE_CHARS, Expansion, Hit
from bridge.text.folding import fold
from bridge.text.stop_words import STOP_WORDS
from bridge.text.words import split_words
from bridge.wsd import Method, ScoredSense, Target

CONTEXT_HITS = 10
QUESTION_WEIGHT = 3
MAX_OWN_SYNONYMS = 64

_POS: Mapping[str | None, Pos] = {"noun": "n", "verb": "v", "adjective": "a"}


def targets(lexicon: Lexicon, keywords: Iterable[Keyword]) -> dict[str, Target]:
    """The keywords that have a sense to choose, by word."""
    return {k.word: _target(lexicon, k.word, k.token.kind) for k in keywords if _has_senses(k)}


def choose_senses(
    lexicon: Lexicon,
    disambiguate: Method,
    question: Question,
    hits: Sequence[Hit],
    every: bool = False,
) -> list[tuple[ScoredSense, ...]]:
    """Each keyword's senses, best first. Unless for `every` one, only where synonyms turn on it."""
    wanted = targets(lexicon, question.keywords)
    if question.mode != "paper" and not every:
        wanted = {w: t for w, t in wanted.items() if synonyms.turn_on_the_sense(lexicon, w)}
    found = disambiguate(lexicon, list(wanted.values()), context(question, hits)) if wanted else []
    by_word = dict(zip(wanted, found, strict=True))
    return [by_word.get(keyword.word, ()) for keyword in question.keywords]


def look_up(lexicon: Lexicon, question: Question) -> None:
    """Fill the caches with what expansion needs to know of the question's words."""
    for word in targets(lexicon, question.keywords):
        synonyms.turn_on_the_sense(lexicon, word)


def expand(
    lexicon: Lexicon, question: Question, keyword: Keyword, senses: Sequence[ScoredSense]
) -> Expansion:
    word, is_paper = keyword.word, question.mode == "paper"
    choose = synonyms.of_chosen_senses if is_paper else synonyms.accepted
    found = choose(lexicon, word, senses) if _has_senses(keyword) else {}
    if listed := question.own_synonyms.get(word):
        own = dict(islice(listed.items(), MAX_OWN_SYNONYMS))
        # In the paper a synonym counts as the keyword itself.
        found = own | found | ({w: ceil(p) for w, p in own.items()} if is_paper else own)
    kept = {other: confidence for other, confidence in found.items() if confidence}
    return Expansion(keyword.word, keyword.token.start, keyword.token.end, kept)


def context(question: Question, hits: Sequence[Hit]) -> dict[str, float]:
    """The content words of the question and of the top hits, with their counts."""
    lead = question.language.context_chars
    top = heapq.nlargest(CONTEXT_HITS, hits, key=attrgetter("score"))
    texts = [f"{hit.title[:MAX_TITLE_CHARS]} {hit.body[:lead]}" for hit in top]
    counts = Counter(split_words(fold(" ".join(texts))))
    counts.update({keyword.word: QUESTION_WEIGHT for keyword in question.keywords})
    return {word: n for word, n in counts.items() if word.isalpha() and word not in STOP_WORDS}


def _has_senses(keyword: Keyword) -> bool:
    word, kind = keyword.word, keyword.token.kind
    if language_of_word(word).is_spaced:
        return kind in _POS and len(word) > 1 and word not in STOP_WORDS
    # One-character verbs and adjectives (到, 大) have too many senses to choose among.
    return not keyword.asks and (kind == "noun" or len(word) > 1 or synonyms.is_listed(word))


@functools.lru_cache(maxsize=1 << 14)
def _target(lexicon: Lexicon, word: str, kind: str | None) -> Target:
    # Chinese words change class without changing form, and terse queries are often mistagged.
    pos = _POS.get(kind)
    return Target(word, pos if lexicon.senses(word, pos) else None)
