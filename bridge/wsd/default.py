"""The default disambiguator: a log-linear model over a sense's prior and its fit to the context.

All the graph walking was done when the lexicon was compiled (bridge/lexicon/walks.py). What is
left is a fixed number of array operations over all the candidate senses of a query at once.
"""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from bridge.kernels import kernel
from bridge.lexicon import Lexicon
from bridge.lexicon.arrays import Floats, Ints
from bridge.lexicon.signatures import (
    EVIDENCE_UNIT,
    NEAR_REACH,
    NEIGHBOUR_WEIGHTS,
    TOPIC_WIDTH,
    VECTOR_UNIT,
    nearness,
)
from bridge.wsd.senses import Context, RankedSenses, Target, rank_senses

# Fitted by maximum likelihood on held-out SemCor, by benchmarks/fit_senses.py.
WEIGHTS = {"prior": 0.46, "degree": 0.27, "topic": 0.74, "neighbours": 0.54, "vector": 2.53}
_WEIGHTS = np.array(list(WEIGHTS.values()))

# Context words this close to the heaviest are taken for the target's neighbours in the text...
MIN_CLOSENESS = 1 / (NEAR_REACH + 0.5)
# ...and together they count for no more than the neighbours in a real sentence do.
MAX_NEARNESS = 2 * float(NEIGHBOUR_WEIGHTS.sum())
_TINY = 1e-12


class Candidates(Struct, frozen=True):
    synsets: tuple[int, ...]
    priors: tuple[float, ...]
    profile: int


def disambiguate(
    lexicon: Lexicon, targets: Sequence[Target], context: Context
) -> list[RankedSenses]:
    """Rank each target's senses by their probability in this context.

    Context weights are counts, or 1 / distance in running text. A target's own forms are no
    evidence about it, but they are about the other targets, so one context serves a whole query.
    """
    words = [candidates(lexicon, target) for target in targets]
    ambiguous = [word for word in words if len(word.synsets) > 1]
    scores = np.exp(_WEIGHTS @ features(lexicon, ambiguous, context)).tolist() if ambiguous else []
    odds = iter(scores)  # each ambiguous word takes its own, in turn
    return [
        rank_senses(dict(zip(word.synsets, odds if len(word.synsets) > 1 else [1.0], strict=False)))
        for word in words
    ]


@functools.lru_cache(maxsize=1 << 14)
def candidates(lexicon: Lexicon, target: Target) -> Candidates:
    form = lexicon.form_table.index.get(target.word.lower())
    priors = lexicon.priors(target.word, target.pos)
    return Candidates(tuple(priors), tuple(priors.values()), int(lexicon.profiles.rows[form]))


def features(lexicon: Lexicon, words: Sequence[Candidates], context: Context) -> Floats:
    """A row for each feature in WEIGHTS, and a column for each candidate sense of each word."""
    signatures, profiles = lexicon.signatures, lexicon.profiles
    rows = signatures.rows.take([synset for word in words for synset in word.synsets])
    result = np.zeros((len(WEIGHTS), len(rows)))
    result[0] = np.log([prior for word in words for prior in word.priors])
    result[1] = signatures.log_degrees.take(rows)

    forms = lexicon.form_table.index.find(context)
    weights = np.fromiter(context.values(), np.float64, len(context))
    known = (forms >= 0) & (weights > 0)
    around = profiles.rows.take(forms[known])
    # Both are (words, context words).
    weights = weights[known] * (around != np.array([[word.profile] for word in words]))
    specificity = profiles.specificity.take(around)
    topical = _unit(np.sqrt(weights * (specificity > 0)))
    owners = np.arange(len(words)).repeat([len(word.synsets) for word in words])
    result[2:4] = EVIDENCE_UNIT * _overlaps(
        (rows, owners, signatures.terms, signatures.evidence),
        (profiles.terms.take(around, axis=0), profiles.shares.take(around, axis=0)),
        np.stack([topical, _near(weights)]),
        int(profiles.term_count),
    )
    centres = _unit((topical * specificity) @ profiles.vectors.take(around, axis=0)) * VECTOR_UNIT
    result[4] = np.vecdot(signatures.vectors.take(rows, axis=0), centres.take(owners, axis=0))
    return result


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows) + _TINY)[:, None])


def _near(weights: Floats) -> Floats:
    closeness = weights / weights.max(axis=1, keepdims=True, initial=1)
    near = nearness(closeness * (closeness > MIN_CLOSENESS))
    return np.asarray(near / np.maximum(near.sum(axis=1, keepdims=True) / MAX_NEARNESS, 1))


@kernel
def _overlaps(
    senses: tuple[Ints, Ints, Ints, Ints],
    context: tuple[Ints, Floats],
    weights: Floats,
    term_count: int,
) -> Floats:
    """Each sense's evidence, summed over the context: from its topic terms, and its neighbours.

    `weights` is (those two kinds, words, context words).
    """
    (rows, owners, signatures, evidence), (terms, shares) = senses, context
    # Number the context's terms from 1, which leaves slot 0 for all the terms that it lacks.
    slots, size = np.zeros(term_count, np.int32), 1
    met = np.zeros((2, weights.shape[1], terms.size + 1))
    for other in range(len(terms)):
        for at in range(terms.shape[1]):
            if not slots[terms[other, at]]:
                slots[terms[other, at]], size = size, size + 1
            for word in range(weights.shape[1]):
                for kind in range(2):
                    share = weights[kind, word, other] * shares[other, at]
                    met[kind, word, slots[terms[other, at]]] += share
    totals = np.zeros((2, len(rows)))
    for sense in range(len(rows)):
        for at in range(signatures.shape[1]):
            slot = slots[signatures[rows[sense], at]]
            if slot:
                kind = int(at >= TOPIC_WIDTH)
                totals[kind, sense] += evidence[rows[sense], at] * met[kind, owners[sense], slot]
    return totals
