"""The paper's domain-vector baseline (Magnini et al. 2002), over a user's WordNet Domains file."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from bridge.errors import SensebridgeError
from bridge.lexicon import Lexicon
from bridge.lexicon.wordnet import POS_OF_TYPE
from bridge.text_files import read_text
from bridge.wsd.senses import Context, Method, RankedSenses, Target, heaviest_words, rank_senses

WINDOW = 50
GENERIC = "factotum"
_ENTRY = re.compile(r"(\S+)#([nvasr])#(\d+)\s+(\S.*)")

Domains = Mapping[int, frozenset[str]]


def read_domains(path: Path, lexicon: Lexicon) -> Domains:
    """Each synset's domains, from lines that end like `bank#n#2 banking economy`.

    Offsets differ between builds of WordNet, so the join is on lemma, part of speech and rank.
    """
    domains = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        if not (entry := _ENTRY.search(line)):
            raise SensebridgeError(
                f"{path}, line {number}: expected a sense and its domains, as in "
                "'bank#n#2 banking'. Use a mapping of WordNet Domains to WordNet 3.0."
            )
        for sense in lexicon.lemma_senses(entry[1], POS_OF_TYPE[entry[2]]):
            if lexicon.sense_table.ranks[sense] == int(entry[3]):
                synset = int(lexicon.sense_table.synsets[sense])
                domains[synset] = frozenset(entry[4].split()) - {GENERIC}
    return domains


def domain_vectors(domains: Domains) -> Method:
    """Score a sense by its domain vector, as long as its prior, dotted with the context's."""

    def vector(synset: int, length: float) -> dict[str, float]:
        labels = sorted(domains.get(synset, ()))
        return {label: length / math.sqrt(len(labels)) for label in labels}

    def rank(lexicon: Lexicon, target: Target, context: Context) -> RankedSenses:
        around: dict[str, float] = defaultdict(float)
        for word in heaviest_words([target], context, WINDOW):
            for synset, prior in lexicon.priors(word).items():
                for label, value in vector(synset, prior).items():
                    around[label] += value
        priors = lexicon.priors(target.word, target.pos)
        # A generic sense suits any text, so it scores as the context's average domain would.
        average = sum(around.values()) / max(len(around), 1)
        return rank_senses(
            {
                synset: sum(around[label] * value for label, value in vector(synset, prior).items())
                if domains.get(synset)
                else prior * average
                for synset, prior in priors.items()
            }
        )

    def method(lexicon: Lexicon, targets: Sequence[Target], context: Context) -> list[RankedSenses]:
        return [rank(lexicon, target, context) for target in targets]

    return method
