"""The hits as unit tf-idf vectors, with document frequencies from the window."""

import numpy as np

from bridge.ranking.window import Floats, Window

TITLE_BOOST = 4


class Vectors:
    """A sparse hit-by-term matrix. With no hit-by-hit matrix, time is linear in the window."""

    def __init__(self, window: Window) -> None:
        ids, fields = window.content
        self._size, self._vocabulary = window.size, window.vocabulary
        shift = window.vocabulary.bit_length()
        in_titles = window.content_bounds[window.size]
        # The narrowest type sorts fastest.
        cells = ((fields << shift) | ids).astype(np.min_scalar_type((2 * window.size) << shift))
        cells[in_titles:] -= window.size << shift
        cells = np.concatenate([cells[:in_titles].repeat(TITLE_BOOST), cells[in_titles:]])
        cells.sort()
        last = np.ones(len(cells), bool)
        last[:-1] = cells[1:] != cells[:-1]
        ends = last.nonzero()[0]
        counts = ends + 1
        counts[1:] -= ends[:-1] + 1
        cells = cells.take(ends).astype(np.intp)
        self._hits, self._terms = cells >> shift, cells & ((1 << shift) - 1)

        frequencies = np.bincount(self._terms, minlength=window.vocabulary)
        self.idf: Floats = np.log((window.size + 1) / (frequencies + 0.5))
        values = np.log1p(counts.astype(np.float32)) * self.idf.take(self._terms)
        norms = np.sqrt(np.bincount(self._hits, values * values, window.size))
        self._values = values / norms.take(self._hits)
        self.has_terms = norms > 0

    def dot(self, vector: Floats) -> Floats:
        """Each hit's product with a vector of term weights."""
        products = self._values * vector.take(self._terms)
        return np.bincount(self._hits, products, self._size).astype(np.float64, copy=False)

    def resemblance(self, weights: Floats) -> Floats:
        """For each hit, the weighted sum of its cosines with all hits, itself included."""
        products = self._values * weights.take(self._hits)
        centroid = np.bincount(self._terms, products, self._vocabulary)
        return self.dot(centroid.astype(np.float64, copy=False))
