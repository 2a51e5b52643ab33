"""The formulas that several signals use. Counts have the shape (2, hits, things), titles first."""

import numpy as np

from bridge.kernels import Floats, Ints, kernel

K1, B = 1.2, 0.75
TITLE_BOOST = 2


@kernel
def over_best(values: Floats) -> Floats:
    """Scale values that are not negative to 0..1."""
    best, scaled = 0.0, np.zeros(len(values))
    for value in values:
        best = max(best, value)
    for at in range(len(values) if best else 0):
        scaled[at] = values[at] / best
    return scaled


@kernel
def idf(having: Floats, hits: int) -> Floats:
    """BM25's, from how many hits have each thing. What none has tells none apart, and gets 0."""
    result = np.zeros(len(having))
    for thing in range(len(having)):
        if having[thing]:
            result[thing] = np.log((hits + 1) / (having[thing] + 0.5))
    return result


@kernel
def count(fields: Ints, things: Ints, hits: int, kinds: int) -> Floats:
    """From the field and the thing of each occurrence."""
    counts = np.zeros((2, hits, kinds))
    for at in range(len(fields)):
        counts[fields[at] // hits, fields[at] % hits, things[at]] += 1
    return counts


@kernel
def hits_having(counts: Floats) -> Floats:
    """For each thing. A count below 1 is that much of a hit."""
    having = np.zeros(counts.shape[2])
    for hit in range(counts.shape[1]):
        for thing in range(counts.shape[2]):
            having[thing] += min(counts[0, hit, thing] + counts[1, hit, thing], 1)
    return having


@kernel
def bm25(counts: Floats, weights: Floats, bounds: Ints) -> Floats:
    """BM25F (Robertson et al. 2004), over its best. `bounds` lie between the fields' terms."""
    hits = counts.shape[1]
    total = TITLE_BOOST * bounds[hits] + bounds[-1] - bounds[hits]
    usual, scores = max(total / hits, 1), np.zeros(hits)
    for hit in range(hits):
        title, body = bounds[hit + 1] - bounds[hit], bounds[hits + hit + 1] - bounds[hits + hit]
        saturation = K1 * (1 - B + B * (TITLE_BOOST * title + body) / usual)
        for thing in range(len(weights)):
            tf = TITLE_BOOST * counts[0, hit, thing] + counts[1, hit, thing]
            scores[hit] += weights[thing] * tf / (tf + saturation)
    return over_best(scores)
