"""Join terms into the words that have vectors: the likeliest run of the Chinese table's words."""

import functools
from typing import NamedTuple

import numpy as np

from bridge.kernels import Ints, kernel
from bridge.text.chinese_table import chinese_table
from bridge.text.keys import Keys, extended
from bridge.text.terms import Terms, cut

_ZIPF = 12.0
"""The word of rank `r` is about one in `_ZIPF * r` of all words."""
_COST_UNIT, _UNKNOWN = 16, 254
_NO_WORD = np.uint64(255)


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
    return Segments(*_likeliest(bounds, terms.keys, terms.starts, terms.ends, _dictionary()))


@functools.cache
def _dictionary() -> Keys:
    """A hash table of the words and their starts. An entry is a key with a cost as its low byte.

    The cost is the log of the word's rarity. One array keeps a look-up to one miss of the cache.
    """
    terms = cut(chinese_table().words)
    keys, ranks = _prefix_keys(terms.keys), np.arange(1, len(terms.bounds))
    costs = np.full(len(keys), _NO_WORD)
    costs[terms.bounds[1:] - 2] = _COST_UNIT * np.log(_ZIPF * (ranks + 2))
    return _filled(np.zeros(1 << len(keys).bit_length(), np.uint64), keys, costs)


@kernel
def _filled(table: Keys, keys: Keys, costs: Keys) -> Keys:
    for at in range(len(keys)):
        if keys[at]:
            slot, entry = _slot(table, keys[at]), keys[at] & ~_NO_WORD | costs[at]
            table[slot] = min(table[slot], entry) if table[slot] else entry
    return table


@kernel
def _slot(table: Keys, key: np.uint64) -> int:
    slot = np.intp(key >> np.uint64(8)) & (len(table) - 1)
    while table[slot] and table[slot] ^ key > _NO_WORD:
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]


@kernel
def _prefix_keys(keys: Keys) -> Keys:
    prefixes = keys.copy()
    for at in range(1, len(keys)):
        if keys[at] and keys[at - 1]:
            prefixes[at] = extended(~prefixes[at - 1], keys[at])
    return prefixes


@kernel
def _likeliest(
    bounds: Ints, keys: Keys, starts: Ints, ends: Ints, table: Keys
) -> tuple[Ints, Keys, Ints, Ints]:
    size = bounds[-1]
    # By term: the least cost of all that follows, and the word with which that begins.
    least, lasts = np.zeros(size + 1, np.int64), np.empty(size, np.int32)
    words = np.empty(size, np.uint64)
    for first in range(size - 1, -1, -1):
        key, last = keys[first], first
        least[first], lasts[first], words[first] = least[first + 1] + _UNKNOWN, first, key
        while key and ends[last] - starts[first] == last + 1 - first:
            entry = table[_slot(table, key)]
            cost = least[last + 1] + np.int64(entry & _NO_WORD)
            if entry and entry & _NO_WORD != _NO_WORD and cost < least[first]:
                least[first], lasts[first], words[first] = cost, last, key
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
