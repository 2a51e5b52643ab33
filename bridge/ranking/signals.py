"""The blend's signals. Each gives every hit a value from 0 to 1. Users see the docstrings."""

from collections.abc import Callable, Mapping

import numpy as np

from bridge.ranking.evidence import Evidence, over_best
from bridge.ranking.window import Floats
from bridge.ranking.wpl import matched_share

MIN_FOCUS = 0.05
LENGTH_PENALTY = 0.3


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
    penalty = np.maximum(evidence.focus, MIN_FOCUS) ** LENGTH_PENALTY
    window = evidence.window
    return evidence.title_trust * matched_share(window, window.title_keywords) * penalty


def focus(evidence: Evidence) -> Floats:
    """The share of the title that the question covers."""
    return evidence.focus


def keywords(evidence: Evidence) -> Floats:
    """BM25 of the weighted keywords and their synonyms, over title and body."""
    return evidence.keywords


def terms(evidence: Evidence) -> Floats:
    """BM25 of the question's stems or characters, favouring those that titles use."""
    return evidence.terms


def pairs(evidence: Evidence) -> Floats:
    """BM25 of the question's adjacent terms, where no title covers the question."""
    return (1 - evidence.title_trust) * evidence.pairs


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
    """Resemblance to the promising hits other than itself."""
    return evidence.support


def neighbours(evidence: Evidence) -> Floats:
    """Resemblance to promising hits that others support: the window's main topic."""
    weights = evidence.support**2 * evidence.promise**4
    return over_best(evidence.vectors.resemblance(weights) / evidence.commonness)


SIGNALS: Mapping[str, Callable[[Evidence], Floats]] = {
    signal.__name__: signal
    for signal in (
        *(engine, engine_rank),
        *(wpl, focus, keywords, terms, pairs, passage),
        *(best_match, feedback, support, neighbours),
    )
}
