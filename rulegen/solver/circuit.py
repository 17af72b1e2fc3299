"""Holds conditions as an and-inverter graph over atoms `variable <= bound`.

Equal gates are stored once, so what two rule files have in common gets the same literal.
"""

import math
import sys
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rulegen.model.types import Type

Lit = int  # A literal is a node's number, or the negative of that for "not".
TRUE, FALSE = 1, -1
LARGEST, SMALLEST = sys.float_info.max, math.ulp(0)  # of the floats above 0


class Interval(NamedTuple):
    """An interval holds the numbers from `low` to `high`, if any, and perhaps a blank."""

    low: float
    high: float
    may_be_blank: bool = True


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable is a number from `low` to `high`, or is missing, which is above every bound.

    Dates and booleans are whole numbers, and so is text, as a position in `words`.
    """

    name: str
    type: Type
    low: float = -LARGEST
    high: float = LARGEST
    is_whole: bool = False
    words: tuple[str, ...] = field(default=(), repr=False)
    spares: tuple[str, ...] = field(default=(), repr=False)  # the words that stand for other text

    @property
    def domain(self) -> Interval:
        return Interval(self.low, self.high)

    def before(self, number: float) -> float:
        """Return the next value below `number`, as `after` returns the next above."""
        below = math.nextafter(number, -math.inf)
        return below // 1 if self.is_whole and math.isfinite(below) else below

    def after(self, number: float) -> float:
        return 0.0 - self.before(-number)


class Derived(Variable):
    """A derived variable follows from others by arithmetic, which the circuit does not model."""


class Bound(NamedTuple):
    """A bound is the atom `variable <= most`."""

    variable: Variable
    most: float


Box = dict[Variable, Interval]
ONLY_BLANK = Interval(math.inf, -math.inf)


class Circuit:
    def __init__(self) -> None:
        self.nodes: dict[int, Bound | tuple[Lit, ...]] = {TRUE: ()}
        self.axioms: dict[Variable, Lit] = {}  # These say when a variable may be missing.
        self._numbers: dict[Hashable, int] = {}
        self._inexact: set[int] = set()

    def all(self, literals: Iterable[Lit]) -> Lit:
        parts = dict.fromkeys(literals)
        parts.pop(TRUE, None)
        if FALSE in parts or any(-part in parts for part in parts):
            return FALSE
        if len(parts) <= 1:
            return next(iter(parts), TRUE)
        key = frozenset(parts)
        return self._numbers.get(key) or self._add(key, tuple(parts), self.is_exact(*parts))

    def any(self, literals: Iterable[Lit]) -> Lit:
        return -self.all(-literal for literal in literals)

    def at_most(self, variable: Variable, number: float) -> Lit:
        if number < variable.low:
            return FALSE
        most = min(number, variable.high)
        bound = Bound(variable, float(math.floor(most)) if variable.is_whole else most)
        is_exact = not isinstance(variable, Derived)
        return self._numbers.get(bound) or self._add(bound, bound, is_exact)

    def present(self, variable: Variable) -> Lit:
        return self.at_most(variable, variable.high)

    def compare(self, operator: str, variable: Variable, number: float) -> Lit:
        if operator == "!=":
            return self.all([self.present(variable), -self.compare("=", variable, number)])
        if operator in ("<", "<="):
            return self.at_most(variable, number if operator == "<=" else variable.before(number))
        most = self.at_most(variable, number if operator == "=" else variable.high)
        return self.all([most, -self.compare("<=" if operator == ">" else "<", variable, number)])

    def is_exact(self, *literals: Lit) -> bool:
        """Say whether the literals involve no arithmetic, so that every model is a real case."""
        return not self._inexact or self._inexact.isdisjoint(map(abs, literals))

    def implicant(self, literals: Iterable[Lit], holds: Callable[[Lit], bool]) -> Box:
        """Widen a model of `literals`, given by `holds`, to a box in which they all stay true."""
        box: Box = {}
        pending = list(literals)
        seen = set(pending)
        while pending:
            literal = pending.pop()
            node = self.nodes[abs(literal)]
            if isinstance(node, Bound):
                variable, most = node
                low, high, may_be_blank = box.get(variable) or variable.domain
                if literal > 0:
                    box[variable] = Interval(low, min(high, most), False)
                else:
                    box[variable] = Interval(max(low, variable.after(most)), high, may_be_blank)
                continue
            for cause in node if literal > 0 else self._controlling_input(node, holds, seen):
                if cause not in seen:
                    seen.add(cause)
                    pending.append(cause)
        return box

    def _controlling_input(
        self, parts: tuple[Lit, ...], holds: Callable[[Lit], bool], seen: set[Lit]
    ) -> list[Lit]:
        """Pick one false input that explains a false gate, unless one is in `seen` already."""
        false = []
        for part in parts:
            if -part in seen:
                return []
            if not holds(part):
                if self.is_exact(part):
                    return [-part]
                false.append(-part)
        return false[:1]

    def _add(self, key: Hashable, node: Bound | tuple[Lit, ...], is_exact: bool) -> Lit:
        number = self._numbers[key] = len(self.nodes) + 1
        self.nodes[number] = node
        if not is_exact:
            self._inexact.add(number)
        return number
