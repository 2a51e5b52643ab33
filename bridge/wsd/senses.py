"""What every disambiguator takes and returns."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bridge.lexicon import Lexicon, Pos

# Scores this close, relatively, differ only by rounding.
TIE = 1e-6


@dataclass(frozen=True, slots=True)
class Target:
    word: str
    pos: Pos | None = None


@dataclass(frozen=True, slots=True)
class ScoredSense:
    synset: int
    score: float  # a word's scores sum to 1
    chosen: bool


Context = Mapping[str, float]
Ranking = tuple[ScoredSense, ...]
Method = Callable[[Lexicon, Sequence[Target], Context], list[Ranking]]


def content_words(
    lexicon: Lexicon, targets: Sequence[Target], context: Context, limit: int
) -> list[str]:
    """The heaviest words of the context, other than stop words and the targets."""
    skipped = lexicon.stop_words("en") | {target.word.lower() for target in targets}
    words = (word for word, weight in context.items() if weight > 0 and word not in skipped)
    return heapq.nsmallest(limit, words, key=lambda word: (-context[word], word))


def rank_senses(scores: Mapping[int, float]) -> Ranking:
    """Scale scores to sum to 1 and choose all that tie for the top. Ties keep their order."""
    top, total = max(scores.values(), default=0.0), sum(scores.values())
    if not total:
        return tuple(ScoredSense(synset, 1 / len(scores), True) for synset in scores)
    floor = top * (1 - TIE)
    order = sorted(scores.items(), key=lambda item: -min(item[1], floor))
    return tuple(ScoredSense(synset, score / total, score >= floor) for synset, score in order)
