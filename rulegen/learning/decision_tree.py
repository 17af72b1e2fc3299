"""Defines the decision tree that `id3` and `tree` grow, and finds its best prunings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from rulegen.learning.data.conditions import merged
from rulegen.learning.data.entropy import TIE
from rulegen.learning.data.examples import OneOf, Selector
from rulegen.model.columns import Numbers


@dataclass(eq=False, slots=True)
class Node:
    """A node holds the rows of its parent that pass `condition`, and `counts` them by class.

    A node with no condition takes the rows that no sibling took.
    """

    condition: Selector | None
    counts: Numbers
    label: int
    children: list["Node"] = field(default_factory=list)
    bits: float = 0.0  # the information gain of its split, less the split's description length
    gains: Numbers | None = None  # each attribute's information gain, which `id3` explains


def walk(root: Node) -> Iterator[tuple[Node, int]]:
    """Yield every node with its depth, parents first. Trees can be too deep for recursion."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        pending.extend((child, depth + 1) for child in reversed(node.children))


def paths(root: Node) -> Iterator[tuple[Node, tuple[Selector, ...]]]:
    """Yield every node, parents first, with the conditions that lead to it."""
    above: list[tuple[Selector, ...]] = [()]
    for node, depth in walk(root):
        path = merged((*above[depth], node.condition)) if node.condition else above[depth]
        above[depth + 1 :] = [path]
        yield node, path


class _Pruning(NamedTuple):
    merit: float
    leaves: tuple[Node, ...]


def prunings(
    root: Node, most: int, as_leaf: Callable[[Node], float], left_out: Callable[[Node], float]
) -> list[set[Node]]:
    """Find the best set of leaves of each size up to `most`, the smallest set first.

    `as_leaf` gives the merit of a node as a leaf, such as the weight of the rows that it gets
    right, and `left_out` its merit if no leaf covers its rows.
    """
    choices: dict[Node, list[_Pruning]] = {}
    for node, _ in reversed(list(walk(root))):
        options = [_Pruning(left_out(node), ()), _Pruning(as_leaf(node), (node,))]
        below = [_Pruning(0, ())] if node.children else []
        for child in sorted(node.children, key=_codes):
            below = _pareto_front(
                _Pruning(one.merit + other.merit, one.leaves + other.leaves)
                for one, other in product(below, choices.pop(child))
                if len(one.leaves) + len(other.leaves) <= most
            )
        choices[node] = _pareto_front(options + below)
    return [set(choice.leaves) for choice in choices[root] if len(choice.leaves) <= most]


def _codes(node: Node) -> list[int]:
    """Give siblings a fixed order, so that the order of the table's rows cannot settle a tie."""
    return sorted(node.condition.codes) if isinstance(node.condition, OneOf) else []


def _pareto_front(options: Iterable[_Pruning]) -> list[_Pruning]:
    """Keep the best pruning of each size, if it beats every smaller one."""
    kept: dict[int, _Pruning] = {}
    best = -1.0
    for option in sorted(options, key=lambda option: len(option.leaves)):
        if option.merit > best + TIE * abs(best):
            kept[len(option.leaves)], best = option, option.merit
    return list(kept.values())
