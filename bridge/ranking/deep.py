"""Mode `deep`: models read the blend's best hits, and their scores are further signals."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from bridge.config import DEEP_TOKENS
from bridge.kernels import Floats
from bridge.languages import LANGUAGES, check_code
from bridge.models import load_encoder
from bridge.ranking.blend import added
from bridge.ranking.evidence import Evidence
from bridge.ranking.formulas import over_best
from bridge.ranking.passages import best_passage
from bridge.ranking.results import MAX_TITLE_CHARS, Ranking
from bridge.text.folding import simplify

LEAST_TOKENS = 80
"""What a hit counts for in the budget, however short it is."""
TITLES_PER_HIT = 1.5
"""A sentence encoder does not read the question again with each title, so it can read more."""
MIN_BREVITY = 0.25
LOGIT_RANGE, COSINE_RANGE = 10, 0.4
VOTE_TEMPERATURE = 1.5


class ModelScores(NamedTuple):
    """Each is for the first so many of the shortlist."""

    logits: Sequence[float]
    cosines: Sequence[float] = ()


@dataclass(frozen=True)
class Shortlist:
    """The blend's best hits, best first."""

    question: str
    texts: Sequence[str]
    """Each one's title and best passage."""
    titles: Sequence[str]
    """None where the bodies are long, since titles then say too little."""
    tokens: int
    blend: Ranking
    weights: Mapping[str, float]
    evidence: Evidence

    def within_budget(self, tokens_of: Callable[[str], int]) -> Sequence[str]:
        """The first texts, up to the one with which the tokens run out."""
        left = self.tokens
        for count, text in enumerate(self.texts, 1):
            if (left := left - max(tokens_of(text), LEAST_TOKENS)) <= 0:
                return self.texts[:count]
        return self.texts

    def by_hit(self, values: Floats) -> Floats:
        """From the shortlist's order to the given one. A hit that was not read gets 0."""
        spread = np.zeros(len(self.blend.order))
        spread[self.blend.order[: len(values)]] = values
        return spread


def make_shortlist(
    blend: Ranking, evidence: Evidence, weights: Mapping[str, float], tokens: int
) -> Shortlist:
    concordance, most = evidence.concordance, math.ceil(tokens / LEAST_TOKENS)
    titles = [concordance.field(hit) for hit in blend.order[: int(most * TITLES_PER_HIT)]]
    passages = (best_passage(evidence, hit) for hit in blend.order[:most])
    texts = [f"{title} {passage}" for passage, title in zip(passages, titles, strict=False)]
    compares_titles = blend.brevity >= MIN_BREVITY and "sentence_encoder" in weights
    return Shortlist(
        _tidy(concordance.question.text[:MAX_TITLE_CHARS]),
        list(map(_tidy, texts)),
        list(map(_tidy, titles * compares_titles)),
        tokens,
        blend,
        weights,
        evidence,
    )


def _tidy(text: str) -> str:
    """Models know Simplified best. This also takes out lone surrogates, which none can read."""
    return (text if text.isascii() else simplify(text)).strip()


@dataclass(frozen=True)
class Models:
    """The models that run in the process, by language: names on Hugging Face, or folders.

    A language that is left out keeps its default, and an empty name is no model.
    """

    cross_encoders: Mapping[str, str] = field(default_factory=dict)
    sentence_encoders: Mapping[str, str] = field(default_factory=dict)
    tokens: int = DEEP_TOKENS
    """The most that the cross-encoder reads for a search, give or take one hit."""

    def __post_init__(self) -> None:
        for setting in ("cross_encoders", "sentence_encoders"):
            for code in getattr(self, setting):
                check_code(code, setting)

    def names(self, code: str) -> tuple[str, str]:
        language = LANGUAGES[code]
        cross = self.cross_encoders.get(code, language.cross_encoder)
        return cross, cross and self.sentence_encoders.get(code, language.sentence_encoder)

    def load(self) -> None:
        for cross, sentence in map(self.names, LANGUAGES):
            if cross:
                load_encoder(cross, "cross-encoder").read("warm", "up")
            if sentence:
                load_encoder(sentence, "sentence encoder").read("warm up")

    def score(self, shortlist: Shortlist) -> ModelScores:
        (cross, sentence), question = self.names(shortlist.blend.language), shortlist.question
        if not cross:
            return ModelScores(())
        read = load_encoder(cross, "cross-encoder").read
        texts = shortlist.within_budget(lambda text: read(question, text).tokens)
        logits = [read(question, text).values.item() for text in texts]
        if not (sentence and shortlist.titles):
            return ModelScores(logits)
        read = load_encoder(sentence, "sentence encoder").read
        asked = read(question).values
        return ModelScores(
            logits, [float(read(title).values @ asked) for title in shortlist.titles]
        )


def cross_encoder(shortlist: Shortlist, scores: ModelScores) -> Floats:
    """The cross-encoder's score for the title and the best passage, among the hits it read."""
    return shortlist.by_hit(_lead(scores.logits, LOGIT_RANGE))


def sentence_encoder(shortlist: Shortlist, scores: ModelScores) -> Floats:
    """How nearly the title says what the question says, by the sentence encoder."""
    return shortlist.by_hit(_lead(scores.cosines, COSINE_RANGE))


def model_feedback(shortlist: Shortlist, scores: ModelScores) -> Floats:
    """Resemblance to the hits that the cross-encoder likes best, which reaches unread hits too."""
    votes = np.exp((np.array(scores.logits) - max(scores.logits, default=0)) / VOTE_TEMPERATURE)
    return over_best(shortlist.evidence.tfidf.resemblance(shortlist.by_hit(votes)))


def _lead(values: Sequence[float], widest: float) -> Floats:
    """Over the worst, from 0 to 1. All that are `widest` behind the best are alike."""
    floor = max(min(values, default=0), max(values, default=0) - widest)
    return np.asarray(np.maximum(np.array(values, float) - floor, 0) / widest)


DEEP_SIGNALS: Mapping[str, Callable[[Shortlist, ModelScores], Floats]] = {
    signal.__name__: signal for signal in (cross_encoder, sentence_encoder, model_feedback)
}


def fuse(shortlist: Shortlist, scores: ModelScores) -> Ranking:
    """The blend with the models' signals added."""
    blend, weights = shortlist.blend, shortlist.weights
    signals = {n: signal(shortlist, scores) for n, signal in DEEP_SIGNALS.items() if n in weights}
    read = dict(zip(blend.order, shortlist.texts[: len(scores.logits)], strict=False))
    return replace(added(blend, signals, weights), read=read)
