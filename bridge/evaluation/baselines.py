"""The two sentence similarities that the WPL paper compares itself with."""

import functools
import itertools
from collections.abc import Callable, Mapping

from bridge.lexicon import load_lexicon
from bridge.text.folding import fold
from bridge.text.stop_words import STOP_WORDS
from bridge.text.words import split_words
from bridge.wsd.baselines import similarity

MAX_SENSES = 3


def word_overlap(question: str, title: str) -> float:
    """2c / (m + n), for c shared words among m and n."""
    asked, given = _words(question), _words(title)
    return 2 * len(asked & given) / max(len(asked) + len(given), 1)


def wordnet_similarity(question: str, title: str) -> float:
    """Each word's similarity to its closest word in the other text, averaged both ways.

    The paper's baseline uses HowNet. Jiang and Conrath's measure over WordNet stands in for it.
    """
    asked, given = sorted(_words(question)), sorted(_words(title))
    if not asked or not given:
        return 0.0
    table = [[_word_similarity(one, other) for other in given] for one in asked]
    return (
        sum(map(max, table)) / len(asked) + sum(map(max, zip(*table, strict=True))) / len(given)
    ) / 2


BASELINES: Mapping[str, Callable[[str, str], float]] = {
    "overlap": word_overlap,
    "wordnet-for-hownet": wordnet_similarity,
}


def _words(text: str) -> set[str]:
    return {word for word in split_words(fold(text)) if word.isalnum()} - STOP_WORDS


@functools.lru_cache(maxsize=1 << 18)
def _word_similarity(one: str, other: str) -> float:
    if one == other:
        return 1.0
    pairs = itertools.product(_senses(one), _senses(other))
    return max((similarity(load_lexicon(), *pair) for pair in pairs), default=0.0)


@functools.lru_cache(maxsize=1 << 16)
def _senses(word: str) -> tuple[int, ...]:
    return load_lexicon().senses(word)[:MAX_SENSES]
