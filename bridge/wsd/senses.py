"""What every disambiguator takes and returns."""

import heapq
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from bridge.lexicon import Lexicon, Pos
from bridge.text.stop_words import STOP_WORDS

# Scores this close, relatively, differ only by rounding.
TIE = 1e-6


# These are made on every search, and a Struct costs a fraction of a frozen dataclass.
class Target(Struct, frozen=True):
    word: str
    pos: Pos | None = None


class ScoredSense(Struct, frozen=True):
    synset: int
    score: float  # a word's scores sum to 1
    chosen: bool


Context = Mapping[str, float]
RankedSenses = tuple[ScoredSense, ...]
Method = Callable[[Lexicon, Sequence[Target], Context], list[RankedSenses]]


def heaviest_words(targets: Sequence[Target], context: Context, limit: int) -> list[str]:
    """The heaviest words of the context, other than stop words and the targets."""
    skipped = STOP_WORDS | {target.word.lower() for target in targets}
    words = (word for word, weight in context.items() if weight > 0 and word not in skipped)
    return heapq.nsmallest(limit, words, key=lambda word: (-context[word], word))


def rank_senses(scores: Mapping[int, float]) -> RankedSenses:
    """Scale scores to sum to 1 and choose all that tie for the top. Ties keep their order."""
    top, total = max(scores.values(), default=0.0), sum(scores.values())
    if not total:
        return tuple(ScoredSense(synset, 1 / len(scores), True) for synset in scores)
    floor = top * (1 - TIE)
    best = [ScoredSense(s, score / total, True) for s, score in scores.items() if score >= floor]
    rest = sorted(scores, key=scores.__getitem__, reverse=True)[len(best) :]
    return (*best, *[ScoredSense(synset, scores[synset] / total, False) for synset in rest])
