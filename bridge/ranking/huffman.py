"""The weighted path length (WPL) of a Huffman tree."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    weight: float
    word: str | None = None
    """Set on leaves."""
    children: tuple["Tree", ...] = ()


def _merges(weights: Sequence[float]) -> list[tuple[int, int]]:
    """The two children of each inner node. Nodes are numbered on from the leaves."""
    heap = sorted((weight, leaf) for leaf, weight in enumerate(weights))
    merges: list[tuple[int, int]] = []
    while len(heap) > 1:
        (first, left), (second, right) = heapq.heappop(heap), heap[0]
        heapq.heapreplace(heap, (first + second, len(weights) + len(merges)))
        merges.append((left, right))
    return merges


def leaf_depths(weights: Sequence[float]) -> list[int]:
    """In the order of `weights`. A lone leaf counts as having depth 1."""
    merges = _merges(weights)
    depths = [int(not merges)] * (len(weights) + len(merges))
    for node, (left, right) in reversed(list(enumerate(merges, len(weights)))):
        depths[left] = depths[right] = depths[node] + 1
    return depths[: len(weights)]


def weighted_path_length(weights: Sequence[float]) -> float:
    """The sum of weight times depth over the leaves.

    >>> weighted_path_length([2, 4, 5, 7, 8, 9])
    87
    """
    return sum(w * depth for w, depth in zip(weights, leaf_depths(weights), strict=True))


def huffman_tree(leaves: Sequence[tuple[str, float]]) -> Tree:
    """The tree itself, for people to look at."""
    trees = [Tree(weight, word) for word, weight in leaves]
    for left, right in _merges([weight for _, weight in leaves]):
        children = trees[left], trees[right]
        trees.append(Tree(children[0].weight + children[1].weight, children=children))
    return trees[-1] if trees else Tree(0.0)
