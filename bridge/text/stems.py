"""English stems. A Chinese character is its own stem."""

import numpy as np
import Stemmer

from bridge.text.keys import Keys, WordCache
from bridge.text.stop_words import STOP_WORDS

STOP_BIT = np.uint64(1)
"""Set in the key of a stop word's stem."""


def stems(words: list[str]) -> list[str]:
    """Stop words stay as they are, with a mark, so that "beings" does not become one."""
    stemmed = Stemmer.Stemmer("english", 0).stemWords(words)
    return [f" {w}" if w in STOP_WORDS else stem for w, stem in zip(words, stemmed, strict=True)]


def _keys(words: list[str]) -> Keys:
    hashes = np.fromiter(map(hash, stems(words)), np.int64, len(words)).view(np.uint64)
    return np.asarray(hashes & ~STOP_BIT | np.array([word in STOP_WORDS for word in words]))


STEM_KEYS = WordCache(_keys, np.uint64, 1 << 18)
