"""The blend's signals. Each gives every hit a value from 0 to 1. Users see the docstrings."""

from collections.abc import Callable, Mapping

import numpy as np

from bridge.ranking.evidence import Evidence, over_best
from bridge.ranking.results import MAX_TITLE_CHARS
from bridge.ranking.window import Floats


def engine(evidence: Evidence) -> Floats:
    """The engine's score over its top score."""
    return evidence.engine


def engine_rank(evidence: Evidence) -> Floats:
    """The engine's rank, where titles cover the question and so differ little by their words."""
    descending = -evidence.engine
    better = np.sort(descending).searchsorted(descending)
    rank: Floats = evidence.title_trust / np.log2(better + 2)
    return rank


def wpl(evidence: Evidence) -> Floats:
    """WPL title similarity with a soft length penalty; a synonym counts by its confidence."""
    return evidence.wpl


def focus(evidence: Evidence) -> Floats:
    """The share of the title that the question covers."""
    return evidence.focus


def word_order(evidence: Evidence) -> Floats:
    """The share of the question that the title has in the same order."""
    window = evidence.window
    asked = [slot for slot in window.slot_of[window.topic].tolist() if slot >= 0][:MAX_TITLE_CHARS]
    places = [0] * len(window.topic_terms)
    for place, slot in enumerate(asked):
        places[slot] |= 1 << place
    # The longest common subsequence, bit-parallel: each cleared bit is one more term of it.
    whole = (1 << len(asked)) - 1
    rows = [whole] * window.size
    _, fields, slots = window.occurrences
    in_titles = fields.searchsorted(window.size)
    for hit, slot in zip(fields[:in_titles].tolist(), slots[:in_titles].tolist(), strict=True):
        row = rows[hit]
        matched = row & places[slot]
        rows[hit] = (row + matched) | (row - matched)
    return np.array([(whole & ~row).bit_count() / max(len(asked), 1) for row in rows])


def keywords(evidence: Evidence) -> Floats:
    """BM25 of the weighted keywords and their synonyms, over title and body."""
    return evidence.keywords


def terms(evidence: Evidence) -> Floats:
    """BM25 of the question's stems or characters, favouring those that titles use."""
    return evidence.terms


def pairs(evidence: Evidence) -> Floats:
    """BM25 of the question's adjacent terms, where no title covers the question."""
    return evidence.pairs


def passage(evidence: Evidence) -> Floats:
    """The share of the question that the title and the body's best passage cover."""
    return evidence.passage


def best_match(evidence: Evidence) -> Floats:
    """Resemblance to the one or two hits whose words answer the question best."""
    return over_best(evidence.vectors.resemblance(evidence.votes**2))


def feedback(evidence: Evidence) -> Floats:
    """Resemblance to the promising hits, beyond resemblance to the whole window."""
    return over_best(evidence.feedback / evidence.commonness)


def support(evidence: Evidence) -> Floats:
    """Resemblance to the promising hits other than itself, for a hit that has promise too."""
    return evidence.support * evidence.promise**2


def neighbours(evidence: Evidence) -> Floats:
    """Resemblance to promising hits that others support: the window's main topic."""
    weights = evidence.support**2 * evidence.promise**4
    return over_best(evidence.vectors.resemblance(weights) / evidence.commonness)


SIGNALS: Mapping[str, Callable[[Evidence], Floats]] = {
    signal.__name__: signal
    for signal in (
        *(engine, engine_rank),
        *(wpl, focus, word_order, keywords, terms, pairs, passage),
        *(best_match, feedback, support, neighbours),
    )
}
