"""Join terms into the words that have vectors: the likeliest run of the Chinese table's words."""

import functools
from typing import NamedTuple

import numpy as np

from bridge.kernels import Floats, Ints, kernel
from bridge.text.chinese_table import chinese_table
from bridge.text.keys import Keys, Numbering, distinct, extended, number, slot_of
from bridge.text.terms import Terms, cut

_ZIPF = 12.0
"""The word of rank `r` is about one in `_ZIPF * r` of all words."""
_UNKNOWN = 16.0


class Segments(NamedTuple):
    bounds: Ints
    """Text `n` has the words from `bounds[n]` up to `bounds[n + 1]`."""
    keys: Keys
    starts: Ints
    """By word: it is `terms.text[start:end]`."""
    ends: Ints


def segment(terms: Terms, texts: int) -> Segments:
    """Of the first so many texts."""
    bounds = terms.bounds[: texts + 1]
    return Segments(*_likeliest(bounds, terms.keys, terms.starts, terms.ends, *_dictionary()))


@functools.cache
def _dictionary() -> tuple[Ints, Keys, Floats]:
    """Every word and every start of one, with its cost: the log of its rarity, if it is a word."""
    terms = cut(chinese_table().words)
    prefixes = _prefix_keys(terms.keys)
    table = Numbering.for_up_to(len(distinct(prefixes)[1]))
    numbers, _ = number(prefixes, *table, 0)
    costs, ranks = np.full(len(table.keys), 1e9), np.arange(len(terms.bounds) - 1, 0, -1)
    costs[numbers[terms.bounds[ranks] - 2]] = np.log(_ZIPF * (ranks + 2))
    return *table, costs


@kernel
def _prefix_keys(keys: Keys) -> Keys:
    prefixes = keys.copy()
    for at in range(1, len(keys)):
        if keys[at] and keys[at - 1]:
            prefixes[at] = extended(~prefixes[at - 1], keys[at])
    return prefixes


@kernel
def _likeliest(
    bounds: Ints, keys: Keys, starts: Ints, ends: Ints, slots: Ints, known: Keys, costs: Floats
) -> tuple[Ints, Keys, Ints, Ints]:
    size = bounds[-1]
    # By term: the least cost of all that follows, and the word with which that begins.
    least, lasts, words = np.zeros(size + 1), np.empty(size, np.int32), np.empty(size, np.uint64)
    for first in range(size - 1, -1, -1):
        key, last = keys[first], first
        least[first], lasts[first], words[first] = least[first + 1] + _UNKNOWN, first, key
        while key and ends[last] - starts[first] == last + 1 - first:
            entry = slots[slot_of(key, slots, known)]
            if entry and costs[entry] + least[last + 1] < least[first]:
                least[first], lasts[first], words[first] = costs[entry] + least[last + 1], last, key
            last += 1
            if not (entry and keys[last]):
                break
            key = extended(~key, keys[last])

    word_bounds = np.zeros(len(bounds), np.int32)
    word_starts, word_ends = np.empty(size, np.int32), np.empty(size, np.int32)
    at = count = 0
    for text in range(1, len(bounds)):
        while at < bounds[text]:
            if keys[at]:
                words[count] = words[at]
                word_starts[count], word_ends[count] = starts[at], ends[lasts[at]]
                count += 1
            at = lasts[at] + 1
        word_bounds[text] = count
    return word_bounds, words[:count], word_starts[:count], word_ends[:count]
