"""Runs a decision again and again, on cases of which only a few inputs change each time."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices
from rulegen.model.expressions import Compare, Expression, Name, number, terms
from rulegen.model.statements import Decision, Input, Let
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.plan.steps import Plan
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.decided import Decided
from rulegen.targets.numpy.evaluate import Evaluation, evaluate

Bits = NDArray[np.uint8]  # a bit for each case
_Item = TypeVar("_Item")

_REMEMBERED = 4  # The cache has room for so many results for each test.


class Change(NamedTuple):
    """Holds what the same rows get `before` and `after`. No other row gets anything new."""

    before: Decided
    after: Decided


def runner_for(
    book: RuleBook, name: str, cases: LabelledCases, parameters: Mapping[str, float]
) -> "PlanRunner | FirstMatchRunner":
    """Start to run a decision. The `parameters` are inputs that have one value for all cases."""
    decision = book.decision_named(name).outputs[0]
    is_lookup = decision.stops_at_first and decision.has_fixed_outcomes
    return (FirstMatchRunner if is_lookup else PlanRunner)(book, decision, cases, parameters)


def run_with(plan: Plan, cases: LabelledCases, parameters: Mapping[str, float]) -> Evaluation:
    names = (input.name for input in plan.inputs if input.name in parameters)
    columns = {name: np.full(len(cases), parameters[name]) for name in names}
    return evaluate(plan, {**cases.inputs, **columns}, len(cases))


class PlanRunner:
    """Runs the whole plan after each change, which suits any decision."""

    def __init__(
        self,
        book: RuleBook,
        decision: Decision,
        cases: LabelledCases,
        parameters: Mapping[str, float],
    ) -> None:
        self._plan, self._decision, self._cases = lower(book, [decision.name]), decision, cases
        self._parameters = dict(parameters)
        self._decided = self._run()

    def decided(self) -> Decided:
        return self._decided

    def update(self, parameters: Mapping[str, float]) -> Change:
        before = self._decided
        if parameters:
            self._parameters.update(parameters)
            self._decided = self._run()
        return Change(before, self._decided)

    def _run(self) -> Decided:
        return Decided.of(self._decision, run_with(self._plan, self._cases, self._parameters))


class FirstMatchRunner:
    """Runs only the tests that read a changed parameter, and follows only the rows that they turn.

    A *test* is one of the parts that `and` joins. The first true rule must fix the outcome.
    """

    def __init__(
        self,
        book: RuleBook,
        decision: Decision,
        cases: LabelledCases,
        parameters: Mapping[str, float],
    ) -> None:
        self._cases, self._parameters = cases, dict(parameters)
        tests: dict[Expression, int] = {}
        conditions = (terms(rule.condition) if rule.condition else [] for rule in decision.rules)
        self._tests_of = [[tests.setdefault(t, len(tests)) for t in each] for each in conditions]
        lets = [Let(f"refitted test {at}", test) for test, at in tests.items()]
        book = RuleBook((*book.statements, *lets))
        self._plans = [lower(book, [let.name]) for let in lets]
        self._reads = [[i.name for i in p.inputs if i.name in parameters] for p in self._plans]
        self._tests_reading, self._rules_with = _inverted(self._reads), _inverted(self._tests_of)
        self._passing = lru_cache(_REMEMBERED * len(tests))(self._run_test)
        self._outcomes = _outcomes_by_rule(decision)
        self._passed = np.zeros((len(tests), (len(cases) + 7) // 8), dtype=np.uint8)
        self._matches = _SegmentTree(len(decision.rules), len(cases))
        self._retest(set(tests.values()), set(range(len(decision.rules))))
        self._fired = self._matches.first(np.arange(len(cases)))

    def decided(self) -> Decided:
        return self._decided(np.arange(len(self._cases)))

    def update(self, parameters: Mapping[str, float]) -> Change:
        self._parameters.update(parameters)
        tests = {test for name in parameters for test in self._tests_reading[name]}
        rows = self._retest(tests, {rule for test in tests for rule in self._rules_with[test]})
        before = self._decided(rows)
        self._fired[rows] = self._matches.first(rows)
        return Change(before, self._decided(rows))

    def _decided(self, rows: Indices) -> Decided:
        fired = self._fired[rows]
        return Decided(rows, self._outcomes[fired], fired)

    def _retest(self, tests: set[int], rules: set[int]) -> Indices:
        """Run some tests and the rules that have them, and give the rows on which a rule turned."""
        for test in tests:
            self._passed[test] = self._passing(test, *map(self._parameters.get, self._reads[test]))
        return self._matches.update(
            {rule: np.bitwise_and.reduce(self._passed[self._tests_of[rule]]) for rule in rules}
        )

    def _run_test(self, test: int, *values: float) -> Bits:
        parameters = dict(zip(self._reads[test], values, strict=True))
        (truths,) = run_with(self._plans[test], self._cases, parameters).columns.values()
        return np.packbits(truths == 1, bitorder="little")


class _SegmentTree:
    """Holds the rows that each rule matches, and at each node above, those of any rule below it.

    Node `n` has the children `2n` and `2n + 1`. A leaf after the last rule matches every row.
    """

    def __init__(self, rules: int, rows: int) -> None:
        self._depth, self._rows = rules.bit_length(), rows
        self._nodes = np.zeros((2 << self._depth, (rows + 7) // 8), dtype=np.uint8)
        self.update({rules: ~self._nodes[0]})

    def update(self, matched: Mapping[int, Bits]) -> Indices:
        """Replace the rows of some rules, and give those that any of them gains or loses."""
        nodes, turned, changed = self._nodes, np.zeros_like(self._nodes[0]), set()
        for rule, bits in matched.items():
            changed.add(leaf := rule + (1 << self._depth))
            turned |= nodes[leaf] ^ bits
            nodes[leaf] = bits
        for _ in range(self._depth - 1):
            for node in (changed := {each // 2 for each in changed}):
                np.bitwise_or(nodes[2 * node], nodes[2 * node + 1], out=nodes[node])
        return np.flatnonzero(np.unpackbits(turned, count=self._rows, bitorder="little").view(bool))

    def first(self, rows: Indices) -> Indices:
        """Give the first rule that matches each of the rows."""
        nodes, places, bits = np.ones_like(rows), rows >> 3, (1 << (rows & 7)).astype(np.uint8)
        for _ in range(self._depth):
            nodes *= 2
            nodes += self._nodes[nodes, places] & bits == 0
        return nodes - (1 << self._depth)


def _outcomes_by_rule(decision: Decision) -> Column:
    """Give each rule's outcome as a plan gives it, and then that of no rule."""
    position, count = Name("refitted position", NUMBER), len(decision.rules)
    rules = tuple(
        replace(rule, condition=Compare("=", position, number(at)), is_always=False)
        for at, rule in enumerate(decision.rules)
    )
    book = RuleBook((Input(position.name, NUMBER), Decision(decision.name, decision.type, rules)))
    found = evaluate(lower(book), {position.name: np.arange(count + 1.0)}, count + 1)
    return found.outcomes(decision.name)


def _inverted(lists: list[list[_Item]]) -> dict[_Item, list[int]]:
    """Give for each item the positions of the lists that have it."""
    positions = defaultdict(list)
    for at, items in enumerate(lists):
        for item in items:
            positions[item].append(at)
    return positions
