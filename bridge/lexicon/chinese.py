"""Link Chinese words to WordNet's synsets, and estimate how likely each link's sense is.

Two tables assert links outright. CC-CEDICT gives only English words, most of them ambiguous: taken
whole, "film" would join 电影 (movie) to 薄膜 (membrane). So each translation is disambiguated
against the rest of its entry and the tables, and adds a link only on evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bridge.lexicon.arrays import Floats
from bridge.lexicon.cedict import Translation
from bridge.lexicon.corpora import Corpora
from bridge.lexicon.terms import Vocabulary
from bridge.lexicon.walks import Associations

# How sure each kind of evidence makes a link. They combine as a noisy OR.
IN_TABLE = 0.6
ONLY_SENSE = 0.6  # of a translation
SHARED_BY_TRANSLATIONS = 0.65
AGREES_WITH_TABLE = 0.6
RESEMBLES_TABLE_WORD = 0.5
CLEAR_WIN = 0.25  # a sense that suits the entry better than the translation's others together
# A translation's sense has odds of exp(COHERENCE * its cosine with the rest of the entry)...
COHERENCE = 5.0
# ...times this for each piece of evidence, and is not linked below MIN_SHARE of the odds.
EVIDENCE_ODDS = 4.0
MIN_SHARE = 0.02
# In running text a lone character is nearly always part of some other word.
LONE_CHARACTER = 0.4


@dataclass(frozen=True, slots=True)
class Link:
    word: str
    synset: int
    rank: int
    probability: float  # P(synset | word), if the word has one of its linked senses
    strength: float  # the same, less the chances that it has another or that the link is wrong


def link_chinese(
    corpora: Corpora, vocabulary: Vocabulary, associations: Associations
) -> Iterator[Link]:
    linker = _Linker(corpora, vocabulary, associations)
    for word in sorted({word for source in (*corpora.tables, corpora.cedict) for word in source}):
        yield from linker.links(word)


class _Linker:
    def __init__(
        self, corpora: Corpora, vocabulary: Vocabulary, associations: Associations
    ) -> None:
        self.corpora, self.vocabulary, self.associations = corpora, vocabulary, associations
        self.frequency: Counter[int] = Counter()
        for sense in corpora.wordnet.senses:
            self.frequency[sense.synset] += sense.count
        self.table_words: dict[int, list[str]] = defaultdict(list)
        for table in corpora.tables:
            for word, synsets in table.items():
                for synset in synsets:
                    self.table_words[synset].append(word)

    def links(self, word: str) -> Iterator[Link]:
        listed = Counter(s for table in self.corpora.tables for s in sorted(table.get(word, ())))
        translations = list(dict.fromkeys(self.corpora.cedict.get(word, ())))
        doubt = {synset: (1 - IN_TABLE) ** tables for synset, tables in listed.items()}
        support: dict[int, float] = defaultdict(float)
        explained = 0
        for place, found in enumerate(self._translate(word, translations, listed), 1):
            for synset, (share, certainty) in found.items():
                doubt[synset] = doubt.get(synset, 1.0) * (1 - certainty * share**0.5)
                support[synset] += share / place**0.5  # the dictionary puts main meanings first
            explained += bool(found)

        weights = {
            synset: (1 - doubted) * (1 + self.frequency[synset]) ** 0.3 * (0.15 + support[synset])
            for synset, doubted in doubt.items()
        }
        # Translations that led to no synset are meanings that the links miss.
        usable = ((1 + explained) / (1 + len(translations))) ** 0.5
        usable *= LONE_CHARACTER if len(word) == 1 else 1
        for rank, (synset, weight) in enumerate(Counter(weights).most_common(), 1):
            probability = weight / sum(weights.values())
            yield Link(word, synset, rank, probability, probability * (1 - doubt[synset]) * usable)

    def _translate(
        self, word: str, translations: Sequence[Translation], listed: Mapping[int, int]
    ) -> Iterator[dict[int, tuple[float, float]]]:
        """For each translation, the synsets that it links: their share of it, and how surely."""
        fits = [self._fits(translation, translations) for translation in translations]
        pairs = {(t.phrase, s) for t, found in zip(translations, fits, strict=True) for s in found}
        phrases = Counter(synset for _, synset in pairs)
        for fit in fits:
            odds, certainties = {}, {}
            # Once a table has said which "spring" 弹簧 is, the commonest one has no claim.
            open_question = listed.keys().isdisjoint(fit)
            for synset, share in fit.items():
                evidence = [
                    ONLY_SENSE * (len(fit) == 1),
                    SHARED_BY_TRANSLATIONS * (phrases[synset] > 1),
                    AGREES_WITH_TABLE * (synset in listed),
                    RESEMBLES_TABLE_WORD * self._resembles(word, synset),
                ]
                odds[synset] = share * EVIDENCE_ODDS ** sum(map(bool, evidence))
                certainties[synset] = max(*evidence, CLEAR_WIN * (open_question and share > 0.5))
            total = sum(odds.values())
            yield {
                synset: (odds[synset] / total, certainty)
                for synset, certainty in certainties.items()
                if certainty and odds[synset] >= MIN_SHARE * total
            }

    def _resembles(self, word: str, synset: int) -> bool:
        """Whether another word of the synset has at least half of this word's characters."""
        letters = set(word)
        others = (other for other in self.table_words[synset] if other != word)
        return any(2 * len(letters.intersection(other)) >= len(letters) for other in others)

    def _fits(self, translation: Translation, entry: Sequence[Translation]) -> dict[int, float]:
        """P(synset | the translation and the English of the rest of its entry)."""
        odds = self._priors(translation)
        if len(odds) < 2:
            return dict.fromkeys(odds, 1.0)
        rest = [other.phrase for other in entry if other.phrase != translation.phrase]
        # What the entry says in brackets is about this very translation, so it counts twice.
        topic = self._vector(" ; ".join([*rest, translation.aside, translation.aside]))
        cosines = self.associations.synset_vectors[list(odds)] @ topic
        scores = np.exp(COHERENCE * cosines) * list(odds.values())
        return dict(zip(odds, (scores / scores.sum()).tolist(), strict=True))

    def _priors(self, translation: Translation) -> dict[int, float]:
        """The synsets of a translation that agree with it in letter case and in being a verb."""
        wordnet, phrase = self.corpora.wordnet, translation.phrase
        priors = {}
        for number, prior in self.vocabulary.forms.get(phrase.lower(), {}).items():
            sense = wordnet.senses[number]
            spellings = [
                w for w in wordnet.synsets[sense.synset].lemmas if w.lower() == sense.lemma
            ]
            same_case = any(spelling.islower() == phrase.islower() for spelling in spellings)
            if same_case and (sense.pos == "v") == translation.verb:
                priors[sense.synset] = prior**0.7
        return priors

    def _vector(self, text: str) -> Floats:
        terms = [
            self.vocabulary.terms[w] for w in self.vocabulary.content(self.vocabulary.split(text))
        ]
        total = self.associations.specificity[terms] @ self.associations.term_vectors[terms]
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-9))
