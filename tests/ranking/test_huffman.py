import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.ranking.huffman import huffman_tree, weighted_path_length

WEIGHTS = st.lists(st.integers(1, 50), min_size=2, max_size=6)


def cheapest_of_all_trees(weights):
    if len(weights) == 1:
        return 0
    return min(
        weights[a]
        + weights[b]
        + cheapest_of_all_trees(
            [weights[a] + weights[b], *(w for n, w in enumerate(weights) if n not in (a, b))]
        )
        for a, b in itertools.combinations(range(len(weights)), 2)
    )


def path_length(tree, depth=0):
    return sum(path_length(c, depth + 1) for c in tree.children) or tree.weight * depth


@pytest.mark.parametrize(
    ("weights", "expected"), [((2, 4, 5, 7, 8, 9), 87), ((0.9, 0.1), 1), ((1,), 1), ((), 0)]
)
def test_the_papers_values(weights, expected):
    assert weighted_path_length(weights) == expected


@given(WEIGHTS)
def test_it_agrees_with_a_brute_force_search_and_with_the_drawn_tree(weights):
    tree = huffman_tree([(str(weight), weight) for weight in weights])
    assert weighted_path_length(weights) == cheapest_of_all_trees(weights) == path_length(tree)
