"""Find many short term sequences in one long one, a step of every match at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bridge.text.terms import Ints

Phrase = tuple[int, ...]


class Matches(NamedTuple):
    """One entry for each occurrence."""

    positions: Ints
    phrases: Ints


def find_phrases(phrases: Sequence[Phrase], ids: Ints, vocabulary: int) -> Matches:
    """Every occurrence of every phrase. Phrases are distinct, and `ids` ends with a break."""
    # A trie as a table: state 0 is dead, 1 is the root, and letter 0 is any other term.
    letters: dict[int, int] = {}
    edges: dict[tuple[int, int], int] = {}
    finals = []
    for phrase in phrases:
        state = 1
        for term in phrase:
            letter = letters.setdefault(term, len(letters) + 1)
            state = edges.setdefault((state, letter), len(edges) + 2)
        finals.append(state)
    width = len(letters) + 1
    table = np.zeros((len(edges) + 2) * width, np.intp)
    table[[state * width + letter for state, letter in edges]] = list(edges.values())
    phrase_at = np.full(len(edges) + 2, -1)
    phrase_at[finals] = np.arange(len(phrases))
    letter_of = np.zeros(vocabulary, np.intp)
    letter_of[list(letters)] = np.arange(1, width)

    positions = (table.take(width + letter_of) > 0).take(ids).nonzero()[0]
    states = np.ones(len(positions), np.intp)
    seen_at, seen = [positions[:0]], [states[:0]]
    for depth in range(max(map(len, phrases), default=0)):
        terms = ids.take(positions + depth, mode="clip")
        states = table.take(states * width + letter_of.take(terms))
        alive = states.nonzero()[0]
        if not len(alive):
            break
        positions, states = positions.take(alive), states.take(alive)
        seen_at.append(positions)
        seen.append(states)
    found = phrase_at.take(np.concatenate(seen))
    whole = (found >= 0).nonzero()[0]
    return Matches(np.concatenate(seen_at).take(whole), found.take(whole))
