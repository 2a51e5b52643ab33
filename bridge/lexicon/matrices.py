"""The sparse linear algebra of the compiler, in single precision."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from bridge.kernels import kernel
from bridge.lexicon.arrays import Floats, Ints

Matrix: TypeAlias = "sparse.csr_array[np.floating[Any], tuple[int, int]]"
_Parts = tuple[Floats, Ints, Ints]
_BLOCK_ROWS = 1024


def matrix(
    rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
) -> Matrix:
    """Entries at the same place are summed."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    data = np.broadcast_to(np.asarray(values, np.float32), places[0].shape).copy()
    return sparse.csr_array((data, places), shape=shape)


def with_values(pattern: Matrix, values: Floats) -> Matrix:
    data = values.astype(np.float32, copy=False)
    return sparse.csr_array((data, pattern.indices, pattern.indptr), shape=pattern.shape)


def scale_rows(m: Matrix, factors: Floats) -> Matrix:
    return with_values(m, m.data * factors.astype(np.float32).repeat(np.diff(m.indptr)))


def scale_columns(m: Matrix, factors: Floats) -> Matrix:
    return with_values(m, m.data * factors.astype(np.float32)[m.indices])


def distributions(m: Matrix, smoothing: float = 1e-9) -> Matrix:
    """Rows that sum to 1, or to less where their total is small beside `smoothing`."""
    return scale_rows(m, 1 / (m.sum(axis=1) + smoothing))


def product(left: Matrix, right: Matrix, keep: int) -> Matrix:
    """The `keep` largest entries in each row of left @ right, which is never held whole."""
    (values, rows, starts), others, width = _parts(left), _parts(right), right.shape[1]

    def block(first: int) -> Matrix:
        own = starts[first : first + _BLOCK_ROWS + 1]
        found = _product((values, rows, own), others, width, keep)
        return sparse.csr_array(found, (len(own) - 1, width))

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        blocks = list(threads.map(block, range(0, max(left.shape[0], 1), _BLOCK_ROWS)))
    return sparse.vstack(blocks, format="csr")


def _parts(m: Matrix) -> _Parts:
    data = np.asarray(m.data, np.float32)
    return data, np.asarray(m.indices, np.int32), np.asarray(m.indptr, np.int32)


@kernel
def _product(left: _Parts, right: _Parts, width: int, keep: int) -> _Parts:
    """Row by row (Gustavson 1978). Only sums above 0 count, and of equal ones those met first."""
    (factors, rows, starts), (values, columns, bounds) = left, right
    ends = np.zeros(len(starts), np.int32)
    data, kept = np.empty(len(starts) * keep, np.float32), np.empty(len(starts) * keep, np.int32)
    sums, met_in = np.zeros(width, np.float32), np.full(width, -1, np.int32)
    met, size = np.empty(width, np.int32), 0
    for row in range(len(starts) - 1):
        count = 0
        for at in range(starts[row], starts[row + 1]):
            for other in range(bounds[rows[at]], bounds[rows[at] + 1]):
                column = columns[other]
                if met_in[column] != row:
                    met_in[column], met[count], sums[column] = row, column, 0
                    count += 1
                sums[column] += factors[at] * values[other]
        first, least = size, np.float32(0)
        for column in met[:count]:  # an insertion sort, which most sums are too small to enter
            if sums[column] > least:
                size = min(size + 1, first + keep)
                at = size - 1
                while at > first and data[at - 1] < sums[column]:
                    data[at], kept[at] = data[at - 1], kept[at - 1]
                    at -= 1
                data[at], kept[at] = sums[column], column
                if size == first + keep:
                    least = data[size - 1]
        ends[row + 1] = size
    return data[:size], kept[:size], ends


def largest(m: Matrix, keep: int) -> Matrix:
    return product(sparse.eye_array(m.shape[0], dtype=np.float32, format="csr"), m, keep)


def padded(m: Matrix, width: int) -> tuple[Ints, Floats]:
    """The columns and values of rows that have at most `width` entries, padded with zeros."""
    filled = np.arange(width) < np.diff(m.indptr)[:, None]
    columns, values = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32)
    columns[filled], values[filled] = m.indices, m.data
    return columns, values


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def embed(m: Matrix, size: int) -> tuple[Floats, Floats]:
    """Unit vectors for the rows and the columns, in the span of the top singular vectors.

    Seeded subspace iteration (Halko, Martinsson and Tropp 2011). Only the span matters to a
    cosine, so it stops short of the singular vectors themselves.
    """
    m = scale_rows(m, 1 / np.sqrt(m.power(2).sum(axis=1) + 1e-9))
    rows = np.random.default_rng(0).standard_normal((m.shape[0], size), dtype=np.float32)
    for _ in range(2):
        columns = m.T @ rows
        squares, axes = np.linalg.eigh((columns.T @ columns).astype(np.float64))
        columns = columns @ (axes / np.sqrt(np.maximum(squares, 1e-6))).astype(np.float32)
        rows = m @ columns
    return unit(rows), unit(columns)
