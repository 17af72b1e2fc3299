"""Bounds the change in a calculation's result from the changes in its operands."""

from collections.abc import Callable
from typing import NamedTuple

from rulegen.model.expressions import Constant
from rulegen.plan.terms import Apply, Atom, Chain, Slot, Term
from rulegen.solver.circuit import LARGEST, Interval
from rulegen.solver.theories.intervals import combined

_ANY = Interval(-LARGEST, LARGEST, False)
_ZERO = Interval(0.0, 0.0, False)
# These never fall as their first operand rises, while any others stay the same.
_RISING = (
    "round_down",
    "round_nearest",
    "sqrt",
    "exp",
    "ln",
    "ratio_power",
    "year",
    "day_of",
    "add_days",
    "add_seconds",
    "quotient",
)
# On paper, the second operand of these has no effect: it allows for rounding error.
_WITH_TOLERANCE = ("round_down", "round_nearest")


class BoundedChange(NamedTuple):
    """Bounds a value before and after, and how much higher it is after."""

    old: Interval
    new: Interval
    rise: Interval


class ChangeEvaluator(NamedTuple):
    """Compares two versions of a term, given how to bound each and the rise in an atom."""

    old_value: Callable[[Term], Interval]
    new_value: Callable[[Term], Interval]
    atom_rise: Callable[[Atom, Atom], Interval]

    def change(self, old: Term, new: Term) -> BoundedChange:
        return BoundedChange(self.old_value(old), self.new_value(new), self.rise(old, new))

    def rise(self, old: Term, new: Term) -> Interval:
        match old, new:
            case (Slot() | Constant()) as before, (Slot() | Constant()) as after:
                return self.atom_rise(before, after)
            case Chain(olds, operators), Chain(news, others) if operators == others:
                result, *rest = map(self.change, olds, news)
                for operator, operand in zip(operators, rest, strict=True):
                    result = _combined(result, operator, operand)
                return result.rise
            case Apply(name, olds), Apply(other, news) if (name, len(olds)) == (other, len(news)):
                pairs = list(zip(olds, news, strict=True))
                if name in _WITH_TOLERANCE:
                    del pairs[1]
                return _applied(name, [self.change(*pair) for pair in pairs])
        return _ANY


def _combined(left: BoundedChange, operator: str, right: BoundedChange) -> BoundedChange:
    if operator in "+-":
        rise = combined(left.rise, operator, right.rise)
    elif operator == "*":
        rise = combined(
            combined(left.rise, "*", right.new), "+", combined(left.old, "*", right.rise)
        )
    else:
        loss = combined(
            combined(combined(left.old, "*", right.rise), "/", right.old), "/", right.new
        )
        rise = combined(combined(left.rise, "/", right.new), "-", loss)
    old, new = combined(left.old, operator, right.old), combined(left.new, operator, right.new)
    return BoundedChange(old, new, rise)


def _applied(function: str, operands: list[BoundedChange]) -> Interval:
    moved = [at for at, operand in enumerate(operands) if operand.rise[:2] != (0, 0)]
    if not moved:
        return _ZERO
    if function in ("days", "seconds"):
        return combined(operands[0].rise, "-", operands[1].rise)
    first, rise = operands[0], operands[moved[0]].rise
    least, most = min(first.old.low, first.new.low), max(first.old.high, first.new.high)
    if function == "power" and moved == [0] and least >= 0:
        slope = _sign(operands[1].old)
    elif function == "power" and moved == [1] and least > 0:
        slope = _sign(Interval(least - 1, most - 1))
    elif moved != [0]:
        return _ANY
    elif function == "abs":
        slope = _sign(Interval(least, most))
    else:
        slope = 1 if function in _RISING else -1 if function == "negate" else 0
    direction = slope * _sign(rise)
    return Interval(0.0 if direction > 0 else -LARGEST, 0.0 if direction < 0 else LARGEST, False)


def _sign(within: Interval) -> int:
    """Return 1 if no number is negative, -1 if none is positive, and otherwise 0."""
    return 1 if within.low >= 0 else -1 if within.high <= 0 else 0
