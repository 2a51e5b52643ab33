"""Cut many texts into numbered terms in one pass.

A term is a Chinese character, the stem of a word in any other script, or a break (punctuation, or
the end of a text). Characters need no segmenter, so two texts can never disagree on them. Numbers
are local to one call: nothing that one search reads can affect another.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bridge.kernels import Flags, Ints, kernel
from bridge.text.folding import HAN_RANGES, Codes, encode, fold, fold_table
from bridge.text.keys import SEED, Keys, distinct, extended
from bridge.text.stems import STEM_KEYS, STOP_BIT
from bridge.text.words import SYMBOLS

BREAK = 0
"""The number of every break, and its key."""

_SPACE, _LETTER, _HAN, _MARK = range(4)


@dataclass(frozen=True, slots=True)
class Terms:
    text: str
    """The texts, each followed by a space."""
    text_starts: Ints
    """Each text's offset in `text`."""
    bounds: Ints
    """Text `n` has the terms from `bounds[n]` up to `bounds[n + 1]`, the last of them a break."""
    ids: Ints
    """By term: the number of its stem."""
    keys: Keys
    """By term: the key of its folded spelling."""
    starts: Ints
    """By term: it is `text[start:end]`."""
    ends: Ints
    stop: Flags
    """By number: whether it is a break or a stop word."""


def cut(texts: Sequence[str]) -> Terms:
    text = " ".join([*texts, ""])
    sizes = np.fromiter(map(len, texts), np.int32, len(texts))
    text_starts, bounds, keys, starts, ends = _scan(
        encode(text), _symbols(text), sizes, fold_table(), _kind_table(), SEED
    )
    spellings, firsts = distinct(keys)
    stems = STEM_KEYS.get(keys.take(firsts), lambda at: spell(text, starts, ends, firsts[at]))
    ids, stop = _by_stem(spellings, stems, *distinct(stems))
    return Terms(text, text_starts, bounds, ids, keys, starts, ends, stop)


def spell(text: str, starts: Ints, ends: Ints, chosen: NDArray[np.integer]) -> list[str]:
    """Some of the words `text[start:end]`, folded."""
    spans = zip(starts.take(chosen).tolist(), ends.take(chosen).tolist(), strict=True)
    return fold(" ".join([text[start:end] for start, end in spans])).split(" ")


def _symbols(text: str) -> Ints:
    """The offsets of the symbols that are part of a word, in order, and then one past the text."""
    found: list[int] = []
    for symbol in "+#":
        at = -1
        while (at := text.find(symbol, at + 1)) >= 0:
            if match := SYMBOLS.match(text, at):
                found += range(at, match.end())
    return np.array([*sorted(set(found)), len(text)], np.int32)


@kernel
def _scan(
    codes: Codes,
    symbols: Ints,
    sizes: Ints,
    folded: Codes,
    kinds: NDArray[np.uint8],
    seed: np.uint64,
) -> tuple[Ints, Ints, Keys, Ints, Ints]:
    text_starts, bounds = np.zeros(len(sizes) + 1, np.int32), np.zeros(len(sizes) + 1, np.int32)
    keys = np.empty(len(codes), np.uint64)
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    at = count = symbol = 0
    for text in range(len(sizes)):
        text_end = at + sizes[text]
        while at < text_end:
            start, kind = at, kinds[codes[at]]
            key = extended(seed, np.uint64(folded[codes[at]]))
            at += 1
            if kind == _LETTER:
                while symbols[symbol] < at:
                    symbol += 1
                while kinds[codes[at]] == _LETTER or at == symbols[symbol]:
                    symbol += at == symbols[symbol]
                    key = extended(key, np.uint64(folded[codes[at]]))
                    at += 1
            elif kind == _SPACE:
                continue
            elif kind == _MARK:
                # Between two letters (x-ray, 3.5) it parts words as a space does.
                after_word = count and ends[count - 1] == start and keys[count - 1]
                if after_word and kinds[codes[starts[count - 1]]] == kinds[codes[at]] == _LETTER:
                    continue
                key = np.uint64(BREAK)
            keys[count], starts[count], ends[count] = key, start, at
            count += 1
        keys[count], starts[count], ends[count] = BREAK, at, at
        at, count = at + 1, count + 1
        text_starts[text + 1], bounds[text + 1] = at, count
    return text_starts, bounds, keys[:count], starts[:count], ends[:count]


@kernel
def _by_stem(spellings: Ints, stems: Keys, numbers: Ints, firsts: Ints) -> tuple[Ints, Flags]:
    ids, stop = np.zeros(len(spellings), np.int32), np.ones(len(firsts) + 1, np.bool_)
    for at in range(len(ids)):
        if spellings[at]:
            ids[at] = numbers[spellings[at] - 1]
    for at in range(len(firsts)):
        stop[at + 1] = stems[firsts[at]] & STOP_BIT
    return ids, stop


@functools.cache
def _kind_table() -> NDArray[np.uint8]:
    """By code point, as it is before folding."""
    kinds = np.full(len(fold_table()), _MARK, np.uint8)
    kinds[[code for code in range(0x20000) if chr(code).isalnum()]] = _LETTER
    kinds[0x300:0x370] = _LETTER  # combining accents
    kinds[ord(" ")] = _SPACE
    for low, high in HAN_RANGES:
        kinds[low : high + 1] = _HAN
    return kinds.take(fold_table())
