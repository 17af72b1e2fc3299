"""Writes results as linear sums, and finds what each result depends on."""

from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from math import gcd
from typing import NamedTuple

from rulegen.model.expressions import Constant
from rulegen.plan.terms import Apply, Slot, Term, slots_in
from rulegen.solver.bounding.guards import Guards, OutOfWork
from rulegen.solver.circuit import FALSE, TRUE, Lit, Variable
from rulegen.solver.symbolic import DifferenceVariable, Option
from rulegen.solver.theories.arithmetic import (
    Calculated,
    SlotValues,
    Total,
    decimal,
    symbolic_value,
)

# Each term is a coefficient times a variable, or times 1, and counts only where its guard is true.
LinearSum = dict[tuple[Lit, Variable | None], Decimal]
CONSTANT = (TRUE, None)

_ONE = Decimal(1)
_MOST_DEPTH = 12  # Ranges are found by recursion, which Python limits.
_MOST_PRODUCTS = 500


class Dependencies(NamedTuple):
    """These are the variables and guards behind a variable, through `depth` calculations."""

    variables: frozenset[Variable]
    guards: tuple[Lit, ...]
    depth: int


def collected(terms: Iterable[tuple[tuple[Lit, Variable | None], Decimal]]) -> LinearSum:
    """Add like terms together, and drop those that come to nothing."""
    total: LinearSum = {}
    for key, coefficient in terms:
        if key[0] != FALSE:
            total[key] = total[key] + coefficient if key in total else coefficient
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def minus(left: LinearSum, right: LinearSum) -> LinearSum:
    return collected([*left.items(), *((key, -each) for key, each in right.items())])


def alone(variable: Variable) -> LinearSum:
    return {(TRUE, variable): _ONE}


def sum_of(options: Iterable[tuple[Option, Lit]]) -> LinearSum:
    """Return the sum of the options whose guards are true."""
    return collected(
        ((guard, option), _ONE)
        if isinstance(option, Variable)
        else ((guard, None), decimal(float(option)))
        for option, guard in options
    )


class Linearizer:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._sums: dict[Variable, LinearSum | None] = {}
        self._units: dict[Variable, Decimal] = {}
        self._dependencies: dict[Variable, Dependencies] = {}

    def expansion(self, variable: Variable) -> LinearSum | None:
        """Return a derived variable as a sum of its operands, or None if it is not linear."""
        if variable not in self._sums:
            self._sums[variable] = self._expansion(variable)
        return self._sums[variable]

    def unit(self, variable: Variable) -> Decimal:
        """Return what every value of a sum of constants is a multiple of, or 0 for any other."""
        if variable not in self._units:
            terms = self.expansion(variable) or {}
            sizes = [] if any(each for _, each in terms) else terms.values()
            places = min((int(size.as_tuple().exponent) for size in sizes), default=0)
            whole = gcd(*(int(size.scaleb(-places)) for size in sizes))
            self._units[variable] = Decimal(whole).scaleb(places)
        return self._units[variable]

    def times(self, left: LinearSum, right: LinearSum) -> LinearSum:
        """Multiply two sums, of which at most one has any variable."""
        both = self._guards.circuit.all
        return collected(
            ((both([guard, also]), variable or other), coefficient * factor)
            for (guard, variable), coefficient in left.items()
            for (also, other), factor in right.items()
        )

    def behind(self, variable: Variable, depth: int = 0) -> Dependencies:
        if variable not in self._dependencies:
            if depth > _MOST_DEPTH:
                raise OutOfWork
            operands, guards = _sources(variable)
            operands += (read for guard in guards for read in self._guards.cuts(guard))
            found = [self.behind(operand, depth + 1) for operand in dict.fromkeys(operands)]
            self._dependencies[variable] = Dependencies(
                frozenset([variable]).union(*(each.variables for each in found)),
                tuple(dict.fromkeys([*guards, *(g for each in found for g in each.guards)])),
                max((each.depth + 1 for each in found), default=0),
            )
        if self._dependencies[variable].depth > _MOST_DEPTH:
            raise OutOfWork
        return self._dependencies[variable]

    def _expansion(self, variable: Variable) -> LinearSum | None:
        if isinstance(variable, Total):
            terms = sum_of(variable.addends)
        elif isinstance(variable, DifferenceVariable):
            return minus(alone(variable.left), alone(variable.right))
        elif (
            not isinstance(variable, Calculated)
            or (found := self._term(variable.step.term, variable.operands)) is None
        ):
            return None
        else:
            terms = found
        # In floats, `x + 1 - x` is not always 1.
        return terms if set(_sources(variable)[0]) <= {each for _, each in terms} else None

    def _term(self, term: Term, known: SlotValues) -> LinearSum | None:
        if isinstance(term, Slot | Constant):
            return sum_of(symbolic_value(term, known).options.items())
        if isinstance(term, Apply) and term.function not in ("negate", "days", "seconds"):
            return None
        found = (self._term(operand, known) for operand in term.operands)
        parts = [part for part in found if part is not None]
        if len(parts) < len(term.operands):
            return None
        if isinstance(term, Apply):
            return minus({}, *parts) if term.function == "negate" else minus(*parts)
        steps = zip(term.operators, parts[1:], strict=True)
        first: LinearSum | None = parts[0]
        return reduce(lambda left, step: self._combined(left, *step), steps, first)

    def _combined(
        self, left: LinearSum | None, operator: str, right: LinearSum
    ) -> LinearSum | None:
        if left is None:
            return None
        if operator in "+-":
            return minus(left, right if operator == "-" else minus({}, right))
        if operator == "/":
            inverse = 1 / right[CONSTANT] if list(right) == [CONSTANT] else None
            is_exact = inverse is not None and decimal(float(inverse)) == inverse
            return self.times(left, {CONSTANT: inverse}) if inverse and is_exact else None
        is_product = all(any(variable for _, variable in side) for side in (left, right))
        return (
            None
            if is_product or len(left) * len(right) > _MOST_PRODUCTS
            else self.times(left, right)
        )


def _sources(variable: Variable) -> tuple[list[Variable], list[Lit]]:
    """Return the variables that a variable is worked out from, and the guards that pick them."""
    if isinstance(variable, DifferenceVariable):
        return [variable.left, variable.right], []
    options: list[tuple[Option, Lit]] = []
    guards: list[Lit] = []
    if isinstance(variable, Total):
        options, guards = list(variable.addends), list(variable.gaps)
    elif isinstance(variable, Calculated):
        slots = slots_in(variable.step.term)
        options = [option for slot in slots for option in variable.operands[slot].options.items()]
    guards += (guard for _, guard in options if guard != TRUE)
    return [option for option, _ in options if isinstance(option, Variable)], guards
