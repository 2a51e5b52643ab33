"""A part of the paper's sense graph that is small enough to draw."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from bridge.lexicon import Lexicon
from bridge.wsd.pagerank import MAX_CONTEXT_WORDS, pagerank, relation_graph
from bridge.wsd.senses import Context, Target, heaviest_words


@dataclass(frozen=True)
class SenseNode:
    synset: int
    name: str
    word: str  # the target or context word that brought it in
    target: bool
    rank: float
    chosen_for: tuple[str, ...] = ()  # the targets that were found to have this sense


@dataclass(frozen=True)
class SenseEdge:
    source: int  # a synset
    target: int
    weight: float


@dataclass(frozen=True)
class SenseGraph:
    nodes: tuple[SenseNode, ...]
    edges: tuple[SenseEdge, ...]


def sense_graph(
    lexicon: Lexicon,
    targets: Sequence[Target],
    context: Context,
    chosen: Mapping[str, Collection[int]] | None = None,
    limit: int = 40,
) -> SenseGraph:
    """The targets' senses and the context senses linked to them, the `limit` of highest rank."""
    candidates = [lexicon.senses(target.word, target.pos) for target in targets]
    words = heaviest_words(targets, context, MAX_CONTEXT_WORDS)
    graph = relation_graph(lexicon, candidates, words)
    ranks = dict(zip(graph.synsets.tolist(), pagerank(graph).tolist(), strict=True))
    edges = [
        SenseEdge(int(graph.synsets[a]), int(graph.synsets[b]), float(weight))
        for a, b, weight in zip(graph.sources, graph.ends, graph.weights, strict=True)
    ]
    own = {s: t.word for t, senses in zip(targets, candidates, strict=True) for s in senses}
    origin = {s: word for word in reversed(words) for s in lexicon.senses(word)} | own
    linked = {end for e in edges if e.source in own for end in (e.source, e.target)}
    # A word with dozens of unlinked senses must not crowd out the links.
    choosers = {s: tuple(w for w, found in (chosen or {}).items() if s in found) for s in origin}
    kept = sorted(
        own.keys() | linked, key=lambda s: (not choosers[s], s not in linked, -ranks[s], s)
    )
    kept = kept[:limit]
    shown = sorted(kept, key=lambda s: s not in own)
    return SenseGraph(
        tuple(
            SenseNode(s, lexicon.name(s), origin[s], s in own, ranks[s], choosers[s]) for s in shown
        ),
        tuple(e for e in edges if e.source < e.target and {e.source, e.target} <= set(shown)),
    )
