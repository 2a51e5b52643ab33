"""Read users' synonym files, in Solr's format or that of the Tongyici Cilin."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.text_files import read_text

_CILIN_CODE = re.compile(r"[A-Z][a-z]\d\d[A-Z]\d\d([=#@])")
_SOLR_TOKEN = re.compile(r"\\.|=>|.")
_OTHER_SEPARATOR = re.compile(r"[\t;；、|]|[\u3400-\u9fff]\s+[\u3400-\u9fff]")

Rule = tuple[list[str], list[str]]  # each word on the left gains the words on the right


def read_synonyms(paths: Sequence[Path]) -> Mapping[str, tuple[str, ...]]:
    """Each word's synonyms over all the files, as written and in the order given."""
    synonyms: dict[str, dict[str, None]] = defaultdict(dict)
    for path in paths:
        for words, others in _rules(path):
            for word in words:
                synonyms[word].update((other, None) for other in others if other != word)
    return {word: tuple(others) for word, others in synonyms.items() if others}


def _rules(path: Path) -> Iterator[Rule]:
    for number, text in enumerate(read_text(path).splitlines(), 1):
        line = text.strip()
        if code := _CILIN_CODE.match(line):
            if code[1] == "=":  # "#" marks related words, "@" a word that stands alone
                words = line[code.end() :].split()
                yield words, words
        elif line and not line.startswith("#"):
            yield _solr_rule(line, f"{path}, line {number}")


def _solr_rule(line: str, place: str) -> Rule:
    sides = _solr_sides(line)
    if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
        raise SensebridgeError(
            f"{place}: a mapping needs one => with words on both sides, "
            f"as in 'tv, telly => television', but the line is {line!r}."
        )
    if len(sides) == len(sides[0]) == 1 and _OTHER_SEPARATOR.search(line):
        raise SensebridgeError(
            f"{place}: separate synonyms with commas, as in 'tv, television'. "
            f"The line {line!r} would be read as a single word."
        )
    return sides[0], sides[-1]


def _solr_sides(line: str) -> list[list[str]]:
    sides = [[""]]
    for token in _SOLR_TOKEN.findall(line):
        if token == "=>":
            sides.append([""])
        elif token in ",，":  # a Chinese input method types the full-width comma
            sides[-1].append("")
        else:
            sides[-1][-1] += token[-1]
    return [[word for text in side if (word := _unquoted(text))] for side in sides]


def _unquoted(text: str) -> str:
    # A spreadsheet may put quotes around its cells.
    return " ".join(re.sub(r'^"(.*)"$', r"\1", text.strip()).split())


def solr_line(words: Sequence[str]) -> str:
    """The line that makes these words synonyms of each other."""
    return ", ".join(re.sub(r"[\\,，=#]", r"\\\g<0>", word) for word in words)
