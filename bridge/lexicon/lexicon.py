"""The compiled lexicon: words, their senses, and the relations between synsets.

A synset is a meaning. A sense is one lemma in one synset. A form is a word as it is written,
which may stand for several lemmas ("saw"). All three are numbered from 0.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bridge.lexicon.arrays import Floats, Index, Ints, Rows, Strings
from bridge.lexicon.signatures import Profiles, Signatures
from bridge.lexicon.wordnet import Pos

Language = Literal["zh", "en"]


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
    english_stop_words: Strings

    def senses(self, word: str, pos: Pos | None = None) -> tuple[int, ...]:
        """The synsets of an English form or a Simplified Chinese word, likeliest first."""
        return tuple(self.priors(word, pos))

    def priors(self, word: str, pos: Pos | None = None) -> dict[int, float]:
        """P(synset | word) out of context, likeliest first."""
        senses, weights = self.readings(word, pos)
        priors: dict[int, float] = {}
        shares = weights / weights.sum()
        synsets = self.sense_table.synsets[senses]
        for synset, share in zip(synsets.tolist(), shares.tolist(), strict=True):
            priors[synset] = priors.get(synset, 0.0) + share
        return priors

    def readings(self, word: str, pos: Pos | None = None) -> tuple[Ints, Floats]:
        """The senses that a form can stand for, with P(sense | form)."""
        form = self.form_table.index.get(word.lower())
        if form < 0:
            return np.empty(0, np.int32), np.empty(0, np.float32)
        senses, weights = self.form_table.senses.row(form)
        if pos is None:
            return senses, weights
        kept = self.synset_table.pos[self.sense_table.synsets[senses]] == ord(pos)
        return senses[kept], weights[kept]

    def lemma_senses(self, lemma: str, pos: Pos) -> list[int]:
        """The senses of exactly this lemma, written as in WordNet's files or with spaces."""
        lemma = lemma.lower().replace("_", " ")
        senses = self.readings(lemma, pos)[0].tolist()
        return [sense for sense in senses if self.sense_table.lemmas[sense] == lemma]

    def name(self, synset: int) -> str:
        return self.synset_table.names[synset]

    def gloss(self, synset: int) -> str:
        return self.synset_table.glosses[synset]

    def lemmas(self, synset: int, language: Language) -> tuple[str, ...]:
        """The synset's words in lower case, those most likely to mean it first."""
        return tuple(self._members(synset, language))

    def synonyms(self, word: str, synset: int, language: Language) -> Mapping[str, float]:
        """The synset's other words, each with P(synset | that word) times its link's certainty."""
        members = self._members(synset, language)
        for sense in self.readings(word)[0].tolist():
            if self.sense_table.synsets[sense] == synset:
                members.pop(self.sense_table.lemmas[sense], None)
        return members

    def stop_words(self, language: Language) -> frozenset[str]:
        """Snowball's English stop words. The lexicon's sources have none for Chinese."""
        return self._stop_words if language == "en" else frozenset()

    @functools.cached_property
    def _stop_words(self) -> frozenset[str]:
        return frozenset(self.english_stop_words)

    def _members(self, synset: int, language: Language) -> dict[str, float]:
        senses, strengths = self.synset_table.members.row(synset)
        english = len(self.sense_table.keys)
        return {
            self.sense_table.lemmas[sense]: strength
            for sense, strength in zip(senses.tolist(), strengths.tolist(), strict=True)
            if (sense < english) == (language == "en")
        }
