"""The blend's signals. Each gives every hit a value from 0 to 1. Users see the docstrings."""

from collections.abc import Callable, Mapping

import numpy as np

from bridge.kernels import Floats
from bridge.ranking.evidence import Evidence
from bridge.ranking.formulas import over_best

COHERENT = 0.2
SPREADS, MIN_SPREAD = 4, 0.02
PARAPHRASE_SHARPNESS = 25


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
    """WPL title similarity, in which a keyword also matches by its synonyms and its meaning."""
    return evidence.wpl


def meaning(evidence: Evidence) -> Floats:
    """How close the whole title is to the question in meaning, beside the closest title."""
    similarity = evidence.meaning.similarity
    behind = (similarity.max() - similarity) / (SPREADS * (similarity.std() + MIN_SPREAD))
    return np.asarray(evidence.meaning.trust * np.maximum(1 - behind, 0))


def paraphrases(evidence: Evidence) -> Floats:
    """Resemblance to the few hits whose titles are closest to the question in meaning."""
    similarity = evidence.meaning.similarity
    votes = np.exp(PARAPHRASE_SHARPNESS * (similarity - similarity.max()))
    return evidence.meaning.trust * over_best(evidence.tfidf.resemblance(votes))


def keywords(evidence: Evidence) -> Floats:
    """BM25 of the weighted keywords and their synonyms, over title and body."""
    return evidence.keywords


def pairs(evidence: Evidence) -> Floats:
    """BM25 of the question's adjacent terms, which matter most where no title covers it."""
    return evidence.pairs


def passage(evidence: Evidence) -> Floats:
    """The share of the question that the title and the body's best passage cover."""
    return evidence.passage


def best_match(evidence: Evidence) -> Floats:
    """Resemblance to the one or two hits whose words answer the question best."""
    return over_best(evidence.tfidf.resemblance(evidence.votes**2))


def feedback(evidence: Evidence) -> Floats:
    """Resemblance to the promising hits, beyond resemblance to the whole window."""
    return over_best(evidence.feedback / evidence.commonness)


def neighbours(evidence: Evidence) -> Floats:
    """Resemblance to promising hits that others support: the window's main topic."""
    # Where no two good hits are much alike there is no main topic, only chance overlap.
    coherence = min(float(evidence.support.max()) / COHERENT, 1)
    weights = evidence.support**2 * evidence.first_estimate**4
    return coherence * over_best(evidence.tfidf.resemblance(weights) / evidence.commonness)


SIGNALS: Mapping[str, Callable[[Evidence], Floats]] = {
    signal.__name__: signal
    for signal in (
        *(engine, engine_rank),
        *(wpl, meaning, keywords, pairs, passage),
        *(paraphrases, best_match, feedback, neighbours),
    )
}
