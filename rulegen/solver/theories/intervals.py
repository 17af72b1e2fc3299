"""Uses interval arithmetic to prove that a box holds no case.

Rounding never swaps the order of two results, so the results at the corners bound all the others.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from functools import reduce

from rulegen.plan.terms import Apply, Chain, Term, slots_in
from rulegen.solver.circuit import (
    LARGEST,
    ONLY_BLANK,
    SMALLEST,
    TRUE,
    Box,
    Derived,
    Interval,
    Variable,
)
from rulegen.solver.symbolic import DifferenceVariable, Symbolic
from rulegen.solver.theories.arithmetic import (
    Calculated,
    SlotValues,
    decimal,
    on_paper,
    symbolic_value,
)
from rulegen.solver.theories.dates import DATE_BOUNDS
from rulegen.solver.theories.function_bounds import BOUNDS

# A function with no rule here may give any number, or a missing one.
_RULES: dict[str, Callable[..., Interval]] = {
    "abs": lambda x: Interval(max(x.low, -x.high, 0), max(-x.low, x.high), x.may_be_blank),
    "negate": lambda x: Interval(-x.high, -x.low, x.may_be_blank),
    "days": lambda later, earlier: combined(later, "-", earlier),
    "seconds": lambda later, earlier: combined(later, "-", earlier),
    **DATE_BOUNDS,
    **BOUNDS,
}


def infeasible_subset(box: Box) -> Box | None:
    """Return a part of the box that provably holds no case, or None if none is found."""
    bounds = IntervalEvaluator(box)
    for variable in (variable for variable in box if isinstance(variable, Derived)):
        low, high, may_be_blank = bounds.of(variable)
        if low > high and not may_be_blank:
            behind = IntervalEvaluator(box)
            behind.of(variable)
            return {used: within for used, within in box.items() if used in behind.known}
    return None


class IntervalEvaluator:
    def __init__(self, box: Box) -> None:
        self._box = box
        self.known: Box = {}

    def of(self, variable: Variable) -> Interval:
        # Operands go first, and without recursion, since a chain of `let`s may be thousands long.
        pending = [] if variable in self.known else [variable]
        while pending:
            if waiting := [v for v in _operands(pending[-1]) if v not in self.known]:
                pending += waiting
            else:
                self._bound(pending.pop())
        return self.known[variable]

    def _bound(self, variable: Variable) -> None:
        asked, reachable = self._box.get(variable, variable.domain), variable.domain
        if isinstance(variable, Calculated):
            reachable = self._term(variable.step.term, variable.operands)
        elif isinstance(variable, DifferenceVariable):
            reachable = _difference(self.known[variable.left], self.known[variable.right])
        self.known[variable] = Interval(
            max(asked.low, reachable.low),
            min(asked.high, reachable.high),
            asked.may_be_blank and reachable.may_be_blank,
        )

    def _term(self, term: Term, operands: SlotValues) -> Interval:
        if not isinstance(term, Chain | Apply):
            return self._value(symbolic_value(term, operands))
        intervals = (self._term(operand, operands) for operand in term.operands)
        if isinstance(term, Apply):
            rule = _RULES.get(term.function)
            return rule(*intervals) if rule else Interval(-LARGEST, LARGEST)
        first, *rest = intervals
        steps = zip(term.operators, rest, strict=True)
        return reduce(lambda result, step: combined(result, *step), steps, first)

    def _value(self, value: Symbolic) -> Interval:
        each = [
            self.known[option]
            if isinstance(option, Variable)
            else Interval(float(option), float(option), False)
            for option in value.options
        ]
        if list(value.options.values()) == [TRUE]:
            return each[0]
        lows, highs, _ = zip(ONLY_BLANK, *each, strict=True)
        return Interval(min(lows), max(highs), may_be_blank=value.present != TRUE)


def _operands(variable: Variable) -> list[Variable]:
    if isinstance(variable, Calculated):
        values = (variable.operands[slot] for slot in slots_in(variable.step.term))
        return [option for s in values for option in s.options if isinstance(option, Variable)]
    return [variable.left, variable.right] if isinstance(variable, DifferenceVariable) else []


def combined(left: Interval, sign: str, right: Interval) -> Interval:
    may_be_blank = left.may_be_blank or right.may_be_blank
    rights = [right]
    if sign == "/" and right.low <= 0 <= right.high:
        rights = [Interval(right.low, -SMALLEST), Interval(SMALLEST, right.high)]
        may_be_blank = True
    corners = [
        corner
        for side in rights
        if left.low <= left.high and side.low <= side.high
        for one in left[:2]
        for other in side[:2]
        for corner in _on_paper(one, sign, other)
    ]
    if not corners:
        return ONLY_BLANK
    may_be_blank |= any(map(math.isinf, corners))  # A result that overflows is missing.
    return Interval(max(min(corners), -LARGEST), min(max(corners), LARGEST), may_be_blank)


def _on_paper(left: float, sign: str, right: float) -> tuple[float, ...]:
    """Work in decimals, as comparisons do. A quotient that never ends is rounded both ways."""
    floats = floats_around(on_paper(left, sign, right))
    if sign != "/" or floats[0] == floats[1]:
        return floats
    return math.nextafter(floats[0], -math.inf), math.nextafter(floats[1], math.inf)


def floats_around(number: Decimal) -> tuple[float, float]:
    """Return the floats just below and above a number, which are the same if one is written so."""
    nearest = float(number)
    if math.isinf(nearest) or (written := decimal(nearest)) == number:
        return nearest, nearest
    other = math.nextafter(nearest, math.inf if written < number else -math.inf)
    return min(nearest, other), max(nearest, other)


def _difference(left: Interval, right: Interval) -> Interval:
    """Subtract intervals without overflow, since only a difference's sign is ever tested."""
    if left.low > left.high or right.low > right.high:
        return ONLY_BLANK
    low = min(*_on_paper(left.low, "-", right.high), LARGEST)
    high = max(*_on_paper(left.high, "-", right.low), -LARGEST)
    return Interval(low, high, left.may_be_blank or right.may_be_blank)
