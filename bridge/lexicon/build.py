"""Compile the source corpora into the lexicon's arrays."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from bridge.lexicon.arrays import Index, Rows, Strings
from bridge.lexicon.cedict import read_cedict
from bridge.lexicon.chinese import Link, link_chinese, read_table
from bridge.lexicon.english import english_forms
from bridge.lexicon.lexicon import Forms, Lexicon, Senses, Synsets
from bridge.lexicon.semcor import read_semcor
from bridge.lexicon.wordnet import WordNet, read_information_content, read_wordnet

CHINESE_TABLES = ("omw-1.4/cow/wn-data-cmn.tab", "extended_omw/wikt/wn-wikt-cmn.tab")


def build_lexicon(corpora: Path) -> Lexicon:
    wordnet = read_wordnet(corpora / "wordnet")
    semcor = read_semcor(corpora / "semcor", wordnet)
    tables = [read_table(corpora / name, wordnet) for name in CHINESE_TABLES]
    links = list(link_chinese(wordnet, tables, read_cedict()))
    stop_words = (corpora / "stopwords/english").read_text(encoding="utf-8").split()

    forms = english_forms(wordnet, semcor)
    strengths = [forms[sense.lemma][number] for number, sense in enumerate(wordnet.senses)]
    for number, link in enumerate(links, len(wordnet.senses)):
        forms.setdefault(link.word, {})[number] = link.probability
        strengths.append(link.probability * link.certainty)

    senses = _senses(wordnet, links)
    synsets = _synsets(wordnet, senses, strengths, corpora)
    return Lexicon(synsets, senses, _forms(forms), Strings.of(stop_words))


def _senses(wordnet: WordNet, links: Sequence[Link]) -> Senses:
    lemmas = [sense.lemma for sense in wordnet.senses] + [link.word for link in links]
    synsets = [sense.synset for sense in wordnet.senses] + [link.synset for link in links]
    keys = Strings.of(sense.key for sense in wordnet.senses)
    return Senses(Strings.of(lemmas), np.array(synsets, np.int32), keys)


def _synsets(
    wordnet: WordNet, senses: Senses, strengths: Sequence[float], corpora: Path
) -> Synsets:
    synsets = wordnet.synsets
    edges = np.array(
        [(a, b, kind) for a, synset in enumerate(synsets) for kind, b in synset.relations]
    )
    strength = np.array(strengths, np.float32)
    order = np.argsort(-strength, kind="stable")
    return Synsets(
        names=Strings.of(synset.name for synset in synsets),
        glosses=Strings.of(synset.definition for synset in synsets),
        pos=np.array([ord(synset.pos) for synset in synsets], np.uint8),
        information=read_information_content(corpora / "wordnet_ic/ic-semcor-add1.dat", wordnet),
        relations=Rows.grouping(
            edges[:, 0], edges[:, 1], edges[:, 2].astype(np.uint8), len(synsets)
        ),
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
