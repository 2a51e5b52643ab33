"""The default disambiguator: a sense's prior, raised by its rank in the context's graph."""

from collections.abc import Sequence

from bridge.lexicon import Lexicon
from bridge.wsd.pagerank import pagerank_senses
from bridge.wsd.senses import Context, Ranking, Target, rank_senses


def disambiguate(lexicon: Lexicon, targets: Sequence[Target], context: Context) -> list[Ranking]:
    rankings = []
    for target, ranks in zip(targets, pagerank_senses(lexicon, targets, context), strict=True):
        priors = lexicon.priors(target.word, target.pos)
        rankings.append(rank_senses({s.synset: s.score * priors[s.synset] for s in ranks}))
    return rankings
