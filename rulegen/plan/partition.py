"""Represents predicates as sets, so that "implies" and "excludes" are set operations.

The constants that a slot is compared with cut its values into cells, within which no predicate can
tell two values apart. A predicate on one slot is then a set of cells.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any, assert_never

from rulegen.model.expressions import Constant
from rulegen.plan.cells import Cells, difference, intersection, runs_of, union
from rulegen.plan.predicates import (
    Blank,
    Junction,
    Match,
    Member,
    Predicate,
    SimplePredicate,
    SlotComparison,
    parts_of,
    simple_predicates,
)
from rulegen.plan.terms import Slot

MISSING: Cells = (0, 1)

Box = dict[int, Cells]  # for each axis that an `and` tests, the cells that all its parts allow


@dataclass(slots=True)
class Region:
    """Holds a predicate with the cells of one axis on which it is true."""

    predicate: Predicate
    axis: int
    cells: Cells


class Partition:
    """Cuts each slot's values into cells, along an axis whose number is the slot's index.

    Cell 0 is missing. With the slot's constants in order, cell 2k + 2 is the k-th of them and the
    odd cells are the values around them. `conjuncts` has the parts of each predicate's `and`.
    """

    def __init__(self, predicates: Iterable[Predicate]) -> None:
        conjuncts = list(map(parts_of, predicates))
        # Rules that repeat a condition share one object for it, which is quicker to tell by `id`.
        distinct = {id(part): part for parts in conjuncts for part in parts}
        self.slots: dict[int, Slot] = {}
        found: dict[int, dict[Any, Constant]] = defaultdict(dict)
        for simple in chain.from_iterable(map(simple_predicates, distinct.values())):
            self.slots[simple.slot.index] = simple.slot
            constants = found[simple.slot.index]
            if isinstance(simple, Member):
                constants.update((constant.value, constant) for constant in simple.values)
            elif isinstance(simple, SlotComparison) and (threshold := simple.threshold):
                constants[threshold.value] = threshold
        self._constants = {axis: [own[v] for v in sorted(own)] for axis, own in found.items()}
        self._cell_of = {
            axis: {constant.value: 2 * rank + 2 for rank, constant in enumerate(constants)}
            for axis, constants in self._constants.items()
        }
        self._opaque: dict[Predicate, int] = {}
        regions = {key: self._region(part) for key, part in distinct.items()}
        self.conjuncts = [[regions[id(part)] for part in parts] for parts in conjuncts]

    def everything(self, axis: int) -> Cells:
        """Give all the cells of an axis."""
        return (0, 2 * len(self._constants[axis]) + 2) if axis >= 0 else (1, 3)

    def beside(self, axis: int, edge: int, is_below: bool) -> Region | None:
        """Make the test for a number being below or above an edge, if a constant lies there."""
        if not 2 <= edge < self.everything(axis)[1]:
            return None
        operator = (("<", "<=") if is_below else (">=", ">"))[edge % 2]
        constant = self._constants[axis][edge // 2 - 1]
        return self._region(SlotComparison(operator, self.slots[axis], constant))

    def among(self, axis: int, cells: Cells) -> Region:
        """Make the test for a value being one of the constants within some cells."""
        ranks = (slice(max(start - 1, 0) // 2, (stop - 1) // 2) for start, stop in runs_of(cells))
        constants = chain.from_iterable(self._constants[axis][each] for each in ranks)
        return self._region(Member(self.slots[axis], tuple(constants)))

    def _region(self, predicate: Predicate) -> Region:
        """Find where a predicate is true. One on several slots gets a negative axis of its own."""
        return self._exact_region(predicate) or Region(
            predicate, self._opaque.setdefault(predicate, -1 - len(self._opaque)), (1, 2)
        )

    def _exact_region(self, predicate: Predicate) -> Region | None:
        """Find where a predicate on one slot is true, or give None if it reads several."""
        if not isinstance(predicate, Junction):
            cells = self._cells(predicate)
            return None if cells is None else Region(predicate, predicate.slot.index, cells)
        regions = [region for part in predicate.parts if (region := self._exact_region(part))]
        if len(regions) < len(predicate.parts) or len({region.axis for region in regions}) != 1:
            return None
        sets = [region.cells for region in regions]
        cells = reduce(intersection, sets) if predicate.operator == "and" else union(sets)
        return Region(predicate, regions[0].axis, cells)

    def _cells(self, predicate: SimplePredicate) -> Cells | None:
        cell_of = self._cell_of[predicate.slot.index]
        end = 2 * len(cell_of) + 2
        if isinstance(predicate, SlotComparison):
            if not (threshold := predicate.threshold):
                return None
            at, operator = cell_of[threshold.value], predicate.operator
            if operator == "!=":
                return 1, at, at + 1, end
            start, stop = (at, at + 1) if "=" in operator else (at + 1, at)
            return 1 if "<" in operator else start, end if ">" in operator else stop
        match predicate:
            case Blank(_, negated):
                return (1, end) if negated else MISSING
            case Member(_, values, negated):
                cells = union((cell_of[each.value], cell_of[each.value] + 1) for each in values)
                return difference((1, end), cells) if negated else cells
            case Match():
                return None
        assert_never(predicate)


def box_of(conjuncts: Iterable[Region]) -> Box:
    box: Box = {}
    for part in conjuncts:
        axis, cells = part.axis, part.cells
        box[axis] = intersection(box[axis], cells) if axis in box else cells
    return box


def exclusive_runs(predicates: Sequence[Predicate]) -> list[range]:
    """Group the positions of neighbouring predicates that have no cell of some axis in common."""
    runs: list[range] = []
    taken: dict[int, list[int]] = {}  # by the last run, on each axis that keeps its members apart
    for at, box in enumerate(map(box_of, Partition(predicates).conjuncts)):
        taken = {a: own for a, own in taken.items() if a in box and not intersection(own, box[a])}
        for axis, edges in taken.items():
            for edge in box[axis]:
                insort(edges, edge)
        runs.append(range(runs.pop().start if taken else at, at + 1))
        taken = taken or {axis: list(cells) for axis, cells in box.items()}
    return runs
