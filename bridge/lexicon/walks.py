"""Learn what surrounds each synset, so that disambiguation has nothing left to walk.

A synset emits the terms of its lemmas and gloss. A short random walk from it, over WordNet's
relations and the links from a gloss to its words' senses, gives P(term | synset): a personalised
PageRank cut off after two steps. SemCor adds the terms seen around the synset's real uses.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from bridge.lexicon.arrays import Floats, Ints
from bridge.lexicon.corpora import Corpora
from bridge.lexicon.matrices import (
    Matrix,
    distributions,
    embed,
    largest,
    matrix,
    product,
    scale_columns,
    with_values,
)
from bridge.lexicon.signatures import DIMENSIONS, NEAR_WIDTH, NEIGHBOUR_WEIGHTS, TOPIC_WIDTH
from bridge.lexicon.terms import GlossWords, TaggedText, Vocabulary, tagged_examples
from bridge.lexicon.wordnet import Relation

# Judge any change to these on held-out SemCor, with benchmarks/fit_senses.py.
WEAK_RELATIONS = {Relation.ANTONYM: 0.5, Relation.REGION_OR_USAGE: 0.1}
GLOSS_WEIGHT = 1.5  # of all the links from one gloss, against 1 for a relation
EXAMPLE_WEIGHT = 0.4  # of a word in an example, against 1 for a word in the definition
STEP_SHARES = (0.2, 0.35, 0.45)  # of walks that stop after 0, 1 and 2 steps
SEMCOR_WINDOW = 1 / (1 + np.arange(1, 21) / 4)  # the weight of a word at distances 1 to 20
SEMCOR_WEIGHT = 0.3


@dataclass(frozen=True)
class Associations:
    synset_vectors: Floats
    term_vectors: Floats
    background: Floats  # P(term) in English at large
    specificity: Floats  # by term; 0 for a stop word
    degrees: Floats  # by synset
    steps: Matrix  # synsets by synsets; the rest are P(term | synset)
    emitted: Matrix
    onward: Matrix  # what a walk emits after its first step
    around: Matrix
    beside: Matrix

    def topics(self, synsets: Ints) -> Matrix:
        """The evidence for each synset that a term gives from anywhere in the context."""
        later = product(self.steps[synsets], self.onward, TOPIC_WIDTH + 64)
        walked = _evidence(0.5 * (STEP_SHARES[0] * self.emitted[synsets] + later), self.background)
        seen = _evidence(self.around[synsets], self.background)
        return _most_useful(walked + SEMCOR_WEIGHT * seen, self.background, TOPIC_WIDTH)

    def neighbours(self, synsets: Ints) -> Matrix:
        """The evidence for each synset that a term gives from right beside the word."""
        evidence = _evidence(0.3 * self.beside[synsets], self.background)
        return _most_useful(evidence, self.background, NEAR_WIDTH)


def associate(corpora: Corpora, vocabulary: Vocabulary) -> Associations:
    shape = vocabulary.shape
    glosses = GlossWords.of(corpora, vocabulary, EXAMPLE_WEIGHT)
    semcor = TaggedText.of(map(chain.from_iterable, corpora.semcor.values()), vocabulary)
    examples = TaggedText.of(tagged_examples(corpora, vocabulary), vocabulary)
    background = _background(vocabulary, glosses, semcor)
    specificity = np.maximum(-np.log(background) - 5, 0.2) * ~vocabulary.is_stop

    emitted = distributions(scale_columns(_own_terms(corpora, vocabulary, glosses), specificity))
    around = semcor.neighbours(SEMCOR_WINDOW, shape)
    around = distributions(scale_columns(around, 1.0 - vocabulary.is_stop), smoothing=300)
    in_semcor, in_examples = (
        text.neighbours(NEIGHBOUR_WEIGHTS, shape) for text in (semcor, examples)
    )
    # Examples count double, because they were chosen to be typical.
    beside = distributions(in_semcor + 2 * in_examples, smoothing=50)

    # Gloss words are ambiguous too. A first pass links them by their priors and yields vectors;
    # the second links them to the senses whose vectors suit the gloss.
    relations = _relations(corpora)
    links = _GlossLinks.of(glosses, vocabulary, specificity)
    profile = 0.1 * product(_steps(relations, links.weighed(links.priors)), emitted, 96)
    profile = profile + (0.08 * emitted + 0.02 * largest(around, 96))
    synset_vectors, term_vectors = embed(_evidence(profile, background), DIMENSIONS)
    steps = _steps(relations, links.weighed(links.fit(synset_vectors)))
    del profile, links  # the peak of memory is still to come

    return Associations(
        synset_vectors=synset_vectors,
        term_vectors=term_vectors,
        background=background,
        specificity=specificity,
        degrees=relations.sum(axis=1),
        steps=steps,
        emitted=emitted,
        onward=STEP_SHARES[1] * emitted + STEP_SHARES[2] * product(steps, emitted, 80),
        around=around,
        beside=beside,
    )


def _background(vocabulary: Vocabulary, glosses: GlossWords, semcor: TaggedText) -> Floats:
    size = vocabulary.shape[1]
    in_wordnet = np.bincount(np.append(glosses.terms, vocabulary.sense_terms), minlength=size)
    counts = np.bincount(semcor.terms[semcor.terms >= 0], minlength=size) + 0.3 * in_wordnet + 0.5
    return np.asarray(counts / counts.sum(), np.float32)


def _own_terms(corpora: Corpora, vocabulary: Vocabulary, glosses: GlossWords) -> Matrix:
    senses = corpora.wordnet.senses
    typical = [0.5 + vocabulary.forms[sense.lemma][number] for number, sense in enumerate(senses)]
    lemmas = matrix(vocabulary.sense_synsets, vocabulary.sense_terms, typical, vocabulary.shape)
    return lemmas + matrix(glosses.synsets, glosses.terms, glosses.weights, vocabulary.shape)


def _relations(corpora: Corpora) -> Matrix:
    sources, ends, kinds = corpora.wordnet.edges.T
    weights = np.array([WEAK_RELATIONS.get(relation, 1.0) for relation in Relation])[kinds]
    size = len(corpora.wordnet.synsets)
    directed = matrix(sources, ends, weights, (size, size))
    return directed.maximum(directed.T).tocsr()


def _steps(relations: Matrix, gloss_links: Matrix) -> Matrix:
    """The walk's transition probabilities."""
    edges = relations + GLOSS_WEIGHT * (gloss_links + gloss_links.T)
    return distributions(largest(edges.tocsr(), 60))


