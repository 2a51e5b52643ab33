"""Find many short term sequences in the hits' fields."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bridge.kernels import Ints, kernel

Phrase = tuple[int, ...]


class Matches(NamedTuple):
    """One entry for each occurrence, in the order of the text."""

    positions: Ints
    fields: Ints
    phrases: Ints


def find_phrases(phrases: Sequence[Phrase], ids: Ints, bounds: Ints, vocabulary: int) -> Matches:
    """Phrases are distinct, and field `n` is `ids[bounds[n] : bounds[n + 1]]`."""
    # A trie whose root is state 1. Letter 0 stands for any term that no phrase has.
    letters: dict[int, int] = {}
    edges: dict[tuple[int, int], int] = {}
    phrase_at = [-1] * (2 + sum(map(len, phrases)))
    for number, phrase in enumerate(phrases):
        state = 1
        for term in phrase:
            letter = letters.setdefault(term, len(letters) + 1)
            state = edges.setdefault((state, letter), len(edges) + 2)
        phrase_at[state] = number
    table = np.zeros((len(edges) + 2, len(letters) + 1), np.int32)
    for edge, state in edges.items():
        table[edge] = state
    letter_of = np.zeros(vocabulary, np.int32)
    for term, letter in letters.items():
        letter_of[term] = letter
    walk = ids, bounds, letter_of, table, np.array(phrase_at, np.int32)
    count = _walk(*walk, found := np.empty((3, len(ids)), np.int32))
    if count > len(ids):  # phrases overlap
        _walk(*walk, found := np.empty((3, count), np.int32))
    return Matches(*found[:, :count])


@kernel
def _walk(
    ids: Ints, bounds: Ints, letter_of: Ints, table: Ints, phrase_at: Ints, found: Ints
) -> int:
    """Writes as many matches as `found` has room for, and returns how many there are."""
    count = 0
    for field in range(len(bounds) - 1):
        for start in range(bounds[field], bounds[field + 1]):
            state = 1
            for at in range(start, bounds[field + 1]):
                state = table[state, letter_of[ids[at]]]
                if not state:
                    break
                if phrase_at[state] >= 0:
                    if count < found.shape[1]:
                        found[0, count], found[1, count] = start, field
                        found[2, count] = phrase_at[state]
                    count += 1
    return count
