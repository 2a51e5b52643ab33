"""The hits as unit tf-idf vectors, with document frequencies from the window."""

import numpy as np

from bridge.kernels import Floats, Ints, kernel
from bridge.ranking.formulas import idf
from bridge.ranking.topic import Content

TITLE_REPEATS = 4
_LOGS = np.log1p(np.arange(64))


class TfIdf:
    """A sparse hit-by-term matrix. With no hit-by-hit matrix, time is linear in the window."""

    def __init__(self, content: Content, vocabulary: int) -> None:
        self._bounds, self._terms, self._values, having = _counts(
            content.ids, content.bounds, vocabulary
        )
        _weigh(self._bounds, self._terms, self._values, idf(having, len(self._bounds) - 1))
        self._vocabulary = vocabulary
        self.has_terms = self._bounds[1:] > self._bounds[:-1]

    def resemblance(self, weights: Floats) -> Floats:
        """For each hit, the weighted sum of its cosines with all hits, itself included."""
        return _resemblance(self._bounds, self._terms, self._values, weights, self._vocabulary)


@kernel
def _counts(ids: Ints, fields: Ints, vocabulary: int) -> tuple[Ints, Ints, Floats, Floats]:
    """Each hit's distinct terms with the logs of their counts, and how many hits have each term."""
    hits = len(fields) // 2
    bounds, terms = np.zeros(hits + 1, np.int32), np.empty(len(ids) + 1, np.int32)
    values, having, counts = (
        np.empty(len(ids)),
        np.zeros(vocabulary),
        np.zeros(vocabulary, np.int32),
    )
    size = 0
    for hit in range(hits):
        for field, boost in ((hit, TITLE_REPEATS), (hits + hit, 1)):
            for at in range(fields[field], fields[field + 1]):
                terms[size] = ids[at]
                size += counts[ids[at]] == 0
                counts[ids[at]] += boost
        for at in range(bounds[hit], size):
            tf = counts[terms[at]]
            values[at] = _LOGS[tf] if tf < len(_LOGS) else np.log1p(tf)
            having[terms[at]] += 1
            counts[terms[at]] = 0
        bounds[hit + 1] = size
    return bounds, terms[:size], values[:size], having


@kernel
def _weigh(bounds: Ints, terms: Ints, values: Floats, rarity: Floats) -> None:
    for hit in range(len(bounds) - 1):
        row, own, square = values[bounds[hit] : bounds[hit + 1]], terms[bounds[hit] :], 0.0
        for at in range(len(row)):
            row[at] *= rarity[own[at]]
            square += row[at] ** 2
        factor = square**-0.5
        for at in range(len(row)):
            row[at] *= factor


@kernel
def _resemblance(
    bounds: Ints, terms: Ints, values: Floats, weights: Floats, vocabulary: int
) -> Floats:
    centroid, result = np.zeros(vocabulary), np.zeros(len(weights))
    for hit in range(len(weights)):
        row, own = values[bounds[hit] : bounds[hit + 1]], terms[bounds[hit] :]
        for at in range(len(row)):
            centroid[np.uint32(own[at])] += weights[hit] * row[at]
    for hit in range(len(weights)):
        row, own, total = values[bounds[hit] : bounds[hit + 1]], terms[bounds[hit] :], 0.0
        for at in range(len(row)):
            total += centroid[np.uint32(own[at])] * row[at]
        result[hit] = total
    return result
