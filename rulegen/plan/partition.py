"""Represents predicates as sets, so that "implies" and "excludes" are bit operations.

The constants that a slot is compared with cut its values into cells, within which no predicate can
tell two values apart. A predicate on one slot is then a set of cells, held as the bits of an int.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import and_, or_
from typing import Any, NamedTuple, assert_never

from rulegen.model.expressions import Constant
from rulegen.plan.predicates import (
    Blank,
    Junction,
    Match,
    Member,
    Predicate,
    SlotComparison,
    parts_of,
    simple_predicates,
)
from rulegen.plan.terms import Slot

MISSING = 1


class Region(NamedTuple):
    """Holds the cells of one axis on which a predicate is true."""

    axis: int
    cells: int


class Partition:
    """Cuts each slot's values into cells, along an axis whose number is the slot's index.

    Bit 0 is missing. With the slot's constants in order, bit 2k + 2 is the k-th of them and the
    odd bits are the values around them.
    """

    def __init__(self, predicates: Iterable[Predicate]) -> None:
        found: dict[Slot, set[Any]] = defaultdict(set)
        for simple in chain.from_iterable(map(simple_predicates, predicates)):
            values = found[simple.slot]
            if isinstance(simple, Member):
                values.update(constant.value for constant in simple.values)
            elif isinstance(simple, SlotComparison) and (threshold := simple.threshold):
                values.add(threshold.value)
        self.slots = {slot.index: slot for slot in found}
        self.constants = {slot.index: sorted(values) for slot, values in found.items()}
        self._bits = {
            axis: {value: 2 * rank + 2 for rank, value in enumerate(values)}
            for axis, values in self.constants.items()
        }
        self._opaque: dict[Predicate, int] = {}

    def everything(self, axis: int) -> int:
        """Give all the cells of an axis."""
        return (1 << 2 * len(self.constants[axis]) + 2) - 1 if axis >= 0 else 0b110

    def region(self, predicate: Predicate) -> Region:
        """Find where a predicate is true. One on several slots gets a negative axis of its own."""
        exact = self.exact_region(predicate)
        return exact or Region(self._opaque.setdefault(predicate, -1 - len(self._opaque)), 0b010)

    def box(self, predicate: Predicate) -> dict[int, int]:
        """Give, for each axis that an `and` tests, the cells that all its parts allow."""
        box: dict[int, int] = {}
        for axis, cells in map(self.region, parts_of(predicate)):
            box[axis] = box.get(axis, cells) & cells
        return box

    def exact_region(self, predicate: Predicate) -> Region | None:
        """Find where a predicate on one slot is true, or give None if it reads several."""
        if isinstance(predicate, Junction):
            regions = [region for part in predicate.parts if (region := self.exact_region(part))]
            if len(regions) < len(predicate.parts) or len({axis for axis, _ in regions}) != 1:
                return None
            combine = and_ if predicate.operator == "and" else or_
            return Region(regions[0].axis, reduce(combine, (cells for _, cells in regions)))
        axis = predicate.slot.index
        present, bits = self.everything(axis) - MISSING, self._bits[axis]
        match predicate:
            case Blank(_, negated):
                return Region(axis, present if negated else MISSING)
            case Member(_, values, negated):
                cells = reduce(or_, (1 << bits[constant.value] for constant in values), 0)
                return Region(axis, present - cells if negated else cells)
            case SlotComparison(operator, threshold=Constant(value)):
                at = 1 << bits[value]
                below, above = at - 1 - MISSING, present & -(at << 1)
                signs = {"<": below, "=": at, ">": above}
                cells = below | above if operator == "!=" else sum(signs[s] for s in operator)
                return Region(axis, cells)
            case SlotComparison() | Match():
                return None
        assert_never(predicate)


def exclusive_runs(predicates: Sequence[Predicate]) -> list[range]:
    """Group the positions of neighbouring predicates that have no cell of some axis in common."""
    runs: list[range] = []
    taken: dict[int, int] = {}  # by the last run, on each axis that keeps its predicates apart
    for at, box in enumerate(map(Partition(predicates).box, predicates)):
        taken = {a: taken[a] | box[a] for a in box.keys() & taken.keys() if not taken[a] & box[a]}
        runs.append(range(runs.pop().start if taken else at, at + 1))
        taken = taken or box
    return runs
