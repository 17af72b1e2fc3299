"""Represents values that depend on the case, and builds comparisons of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from math import isclose
from typing import NamedTuple

from rulegen.model.expressions import COMPARISONS, MIRRORED
from rulegen.model.types import NUMBER, Value, as_number
from rulegen.solver.circuit import FALSE, TRUE, Circuit, Derived, Lit, Variable

Option = float | str | Variable


class Symbolic(NamedTuple):
    """A symbolic value maps each constant or variable that it can equal to a guard literal.

    At most one guard is true. If none is, the value is missing.
    """

    options: dict[Option, Lit]
    present: Lit

    @property
    def is_finite(self) -> bool:
        return not any(isinstance(option, Variable) for option in self.options)


@dataclass(frozen=True, eq=False, kw_only=True)
class DifferenceVariable(Derived):
    """Stands for `left - right`, whose sign says how those two variables compare."""

    left: Variable
    right: Variable


def constant(value: Value) -> Symbolic:
    if value is None:
        return Symbolic({}, FALSE)
    return Symbolic({value if isinstance(value, str) else as_number(value): TRUE}, TRUE)


class SymbolicBuilder:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._differences: dict[tuple[Variable, Variable], DifferenceVariable] = {}

    def of(self, variable: Variable) -> Symbolic:
        circuit = self.circuit
        words: dict[Option, Lit] = {
            word: circuit.compare("=", variable, at) for at, word in enumerate(variable.words)
        }
        return Symbolic(words or {variable: TRUE}, circuit.present(variable))

    def select(self, choices: Iterable[tuple[Lit, Symbolic]]) -> Symbolic:
        """Return the value whose literal is true. No two of the literals may be true at once."""
        circuit = self.circuit
        ways: dict[Option, list[Lit]] = defaultdict(list)
        present = []
        for chosen, value in choices:
            present.append(circuit.all([chosen, value.present]))
            for option, when in value.options.items():
                ways[option].append(circuit.all([chosen, when]))
        options = {option: circuit.any(whens) for option, whens in ways.items()}
        return Symbolic({o: w for o, w in options.items() if w != FALSE}, circuit.any(present))

    def none_before(self, tests: list[Lit]) -> list[Lit]:
        """Return literals, before each test and after the last, for "none is true so far"."""
        return list(accumulate(tests, lambda no, test: self.circuit.all([no, -test]), initial=TRUE))

    def first_true(self, tests: list[Lit]) -> list[Lit]:
        """Return a literal for each test being the first that is true, then one for none."""
        pairs = zip([*tests, TRUE], self.none_before(tests), strict=True)
        return [self.circuit.all(pair) for pair in pairs]

    def map_text(self, value: Symbolic, change: Callable[[str], str]) -> Symbolic:
        words = ((when, constant(change(str(word)))) for word, when in value.options.items())
        return Symbolic(self.select(words).options, value.present)

    def coalesce(self, values: list[Symbolic]) -> Symbolic:
        firsts = self.first_true([value.present for value in values])
        return self.select(zip(firsts, values, strict=False))

    def extreme(self, function: str, values: list[Symbolic]) -> Symbolic:
        """Return the least of the values if `function` is `min`, or else the greatest."""
        keeps, swaps = ("<=", ">") if function == "min" else (">=", "<")

        def better(old: Symbolic, new: Symbolic) -> Symbolic:
            kept, swapped = self.compare(keeps, old, new), self.compare(swaps, old, new)
            return self.select([(kept, old), (swapped, new)])

        return reduce(better, values)

    def compare(self, operator: str, left: Symbolic, right: Symbolic, tolerance: float = 0) -> Lit:
        """Compare two values. With a tolerance, constants that are all but equal are equal."""
        circuit = self.circuit
        if operator == "!=":
            return circuit.all([left.present, right.present, -self.compare("=", left, right)])
        if operator == "=" and left.is_finite and right.is_finite:
            shared = (option for option in right.options if option in left.options)
            return circuit.any(circuit.all([left.options[o], right.options[o]]) for o in shared)
        return circuit.any(
            circuit.all(
                [when, also, self._compare(operator, _as_near(one, other, tolerance), other)]
            )
            for one, when in left.options.items()
            for other, also in right.options.items()
        )

    def same(self, left: Symbolic, right: Symbolic) -> Lit:
        """Return the literal that says the values are equal or are both missing."""
        if left == right:
            return TRUE
        both_missing = self.circuit.all([-left.present, -right.present])
        return self.circuit.any([both_missing, self.compare("=", left, right)])

    def _compare(self, operator: str, left: Option, right: Option) -> Lit:
        if not isinstance(left, Variable):
            if isinstance(right, Variable):
                return self._compare(MIRRORED[operator], right, left)
            return TRUE if COMPARISONS[operator](left, right) else FALSE
        if not isinstance(right, Variable):
            return self.circuit.compare(operator, left, float(right))
        if left is right:
            return self.circuit.present(left) if "=" in operator else FALSE
        if (right, left) in self._differences:
            return self._compare(MIRRORED[operator], right, left)
        return self.circuit.compare(operator, self._difference(left, right), 0.0)

    def _difference(self, left: Variable, right: Variable) -> DifferenceVariable:
        if (left, right) not in self._differences:
            circuit = self.circuit
            difference = DifferenceVariable("difference", NUMBER, left=left, right=right)
            self._differences[left, right] = difference
            both = circuit.all([circuit.present(left), circuit.present(right)])
            own = circuit.present(difference)
            necessary, sufficient = circuit.any([-own, both]), circuit.any([own, -both])
            circuit.axioms[difference] = circuit.all([necessary, sufficient])
        return self._differences[left, right]


def _as_near(option: Option, other: Option, tolerance: float) -> Option:
    if tolerance and isinstance(option, float) and isinstance(other, float):
        return other if isclose(option, other, rel_tol=1e-14, abs_tol=tolerance) else option
    return option
