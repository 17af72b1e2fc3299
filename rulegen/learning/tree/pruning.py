"""Prunes a grown tree by expected error and description length, or to a number of rules."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, log2

from rulegen.learning.decision_tree import Node, prunings, walk
from rulegen.learning.tree.criteria import Criterion

ATTRIBUTE_PENALTY = 0.7  # A split pays this share of its attribute's bits, as attributes overlap.


def prune(root: Node, criterion: Criterion, attributes: int) -> float:
    """Keep only branches that lower the expected errors and gain more bits than they cost.

    A weak split survives for the sake of good ones below it. Give the bits left over.
    """
    expected: dict[Node, float] = {}
    gained: dict[Node, float] = {}
    for node, _ in reversed(list(walk(root))):
        as_leaf = criterion.expected_error(node)
        as_split = sum(expected[child] for child in node.children)
        bits = node.bits - criterion.split_penalty - ATTRIBUTE_PENALTY * log2(max(attributes, 1))
        bits += sum(gained[child] for child in node.children)
        if node.children and as_split < as_leaf and bits >= 0:
            expected[node], gained[node] = as_split, bits
        else:
            expected[node], gained[node], node.children = as_leaf, 0, []
    return gained[root]


def cut_to(root: Node, criterion: Criterion, most: int, size: Callable[[Node], int]) -> Node:
    """Find the most accurate pruning of the tree whose size is within the limit."""
    if size(root) <= most:
        return root
    # Several leaves can share one rule, so trees with more leaves than rules are tried too.
    options = prunings(root, 3 * most + 1, criterion.merit, left_out=lambda node: -inf)
    trees = (_ending_at(leaves, root) for leaves in reversed(options))
    return next(tree for tree in trees if size(tree) <= most)


def _ending_at(leaves: set[Node], root: Node) -> Node:
    copies: dict[Node, Node] = {}
    for node, _ in reversed(list(walk(root))):
        children = [] if node in leaves else [copies[child] for child in node.children]
        copies[node] = replace(node, children=children)
    return copies[root]
