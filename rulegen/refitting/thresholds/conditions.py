"""Keeps the rows that each rule matches up to date, as some inputs of its condition change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.expressions import Expression, terms
from rulegen.model.statements import Decision, Let
from rulegen.plan.lower import lower
from rulegen.plan.steps import Plan
from rulegen.refitting.cases import LabelledCases
from rulegen.targets.numpy.evaluate import Evaluation, evaluate

Bits = NDArray[np.uint8]  # a bit for each case
Parameters = Mapping[str, float]  # inputs that have one value for all the cases
_Item = TypeVar("_Item")

_REMEMBERED = 4  # The cache has room for so many results for each test.


class Conditions:
    """Runs only the tests that read a changed parameter. A *test* is a part that `and` joins."""

    def __init__(
        self, book: RuleBook, decision: Decision, cases: LabelledCases, parameters: Parameters
    ) -> None:
        self.rows, self._parameters = len(cases), dict(parameters)
        tests: dict[Expression, int] = {}
        conditions = (terms(rule.condition) if rule.condition else [] for rule in decision.rules)
        self._tests_of = [[tests.setdefault(t, len(tests)) for t in each] for each in conditions]
        lets = [Let(f"refitted test {at}", test) for test, at in tests.items()]
        book = RuleBook((*book.statements, *lets))
        plans = [lower(book, [let.name]) for let in lets]
        self._reads = [[i.name for i in plan.inputs if i.name in parameters] for plan in plans]
        self._tests_reading, self._rules_with = _inverted(self._reads), _inverted(self._tests_of)
        self._passing = lru_cache(_REMEMBERED * len(tests))(partial(_passing, plans, cases))
        self._passed = np.zeros((len(tests), (self.rows + 7) // 8), dtype=np.uint8)
        self._retest(tests.values())

    def matched(self, rules: Iterable[int]) -> dict[int, Bits]:
        """Give the rows on which each of some rules has a true condition, or none at all."""
        return {rule: np.bitwise_and.reduce(self._passed[self._tests_of[rule]]) for rule in rules}

    def update(self, parameters: Parameters) -> dict[int, Bits]:
        """Change some parameters, and give what the rules that read them now match."""
        self._parameters.update(parameters)
        self._retest(tests := {test for name in parameters for test in self._tests_reading[name]})
        return self.matched({rule for test in tests for rule in self._rules_with[test]})

    def _retest(self, tests: Iterable[int]) -> None:
        for test in tests:
            parameters = tuple((name, self._parameters[name]) for name in self._reads[test])
            self._passed[test] = self._passing(test, parameters)


def run_with(plan: Plan, cases: LabelledCases, parameters: Parameters) -> Evaluation:
    names = (input.name for input in plan.inputs if input.name in parameters)
    columns = {name: np.full(len(cases), parameters[name]) for name in names}
    return evaluate(plan, {**cases.inputs, **columns}, len(cases))


def unpacked(bits: Bits, rows: int) -> Mask:
    return np.unpackbits(bits, count=rows, bitorder="little").view(bool)


def _passing(
    plans: list[Plan], cases: LabelledCases, test: int, parameters: Iterable[tuple[str, float]]
) -> Bits:
    (truths,) = run_with(plans[test], cases, dict(parameters)).columns.values()
    return np.packbits(truths == 1, bitorder="little")


def _inverted(lists: list[list[_Item]]) -> dict[_Item, list[int]]:
    """Give for each item the positions of the lists that have it."""
    positions = defaultdict(list)
    for at, items in enumerate(lists):
        for item in items:
            positions[item].append(at)
    return positions
