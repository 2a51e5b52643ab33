"""The compiled lexicon: words, their senses, and the relations between synsets.

A synset is a meaning. A sense is one lemma in one synset. A form is a word as it is written,
which may stand for several lemmas ("saw"). All three are numbered from 0.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from bridge.lexicon.arrays import Floats, Index, Ints, Rows, Strings
from bridge.lexicon.signatures import Profiles, Signatures
from bridge.lexicon.wordnet import Pos


class Reading(Struct, frozen=True):
    sense: int
    synset: int
    probability: float  # P(sense | form)


@dataclass(frozen=True)
class Synsets:
    names: Strings
    glosses: Strings
    pos: Ints  # the letter's code
    information: Floats
    relations: Rows  # to synsets, with the Relation as value
    members: Rows  # to senses, with their strength as synonyms; strongest first


@dataclass(frozen=True)
class Senses:
    """English senses come first, each lemma's in WordNet's order; then the Chinese ones."""

    lemmas: Strings
    synsets: Ints
    ranks: Ints  # 1 for the first sense of a lemma
    keys: Strings  # WordNet's sense keys, so of the English senses only


@dataclass(frozen=True)
class Forms:
    index: Index
    senses: Rows  # with P(sense | form); likeliest first


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    synset_table: Synsets
    sense_table: Senses
    form_table: Forms
    signatures: Signatures
    profiles: Profiles

    def senses(self, word: str, pos: Pos | None = None) -> tuple[int, ...]:
        """The synsets of an English form or a Simplified Chinese word, likeliest first."""
        return tuple(self.priors(word, pos))

    def priors(self, word: str, pos: Pos | None = None) -> dict[int, float]:
        """P(synset | word) out of context, likeliest first."""
        readings = self.readings(word, pos)
        total = sum(reading.probability for reading in readings)
        priors: dict[int, float] = {}
        for reading in readings:  # "bases" reaches one synset through both "base" and "basis"
            priors[reading.synset] = priors.get(reading.synset, 0.0) + reading.probability / total
        if len(priors) < len(readings):
            return dict(sorted(priors.items(), key=lambda item: -item[1]))
        return priors

    @functools.lru_cache(maxsize=1 << 12)  # noqa: B019
    def readings(self, word: str, pos: Pos | None = None) -> Sequence[Reading]:
        """The senses that a form can stand for, likeliest first."""
        form = self.form_table.index.get(word.lower())
        if form < 0:
            return ()
        senses, weights = self.form_table.senses.row(form)
        synsets = self.sense_table.synsets.take(senses)
        found = map(Reading, senses.tolist(), synsets.tolist(), weights.tolist())
        if pos is None:
            return tuple(found)
        letters = self.synset_table.pos.take(synsets).tobytes().decode()
        return tuple(own for own, letter in zip(found, letters, strict=True) if letter == pos)

    def lemma_senses(self, lemma: str, pos: Pos) -> list[int]:
        """The senses of exactly this lemma, written as in WordNet's files or with spaces."""
        lemma = lemma.lower().replace("_", " ")
        senses = (reading.sense for reading in self.readings(lemma, pos))
        return [sense for sense in senses if self.sense_table.lemmas[sense] == lemma]

    def name(self, synset: int) -> str:
        return self.synset_table.names[synset]

    def gloss(self, synset: int) -> str:
        return self.synset_table.glosses[synset]

    def lemmas(self, synset: int, language: str) -> tuple[str, ...]:
        """The synset's words in lower case, those most likely to mean it first."""
        return tuple(self._members(synset, language))

    def synonyms(self, word: str, synset: int, language: str) -> Mapping[str, float]:
        """The synset's other words, each with P(synset | that word) times its link's certainty."""
        members = self._members(synset, language)
        for reading in self.readings(word):
            if reading.synset == synset:
                members.pop(self.sense_table.lemmas[reading.sense], None)
        return members

    def _members(self, synset: int, language: str) -> dict[str, float]:
        senses, strengths = self.synset_table.members.row(synset)
        english = len(self.sense_table.keys)
        return {
            self.sense_table.lemmas[sense]: strength
            for sense, strength in zip(senses.tolist(), strengths.tolist(), strict=True)
            if (sense < english) == (language == "en")
        }
