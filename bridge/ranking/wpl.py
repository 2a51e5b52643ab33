"""Title similarity by weighted path length (Liu et al. 2014, sections 2.4 and 2.5).

The paper's formulas 2 to 5 are lost from its text; these are reconstructed from its prose.
"""

import numpy as np

from bridge.kernels import Floats
from bridge.ranking.concordance import Concordance
from bridge.ranking.huffman import leaf_depths, weighted_path_length
from bridge.ranking.phrases import find_phrases
from bridge.text.folding import fold
from bridge.text.stop_words import STOP_WORDS
from bridge.text.terms import BREAK
from bridge.text.words import split_words


def soft_share(weights: Floats, credit: Floats) -> Floats:
    """Each title's share of the question's WPL, where a leaf counts as far as the title has it."""
    paths = weights * leaf_depths(weights.tolist())
    return np.asarray(np.vecdot(credit, paths / paths.sum()))


def _matched_share(concordance: Concordance, matched: Floats) -> Floats:
    """The WPL of each title's matched keywords over the question's, before any length penalty."""
    weights = [keyword.weight for keyword in concordance.question.keywords]
    whole = weighted_path_length(weights) or 1
    rows = (matched * weights).tolist()
    return np.array([weighted_path_length([w for w in row if w]) / whole for row in rows])


def title_similarity(concordance: Concordance) -> Floats:
    """The paper's `aw / qw`, for a title that matches `j` keywords among `i` words.

    For 儿童电影有哪些, the title 经典儿童电影 has j = 2 and i = 3.
    """
    matched = np.ceil(concordance.title_keywords)  # A synonym has its keyword's weight.
    j = matched.sum(axis=1)
    i = j + _other_words(concordance)
    similarity = _matched_share(concordance, matched) * j / np.maximum(i, 1)
    return np.where((j > 0) & (i <= 2) & (i == j), 1.0, similarity)


def _other_words(concordance: Concordance) -> Floats:
    """How many words of each title are neither stop words nor in the question."""
    terms, bounds = concordance.terms, concordance.bounds[: concordance.size + 1]
    asked = list(dict.fromkeys(filter(None, map(concordance.phrase, concordance.question.tokens))))
    known = terms.ids[: bounds[-1]] == BREAK
    for phrases, (positions, _, found) in (
        (concordance.keyword_phrases.phrases, concordance.keyword_matches),
        (asked, find_phrases(asked, terms.ids, bounds, concordance.vocabulary)),
    ):
        for position, phrase in zip(positions.tolist(), found.tolist(), strict=True):
            known[position : position + len(phrases[phrase])] = True

    others = np.zeros(concordance.size)
    for title in range(concordance.size):
        start = terms.text_starts[concordance.first_title + title]
        own = slice(bounds[title], bounds[title + 1])
        words = split_words(fold(concordance.field(title)))
        ends = start + np.cumsum([len(word) for word in words])
        unknown = ends.searchsorted(terms.starts[own][~known[own]], side="right")
        others[title] = sum(words[number] not in STOP_WORDS for number in set(unknown.tolist()))
    return others
