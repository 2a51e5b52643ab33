"""Fit the default disambiguator's weights on held-out SemCor.

    python benchmarks/fit_senses.py

Compiles a lexicon that has never seen some genres of SemCor, then fits the weights to those
genres by maximum likelihood. Whole genres are held out because users' text is not SemCor's.
"""

import dataclasses
import itertools
import random
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.optimize import minimize

from bridge.evaluation.senses import context_of, sense_keys, target_of
from bridge.evaluation.senses_data import Instance
from bridge.lexicon import Lexicon
from bridge.lexicon.arrays import Floats
from bridge.lexicon.build import build_lexicon
from bridge.lexicon.corpora import Corpora, read_corpora
from bridge.lexicon.semcor import TaggedDocument
from bridge.lexicon.wordnet import Sense, WordNet
from bridge.local.language_data import corpora
from bridge.wsd.default import WEIGHTS, candidates, features

# Press, hobbies, government, mystery, humour, and part of the learned texts.
HELD_OUT = ("br-a", "br-b", "br-c", "br-e", "br-h", "br-l", "br-r", "br-j0", "br-j5")


def without(sources: Corpora, held_out: Iterable[str]) -> Corpora:
    """Remove documents from SemCor, and from WordNet's counts and sense order, which SemCor set."""
    kept = {name: text for name, text in sources.semcor.items() if name not in held_out}
    before, after = uses(sources.semcor.values()), uses(kept.values())
    shuffle = random.Random(0)
    senses: list[Sense] = []
    by_lemma = itertools.groupby(
        enumerate(sources.wordnet.senses), lambda s: (s[1].lemma, s[1].pos)
    )
    for _, numbered in by_lemma:
        group = dict(numbered)
        counts = {
            n: round(s.count * after[n] / before[n]) if before[n] else s.count
            for n, s in group.items()
        }
        # A sense that was ranked by its count loses that rank, and falls among the uncounted.
        places = {
            n: shuffle.uniform(0, len(group) + 1) if s.count else s.rank for n, s in group.items()
        }
        order = sorted((-counts[n], places[n], n) for n in group)
        ranks = {n: rank for rank, (*_, n) in enumerate(order, 1)}
        senses += [dataclasses.replace(s, count=counts[n], rank=ranks[n]) for n, s in group.items()]
    wordnet = dataclasses.replace(sources.wordnet, senses=senses)
    return dataclasses.replace(sources, wordnet=wordnet, semcor=kept)


def uses(documents: Iterable[TaggedDocument]) -> Counter[int | None]:
    return Counter(token.sense for text in documents for sentence in text for token in sentence)


def examples(
    lexicon: Lexicon, wordnet: WordNet, text: TaggedDocument
) -> Iterator[tuple[Floats, int]]:
    """For each ambiguous tagged word: its senses' features, and which sense is right."""
    tokens = [token for sentence in text for token in sentence]
    words = [token.form for token in tokens]
    tagged = {p: wordnet.senses[t.sense] for p, t in enumerate(tokens) if t.sense is not None}
    if all(sense.pos == "v" for sense in tagged.values()):
        return  # half of SemCor has only its verbs tagged
    for place, sense in tagged.items():
        instance = Instance((), sense.lemma, sense.pos, words, place)
        synsets = list(sense_keys(lexicon, instance))
        if len(synsets) > 1:
            word = candidates(lexicon, target_of(lexicon, instance))
            columns = [word.synsets.index(synset) for synset in synsets]
            found = features(lexicon, [word], context_of(instance))
            yield found[:, columns], synsets.index(sense.synset)


def report(found: list[tuple[Floats, int]]) -> None:
    starts = np.cumsum([0, *(values.shape[1] for values, _ in found)])
    sizes, starts = np.diff(starts), starts[:-1]
    right = starts + [answer for _, answer in found]
    table = np.hstack([values for values, _ in found])

    def probabilities(weights: Floats, rows: list[int]) -> Floats:
        odds = np.exp(weights @ table[rows])
        return np.asarray(odds / np.add.reduceat(odds, starts).repeat(sizes))

    def loss(weights: Floats, rows: list[int]) -> float:
        return float(-np.log(probabilities(weights, rows)[right]).mean())

    everything = list(range(len(WEIGHTS)))
    runs = {"all features": everything, "prior alone": [0]}
    runs |= {f"without {name}": [r for r in everything if r != i] for i, name in enumerate(WEIGHTS)}
    print(f"{len(found)} ambiguous words")
    for name, rows in runs.items():
        weights = minimize(loss, np.zeros(len(rows)), args=(rows,)).x
        p = probabilities(weights, rows)
        best = np.lexsort((-p, np.arange(len(found)).repeat(sizes)))[starts]
        print(
            f"{name:20} accuracy {np.mean(best == right):.1%}, log loss {loss(weights, rows):.3f}"
        )
        if rows == everything:
            print("  WEIGHTS =", dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True)))
            for band in range(1, 5):
                within = np.minimum(p[best] // 0.2, 4).clip(1) == band
                confidence, correct = p[best][within].mean(), (best == right)[within].mean()
                print(f"  at a mean confidence of {confidence:.0%}, {correct:.0%} are right")


def main() -> None:
    sources = read_corpora(corpora())
    held_out = [name for name in sources.semcor if name.startswith(HELD_OUT)]
    lexicon = build_lexicon(without(sources, held_out))
    texts = (sources.semcor[name] for name in held_out)
    report([each for text in texts for each in examples(lexicon, sources.wordnet, text)])


if __name__ == "__main__":
    main()
