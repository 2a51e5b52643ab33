"""What the signals share: how well each hit's words answer the question, and which hits are alike.

Every statistic comes from the window, so it holds for any index and needs no second request.
"""

import itertools

import numpy as np
from propcache import cached_property

from bridge.kernels import Floats
from bridge.ranking.concordance import Concordance
from bridge.ranking.formulas import bm25, count, hits_having, idf, over_best
from bridge.ranking.meaning import Meaning
from bridge.ranking.tfidf import TfIdf
from bridge.ranking.topic import best_passages, find_pairs
from bridge.ranking.wpl import soft_share

FEEDBACK_SHARPNESS = 12
FIRST_ESTIMATE = {
    "engine": 1,
    "passage": 1,
    "terms": 0.7,
    "wpl": 0.4,
    "keywords": 0.3,
    "pairs": 0.3,
}
TRUSTED_PAIRS_DISCOUNT = 0.75
MIN_RARITY = 0.3
LENGTH_PENALTY = 0.3
_TINY = 1e-9


class Evidence:
    def __init__(self, concordance: Concordance, engine_scores: Floats) -> None:
        self.concordance, self.size = concordance, concordance.size
        self.engine = over_best(engine_scores - min(engine_scores.min(), 0))

    def _bm25(self, counts: Floats, weights: Floats) -> Floats:
        return bm25(counts, weights, self.concordance.content.bounds)

    @cached_property
    def in_title(self) -> Floats:
        """(hits, slots): 1 where the title has the term, less for only a synonym."""
        present: Floats = np.minimum(self.concordance.term_counts[0], 1)
        return present

    @cached_property
    def title_trust(self) -> float:
        """Near 1 where some title covers the question; near 0 where titles say little about it."""
        covered = self.in_title.sum(axis=1).max() / max(len(self.concordance.slots), 1)
        return float(covered) ** 2

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.concordance)

    @cached_property
    def wpl(self) -> Floats:
        if not self.concordance.question.keywords:
            return np.zeros(self.size)
        # The window's idf is near 0 for the very word that all the good hits have.
        rarity = idf(self.concordance.title_keywords.sum(axis=0) + _TINY, self.size) + MIN_RARITY
        credit, focus = self.meaning.soft_matches()
        share = soft_share(self.meaning.importance * np.sqrt(rarity), credit)
        return np.asarray(share * focus**LENGTH_PENALTY)

    @cached_property
    def term_weights(self) -> Floats:
        """A term matters if it is rare, and if the hits that have it put it in their titles."""
        anywhere = hits_having(self.concordance.term_counts)
        titular = (self.in_title.sum(axis=0) + 0.5) / (anywhere + 2)
        weights: Floats = np.sqrt(idf(anywhere, self.size) * titular)
        return weights

    @cached_property
    def terms(self) -> Floats:
        return self._bm25(self.concordance.term_counts, self.term_weights)

    @cached_property
    def keywords(self) -> Floats:
        concordance = self.concordance
        counts = concordance.phrase_counts @ concordance.keyword_phrases.credit
        weights = self.meaning.importance * [not k.asks for k in concordance.question.keywords]
        return self._bm25(counts, np.sqrt(idf(hits_having(counts), self.size) * weights))

    @cached_property
    def pairs(self) -> Floats:
        slots, content = self.concordance.slots, self.concordance.content
        asked = [slots.get(term, -1) for term in self.concordance.topic]
        pairs = dict.fromkeys(pair for pair in itertools.pairwise(asked) if min(pair) >= 0)
        pair_of = np.full((len(slots), len(slots)), -1, np.int32)
        for number, pair in enumerate(pairs):
            pair_of[pair] = number
        found = find_pairs(content.positions, content.fields, content.slots, pair_of)
        counts = count(*found, self.size, len(pairs))
        discount = TRUSTED_PAIRS_DISCOUNT * self.title_trust
        return (1 - discount) * self._bm25(counts, idf(hits_having(counts), self.size))

    @cached_property
    def passage(self) -> Floats:
        weights = self.term_weights / max(self.term_weights.sum(), _TINY)
        _, bounds, positions, fields, slots, _ = self.concordance.content
        gained = best_passages(bounds, positions, fields, slots, (1 - self.in_title) * weights)
        return np.asarray(self.in_title @ weights + gained)

    @cached_property
    def first_estimate(self) -> Floats:
        """A first estimate of relevance, which picks the hits that feedback learns from."""
        parts = [getattr(self, name) for name in FIRST_ESTIMATE]
        return over_best(np.dot(list(FIRST_ESTIMATE.values()), parts))

    @cached_property
    def tfidf(self) -> TfIdf:
        return TfIdf(self.concordance.content, self.concordance.vocabulary)

    @cached_property
    def commonness(self) -> Floats:
        """How much a hit resembles the whole window, which says nothing of its relevance."""
        return np.sqrt(self.tfidf.resemblance(np.ones(self.size)) + _TINY)

    @cached_property
    def votes(self) -> Floats:
        return np.exp(FEEDBACK_SHARPNESS * (self.first_estimate - 1))

    @cached_property
    def feedback(self) -> Floats:
        return self.tfidf.resemblance(self.votes)

    @cached_property
    def support(self) -> Floats:
        """A hit's mean cosine with the other hits, weighted by their votes."""
        others = self.feedback - self.votes * self.tfidf.has_terms
        # Rounding leaves a trace of a hit's own vote, which must not pass for support.
        others[others < _TINY] = 0
        support: Floats = others / (self.votes.sum() - self.votes + 1e-3)
        return support
