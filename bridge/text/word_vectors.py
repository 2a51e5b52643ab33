"""A vector for any word. Close meanings point the same way, and a telling word's is longer.

Chinese words have our own table, and all others WordLlama's. The two tables do not share a space,
so words of different scripts come out unrelated. A text's vector is the sum of its words'.
"""

import functools
from collections.abc import Sequence
from importlib import metadata
from itertools import accumulate, chain
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from tokenizers import Tokenizer

from bridge.kernels import Ints, kernel
from bridge.text.chinese_table import chinese_table
from bridge.text.folding import HAN
from bridge.text.keys import WordCache, distinct
from bridge.text.segments import Segments, segment
from bridge.text.terms import Terms, cut, spell

Vectors = NDArray[np.float32]
Packed = NDArray[Any]
"""Vectors in a quarter of the room: each is its `row` times its `scale`, and has its `length`."""

DIMENSIONS = 256
MAX_WORD_CHARS = 32
_PACKED = np.dtype([("row", np.int8, DIMENSIONS), ("scale", np.float32), ("length", np.float32)])
_TYPICAL_ENGLISH_LENGTH = 16
_TINY = np.float32(1e-9)


class TextVectors:
    def __init__(self, terms: Terms, words: Segments) -> None:
        numbers, firsts = distinct(words.keys)
        self.numbers: Ints = numbers - np.int32(1)
        """By word: its place in `keys` and `packed`."""
        self.keys = words.keys.take(firsts)
        self.packed: Packed = _CACHE.get(
            self.keys, lambda at: spell(terms.text, words.starts, words.ends, firsts[at])
        )
        self.units, self.lengths = _sums(words.bounds, self.numbers, self.packed)
        """By text: the direction of its vector, and its length."""


def units_of(texts: Sequence[str]) -> Vectors:
    terms = cut(texts)
    return TextVectors(terms, segment(terms, len(texts))).units


@kernel
def _sums(bounds: Ints, numbers: Ints, packed: Packed) -> tuple[Vectors, Vectors]:
    sums = np.zeros((len(bounds) - 1, DIMENSIONS), np.float32)
    lengths = np.empty(len(sums), np.float32)
    for text in range(len(sums)):
        total = sums[text]
        for at in range(bounds[text], bounds[text + 1]):
            row, scale = packed[numbers[at]]["row"], packed[numbers[at]]["scale"]
            for axis in range(DIMENSIONS):
                total[axis] += scale * np.float32(row[axis])
        lengths[text] = normalise(total)
    return sums, lengths


@kernel
def normalise(vector: Vectors) -> np.float32:
    """Scale it to the length 1, unless it is 0, and return the length that it had."""
    square = np.float32(0)
    for axis in range(len(vector)):
        square += vector[axis] * vector[axis]
    length: np.float32 = np.sqrt(square)
    factor = np.float32(1) / (length + _TINY)
    for axis in range(len(vector)):
        vector[axis] *= factor
    return length


@kernel
def cosines(packed: Packed, units: Vectors) -> Vectors:
    """(packed, units)"""
    result = np.empty((len(packed), len(units)), np.float32)
    row = np.empty(DIMENSIONS, np.float32)
    for word in range(len(packed)):
        for axis in range(DIMENSIONS):
            row[axis] = packed[word]["row"][axis]
        for other in range(len(units)):
            product = np.float32(0)
            for axis in range(DIMENSIONS):
                product += row[axis] * units[other, axis]
            result[word, other] = product * packed[word]["scale"] / (packed[word]["length"] + _TINY)
    return result


@functools.cache
def _wordllama() -> tuple[Tokenizer, NDArray[np.float16]]:
    # Importing the package would configure logging, so only its two files are read.
    folder = metadata.distribution("wordllama").locate_file("wordllama")
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizers/l2_supercat_tokenizer_config.json")
    [pieces] = safetensors.numpy.load_file(f"{folder}/weights/l2_supercat_256.safetensors").values()
    return tokenizer, pieces


def _look_up(words: list[str]) -> Packed:
    """A Chinese character that the table lacks gets the vector 0."""
    table, vectors = chinese_table(), np.zeros((len(words), DIMENSIONS), np.float32)
    if listed := {at: table.numbers[w] for at, w in enumerate(words) if w in table.numbers}:
        numbers = list(listed.values())
        vectors[list(listed)] = table.rows[numbers] * table.scales[numbers, None]
    if others := {at: w for at, w in enumerate(words) if not HAN.match(w)}:
        tokenizer, pieces = _wordllama()
        split = tokenizer.model.tokenize
        ids = [[piece.id for piece in split(f"▁{w[:MAX_WORD_CHARS]}")] for w in others.values()]
        rows = pieces.take(list(chain.from_iterable(ids)), axis=0).astype(np.float32)
        starts = list(accumulate(map(len, ids[:-1]), initial=0))
        vectors[list(others)] = np.add.reduceat(rows, starts) / _TYPICAL_ENGLISH_LENGTH
    return _pack(vectors, np.empty(len(words), _PACKED))


@kernel
def _pack(vectors: Vectors, packed: Packed) -> Packed:
    for word in range(len(vectors)):
        vector, largest = vectors[word], _TINY
        packed[word]["length"] = length = normalise(vector)
        for axis in range(DIMENSIONS):
            largest = max(largest, abs(vector[axis]))
        packed[word]["scale"] = length * largest / 127
        for axis in range(DIMENSIONS):
            packed[word]["row"][axis] = np.rint(vector[axis] * (127 / largest))
    return packed


_CACHE = WordCache(_look_up, _PACKED, 1 << 16)
