"""All that differs between the languages of questions."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bridge.languages.parse import Span, Token


class SynonymBar(NamedTuple):
    """The least that a synonym from the lexicon must have."""

    chance: float
    """That the keyword has one of the senses which the synonym shares."""
    strength: float
    """How often the synonym has that sense."""
    cosine: float
    total: float
    """Its cosine and `look_alike`, plus half the geometric mean of chance and strength."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    code: str
    """As profiles and weights.json name it."""
    letters: str
    """Its script, as the inside of a regular expression's character class."""
    is_spaced: bool
    """Whether spaces part its words. If not, each letter is a term."""
    example: str
    """A question to warm up with."""

    segment: Callable[[str], list[Span]]
    seam: Callable[[str, Callable[[str], object]], int]
    """Where a compound parts into two words, or 0. It is given the test for having a sense."""
    tag: Callable[[str, Sequence[Span]], list[Token]]
    """Word classes, with no model."""
    parser: str
    """spaCy's model, for mode `paper` and `explain`, which use the next two."""
    segment_for_parser: Callable[[str], list[Span]]
    parse: Callable[[str, Sequence[Span]], list[Token]]

    synonym_bar: SynonymBar
    is_written: Callable[[str], bool]
    """Whether people write this word of the lexicon."""
    repeats: Callable[[str, str], bool]
    """Whether any text with the first word has the second anyway."""
    look_alike: Callable[[str, str], float]
    """What the spelling of a word and of a synonym adds to their cosine."""

    context_chars: int
    """How much of a top hit's body serves to choose senses."""
    passage_chars: int
    cross_encoder: str
    sentence_encoder: str
    analyzer: str
    """The engine's own, for `eval --analysis tuned`."""

    @functools.cached_property
    def term(self) -> re.Pattern[str]:
        letter = f"[{self.letters}]"
        return re.compile(f"(?:(?=[^\\W\\d]){letter})+" if self.is_spaced else letter)
