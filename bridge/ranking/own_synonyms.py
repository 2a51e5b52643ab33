"""The user's own synonyms, and finding their entries in a question.

An entry matches whatever the script, case and inflection, except where those are all that tells it
from another word: IT is not "it", AIDS is not "aid", and C++ and .NET keep their symbols.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bridge.languages.parse import Span
from bridge.lexicon import read_synonyms
from bridge.text.folding import HAN, fold
from bridge.text.stems import stems
from bridge.text.stop_words import STOP_WORDS

MAX_ENTRY_TERMS = 32

_LETTER = f"(?:(?!{HAN.pattern})[^\\W_])"
_TERM = re.compile(
    f"{HAN.pattern}|(?:(?<!{_LETTER}|\\.)\\.)?{_LETTER}+(?:[+#]+(?!{_LETTER}{{3}}))?"
)

Synonyms = Mapping[str, float]
"""Each with the weight that the file gives it."""


class SynonymFile:
    """One file, read once. Any number of `Rescorer`s can share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.entries: dict[str, dict[str, float]] = {}
        for word, others in read_synonyms(Path(path)).items():
            self.entries.setdefault(_key(word), {}).update(others)


def _key(entry: str) -> str:
    terms = _TERM.findall(folded := fold(entry))
    stemmed = stems(terms)
    if entry.isupper() and terms == [folded]:
        if folded in STOP_WORDS:
            return entry
        if stemmed != terms:
            return folded
    return "".join(f"{stem}/" for stem in stemmed)


def find_entries(
    text: str, spans: Sequence[Span], files: Sequence[SynonymFile]
) -> Iterator[tuple[Span, Synonyms]]:
    """The longest runs of whole words that spell an entry, from the left."""
    terms = list(_TERM.finditer(folded := fold(text)))
    parts = [f"{stem}/" for stem in stems([term[0] for term in terms])]
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    done = 0
    for first, opening in enumerate(terms):
        if (start := opening.start()) < done or start not in starts:
            continue
        for last in reversed(range(first, min(first + MAX_ENTRY_TERMS, len(terms)))):
            if (end := terms[last].end()) not in ends:
                continue
            keys = (text[start:end], folded[start:end], "".join(parts[first : last + 1]))
            found = [file.entries[key] for file in files for key in keys if key in file.entries]
            if found:
                yield (start, end), {word: w for table in found for word, w in table.items()}
                done = end
                break
