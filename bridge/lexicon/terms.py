"""Count the terms that go with each synset, in its own entry and around its tagged uses.

A term is an English lemma, whatever its part of speech, or a stop word.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bridge.lexicon.arrays import Floats, Ints
from bridge.lexicon.corpora import Corpora
from bridge.lexicon.matrices import Matrix, matrix
from bridge.lexicon.semcor import TaggedWord
from bridge.text.stop_words import STOP_WORDS

_WORD = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


@dataclass(frozen=True)
class Vocabulary:
    forms: Mapping[str, Mapping[int, float]]  # P(sense | form)
    terms: Mapping[str, int]  # a form's term: that of its likeliest sense
    sense_terms: Ints
    sense_synsets: Ints
    is_stop: np.ndarray  # by term
    shape: tuple[int, int]  # synsets, terms

    @classmethod
    def of(cls, corpora: Corpora, forms: Mapping[str, Mapping[int, float]]) -> Self:
        senses, stop_words = corpora.wordnet.senses, sorted(filter(str.isascii, STOP_WORDS))
        lemmas = dict.fromkeys([*stop_words, *(sense.lemma for sense in senses)])
        numbers = {lemma: number for number, lemma in enumerate(lemmas)}
        terms = {
            form: numbers[senses[max(readings, key=readings.__getitem__)].lemma]
            for form, readings in forms.items()
        }
        terms.update((word, numbers[word]) for word in stop_words)
        return cls(
            forms,
            terms,
            np.array([numbers[sense.lemma] for sense in senses]),
            np.array([sense.synset for sense in senses]),
            np.arange(len(numbers)) < len(stop_words),
            (len(corpora.wordnet.synsets), len(numbers)),
        )

    def split(self, text: str) -> list[str]:
        """The words of a text, with two-word lemmas such as "stock market" kept whole."""
        words: list[str] = []
        for word in _WORD.findall(text.lower()):
            pair = f"{words[-1]} {word}" if words else ""
            if pair in self.forms and STOP_WORDS.isdisjoint((words[-1], word)):
                words[-1] = pair
            else:
                words.append(word)
        return words

    def content(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word in self.forms and word not in STOP_WORDS]


@dataclass(frozen=True)
class TaggedText:
    """Running text, as one entry a word."""

    terms: Ints  # -1 for an unknown word
    synsets: Ints  # -1 for an untagged word
    passages: Ints

    @classmethod
    def of(cls, passages: Iterable[Iterable[TaggedWord]], vocabulary: Vocabulary) -> Self:
        synsets = vocabulary.sense_synsets.tolist()
        words = [
            (vocabulary.terms.get(form, -1), -1 if sense is None else synsets[sense], number)
            for number, passage in enumerate(passages)
            for form, sense in passage
        ]
        return cls(*np.array(words, np.int32).reshape(-1, 3).T)

    def neighbours(self, by_distance: Floats, shape: tuple[int, int]) -> Matrix:
        """The other terms near each synset's uses, weighted as given for distances 1, 2, ..."""
        reach = len(by_distance)
        tagged = np.flatnonzero(self.synsets >= 0)
        found = []
        for step in (*range(-reach, 0), *range(1, reach + 1)):
            here = tagged[(tagged + step >= 0) & (tagged + step < len(self.terms))]
            terms = self.terms[here + step]
            kept = (self.passages[here + step] == self.passages[here]) & (terms >= 0)
            kept &= terms != self.terms[here]
            weights = np.full(kept.sum(), by_distance[abs(step) - 1], np.float32)
            found.append((self.synsets[here[kept]], terms[kept], weights))
        rows, columns, values = map(np.concatenate, zip(*found, strict=True))
        return matrix(rows, columns, values, shape)


def tagged_examples(corpora: Corpora, vocabulary: Vocabulary) -> Iterator[list[TaggedWord]]:
    """WordNet's example sentences. In each, the synset's own word is known to have its sense."""
    synsets = vocabulary.sense_synsets.tolist()
    for number, synset in enumerate(corpora.wordnet.synsets):
        for example in filter(None, synset.examples.split(";")):
            words = vocabulary.split(example)
            own = ((s for s in vocabulary.forms.get(w, ()) if synsets[s] == number) for w in words)
            yield [TaggedWord(w, next(senses, None)) for w, senses in zip(words, own, strict=True)]


@dataclass(frozen=True)
class GlossWords:
    """Every content word of every gloss, as one entry a word."""

    synsets: Ints
    forms: Sequence[str]
    terms: Ints
    weights: Floats

    @classmethod
    def of(cls, corpora: Corpora, vocabulary: Vocabulary, example_weight: float) -> Self:
        synsets, forms, weights = [], [], []
        for number, synset in enumerate(corpora.wordnet.synsets):
            for text, weight in ((synset.definition, 1.0), (synset.examples, example_weight)):
                words = vocabulary.content(vocabulary.split(text))
                forms += words
                synsets += [number] * len(words)
                weights += [weight] * len(words)
        terms = np.array([vocabulary.terms[form] for form in forms])
        return cls(np.array(synsets), forms, terms, np.array(weights, np.float32))
