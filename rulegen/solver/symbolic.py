"""Represents values that depend on the case, and builds comparisons of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import isclose
from typing import NamedTuple

from rulegen.model.expressions import COMPARISONS, MIRRORED
from rulegen.model.types import NUMBER, Value, as_number
from rulegen.solver.circuit import FALSE, TRUE, Circuit, Derived, Lit, Variable

Option = float | str | Variable

_MOST_OPTIONS = 20  # With more, it takes too long to compare each with each of another value's.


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


class _OrderEncoding(NamedTuple):
    """This has a value's numbers in order. `within[k]` says that it is among the first k."""

    value: Symbolic  # It is held so that its `id` stays its own.
    numbers: list[float]
    within: list[Lit]
    variables: dict[Option, Lit]


def constant(value: Value) -> Symbolic:
    if value is None:
        return Symbolic({}, FALSE)
    return Symbolic({value if isinstance(value, str) else as_number(value): TRUE}, TRUE)


class SymbolicBuilder:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._differences: dict[tuple[Variable, Variable], DifferenceVariable] = {}
        self._orders: dict[tuple[int, bool], _OrderEncoding] = {}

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
        circuit, beats = self.circuit, "<" if function == "min" else ">"
        # The values may share options, so each option stands once, with whether any value has it.
        guards: dict[Option, list[Lit]] = defaultdict(list)
        for option, when in (each for value in values for each in value.options.items()):
            guards[option].append(when)
        numbers = sorted((o for o in guards if isinstance(o, float)), reverse=function == "max")
        firsts = self.first_true([circuit.any(guards.pop(number)) for number in numbers])
        best = self.select(zip(firsts, map(constant, numbers), strict=False))
        for variable, whens in guards.items():
            other = Symbolic({variable: TRUE}, TRUE)
            is_better = circuit.any([-best.present, self.compare(beats, other, best)])
            wins = circuit.all([circuit.any(whens), is_better])
            options = self.select([(-wins, best), (wins, other)]).options
            best = Symbolic(options, circuit.any([best.present, *whens]))
        present = circuit.all(value.present for value in values)
        return Symbolic(self.select([(present, best)]).options, present)

    def compare(self, operator: str, left: Symbolic, right: Symbolic, tolerance: float = 0) -> Lit:
        """Compare two values. With a tolerance, constants that are all but equal are equal."""
        circuit = self.circuit
        if operator == "!=":
            return circuit.all([left.present, right.present, -self.compare("=", left, right)])
        if operator == "=" and left.is_finite and right.is_finite:
            return self._share_an_option(left, right)
        if len(left.options) < len(right.options) > _MOST_OPTIONS:
            return self.compare(MIRRORED[operator], right, left, tolerance)
        return circuit.any(
            circuit.all([when, also, holds])
            for other, also in right.options.items()
            for when, holds in self._ways(operator, left, other, tolerance)
        )

    def same(self, left: Symbolic, right: Symbolic) -> Lit:
        """Return the literal that says the values are equal or are both missing."""
        if left == right:
            return TRUE
        both_missing = self.circuit.all([-left.present, -right.present])
        return self.circuit.any([both_missing, self.compare("=", left, right)])

    def surely_same(self, left: Symbolic, right: Symbolic) -> Lit:
        """Do as `same` does, but take any two options to differ if both values have many."""
        if min(len(left.options), len(right.options)) <= _MOST_OPTIONS or left == right:
            return self.same(left, right)
        both_missing = self.circuit.all([-left.present, -right.present])
        return self.circuit.any([both_missing, self._share_an_option(left, right)])

    def _share_an_option(self, left: Symbolic, right: Symbolic) -> Lit:
        shared = (option for option in right.options if option in left.options)
        return self.circuit.any(
            self.circuit.all([left.options[option], right.options[option]]) for option in shared
        )

    def _ways(
        self, operator: str, value: Symbolic, other: Option, tolerance: float
    ) -> Iterator[tuple[Lit, Lit]]:
        """Yield the guards of a value's options, each with how those compare with `other`."""

        def compared(option: Option) -> Lit:
            return self._compare(operator, _as_near(option, other, tolerance), other)

        options = value.options
        if len(options) > _MOST_OPTIONS and operator != "=" and isinstance(other, float):
            _, numbers, within, options = self._in_order(value, ">" in operator)
            yield within[bisect_left(numbers, True, key=lambda n: compared(n) == FALSE)], TRUE
        yield from ((when, compared(option)) for option, when in options.items())

    def _in_order(self, value: Symbolic, descending: bool) -> _OrderEncoding:
        if (key := (id(value), descending)) not in self._orders:
            rest = dict(value.options)
            numbers = sorted((o for o in rest if isinstance(o, float)), reverse=descending)
            within = [-none for none in self.none_before(list(map(rest.pop, numbers)))]
            self._orders[key] = _OrderEncoding(value, numbers, within, rest)
        return self._orders[key]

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
