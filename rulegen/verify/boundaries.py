"""Makes the cases on which two implementations are most likely to disagree."""

from collections.abc import Iterator
from datetime import date
from math import ceil

from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.types import Value, as_number
from rulegen.solver.circuit import Bound, Derived, Lit, Variable
from rulegen.solver.domains import other_words
from rulegen.solver.reachability import Reachability, RuleRef
from rulegen.solver.readable_values import near_limits, ordinary_value, value_of
from rulegen.solver.solver import Assignment
from rulegen.solver.theories.dates import per_day
from rulegen.support.rounding import without_rounding_error

# The floats next to 0 are so small that some databases refuse them, so this one stands in.
_BESIDE_ZERO = 1e-12
_CLOSE = 1e-9
_MOST_DERIVED_BOUNDARIES = 100
_CALENDAR_STEPS = (1 / 24, 1, 3, 31, 366)  # in days


def boundary_cases(book: RuleBook) -> list[dict[str, Value]]:
    """Return a witness of each rule, varied by boundary, blank, unlisted value and letter case."""
    ordinary = {input.name: ordinary_value(input) for input in book.inputs}
    changes = [{}, dict.fromkeys(ordinary), *({name: None} for name in ordinary)]
    changes += [{input.name: value} for input in book.inputs for value in input.type.outcomes]
    changes += [{i.name: code} for i in book.inputs for code in _missing_codes(i)]
    changes += [{input.name: value} for input in book.inputs for value in near_limits(input)]
    filled = (ordinary | case for case in (*changes, *_Boundaries(book).cases()))
    return list({tuple(case.values()): case for case in filled}.values())


class _Boundaries:
    def __init__(self, book: RuleBook) -> None:
        self._book = book
        self._reach = Reachability(book)
        self._circuit = self._reach.solver.circuit
        self._derived_done: set[Bound] = set()
        self._rules_of_earlier_decisions: set[int] = set()

    def cases(self) -> Iterator[Assignment]:
        for decision in self._book.decisions:
            rules = self._reach.rule_refs(decision)
            for rule in rules:
                yield from self._around(rule)
            self._rules_of_earlier_decisions.update(abs(self._reach.fires(r)) for r in rules)

    def _around(self, rule: RuleRef) -> Iterator[Assignment]:
        reach = self._reach
        has_outcome = reach.encoding.outcome(rule.decision.name).present
        base = reach.witness_with_outcome(rule, minimal=False).case
        base = base or reach.witness(rule, minimal=False).case or {}
        yield base
        bounds = self._bounds(reach.matches(rule))
        names = [bound.variable.name for bound in bounds if not isinstance(bound.variable, Derived)]
        if not self._circuit.is_exact(reach.fires(rule), has_outcome):
            names += base
        for name in dict.fromkeys(names):
            yield base | {name: None}
            yield from (base | {name: word} for word in self._words(name, base.get(name)))
        for bound in bounds:
            if bound.most == bound.variable.high:
                continue
            if isinstance(bound.variable, Derived):
                yield from self._near_derived(rule, bound)
            else:
                yield from self._near_input(rule, bound, base)

    def _bounds(self, literal: Lit) -> list[Bound]:
        found, pending, seen = [], [abs(literal)], {abs(literal)}
        while pending:
            number = pending.pop()
            node = self._circuit.nodes[number]
            if isinstance(node, Bound):
                found.append(node)
            elif number not in self._rules_of_earlier_decisions:
                parts = [part for part in map(abs, node) if part not in seen]
                seen.update(parts)
                pending += parts
        return found

    def _words(self, name: str, value: Value) -> list[str]:
        input = self._book.definition(name)
        if not isinstance(input, Input) or not isinstance(value, str):
            return []
        return [value.upper(), value.lower(), next(other_words([*input.type.values, value]))]

    def _near_input(self, rule: RuleRef, bound: Bound, base: Assignment) -> Iterator[Assignment]:
        variable, most = bound
        if not self._reach.is_large and variable.type.is_numeric:
            # An earlier rule may take the base case once it is moved to the boundary.
            beside = self._between(variable, most, variable.after(most))
            base = self._reach.witness(rule, beside, minimal=False).case or base
        for number in _neighbours(bound):
            yield base | {variable.name: value_of(variable, number)}

    def _near_derived(self, rule: RuleRef, bound: Bound) -> Iterator[Assignment]:
        if bound in self._derived_done or len(self._derived_done) == _MOST_DERIVED_BOUNDARIES:
            return
        self._derived_done.add(bound)
        variable, reach = bound.variable, self._reach
        at = without_rounding_error(bound.most)  # as it is written
        close = 1 if variable.is_whole else max(abs(at), 1) * _CLOSE
        sides = [(at, at), (at - close, at - close / 10), (at + close / 10, at + close)]
        for low, high in sides:
            there = self._between(variable, low, high)
            answer = reach.witness(rule, there)
            if answer.case is None and answer.is_decided:
                answer = reach.solver.find([reach.reaches(rule), there], lambda _: True)
            if answer.case:
                yield answer.case
                yield from self._calendar_edges(rule, answer.case)

    def _calendar_edges(self, rule: RuleRef, case: Assignment) -> Iterator[Assignment]:
        """Move each date to both sides of a point where other rules fire, such as a birthday."""
        for variable in self._reach.solver.variables.values():
            if isinstance(value := case.get(variable.name), date):
                yield from self._edges(rule, case, variable, int(as_number(value)))

    def _edges(
        self, rule: RuleRef, case: Assignment, variable: Variable, start: int
    ) -> Iterator[Assignment]:
        def at(number: int) -> Assignment:
            return case | {variable.name: value_of(variable, number)}

        def fired(number: int) -> list[str]:
            return self._reach.lowered.runner.fired(at(number), rule.decision.name)

        here, day = fired(start), per_day(variable.type)
        for sign in (-1, 1):
            tried = (start + sign * ceil(days * day) for days in _CALENDAR_STEPS)
            within = (number for number in tried if variable.low <= number <= variable.high)
            near, far = start, next((number for number in within if fired(number) != here), start)
            while abs(far - near) > 1:
                middle = (near + far) // 2
                near, far = (middle, far) if fired(middle) == here else (near, middle)
            yield from (at(near), at(far))

    def _between(self, variable: Variable, low: float, high: float) -> Lit:
        compare = self._circuit.compare
        return self._circuit.all([compare(">=", variable, low), compare("<=", variable, high)])


def _threshold(bound: Bound) -> float:
    """Recover the number as written, since `x < 30` is held as "at most the float before 30"."""
    return min(bound.most, bound.variable.after(bound.most), key=lambda number: len(repr(number)))


def _neighbours(bound: Bound) -> list[float]:
    variable, at = bound.variable, _threshold(bound)
    if variable.is_whole:
        steps = (-1, 0, 1, 2) if variable.type.is_numeric else (0, 1)
        near = [bound.most + step for step in steps]
    elif at:
        near = [variable.before(at), at, variable.after(at)]
    else:
        near = [-_BESIDE_ZERO, 0.0, _BESIDE_ZERO]
    return [number for number in near if variable.low <= number <= variable.high]


def _missing_codes(input: Input) -> tuple[Value, ...]:
    return input.missing if input.type.is_textual else input.reading.blank_values
