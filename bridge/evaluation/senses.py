"""Score a disambiguator on sense-tagged text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.evaluation.senses_data import Instance
from bridge.lexicon import Lexicon, Pos
from bridge.lexicon.signatures import NEAR_REACH
from bridge.wsd import Method, Target, disambiguate, first_sense, pagerank_senses
from bridge.wsd.baselines import conceptual_density, jiang_conrath, lesk
from bridge.wsd.domains import domain_vectors, read_domains

# Words further away than this are no context, and beyond FAR they all count alike.
REACH = 250
FAR = 100

METHODS: Mapping[str, Method] = {
    "default": disambiguate,
    "paper": pagerank_senses,
    "first-sense": first_sense,
    "lesk": lesk,
    "jiang-conrath": jiang_conrath,
    "conceptual-density": conceptual_density,
}

Key = Mapping[tuple[str, ...], set[str]]


@dataclass(frozen=True)
class Prediction:
    key: str
    confidence: float


@dataclass(frozen=True)
class Accuracy:
    right: int
    total: int
    confidence: float  # the method's mean confidence in its answers

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total

    @property
    def margin(self) -> float:
        """Half the 95% interval of `percent`, by the normal approximation."""
        return 1.96 * math.sqrt(self.percent * (100 - self.percent) / self.total)


def choose_method(name: str, lexicon: Lexicon, domains: Path | None) -> Method:
    if name in METHODS:
        return METHODS[name]
    if domains is None:
        raise SensebridgeError(
            "Domain vectors need WordNet Domains, which is not included. Pass --domains FILE."
        )
    return domain_vectors(read_domains(domains, lexicon))


def scorable(instances: Iterable[Instance], key: Key, pos: Pos | None = None) -> list[Instance]:
    """The keyed instances, less any part of speech whose answers are not WordNet's senses."""
    keyed = [each for each in instances if each.label in key and pos in (None, each.pos)]
    in_wordnet = {each.pos for each in keyed if any("%" in answer for answer in key[each.label])}
    if not in_wordnet:
        raise SensebridgeError(
            "No instance has a WordNet sense key to be scored against. "
            "Check that the key belongs to the data, and --pos if it is given."
        )
    return [each for each in keyed if each.pos in in_wordnet]


def answer(lexicon: Lexicon, method: Method, instance: Instance) -> Prediction | None:
    """The method's best sense of the instance's lemma, or None if WordNet lacks the lemma."""
    keys = sense_keys(lexicon, instance)
    (ranking,) = method(lexicon, [target_of(lexicon, instance)], context_of(instance))
    senses = [sense for sense in ranking if sense.synset in keys]
    if not senses:
        return None
    total = sum(sense.score for sense in senses)
    return Prediction(keys[senses[0].synset], senses[0].score / total if total else 1 / len(senses))


def accuracy(
    instances: Sequence[Instance], answers: Mapping[tuple[str, ...], Prediction], key: Key
) -> Accuracy:
    """An instance with no answer counts as wrong, so precision, recall and F1 would be equal."""
    given = {each.label: answers[each.label] for each in instances if each.label in answers}
    right = sum(found.key in key[label] for label, found in given.items())
    confidence = sum(found.confidence for found in given.values()) / len(instances)
    return Accuracy(right, len(instances), confidence)


def sense_keys(lexicon: Lexicon, instance: Instance) -> dict[int, str]:
    table = lexicon.sense_table
    senses = lexicon.lemma_senses(instance.lemma, instance.pos)
    return {int(table.synsets[sense]): table.keys[sense] for sense in senses}


def target_of(lexicon: Lexicon, instance: Instance) -> Target:
    """The word as written, which is what a query would hold, if that leads to its lemma."""
    form = instance.words[instance.place]
    reached = sense_keys(lexicon, instance).keys() <= set(lexicon.senses(form, instance.pos))
    return Target(form if reached else instance.lemma.replace("_", " "), instance.pos)


def context_of(instance: Instance) -> dict[str, float]:
    """Weigh each word by 1 / distance, summed over its uses up to just under a neighbour."""
    sums: dict[str, float] = defaultdict(float)
    nearest: dict[str, float] = defaultdict(float)
    start = max(instance.place - REACH, 0)
    for place, word in enumerate(instance.words[start : instance.place + REACH + 1], start):
        if distance := min(abs(place - instance.place), FAR):
            sums[word] += 1 / distance
            nearest[word] = max(nearest[word], 1 / distance)
    return {word: max(nearest[word], min(sums[word], 1 / (NEAR_REACH + 1))) for word in sums}
