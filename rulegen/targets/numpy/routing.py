"""Sends every row down a decision tree.

The tree is cut into stages. A stage is a circuit that tries all its predicates on all its rows,
and a few hundred rules need only one. Its rows go on in groups to any later stages or, in a large
tree of thresholds, walk the rest of their way through a table of nodes.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from rulegen.model.columns import Indices
from rulegen.plan.predicates import opposite, simple_predicates
from rulegen.plan.steps import Branch, DecisionTree, arms_in
from rulegen.targets.numpy.circuit import PriorityEncoder
from rulegen.targets.numpy.netlist import SLOW_TEST_COST, TRUE, Netlist, is_quick
from rulegen.targets.numpy.node_table import NodeTable, node_table
from rulegen.targets.numpy.view import RowView

# Costs are in comparisons of a column with a constant.
_STAGE_COST = 600  # which is a few times that of gathering the rows for another stage
_SMALL_COST = 24  # up to which a subtree is not worth a stage of its own
_WALKING_COST = 300
_COPYING_COST = 2  # of each column that a walk reads


class Router:
    """Finds the leaf that each row reaches. A stage is compiled when a row first gets to it."""

    def __init__(self, tree: DecisionTree) -> None:
        self._tree = tree if isinstance(tree, Branch) else Branch((), tree)
        self._cost = _cost(tree)

    def route(self, view: RowView, will_reuse: bool = False) -> Indices:
        """Give each row's leaf. `will_reuse` says that every comparison is needed later anyway."""
        if (self._cost > _STAGE_COST or (self._walks_faster and not will_reuse)) and self._table:
            return self._table.walk(view)
        reached = self._stage.encoder.run(view)
        pending = self._stage.groups(reached, view, None)
        while pending:
            router, group, rows = pending.pop()
            reached[rows] = targets = router._stage.encoder.run(group)
            pending += router._stage.groups(targets, view, rows)
        return reached

    @cached_property
    def _walks_faster(self) -> bool:
        if self._cost <= _WALKING_COST or not self._table:
            return False
        return self._cost > _WALKING_COST + _COPYING_COST * len(self._table.slots)

    @cached_property
    def _table(self) -> NodeTable | None:
        return node_table(self._tree)

    @cached_property
    def _stage(self) -> "_Stage":
        return _Stage(self._tree, is_whole=self._cost <= _STAGE_COST)


class _Stage:
    """Lists the exits from the top of a tree, of which a row takes the first that is open to it.

    An exit's target is a leaf or, as -1, -2 and so on, one of the later stages.
    """

    def __init__(self, tree: Branch, is_whole: bool) -> None:
        self._later: list[Router] = []
        exits = list(self._exits(tree, netlist := Netlist(), TRUE, tree.otherwise, is_whole))
        self.encoder = PriorityEncoder(netlist, exits, tree.otherwise)

    def groups(
        self, targets: Indices, view: RowView, rows: Indices | None
    ) -> list[tuple[Router, RowView, Indices]]:
        """Sort some `rows` of a view, or all, by the later stage that their `targets` name."""
        if not self._later:
            return []
        stages = np.maximum(-targets, 0).astype(np.min_scalar_type(len(self._later)))
        done, *sizes = np.bincount(stages).tolist()
        order = stages.argsort(kind="stable")[done:]
        rows = order if rows is None else rows.take(order)
        grouped, parts = view.narrowed(rows), map(slice, accumulate([0, *sizes]), accumulate(sizes))
        return [
            (router, grouped.narrowed(part), rows[part])
            for router, part in zip(self._later, parts, strict=False)
            if part.stop > part.start
        ]

    def _exits(
        self, branch: Branch, netlist: Netlist, path: int, default: int | None, is_whole: bool
    ) -> Iterator[tuple[int, int]]:
        """Yield the wire and target of each exit from a branch that the wire `path` leads to.

        `default` is the leaf, if it is known, at which a row ends that takes none of them. The
        stage takes in all the branch's subtrees if it `is_whole`, and else the largest and least.
        """
        for at, (predicate, then, _) in enumerate(arms := branch.arms):
            if netlist.cost >= _STAGE_COST and len(arms) - at > _SMALL_COST * is_whole:
                yield path, self._target(Branch(arms[at:], branch.otherwise))
                return
            here = netlist.all_of((path, netlist.wire(predicate)))
            cost = 0 if is_whole else _cost(then)
            if not isinstance(then, Branch) or _SMALL_COST < cost <= _STAGE_COST:
                yield here, self._target(then)
                continue
            rest = [arm.predicate for arm in arms[at + 1 : at + 3]]
            skips_rest = not rest or rest == [opposite(predicate)]
            fallback = branch.otherwise if skips_rest else None
            yield from self._exits(then, netlist, here, fallback, cost <= _SMALL_COST)
        if branch.otherwise != default:
            yield path, branch.otherwise

    def _target(self, tree: DecisionTree) -> int:
        if not isinstance(tree, Branch):
            return tree
        self._later.append(Router(tree))
        return -len(self._later)


def _cost(tree: DecisionTree) -> int:
    """Estimate the cost of a tree as one circuit, stopping once it is too much for a stage."""
    total = 0
    for arm in arms_in(tree):
        total += 1 if all(map(is_quick, simple_predicates(arm.predicate))) else SLOW_TEST_COST
        if total > _STAGE_COST:
            break
    return total
