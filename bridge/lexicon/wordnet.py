"""Read WordNet 3.0's database files, as wndb(5) and senseidx(5) describe them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Literal

import numpy as np

from bridge.lexicon.arrays import Floats, Ints

Pos = Literal["n", "v", "a", "r"]
FILES: dict[Pos, str] = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Adjective satellites are adjectives everywhere but in a synset's name.
POS_OF_TYPE: dict[str, Pos] = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}
POS_OF_KEY: dict[str, Pos] = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Relation(IntEnum):
    HYPERNYM = 0
    HYPONYM = 1
    PART = 2
    SIMILAR = 3
    DERIVED = 4
    ATTRIBUTE = 5
    ENTAILMENT = 6
    TOPIC = 7
    ANTONYM = 8
    REGION_OR_USAGE = 9


_POINTERS = {
    symbol: relation
    for relation, symbols in {
        Relation.HYPERNYM: "@ @i",
        Relation.HYPONYM: "~ ~i",
        Relation.PART: "#m #s #p %m %s %p",
        Relation.SIMILAR: "& $ ^",
        Relation.DERIVED: "+ \\ <",
        Relation.ATTRIBUTE: "=",
        Relation.ENTAILMENT: "* >",
        Relation.TOPIC: ";c -c",
        Relation.ANTONYM: "!",
        Relation.REGION_OR_USAGE: ";r -r ;u -u",
    }.items()
    for symbol in symbols.split()
}


@dataclass(frozen=True, slots=True)
class Synset:
    id: str  # "09213565-n", as other wordnets cite it
    pos: Pos
    name: str
    lemmas: tuple[str, ...]  # in their own letter case
    definition: str
    examples: str


@dataclass(frozen=True, slots=True)
class Sense:
    lemma: str  # lower case
    pos: Pos
    rank: int  # 1 for the first sense of this lemma and part of speech
    synset: int
    count: int  # in WordNet's tagged texts
    key: str


@dataclass(frozen=True)
class WordNet:
    synsets: list[Synset]
    numbers: dict[str, int]  # by synset id
    senses: list[Sense]  # by lemma, part of speech and rank
    edges: Ints  # one row a relation: synset, synset, Relation
    irregular: list[tuple[str, str, Pos]]  # an inflected form and its lemma


def read_wordnet(folder: Path) -> WordNet:
    records = [
        (pos, line)
        for pos, name in FILES.items()
        for line in _lines(folder / f"data.{name}")
        if not line.startswith(" ")  # the licence
    ]
    numbers = {f"{line[:8]}-{pos}": number for number, (pos, line) in enumerate(records)}
    senses = sorted(
        (_sense(line, numbers) for line in _lines(folder / "index.sense")),
        key=lambda sense: (sense.lemma, sense.pos, sense.rank),
    )
    ranks = {(sense.lemma, sense.synset): sense.rank for sense in senses}
    synsets, edges = [], []
    for number, (pos, line) in enumerate(records):
        synset, relations = _synset(pos, line, numbers, ranks)
        synsets.append(synset)
        edges += [(number, other, relation) for relation, other in relations]
    return WordNet(synsets, numbers, senses, np.array(edges), list(_irregular(folder)))


def information_content(wordnet: WordNet) -> Floats:
    """Resnik's -log P(synset), a synset's count being its own, plus 1, and its descendants'."""
    parents = defaultdict(list)
    for child, parent, _ in wordnet.edges[wordnet.edges[:, 2] == Relation.HYPERNYM].tolist():
        parents[child].append(parent)
    own = [1] * len(wordnet.synsets)
    for sense in wordnet.senses:
        own[sense.synset] += sense.count
    counts, totals = [0] * len(own), dict.fromkeys(FILES, 0)
    for number, count in enumerate(own):
        totals[wordnet.synsets[number].pos] += count
        for ancestor in ancestors(number, parents.__getitem__):
            counts[ancestor] += count
    total = np.array([totals[synset.pos] for synset in wordnet.synsets])
    return np.asarray(np.log(total / counts), np.float32)


def ancestors(synset: int, parents: Callable[[int], Iterable[int]]) -> list[int]:
    """A synset and all above it, nearest first. WordNet 3.0's verbs hold a cycle."""
    found = [synset]
    for each in found:
        found += [parent for parent in parents(each) if parent not in found]
    return found


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _sense(line: str, numbers: dict[str, int]) -> Sense:
    key, offset, rank, count = line.split()
    lemma, _, rest = key.partition("%")
    pos = POS_OF_KEY[rest[0]]
    synset = numbers[f"{offset}-{pos}"]
    return Sense(lemma.replace("_", " "), pos, int(rank), synset, int(count), key)


def _synset(
    pos: Pos, line: str, numbers: dict[str, int], ranks: dict[tuple[str, int], int]
) -> tuple[Synset, list[tuple[Relation, int]]]:
    head, _, gloss = line.partition("|")
    offset, _, kind, size, *rest = head.split()
    end = 2 * int(size, 16)
    # An adjective may carry its position, as in "galore(ip)".
    lemmas = tuple(word.partition("(")[0].replace("_", " ") for word in rest[:end:2])
    relations = [
        (_POINTERS[rest[at]], numbers[f"{rest[at + 1]}-{POS_OF_TYPE[rest[at + 2]]}"])
        for at in range(end + 1, end + 1 + 4 * int(rest[end]), 4)
    ]
    first = lemmas[0].lower()
    rank = ranks[first, numbers[f"{offset}-{pos}"]]
    name = f"{first.replace(' ', '_')}.{kind}.{rank:02}"
    definition, _, examples = gloss.partition('"')
    return Synset(
        f"{offset}-{pos}", pos, name, lemmas, definition.strip(" ;:"), examples
    ), relations


def _irregular(folder: Path) -> Iterator[tuple[str, str, Pos]]:
    for pos, name in FILES.items():
        for line in _lines(folder / f"{name}.exc"):
            form, *lemmas = (word.replace("_", " ") for word in line.split())
            yield from ((form, lemma, pos) for lemma in lemmas)
