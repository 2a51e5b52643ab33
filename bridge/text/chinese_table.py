"""The 52,000 commonest Chinese words, with their vectors. From scripts/train_vectors.py."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

import numpy as np
from numpy.typing import NDArray

COMMON_WORDS = 24_000
"""How many words count as those that people write."""


@dataclass(frozen=True)
class ChineseTable:
    words: Sequence[str]
    """The commonest first."""
    numbers: Mapping[str, int]
    rows: NDArray[np.int8]
    scales: NDArray[np.float32]
    neighbours: NDArray[np.uint16]
    """For the commoner words, the numbers of the closest ones."""

    def is_common(self, word: str) -> bool:
        return self.numbers.get(word, COMMON_WORDS) < COMMON_WORDS


@functools.cache
def chinese_table() -> ChineseTable:
    with resources.files("bridge.text").joinpath("chinese_vectors.npz").open("rb") as file:
        stored = np.load(file)
        words = stored["words"].tobytes().decode().split()
        numbers = {word: number for number, word in enumerate(words)}
        return ChineseTable(words, numbers, stored["rows"], stored["scales"], stored["neighbours"])
