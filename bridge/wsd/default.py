"""The default disambiguator: a log-linear model over a sense's prior and its fit to the context.

All the graph walking was done when the lexicon was compiled (bridge/lexicon/walks.py). What is
left is a fixed number of array operations over all the candidate senses of a query at once.
"""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from bridge.lexicon import Lexicon
from bridge.lexicon.arrays import Floats, Ints
from bridge.lexicon.signatures import (
    EVIDENCE_UNIT,
    NEAR_REACH,
    NEIGHBOUR_WEIGHTS,
    PROFILE_WIDTH,
    TOPIC_WIDTH,
    VECTOR_UNIT,
    nearness,
)
from bridge.wsd.senses import Context, Ranking, Target, rank_senses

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


def disambiguate(lexicon: Lexicon, targets: Sequence[Target], context: Context) -> list[Ranking]:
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
    signatures = lexicon.signatures
    rows = signatures.rows.take([synset for word in words for synset in word.synsets])
    owners = np.arange(len(words)).repeat([len(word.synsets) for word in words])
    result = np.zeros((len(WEIGHTS), len(rows)))
    result[0] = np.log([prior for word in words for prior in word.priors])
    result[1] = signatures.log_degrees.take(rows)

    forms = lexicon.form_table.index.find(context)
    weights = np.fromiter(context.values(), np.float32, len(context))
    known = (forms >= 0) & (weights > 0)
    profiles = lexicon.profiles.rows.take(forms[known])
    if len(profiles):
        own = np.array([[word.profile] for word in words])
        weights = weights[known] * (profiles != own)  # words by context words
        specificity = lexicon.profiles.specificity.take(profiles)
        topical = _unit(np.sqrt(weights * (specificity > 0)))
        result[2:4] = _overlaps(lexicon, rows, owners, profiles, topical, _near(weights))
        vectors = lexicon.profiles.vectors.take(profiles, axis=0).astype(np.float32)
        centres = _unit((topical * specificity) @ vectors) * VECTOR_UNIT
        result[4] = np.vecdot(signatures.vectors.take(rows, axis=0), centres.take(owners, axis=0))
    return result


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.sqrt(np.vecdot(rows, rows) + _TINY)[:, None])


def _near(weights: Floats) -> Floats:
    closeness = weights / weights.max(axis=1, keepdims=True, initial=1)
    near = nearness(closeness * (closeness > MIN_CLOSENESS))
    return np.asarray(near / np.maximum(near.sum(axis=1, keepdims=True) / MAX_NEARNESS, 1))


def _overlaps(
    lexicon: Lexicon, rows: Ints, owners: Ints, profiles: Ints, topical: Floats, near: Floats
) -> Floats:
    """Each signature's evidence, summed over the context: from its topic terms and neighbours."""
    shares = lexicon.profiles.shares.take(profiles, axis=0)
    filled = (shares > 0).ravel().nonzero()[0]
    terms = lexicon.profiles.terms.take(profiles, axis=0).take(filled)
    weights = np.concatenate([topical, near]).take(filled // PROFILE_WIDTH, axis=1)
    # Number the context's terms from 1, which leaves slot 0 for all the terms that it lacks.
    size = len(terms) + 1
    slots = np.zeros(lexicon.profiles.term_count, np.min_scalar_type(size))
    slots.put(terms, np.arange(1, size))
    places = slots.take(terms) + np.arange(0, len(weights) * size, size)[:, None]
    table = np.bincount(
        places.ravel(), (weights * shares.take(filled)).ravel(), len(weights) * size
    )

    found = slots.take(lexicon.signatures.terms.take(rows, axis=0))
    matches = (found != 0).ravel().nonzero()[0]
    senses = matches // found.shape[1]
    is_near = matches - senses * found.shape[1] >= TOPIC_WIDTH
    met = table.take((owners.take(senses) + is_near * len(topical)) * size + found.take(matches))
    evidence = lexicon.signatures.evidence.take(rows, axis=0).take(matches) * met
    totals = np.bincount(senses + is_near * len(rows), evidence, 2 * len(rows))
    return totals.reshape(2, -1) * EVIDENCE_UNIT
