"""Turns predicates into the inputs and gates of a Boolean circuit. A shared part is one wire."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from typing import Any

import numpy as np

from rulegen.model.expressions import Constant
from rulegen.plan.predicates import (
    Blank,
    Junction,
    Match,
    Member,
    Predicate,
    SimplePredicate,
    SlotComparison,
)
from rulegen.plan.terms import Slot
from rulegen.targets.numpy.constants import number_of, upper_bound

FALSE, TRUE = 0, 1  # the first two wires

# Costs are in comparisons of a column with a constant.
SLOW_TEST_COST = 12
_GATE_COST = 1 / 6
_FEW_VALUES = 8  # up to which a list is quicker as so many tests for equality


def is_quick(test: SimplePredicate) -> bool:
    """Tell whether a test is made of comparisons with constants, which are by far the quickest."""
    if isinstance(test, SlotComparison):
        return test.threshold is not None
    return len(test.values) <= _FEW_VALUES if isinstance(test, Member) else isinstance(test, Blank)


class Netlist:
    """Collects a circuit's inputs and gates, and numbers their wires in the order they are made."""

    def __init__(self) -> None:
        self.depths = [0, 0]  # of each wire, in gates from an input
        self.comparisons: dict[tuple[Slot, np.ufunc], dict[Any, int]] = defaultdict(dict)
        self.blanks: dict[Slot, int] = {}
        self.others: dict[SlotComparison | Member | Match, int] = {}
        self.gates: dict[tuple[np.ufunc, int, int], int] = {}
        # Keeping each predicate keeps its `id` from being used again.
        self._made: dict[int, tuple[int, Predicate]] = {}

    @property
    def cost(self) -> float:
        inputs = len(self.depths) - len(self.gates) - len(self.others)
        return inputs + len(self.gates) * _GATE_COST + len(self.others) * SLOW_TEST_COST

    def wire(self, predicate: Predicate) -> int:
        """Give the wire that is set where a predicate is true."""
        if (made := self._made.get(id(predicate))) is None:
            made = self._made[id(predicate)] = self._make(predicate), predicate
        return made[0]

    def all_of(self, wires: Iterable[int]) -> int:
        return reduce(partial(self._gate, np.bitwise_and), wires, TRUE)

    def any_of(self, wires: Iterable[int]) -> int:
        return reduce(partial(self._gate, np.bitwise_or), dict.fromkeys(wires), FALSE)

    def at_most(self, slot: Slot, bound: float) -> int:
        return self._input(self.comparisons[slot, np.less_equal], bound)

    def blank(self, slot: Slot) -> int:
        return self._input(self.blanks, slot)

    def fails(self, slot: Slot, wire: int) -> int:
        """Give the wire for a test of a slot being false, which of a blank it is not."""
        return self._gate(np.bitwise_xor, self._negation(self.blank(slot)), wire)

    def _negation(self, wire: int) -> int:
        return self._gate(np.bitwise_xor, TRUE, wire)

    def _make(self, predicate: Predicate) -> int:
        match predicate:
            case Junction(operator, parts):
                return (self.all_of if operator == "and" else self.any_of)(map(self.wire, parts))
            case Blank(slot, negated):
                return self._negation(self.blank(slot)) if negated else self.blank(slot)
            case SlotComparison(operator, slot, threshold=Constant() as threshold):
                compare = np.equal if operator in ("=", "!=") else np.less_equal
                wire = self._input(
                    self.comparisons[slot, compare], upper_bound(operator, threshold)
                )
                negated = operator in ("!=", ">", ">=")
            case SlotComparison():
                return self._input(self.others, predicate)
            case Member(slot, values, negated) if is_quick(predicate):
                keys = (c.value if isinstance(c.value, str) else number_of(c) for c in values)
                wire = self.any_of(self._input(self.comparisons[slot, np.equal], k) for k in keys)
            case Member(slot, values, negated):
                wire = self._input(self.others, Member(slot, values))
            case Match(function, slot, part, negated):
                wire = self._input(self.others, Match(function, slot, part))
        return self.fails(slot, wire) if negated else wire

    def _input(self, wires: dict[Any, int], key: object) -> int:
        if (wire := wires.setdefault(key, len(self.depths))) == len(self.depths):
            self.depths.append(0)
        return wire

    def _gate(self, operation: np.ufunc, left: int, right: int) -> int:
        if left == (TRUE if operation is np.bitwise_and else FALSE):
            return right
        depths = self.depths
        if (wire := self.gates.setdefault((operation, left, right), len(depths))) == len(depths):
            depths.append(max(depths[left], depths[right]) + 1)
        return wire
