import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.wsd import Target, pagerank_senses, sense_graph
from bridge.wsd.pagerank import DAMPING, MAX_CONTEXT_WORDS, RelationGraph, pagerank, relation_graph

NODES = st.integers(0, 11)


def reference(graph):
    """networkx's ranks sum to 1; the paper's average 1 over linked nodes, and are 1 - d alone."""
    linked = graph.subgraph(node for node in graph if graph.degree(node))
    ranks = nx.pagerank(linked, alpha=DAMPING, tol=1e-12, max_iter=1000)
    return [ranks[node] * len(linked) if node in ranks else 1 - DAMPING for node in graph]


@given(st.lists(st.tuples(NODES, NODES, st.floats(0.1, 1))))
def test_ranks_agree_with_networkx(edges):
    graph = nx.empty_graph(12)
    graph.add_weighted_edges_from(edges)
    both_ways = nx.to_scipy_sparse_array(graph, dtype=float, format="coo")
    ranks = pagerank(RelationGraph(np.arange(12), *both_ways.coords, both_ways.data))
    assert ranks.tolist() == pytest.approx(reference(graph), abs=1e-5)


def test_ranks_agree_with_networkx_on_a_real_sense_graph(lexicon):
    words = ["slope", "riverbank", "deposit", "money", "fund", "banker", "incline", "ridge"]
    graph = relation_graph(lexicon, [lexicon.senses("bank")], words)
    same = nx.empty_graph(len(graph.synsets))
    same.add_weighted_edges_from(zip(graph.sources, graph.ends, graph.weights, strict=True))
    assert 2 * len(same.edges) == len(graph.weights) > 20
    assert pagerank(graph).tolist() == pytest.approx(reference(same), abs=1e-5)


def test_the_strongest_relation_of_a_pair_counts_and_not_their_sum(lexicon):
    # "able" is both derived from and an attribute of "ability".
    able = lexicon.senses("able")[0]
    graph = relation_graph(lexicon, [[able]], ["ability"])
    assert graph.weights[graph.synsets[graph.sources] == able].max() == 0.9


def test_the_sense_with_most_links_to_the_context_wins(best):
    assert best(pagerank_senses, "bank", "riverbank waterside slope") == "bank.n.01"
    assert best(pagerank_senses, "mouse", "rodent") == "mouse.n.01"


def test_senses_of_one_word_do_not_vote_for_each_other_so_all_tie(lexicon):
    (ranking,) = pagerank_senses(lexicon, [Target("bank")], {"banks": 1})
    assert all(sense.chosen for sense in ranking)
    assert tuple(sense.synset for sense in ranking) == lexicon.senses("bank")


def test_only_the_heaviest_context_words_are_read(lexicon):
    context = {f"filler{number}": 2 for number in range(MAX_CONTEXT_WORDS)} | {"rodent": 1}
    (ranking,) = pagerank_senses(lexicon, [Target("mouse", "n")], context)
    assert np.ptp([sense.score for sense in ranking]) == 0


def test_the_drawn_graph_holds_the_senses_and_what_links_to_them(lexicon):
    graph = sense_graph(lexicon, [Target("mouse", "n")], {"rodent": 1, "piano": 1})
    assert [node.word for node in graph.nodes] == ["mouse"] * 4 + ["rodent"]
    (edge,) = graph.edges
    assert {lexicon.name(edge.source), lexicon.name(edge.target)} == {"mouse.n.01", "rodent.n.01"}


def test_a_limit_keeps_linked_senses_before_unlinked_ones(lexicon):
    graph = sense_graph(lexicon, [Target("mouse"), Target("run")], {"rodent": 1}, limit=6)
    assert len(graph.nodes) == 6
    assert graph.edges
    shown = {node.synset for node in graph.nodes}
    assert all({edge.source, edge.target} <= shown for edge in graph.edges)
