"""The two sentence similarities that the WPL paper compares itself with."""

import functools
from collections.abc import Callable, Mapping

from bridge.lexicon import Relation, load_lexicon
from bridge.text.folding import fold
from bridge.text.stop_words import STOP_WORDS
from bridge.text.words import split_words

ALPHA = 1.6
"""The distance at which two words are half alike."""
MAX_STEPS = 4
MAX_SENSES = 3


def word_overlap(question: str, title: str) -> float:
    """2c / (m + n), for c shared words among m and n."""
    asked, given = _words(question), _words(title)
    return 2 * len(asked & given) / max(len(asked) + len(given), 1)


def wordnet_similarity(question: str, title: str) -> float:
    """Each word's similarity to its closest word in the other text, averaged both ways.

    The paper's baseline measures distance in HowNet's hierarchy. WordNet's stands in for it.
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


def _word_similarity(one: str, other: str) -> float:
    if one == other:
        return 1.0
    above_one, above_other = _ancestors(one), _ancestors(other)
    distances = [above_one[s] + above_other[s] for s in above_one.keys() & above_other.keys()]
    return ALPHA / (ALPHA + min(distances)) if distances else 0.0


@functools.lru_cache(maxsize=1 << 16)
def _ancestors(word: str) -> dict[int, int]:
    """The word's likeliest synsets and those above them, with the steps that reach each."""
    lexicon = load_lexicon()
    steps = dict.fromkeys(lexicon.senses(word)[:MAX_SENSES], 0)
    for step in range(MAX_STEPS):
        for synset in [synset for synset, taken in steps.items() if taken == step]:
            linked, relations = lexicon.synset_table.relations.row(synset)
            for parent in linked[relations == Relation.HYPERNYM].tolist():
                steps.setdefault(parent, step + 1)
    return steps
