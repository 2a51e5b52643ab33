"""Number the words of a long text without making a Python string of each one."""

import numpy as np
from numpy.typing import NDArray

from bridge.text.folding import decode

_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def distinct_words(
    codes: NDArray[np.uint32], starts: NDArray[np.intp], ends: NDArray[np.intp]
) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct words among `codes[starts[n] : ends[n]]`, and each word's place among them.

    Words are told apart by a hash of at least 40 bits. It is used within one call only, so the
    rare collision merges two words of one window, and does so on every run.
    """
    lengths = ends - starts
    # One sort groups equal words: the hash goes in the high bits, the word's position in the low.
    low = np.uint64((1 << len(starts).bit_length()) - 1)
    keys = (_hashes(codes, starts, lengths) & ~low) | np.arange(len(starts), dtype=np.uint64)
    keys.sort()
    order = (keys & low).astype(np.intp)
    first = np.ones(len(keys), bool)
    first[1:] = (keys[1:] ^ keys[:-1]) > low
    numbers = np.empty(len(keys), np.intp)
    numbers[order] = first.cumsum() - 1

    chosen = order[first]
    spaced = lengths.take(chosen) + 1
    stops = spaced.cumsum()
    text = codes.take(np.arange(stops[-1]) + (starts.take(chosen) - stops + spaced).repeat(spaced))
    text[stops - 1] = ord(" ")
    return decode(text).split(), numbers


def _hashes(
    codes: NDArray[np.uint32], starts: NDArray[np.intp], lengths: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """Reads eight bytes of every word at a time, from the narrowest array that holds them all."""
    size = 2 if codes.max() <= 0xFFFF else 4
    data = np.zeros(len(codes) + 4, f"<u{size}")
    data[: len(codes)] = codes
    eights = np.ndarray(len(codes), "<u8", data, strides=(size,))
    hashes = np.zeros(len(starts), np.uint64)
    words, left = np.arange(len(starts)), lengths * size
    while len(words):
        mixed = (hashes.take(words) ^ (eights[starts] & _MASKS.take(left, mode="clip"))) * _MIXER
        hashes[words] = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        longer = (left > 8).nonzero()[0]
        words, starts, left = (
            words.take(longer),
            starts.take(longer) + 8 // size,
            left.take(longer) - 8,
        )
    return hashes
