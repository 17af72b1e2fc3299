"""Walks a large tree of thresholds as a table of nodes, a level at a time for all rows.

A circuit takes time for every test in a tree, and this only for those on a row's own path.
"""

from collections import Counter, defaultdict, deque
from math import inf
from typing import Any, NamedTuple

import numpy as np

from rulegen.model.columns import Indices, Numbers, Texts
from rulegen.plan.predicates import Blank, Junction, Predicate, SlotComparison, parts_of
from rulegen.plan.steps import Branch, DecisionTree, arms_in
from rulegen.plan.terms import Slot
from rulegen.support.parallel import slices
from rulegen.targets.numpy.circuit import PriorityEncoder
from rulegen.targets.numpy.constants import Thresholds, upper_bound
from rulegen.targets.numpy.netlist import FALSE, TRUE, Netlist
from rulegen.targets.numpy.view import RowView

_AT_MOST, _ABOVE, _BLANK = _WAYS = range(3)  # out of a node
_MOST_LEVELS = 48
_MOST_ARMS = 400  # in one branch
_MOST_WORK = 30  # for each arm of the tree, which bounds how far arms are copied
_TOP_NODES = 31  # which so many rows pass that a circuit is quicker for them
_MOST_CELLS = 1 << 21  # that are copied at once
_THIN = 0.6  # the share of rows still on their way, below which those are gathered


class _Split(NamedTuple):
    """Tests a slot against a bound. `passes` has the answer for each of the three ways."""

    slot: Slot
    bound: float
    passes: tuple[bool, ...]


# What an arm still has to test, and the node that it then leads to.
_OpenArm = tuple[tuple[_Split, ...], int]


class _UnsuitableError(Exception):
    """Says that a tree has other tests than thresholds, or is too much like a list to walk."""


