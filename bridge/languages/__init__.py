"""The languages of questions. Each is one module that fills in a `Language`, and a line here.

Hits need no language: `bridge.text` cuts any script into terms.
"""

import functools
import re
from collections.abc import Mapping

from bridge.errors import SensebridgeError
from bridge.languages.chinese import CHINESE
from bridge.languages.english import ENGLISH
from bridge.languages.language import Language

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "Language",
    "check_code",
    "has_foreign_letters",
    "language_of",
    "language_of_word",
]

LANGUAGES: Mapping[str, Language] = {language.code: language for language in (CHINESE, ENGLISH)}
"""Where a text could be in several, the first has it."""

_LETTERS = "".join(language.letters for language in LANGUAGES.values())
# A lone Greek letter is a symbol (α-helix), not a sign of another language.
_FOREIGN = re.compile(f"[\u0370-\u03ff]{{3,}}|[^\\W\\d_\u0370-\u03ff{_LETTERS}]")


def language_of(text: str) -> Language | None:
    """The language that `text` is mostly in; None for no words, or for words of another script."""
    terms = {language: language.term.findall(text) for language in LANGUAGES.values()}
    known = sum(len("".join(found)) for found in terms.values())
    if known <= 9 * len("".join(_FOREIGN.findall(text))):
        return None
    # Chinese questions often name things in English, and seldom the other way round.
    return max(terms, key=lambda language: len(terms[language]) * (1 if language.is_spaced else 2))


@functools.lru_cache(maxsize=1 << 14)
def language_of_word(word: str) -> Language:
    """The first of whose letters it has any. A number counts as English."""
    return next((each for each in LANGUAGES.values() if each.term.search(word)), ENGLISH)


def has_foreign_letters(text: str) -> bool:
    return _FOREIGN.search(text) is not None


def check_code(code: str, setting: str) -> None:
    if code not in LANGUAGES:
        raise SensebridgeError(f"{setting}.{code}: unknown language. Use {' or '.join(LANGUAGES)}.")
