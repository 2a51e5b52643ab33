"""Stem and number the words of a long text without making a Python string of each one."""

import threading

import numpy as np
import Stemmer
import xxhash
from numpy.typing import NDArray

from bridge.text.folding import decode
from bridge.text.stop_words import STOP_WORDS

Ints = NDArray[np.intp]
Keys = NDArray[np.uint64]

_SLOT_BITS = 18
_KEY_BYTES = 16
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NOT_ASCII = np.uint64(0x8080808080808080)
_STOP_BIT = 1 << 63

# A slot holds a short ASCII word's own bytes, in two halves, and its stem's hash. The key is exact,
# so what the cache holds can change only how long a search takes.
_cache = np.zeros((1 << _SLOT_BITS, 4), np.uint64)
_lock = threading.Lock()


def stems(words: list[str]) -> list[str]:
    """Stop words stay as they are, with a mark, so that "beings" does not become one."""
    stemmed = Stemmer.Stemmer("english", 0).stemWords(words)
    return [f" {w}" if w in STOP_WORDS else stem for w, stem in zip(words, stemmed, strict=True)]


def number_stems(
    codes: NDArray[np.uint32], starts: Ints, ends: Ints
) -> tuple[Ints, NDArray[np.bool_]]:
    """For the words `codes[starts[n] : ends[n]]`, their stems' numbers, and which are stop words.

    Stems are told apart by some 45 bits of a hash. The rare collision merges two words of one
    window, and does so on every run.
    """
    if not len(starts):
        return starts, np.empty(0, bool)
    # One sort groups equal stems: the hash goes in the high bits, the word's position in the low.
    low = np.uint64((1 << len(starts).bit_length()) - 1)
    keys = (_stem_hashes(codes, starts, ends) & ~low) | np.arange(len(starts), dtype=np.uint64)
    keys.sort()
    first = np.ones(len(keys), bool)
    first[1:] = (keys[1:] ^ keys[:-1]) > low
    numbers = np.empty(len(keys), np.intp)
    numbers[(keys & low).view(np.intp)] = first.cumsum() - 1
    return numbers, keys[first] >= _STOP_BIT


def _stem_hashes(codes: NDArray[np.uint32], starts: Ints, ends: Ints) -> Keys:
    lengths = ends - starts
    data = np.zeros(len(codes) + _KEY_BYTES, np.uint8)
    data[: len(codes)] = codes
    data[: len(codes)][codes > 0x7F] = 0xFF
    halves = np.ndarray(len(codes), "V16", data, strides=(1,))[starts].view("<u8")
    head = halves[0::2] & _MASKS.take(lengths, mode="clip")
    tail = halves[1::2] & _MASKS.take(lengths - 8, mode="clip")
    slots = (((head * _MIXER + tail) * _MIXER) >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
    with _lock:
        held = _cache.take(slots, axis=0)
    hashes: Keys = held[:, 2]
    missed = ((held[:, 0] != head) | (held[:, 1] != tail) | (lengths > _KEY_BYTES)).nonzero()[0]
    if len(missed):
        hashes[missed] = _hash_words(_spell(codes, starts[missed], lengths[missed]))
        exact = ((head[missed] | tail[missed]) & _NOT_ASCII == 0) & (lengths[missed] <= _KEY_BYTES)
        kept = missed[exact]
        held[kept, 0], held[kept, 1] = head[kept], tail[kept]
        with _lock:
            _cache[slots[kept]] = held[kept]
    return hashes


def _spell(codes: NDArray[np.uint32], starts: Ints, lengths: Ints) -> list[str]:
    spaced = lengths + 1
    stops = spaced.cumsum()
    text = codes.take(np.arange(stops[-1]) + (starts - stops + spaced).repeat(spaced))
    text[stops - 1] = ord(" ")
    return decode(text).split()


def _hash_words(words: list[str]) -> Keys:
    distinct = list(set(words))
    hashes = {
        word: xxhash.xxh3_64_intdigest(stem.encode()) >> 1 | _STOP_BIT * (word in STOP_WORDS)
        for word, stem in zip(distinct, stems(distinct), strict=True)
    }
    return np.fromiter(map(hashes.__getitem__, words), np.uint64, len(words))