class NodeTable:
    """Holds each node's slot, bound and successors. The first nodes are the tree's leaves."""

    def __init__(self, leaves: int, splits: list[_Split], successors: list[list[int]]) -> None:
        self._leaves = leaves
        self.slots = list(dict.fromkeys(split.slot for split in splits))
        columns = {slot: at for at, slot in enumerate(self.slots)}
        self._columns = np.array([0] * leaves + [columns[split.slot] for split in splits])
        self._bounds = Thresholds([0.0] * leaves + [split.bound for split in splits])
        # A leaf leads to itself, and each node has four places so that a shift finds them.
        own = np.array([[leaf] * len(_WAYS) for leaf in range(leaves)] + successors, np.intp)
        self._successors = np.pad(own, ((0, 0), (0, 1))).ravel()
        self._top = _top(leaves, splits, successors)

    def walk(self, view: RowView) -> Indices:
        """Give the leaf that each row reaches."""
        if view.size > (most := max(_MOST_CELLS // len(self.slots), 1024)):
            return np.hstack([self.walk(view.narrowed(rows)) for rows in slices(view.size, most)])
        reached = nodes = self._top.run(view)
        cells, bounds = self._read(view)
        starts, rows = self._columns * view.size, np.arange(view.size)
        has_blanks = any(view.blanks(slot) is not None for slot in self.slots)
        while len(rows):
            places = starts.take(nodes, mode="wrap")
            places += rows
            values = cells.take(places, mode="wrap")
            ways = (values > bounds.take(nodes, mode="wrap")).view(np.uint8)
            if has_blanks:
                ways += np.isnan(values).view(np.uint8) * np.uint8(_BLANK)
            nodes <<= 2
            nodes += ways
            nodes = self._successors.take(nodes, mode="wrap")
            if np.count_nonzero(is_moving := nodes >= self._leaves) < len(rows) * _THIN:
                if len(rows) == view.size:
                    reached = nodes
                else:
                    reached[rows] = nodes
                kept = is_moving.nonzero()[0]
                rows, nodes = rows.take(kept), nodes.take(kept)
        return reached

    def _read(self, view: RowView) -> tuple[Numbers, Numbers]:
        """Copy the columns end to end, and give the bounds that suit their types."""
        columns: list[Any] = [view.column(slot) for slot in self.slots]
        # Text is only ever tested for being blank.
        columns = [np.where(c.codes < 0, np.nan, 0) if isinstance(c, Texts) else c for c in columns]
        cells = np.concatenate(columns, dtype=np.float64)
        is_single = [column.dtype == np.float32 for column in columns]
        if not any(is_single):
            return cells, self._bounds.for_doubles
        bounds = self._bounds
        return cells, np.where(
            np.take(is_single, self._columns), bounds.for_singles, bounds.for_doubles
        )


def _top(leaves: int, splits: list[_Split], successors: list[list[int]]) -> PriorityEncoder:
    """Make a circuit for the first levels, which gives each row the node to go on from."""
    netlist, root = Netlist(), leaves + len(splits) - 1
    paths, ends, opened = deque([(TRUE, root)]), [], 0
    while paths:
        path, node = paths.popleft()
        if node < leaves or opened == _TOP_NODES:
            ends.append((path, node))
            continue
        (slot, bound, _), opened = splits[node - leaves], opened + 1
        at_most = FALSE if slot.type.is_textual else netlist.at_most(slot, bound)
        ways: dict[int, list[int]] = defaultdict(list)
        wires = at_most, netlist.fails(slot, at_most), netlist.blank(slot)
        for wire, successor in zip(wires, successors[node - leaves], strict=True):
            ways[successor].append(wire)
        paths += ((netlist.all_of((path, netlist.any_of(ways[to]))), to) for to in ways)
    # Only one path is open to a row, so the commonest end needs no wires.
    default = Counter(node for _, node in ends).most_common(1)[0][0]
    return PriorityEncoder(netlist, [end for end in ends if end[1] != default], default)


def node_table(tree: Branch) -> NodeTable | None:
    """Make the table for a tree, unless it does not suit one."""
    ends = [tree, *(arm.then for arm in arms_in(tree))]
    leaves = 1 + max(end.otherwise if isinstance(end, Branch) else end for end in ends)
    builder = _TableBuilder(leaves, len(ends) * _MOST_WORK)
    try:
        root = builder.subtree(tree, 0)
    except _UnsuitableError:
        return None
    is_last = root == leaves + len(builder.splits) - 1 and builder.splits
    return NodeTable(leaves, builder.splits, builder.successors) if is_last else None


class _TableBuilder:
    """Makes a node for the first open test of a branch, and goes on with what each way leaves."""

    def __init__(self, leaves: int, work: int) -> None:
        self.splits: list[_Split] = []
        self.successors: list[list[int]] = []
        self._leaves = leaves
        self._work_left = work
        self._nodes: dict[tuple[_OpenArm, ...], int] = {}
        self._splits_by_id: dict[int, tuple[_Split, ...]] = {}

    def subtree(self, tree: DecisionTree, level: int) -> int:
        if not isinstance(tree, Branch):
            return tree
        if len(tree.arms) > _MOST_ARMS:
            raise _UnsuitableError
        arms = [(self._splits(a.predicate), self.subtree(a.then, level + 1)) for a in tree.arms]
        return self._node((*arms, ((), tree.otherwise)), level)

    def _node(self, arms: tuple[_OpenArm, ...], level: int) -> int:
        splits, then = arms[0]
        if not splits:
            return then
        if (node := self._nodes.get(arms)) is None:
            self._work_left -= len(arms)
            if level > _MOST_LEVELS or self._work_left < 0:
                raise _UnsuitableError
            ways = [self._node(_left_open(arms, splits[0], way), level + 1) for way in _WAYS]
            node = self._nodes[arms] = self._leaves + len(self.splits)
            self.splits.append(splits[0])
            self.successors.append(ways)
        return node

    def _splits(self, predicate: Predicate) -> tuple[_Split, ...]:
        known = self._splits_by_id
        for part in parts_of(predicate):
            if id(part) not in known:
                known[id(part)] = _as_splits(part)
        return tuple(split for part in parts_of(predicate) for split in known[id(part)])


def _as_splits(predicate: Predicate) -> tuple[_Split, ...]:
    """Give the splits that a row must all pass for a predicate to be true."""
    match predicate:
        case Blank(slot, negated):
            return (_Split(slot, inf, (negated, negated, not negated)),)
        case SlotComparison(operator, slot, threshold=threshold) if threshold and operator != "!=":
            return tuple(
                _Split(slot, upper_bound(side, threshold), ("<" in side, ">" in side, False))
                for side in ((">=", "<=") if operator == "=" else (operator,))
            )
        case Junction("or", (SlotComparison() as test, Blank(slot, False))) | Junction(
            "or", (Blank(slot, False), SlotComparison() as test)
        ) if test.slot == slot:
            return tuple(s._replace(passes=(*s.passes[:_BLANK], True)) for s in _as_splits(test))
    raise _UnsuitableError


def _left_open(arms: tuple[_OpenArm, ...], taken: _Split, way: int) -> tuple[_OpenArm, ...]:
    """Drop the arms and splits that are settled for the rows which leave a node by one way."""
    kept, index, bound = [], taken.slot.index, taken.bound
    for splits, then in arms:
        unsettled = []
        for split in splits:
            is_settled = split.slot.index == index and (
                way == _BLANK or (split.bound >= bound if way == _AT_MOST else split.bound <= bound)
            )
            if not is_settled:
                unsettled.append(split)
            elif not split.passes[way]:
                break
        else:
            kept.append((tuple(unsettled), then))
            if not unsettled:
                break
    return tuple(kept)
