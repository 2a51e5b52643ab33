"""What the default disambiguator reads: a signature for each synset and a profile for each word.

Both are written in English terms. A Chinese word's profile holds its translations, which is how
evidence learnt from English serves both languages. Rows have a fixed width, so that those of a
whole query are fetched in one indexing operation.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bridge.lexicon.arrays import Floats, Ints

TOPIC_WIDTH = 256
NEAR_WIDTH = 96
PROFILE_WIDTH = 3
DIMENSIONS = 128
NEAR_REACH = 3
# Evidence and vectors are stored as bytes, in these units.
EVIDENCE_UNIT = 1 / 20
VECTOR_UNIT = 1 / 127


def nearness(closeness: Floats) -> Floats:
    """How much a word counts as a neighbour, given 1 / its distance."""
    return closeness * np.sqrt(closeness)


# At distances 1, 2, ...
NEIGHBOUR_WEIGHTS = nearness(1 / np.arange(1, NEAR_REACH + 1))


@dataclass(frozen=True)
class Signatures:
    """Only synsets that compete for some word have a row."""

    rows: Ints  # by synset
    terms: Ints  # TOPIC_WIDTH topic terms, then NEAR_WIDTH neighbour terms
    evidence: NDArray[np.uint8]
    vectors: NDArray[np.int8]
    log_degrees: Floats


@dataclass(frozen=True)
class Profiles:
    """One row for each English term, at the term's own number, then one for each Chinese word."""

    rows: Ints  # by form; a word's inflections share its row
    terms: Ints
    shares: Floats
    vectors: NDArray[np.int8]
    specificity: Floats  # 0 for a stop word
    term_count: Ints  # a scalar
