"""Link Chinese words to WordNet's synsets, and estimate how likely each link's sense is.

Two tables assert links outright. CC-CEDICT only gives English words, most of them ambiguous, so
it adds a link only on evidence. Independent pieces of evidence combine as a noisy OR.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opencc import OpenCC

from bridge.lexicon.cedict import HAN, Translation
from bridge.lexicon.wordnet import WordNet

IN_TABLE = 0.6
SHARED_BY_TRANSLATIONS = 0.7
ONLY_SENSE = 0.7
SHARES_CHARACTERS = 0.5
TRANSLATION_AGREES = 0.7
MIN_CERTAINTY = 0.45

_PARTICLE = re.compile(r"\+.*")

Table = Mapping[str, set[int]]


@dataclass(frozen=True, slots=True)
class Link:
    word: str
    synset: int
    rank: int
    certainty: float
    probability: float  # P(synset | word)


def read_table(path: Path, wordnet: WordNet) -> Table:
    """The synsets of each word in an Open Multilingual Wordnet file."""
    simplify = OpenCC("t2s").convert
    table = defaultdict(set)
    for line in path.read_text(encoding="utf-8").splitlines():
        synset, kind, text, *_ = *line.split("\t"), "", ""
        word = simplify(_PARTICLE.sub("", text).strip()).lower()
        if kind.endswith("lemma") and synset in wordnet.numbers and HAN.search(word):
            table[word].add(wordnet.numbers[synset])
    return table


def link_chinese(
    wordnet: WordNet, tables: Sequence[Table], cedict: Mapping[str, Sequence[Translation]]
) -> Iterator[Link]:
    english: dict[str, dict[int, float]] = defaultdict(dict)
    frequency: Counter[int] = Counter()
    for sense in wordnet.senses:
        frequency[sense.synset] += sense.count
        for lemma in wordnet.synsets[sense.synset].lemmas:
            if lemma.lower() == sense.lemma:
                english[lemma][sense.synset] = sense.count + 1 / sense.rank
    characters: dict[int, set[str]] = defaultdict(set)
    for table in tables:
        for word, synsets in table.items():
            for synset in synsets:
                characters[synset].update(word)

    for word in sorted({word for source in (*tables, cedict) for word in source}):
        evidence = defaultdict(list)
        for table in tables:
            for synset in table.get(word, ()):
                evidence[synset].append(IN_TABLE)
        shares = defaultdict(list)
        for phrase, verb in dict.fromkeys((t.phrase, t.verb) for t in cedict.get(word, ())):
            counts = {
                synset: count
                for synset, count in english.get(phrase, {}).items()
                if (wordnet.synsets[synset].pos == "v") == verb
            }
            for synset, count in counts.items():
                shares[synset].append(count / sum(counts.values()))
        for synset, found in shares.items():
            if synset in evidence:
                evidence[synset].append(TRANSLATION_AGREES)
            elif characters[synset].intersection(word):
                evidence[synset].append(SHARES_CHARACTERS)
            if len(found) > 1:
                evidence[synset].append(SHARED_BY_TRANSLATIONS)
            if max(found) == 1:
                evidence[synset].append(ONLY_SENSE)
        certain = {s: 1 - math.prod(1 - p for p in found) for s, found in evidence.items()}
        weights = {
            synset: certainty**2 * (1 + frequency[synset]) ** 0.3 * (0.2 + sum(shares[synset]))
            for synset, certainty in sorted(certain.items())
            if certainty >= MIN_CERTAINTY
        }
        for rank, (synset, weight) in enumerate(Counter(weights).most_common(), 1):
            yield Link(word, synset, rank, certain[synset], weight / sum(weights.values()))
