"""Read users' synonym files, in Solr's format, WordNet's, or that of the Tongyici Cilin."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.text_files import read_text

_CILIN_CODE = re.compile(r"[A-Z][a-z]\d\d[A-Z]\d\d([=#@])")
_WORDNET_FACT = re.compile(r"s\(\s*(\d+)\s*,\s*\d+\s*,\s*'((?:[^'\\]|''|\\.)*)'[^']*\)\s*\.?")
_SOLR_TOKEN = re.compile(r"\\.|=>|.")
_WEIGHT = re.compile(r"\|(\d*\.?\d+)(?= |$)")
_OTHER_SEPARATOR = re.compile(r"[\t;；、|]|[\u3400-\u9fff]\s+[\u3400-\u9fff]")

Weighted = dict[str, float]
SynonymRule = tuple[Weighted, Weighted]  # each word on the left gains the words on the right


def read_synonyms(path: Path) -> dict[str, Weighted]:
    """Each word's synonyms and their weights, as written and in the order given.

    A weight of 0 forbids the pair.
    """
    synonyms: dict[str, Weighted] = defaultdict(dict)
    for words, others in _rules(path):
        for word in words:
            synonyms[word].update(pair for pair in others.items() if pair[0] != word)
    return {word: others for word, others in synonyms.items() if others}


def _rules(path: Path) -> Iterator[SynonymRule]:
    synsets: dict[str, Weighted] = defaultdict(dict)
    for number, text in enumerate(read_text(path).splitlines(), 1):
        line = text.strip()
        if code := _CILIN_CODE.match(line):
            if code[1] == "=":  # "#" marks related words, "@" a word that stands alone
                words = dict.fromkeys(line[code.end() :].split(), 1.0)
                yield words, words
        elif fact := _WORDNET_FACT.fullmatch(line):
            word = re.sub(r"['\\](.)", r"\1", fact[2])
            synsets[fact[1]][" ".join(word.replace("_", " ").split())] = 1.0
        elif re.match(r'"?s\(\d', line) or (synsets and re.match(r"[^#%`]", line)):
            raise SensebridgeError(
                f"{path}, line {number}: in WordNet's format a line is like "
                f"s(100000001,1,'word',n,1,0). This one is {line!r}."
            )
        elif line and not line.startswith(("#", "% ", "```")):
            read = _forbidding_rules if " != " in line else _solr_rules
            yield from read(line, f"{path}, line {number}")
    yield from ((words, words) for words in synsets.values())


def _forbidding_rules(line: str, place: str) -> Iterator[SynonymRule]:
    [(left, right)] = _solr_rules(line.replace(" != ", "=>"), place)
    yield left, dict.fromkeys(right, 0.0)
    yield right, dict.fromkeys(left, 0.0)


def _solr_rules(line: str, place: str) -> Iterator[SynonymRule]:
    sides = _solr_sides(line)
    if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
        raise SensebridgeError(
            f"{place}: a mapping needs one => with words on both sides, "
            f"as in 'tv, telly => television', but the line is {line!r}."
        )
    if len(sides) == len(sides[0]) == 1 and _OTHER_SEPARATOR.search(_WEIGHT.sub("", line)):
        raise SensebridgeError(
            f"{place}: separate synonyms with commas, as in 'tv, television'. "
            f"The line {line!r} would be read as a single word."
        )
    left, right = (dict(_weighted(word, place) for word in side) for side in (sides[0], sides[-1]))
    yield left, right


def _weighted(text: str, place: str) -> tuple[str, float]:
    """Solr's `word|0.9`. A phrase may have one on each word, and none counts above the original."""
    if "|" in (word := _WEIGHT.sub("", text)):
        raise SensebridgeError(f"{place}: after | comes a weight, as in 'tv|0.9', not {text!r}.")
    return word, min(math.prod(map(float, _WEIGHT.findall(text))), 1.0)


def _solr_sides(line: str) -> list[list[str]]:
    sides = [[""]]
    for token in _SOLR_TOKEN.findall(line):
        if token == "=>":
            sides.append([""])
        elif token in ",，":  # a Chinese input method types the full-width comma
            sides[-1].append("")
        else:
            sides[-1][-1] += " " if token == r"\|" else token[-1]
    return [[word for text in side if (word := _unquoted(text))] for side in sides]


def _unquoted(text: str) -> str:
    # A spreadsheet may put quotes around its cells.
    return " ".join(re.sub(r'^"(.*)"$', r"\1", text.strip()).split())


def solr_line(words: Sequence[str]) -> str:
    """The line that makes these words synonyms of each other."""
    return ", ".join(re.sub(r"[\\,，=#|]", r"\\\g<0>", word) for word in words)
