"""The baselines that the paper compares with, and WordNet's first sense.

Where a baseline has no evidence, all senses tie and the likeliest comes first.
"""

import functools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bridge.lexicon import Lexicon, Relation
from bridge.lexicon.wordnet import ancestors
from bridge.wsd.senses import (
    Context,
    RankedSenses,
    ScoredSense,
    Target,
    heaviest_words,
    rank_senses,
)

# These methods compare senses pair by pair, and were published with windows of about this size.
WINDOW = 20
DENSITY_SMOOTHING = 0.2


def first_sense(
    lexicon: Lexicon, targets: Sequence[Target], context: Context
) -> list[RankedSenses]:
    """WordNet's own order, whatever the context. The k-th sense gets the k-th largest prior."""
    rankings = []
    for target in targets:
        readings = lexicon.readings(target.word, target.pos)
        readings = sorted(
            readings, key=lambda reading: int(lexicon.sense_table.ranks[reading.sense])
        )
        synsets = dict.fromkeys(reading.synset for reading in readings)
        scored = enumerate(
            zip(synsets, lexicon.priors(target.word, target.pos).values(), strict=True)
        )
        rankings.append(tuple(ScoredSense(s, prior, place == 0) for place, (s, prior) in scored))
    return rankings


def lesk(lexicon: Lexicon, targets: Sequence[Target], context: Context) -> list[RankedSenses]:
    """Lesk 1986, simplified: how many of the context's lemmas a sense's definition holds."""

    def lemmas(words: Sequence[str]) -> set[int]:
        forms = lexicon.form_table.index.find(words)
        return set(lexicon.profiles.rows[forms[forms >= 0]].tolist())

    def rank(target: Target) -> RankedSenses:
        around = lemmas(heaviest_words([target], context, WINDOW))
        return rank_senses(
            {
                synset: len(around & lemmas(re.findall(r"[\w-]+", lexicon.gloss(synset).lower())))
                for synset in lexicon.senses(target.word, target.pos)
            }
        )

    return [rank(target) for target in targets]


def jiang_conrath(
    lexicon: Lexicon, targets: Sequence[Target], context: Context
) -> list[RankedSenses]:
    """A sense's similarity to the closest sense of each context word, summed."""

    def rank(target: Target) -> RankedSenses:
        words = heaviest_words([target], context, WINDOW)
        around = [senses for word in words if (senses := lexicon.senses(word, target.pos))]
        return rank_senses(
            {
                synset: sum(max(similarity(lexicon, synset, s) for s in other) for other in around)
                for synset in lexicon.senses(target.word, target.pos)
            }
        )

    return [rank(target) for target in targets]


def similarity(lexicon: Lexicon, a: int, b: int) -> float:
    """1 / (1 + d) for Jiang and Conrath's (1997) distance d = IC(a) + IC(b) - 2 IC(subsumer).

    It is 1 for a synset and itself, and 0 for synsets with no common hypernym.
    """
    above_a, above_b = _ancestry(lexicon, a), _ancestry(lexicon, b)
    shared = [above_a[synset] for synset in above_a.keys() & above_b.keys()]
    return 1 / (1 + above_a[a] + above_b[b] - 2 * max(shared)) if shared else 0.0


def conceptual_density(
    lexicon: Lexicon, targets: Sequence[Target], context: Context
) -> list[RankedSenses]:
    """Agirre and Rigau 1996: the sense whose part of the hierarchy is densest in context senses."""

    def rank(target: Target) -> RankedSenses:
        senses = lexicon.senses(target.word, target.pos)
        rivals = Counter(top for synset in senses for top in _ancestry(lexicon, synset))
        marks = Counter(
            top
            for word in heaviest_words([target], context, WINDOW)
            for top in {t for s in lexicon.senses(word, target.pos) for t in _ancestry(lexicon, s)}
        )

        def best(synset: int) -> float:
            tops = (top for top in _ancestry(lexicon, synset) if rivals[top] == 1 and marks[top])
            return max((_density(lexicon, top, marks[top] + 1) for top in tops), default=0.0)

        return rank_senses({synset: best(synset) for synset in senses})

    return [rank(target) for target in targets]


def _density(lexicon: Lexicon, top: int, marks: int) -> float:
    size, branching = _subtree(lexicon, top)
    return float(sum(branching ** (i**DENSITY_SMOOTHING) for i in range(marks))) / size


@functools.lru_cache(maxsize=1 << 15)
def _subtree(lexicon: Lexicon, top: int) -> tuple[int, float]:
    """The size of the tree under a synset, and the branching of a full tree as big and tall."""
    seen, level, height = {top}, {top}, 0
    while level:
        _, ends, relations = lexicon.synset_table.relations.gather(np.array(list(level)))
        level = set(ends[relations == Relation.HYPONYM].tolist()) - seen
        seen |= level
        height += 1
    # size = 1 + b + ... + b ** (height - 1) has one positive root.
    roots = np.roots([1] * (height - 1) + [1 - len(seen)])
    return len(seen), float(roots.real.max(initial=1))


@functools.lru_cache(maxsize=1 << 15)
def _ancestry(lexicon: Lexicon, synset: int) -> dict[int, float]:
    """The information content of a synset and of all above it."""

    def parents(child: int) -> list[int]:
        ends, relations = lexicon.synset_table.relations.row(child)
        return list(map(int, ends[relations == Relation.HYPERNYM]))

    return {s: float(lexicon.synset_table.information[s]) for s in ancestors(synset, parents)}
