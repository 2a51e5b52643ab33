"""Compile the parsed corpora into the lexicon's arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from bridge.lexicon import matrices
from bridge.lexicon.arrays import Floats, Index, Rows, Strings
from bridge.lexicon.chinese import Link, link_chinese
from bridge.lexicon.corpora import Corpora
from bridge.lexicon.english import english_forms
from bridge.lexicon.lexicon import Forms, Lexicon, Senses, Synsets
from bridge.lexicon.matrices import Matrix
from bridge.lexicon.signatures import (
    EVIDENCE_UNIT,
    NEAR_WIDTH,
    PROFILE_WIDTH,
    TOPIC_WIDTH,
    VECTOR_UNIT,
    Profiles,
    Signatures,
)
from bridge.lexicon.terms import Vocabulary
from bridge.lexicon.walks import Associations, associate
from bridge.lexicon.wordnet import WordNet, information_content


def build_lexicon(corpora: Corpora) -> Lexicon:
    wordnet = corpora.wordnet
    english = english_forms(wordnet, corpora.semcor.values())
    vocabulary = Vocabulary.of(corpora, english)
    associations = associate(corpora, vocabulary)
    links = list(link_chinese(corpora, vocabulary, associations))

    # Stop words and unlinked Chinese words have no senses, but they do serve as context.
    chinese: dict[str, dict[int, float]] = {word: {} for word in corpora.cedict}
    for number, link in enumerate(links, len(wordnet.senses)):
        chinese.setdefault(link.word, {})[number] = link.probability
    forms = _forms({form: english.get(form, {}) for form in vocabulary.terms} | chinese)
    strengths = [english[sense.lemma][number] for number, sense in enumerate(wordnet.senses)]
    strengths += [link.strength for link in links]

    senses = _senses(wordnet, links)
    translations = _translations(corpora, vocabulary, associations, list(chinese), links)
    return Lexicon(
        _synsets(wordnet, senses, strengths),
        senses,
        forms,
        _signatures(associations, senses, forms),
        _profiles(associations, vocabulary, translations),
    )


def _senses(wordnet: WordNet, links: Sequence[Link]) -> Senses:
    lemmas = [sense.lemma for sense in wordnet.senses] + [link.word for link in links]
    synsets = [sense.synset for sense in wordnet.senses] + [link.synset for link in links]
    ranks = [sense.rank for sense in wordnet.senses] + [link.rank for link in links]
    keys = Strings.of(sense.key for sense in wordnet.senses)
    return Senses(Strings.of(lemmas), np.array(synsets, np.int32), np.array(ranks, np.uint8), keys)


def _synsets(wordnet: WordNet, senses: Senses, strengths: Sequence[float]) -> Synsets:
    synsets = wordnet.synsets
    sources, ends, kinds = wordnet.edges.T
    strength = np.array(strengths, np.float32)
    order = np.argsort(-strength, kind="stable")
    return Synsets(
        names=Strings.of(synset.name for synset in synsets),
        glosses=Strings.of(synset.definition for synset in synsets),
        pos=np.array([ord(synset.pos) for synset in synsets], np.uint8),
        information=information_content(wordnet),
        relations=Rows.grouping(sources, ends, kinds.astype(np.uint8), len(synsets)),
        members=Rows.grouping(senses.synsets[order], order, strength[order], len(synsets)),
    )


def _forms(forms: Mapping[str, Mapping[int, float]]) -> Forms:
    rows = np.arange(len(forms)).repeat([len(senses) for senses in forms.values()])
    senses = np.array([sense for senses in forms.values() for sense in senses])
    weights = np.array([p for senses in forms.values() for p in senses.values()], np.float32)
    order = np.argsort(-weights, kind="stable")
    return Forms(
        Index.of({form: number for number, form in enumerate(forms)}),
        Rows.grouping(rows[order], senses[order], weights[order], len(forms)),
    )


def _signatures(associations: Associations, senses: Senses, forms: Forms) -> Signatures:
    ambiguous = np.flatnonzero(np.diff(forms.senses.starts) > 1)
    rivals = np.unique(senses.synsets[forms.senses.gather(ambiguous)[1]])
    rows = np.zeros(len(associations.degrees), np.int32)
    rows[rivals] = np.arange(len(rivals))
    terms = np.zeros((len(rivals), TOPIC_WIDTH + NEAR_WIDTH), np.int32)
    evidence = np.zeros(terms.shape, np.uint8)
    for part in np.array_split(np.arange(len(rivals)), 16):  # in parts, to bound the memory
        topics = matrices.padded(associations.topics(rivals[part]), TOPIC_WIDTH)
        neighbours = matrices.padded(associations.neighbours(rivals[part]), NEAR_WIDTH)
        terms[part] = np.hstack([topics[0], neighbours[0]])
        evidence[part] = (
            (np.hstack([topics[1], neighbours[1]]) / EVIDENCE_UNIT).round().clip(0, 255)
        )
    return Signatures(
        rows,
        terms,
        evidence,
        _quantised(associations.synset_vectors[rivals]),
        np.log1p(associations.degrees[rivals]),
    )


def _translations(
    corpora: Corpora,
    vocabulary: Vocabulary,
    associations: Associations,
    words: Sequence[str],
    links: Sequence[Link],
) -> Matrix:
    """Chinese words by the English terms of their synsets and of their dictionary entries."""
    rows = {word: row for row, word in enumerate(words)}
    synsets, terms = vocabulary.shape
    linked = matrices.matrix(
        [rows[link.word] for link in links],
        [link.synset for link in links],
        [link.probability for link in links],
        (len(words), synsets),
    )
    # A lemma stands for a synset as far as it is both common and unlikely to mean anything else.
    typical = [
        (1 + sense.count) ** 0.5 * vocabulary.forms[sense.lemma][number]
        for number, sense in enumerate(corpora.wordnet.senses)
    ]
    lemmas = matrices.matrix(
        vocabulary.sense_synsets, vocabulary.sense_terms, typical, vocabulary.shape
    )
    entries = [
        (rows[word], vocabulary.terms[form], 1 / (len(forms) * place**0.5))
        for word, translations in corpora.cedict.items()
        for place, translation in enumerate(translations, 1)
        for forms in [vocabulary.content(vocabulary.split(translation.phrase))]
        for form in forms
    ]
    places = np.array(entries)
    defined = matrices.matrix(places[:, 0], places[:, 1], places[:, 2], (len(words), terms))
    both = linked @ matrices.distributions(lemmas) + matrices.distributions(defined)
    return matrices.scale_columns(both, 1.0 - vocabulary.is_stop)


def _profiles(associations: Associations, vocabulary: Vocabulary, translations: Matrix) -> Profiles:
    chinese, terms = translations.shape
    itself = sparse.eye_array(terms, dtype=np.float32, format="csr")
    whole = matrices.distributions(sparse.vstack([itself, translations], format="csr"))
    main = matrices.distributions(matrices.largest(whole, PROFILE_WIDTH))
    specific = matrices.scale_columns(whole, associations.specificity)
    return Profiles(
        np.array([*vocabulary.terms.values(), *range(terms, terms + chinese)], np.int32),
        *matrices.padded(main, PROFILE_WIDTH),
        _quantised(matrices.unit(specific @ associations.term_vectors)),
        specific.sum(axis=1),
        np.array(terms),
    )


def _quantised(vectors: Floats) -> np.ndarray:
    return (vectors / VECTOR_UNIT).round().astype(np.int8)