def _evidence(probabilities: Matrix, background: Floats) -> Matrix:
    """The log likelihood ratio of a term, where text mixes these rows with the background."""
    ratios = probabilities.data / background[probabilities.indices]
    return with_values(probabilities, np.log1p(ratios))


def _most_useful(evidence: Matrix, background: Floats, width: int) -> Matrix:
    """Keep the terms that weigh most once their chance of ever being met is counted."""
    chance = np.sqrt(background)
    return scale_columns(largest(scale_columns(evidence, chance), width), 1 / chance)


@dataclass(frozen=True)
class _GlossLinks:
    """Each sense that each gloss word might have, as one entry a sense."""

    words: Ints
    sources: Ints
    ends: Ints
    priors: Floats
    weights: Floats
    size: int

    @classmethod
    def of(cls, glosses: GlossWords, vocabulary: Vocabulary, specificity: Floats) -> "_GlossLinks":
        likely = {
            form: [(sense, p) for sense, p in vocabulary.forms[form].items() if p > 0.02]
            for form in set(glosses.forms)
        }
        readings = [likely[form] for form in glosses.forms]
        words = np.arange(len(readings)).repeat([len(senses) for senses in readings])
        found = np.fromiter(chain.from_iterable(readings), "i4,f4")
        sources, ends = glosses.synsets[words], vocabulary.sense_synsets[found["f0"]]
        # An example uses the synset's own word, which must not lead to its rival senses.
        kept = ~np.isin(words, words[sources == ends])
        weights = (glosses.weights * specificity[glosses.terms])[words]
        priors, size = found["f1"], vocabulary.shape[0]
        return cls(words[kept], sources[kept], ends[kept], priors[kept], weights[kept], size)

    def fit(self, vectors: Floats) -> Floats:
        cosines = [
            np.einsum("ij,ij->i", vectors[self.sources[part]], vectors[self.ends[part]])
            for part in np.array_split(np.arange(len(self.words)), 256)
        ]
        return np.asarray(self.priors**0.7 * np.exp(8 * np.concatenate(cosines)))

    def weighed(self, scores: Floats) -> Matrix:
        shares = scores / np.bincount(self.words, scores)[self.words]
        links = matrix(self.sources, self.ends, shares * self.weights, (self.size, self.size))
        return largest(distributions(links), 20)
