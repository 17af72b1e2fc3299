"""Runs a decision again and again, on cases of which only a few inputs change each time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Numbers
from rulegen.model.expressions import Compare, Name, number
from rulegen.model.statements import Decision, Input
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.decided import Decided, FiredRules
from rulegen.refitting.thresholds.conditions import Bits, Conditions, Parameters, run_with, unpacked
from rulegen.targets.numpy.evaluate import evaluate


class Change(NamedTuple):
    """Holds what the same rows get `before` and `after`. No other row gets anything new.

    The firings of a rule that has not changed may be left out of both.
    """

    before: Decided
    after: Decided


def runner_for(
    book: RuleBook, name: str, cases: LabelledCases, parameters: Parameters
) -> "PlanRunner | FirstMatchRunner | PointsRunner":
    """Start to run a decision, on as few rules and rows after each change as its kind allows."""
    decision = book.decision_named(name).outputs[0]
    if decision.has_fixed_outcomes:
        outcomes = _outcomes_by_rule(decision)
        if decision.stops_at_first:
            return FirstMatchRunner(Conditions(book, decision, cases, parameters), outcomes)
        is_plain_sum = decision.policy == "sum" and "else" not in decision.rule_ids
        if is_plain_sum and _add_up_exactly(points := np.asarray(outcomes)[:-1]):
            return PointsRunner(Conditions(book, decision, cases, parameters), points)
    return PlanRunner(book, decision, cases, parameters)


class PlanRunner:
    """Runs the whole plan after each change, which suits any decision."""

    def __init__(
        self, book: RuleBook, decision: Decision, cases: LabelledCases, parameters: Parameters
    ) -> None:
        self._plan, self._decision, self._cases = lower(book, [decision.name]), decision, cases
        self._parameters = dict(parameters)
        self._decided = self._run()

    def decided(self) -> Decided:
        return self._decided

    def update(self, parameters: Parameters) -> Change:
        before = self._decided
        if parameters:
            self._parameters.update(parameters)
            self._decided = self._run()
        return Change(before, self._decided)

    def _run(self) -> Decided:
        return Decided.of(self._decision, run_with(self._plan, self._cases, self._parameters))


class PointsRunner:
    """Runs a scorecard, by adding and taking away the points of the rules that turn."""

    def __init__(self, conditions: Conditions, points: Numbers) -> None:
        self._conditions, self._points, self._rows = conditions, points, conditions.rows
        self._matched = conditions.matched(range(len(points)))
        self._totals = np.zeros(self._rows)
        for rule, bits in self._matched.items():
            self._totals += points[rule] * unpacked(bits, self._rows)

    def decided(self) -> Decided:
        return self._decided(np.arange(self._rows), dict(self._matched))

    def update(self, parameters: Parameters) -> Change:
        new = self._conditions.update(parameters)
        old = {rule: self._matched[rule] for rule in new}
        turned = {at: np.flatnonzero(unpacked(old[at] ^ new[at], self._rows)) for at in new}
        is_turned = np.zeros(self._rows, dtype=bool)
        for rows in turned.values():
            is_turned[rows] = True
        before = self._decided(np.flatnonzero(is_turned), old)
        for rule, rows in turned.items():
            signs = np.where(unpacked(new[rule], self._rows)[rows], 1, -1)
            self._totals[rows] += signs * self._points[rule]
        self._matched |= new
        return Change(before, self._decided(before.rows, new))

    def _decided(self, rows: Indices, matched: Mapping[int, Bits]) -> Decided:
        def firings() -> FiredRules:
            masks = ((rule, unpacked(bits, self._rows)[rows]) for rule, bits in matched.items())
            positions, rules = FiredRules.of(masks)
            return FiredRules(rows[positions], rules)

        return Decided(rows, self._totals[rows], firings)


class FirstMatchRunner:
    """Runs a list or tree, by finding the first true rule again for the rows on which one turns."""

    def __init__(self, conditions: Conditions, outcomes: Column) -> None:
        self._conditions, self._outcomes, rules = conditions, outcomes, len(outcomes) - 1
        self._matches = _SegmentTree(rules, conditions.rows)
        self._matches.update(conditions.matched(range(rules)))
        self._fired = self._matches.first(np.arange(conditions.rows))

    def decided(self) -> Decided:
        return self._decided(np.arange(len(self._fired)))

    def update(self, parameters: Parameters) -> Change:
        rows = self._matches.update(self._conditions.update(parameters))
        before = self._decided(rows)
        self._fired[rows] = self._matches.first(rows)
        return Change(before, self._decided(rows))

    def _decided(self, rows: Indices) -> Decided:
        fired = FiredRules(rows, self._fired[rows])
        return Decided(rows, self._outcomes[fired.rules], lambda: fired)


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
        return np.flatnonzero(unpacked(turned, self._rows))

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


def _add_up_exactly(amounts: Numbers) -> bool:
    """Tell whether the amounts can be added and taken away in any order with no rounding."""
    return bool((np.abs(amounts) <= 2**53 / (len(amounts) + 1)).all() and not (amounts % 1).any())
