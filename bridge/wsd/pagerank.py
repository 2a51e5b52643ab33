"""The paper's method: weighted PageRank over the senses of a query and of its context."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bridge.lexicon import Lexicon, Relation
from bridge.lexicon.arrays import Floats, Ints
from bridge.wsd.senses import Context, RankedSenses, Target, heaviest_words, rank_senses

DAMPING = 0.85
TOLERANCE = 1e-7
MAX_ITERATIONS = 200
MAX_CONTEXT_WORDS = 300

# The paper weights relations "by strength" and gives no figures.
EDGE_WEIGHTS = {
    Relation.HYPERNYM: 1.0,
    Relation.HYPONYM: 1.0,
    Relation.SIMILAR: 0.9,
    Relation.DERIVED: 0.9,
    Relation.PART: 0.8,
    Relation.TOPIC: 0.7,
    Relation.ATTRIBUTE: 0.6,
    Relation.ENTAILMENT: 0.6,
    Relation.ANTONYM: 0.4,
    Relation.REGION_OR_USAGE: 0.1,
}
_WEIGHTS = np.array([EDGE_WEIGHTS[relation] for relation in Relation])


@dataclass(frozen=True)
class RelationGraph:
    synsets: Ints  # the nodes, sorted
    sources: Ints  # by edge, a place among them; each edge is there in both directions
    ends: Ints
    weights: Floats


def pagerank_senses(
    lexicon: Lexicon, targets: Sequence[Target], context: Context
) -> list[RankedSenses]:
    """Choose each target's senses of highest rank, keeping all that tie (the paper's formula 3)."""
    candidates = [lexicon.senses(target.word, target.pos) for target in targets]
    words = heaviest_words(targets, context, MAX_CONTEXT_WORDS)
    graph = relation_graph(lexicon, candidates, words)
    ranks = pagerank(graph)
    return [
        rank_senses(
            dict(zip(senses, ranks[graph.synsets.searchsorted(senses)].tolist(), strict=True))
        )
        for senses in candidates
    ]


def relation_graph(
    lexicon: Lexicon, candidates: Sequence[Sequence[int]], words: Sequence[str]
) -> RelationGraph:
    """The graph over the targets' candidate synsets and all synsets of the context words."""
    forms = lexicon.form_table.index.find(words)
    _, senses, _ = lexicon.form_table.senses.gather(forms[forms >= 0])
    own = np.array([synset for synsets in candidates for synset in synsets], np.int32)
    nodes = np.union1d(own, lexicon.sense_table.synsets[senses])

    sources, neighbours, relations = lexicon.synset_table.relations.gather(nodes)
    ends = nodes[:-1].searchsorted(neighbours)
    kept = (nodes[ends] == neighbours) & (sources != ends)
    for synsets in candidates:
        # Related senses of one word would vote for each other whatever the context says.
        rival = np.isin(nodes, synsets)
        kept &= ~(rival[sources] & rival[ends])
    edges = _strongest(sources[kept], ends[kept], _WEIGHTS[relations[kept]], len(nodes))
    return RelationGraph(nodes, *edges)


def _strongest(sources: Ints, ends: Ints, weights: Floats, size: int) -> tuple[Ints, Ints, Floats]:
    """An undirected graph in which the strongest of a pair's relations counts."""
    pairs = np.concatenate([sources * size + ends, ends * size + sources])
    weights = np.tile(weights, 2)
    order = np.argsort(-weights, kind="stable")
    pairs, first = np.unique(pairs[order], return_index=True)
    return pairs // size, pairs % size, weights[order][first]


def pagerank(graph: RelationGraph, damping: float = DAMPING) -> Floats:
    """The paper's formula 2: Pr(i) = (1 - d) + d * sum_j Pr(j) * w(j,i) / sum_k w(j,k)."""
    size, sources, weights = len(graph.synsets), graph.sources, graph.weights
    shares = damping * weights / np.bincount(sources, weights, size)[sources]
    ranks: Floats = np.ones(size)
    for _ in range(MAX_ITERATIONS):
        votes = np.bincount(graph.ends, ranks[sources] * shares, size)
        previous, ranks = ranks, (1 - damping) + votes.astype(np.float64)
        if np.abs(ranks - previous).max(initial=0) < TOLERANCE:
            break
    return ranks
