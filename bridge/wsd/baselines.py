"""The baselines that the paper compares with, and WordNet's first sense."""

from collections.abc import Sequence

from bridge.lexicon import Lexicon
from bridge.wsd.senses import Context, Ranking, Target, rank_senses


def first_sense(lexicon: Lexicon, targets: Sequence[Target], context: Context) -> list[Ranking]:
    """Each word's likeliest sense, whatever the context."""
    return [rank_senses(lexicon.priors(target.word, target.pos)) for target in targets]
