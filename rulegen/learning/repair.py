"""Makes a list of rules meet its constraints on all the examples, which a search only samples."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.conditions import overlaps
from rulegen.learning.data.constraints import Constraints, non_monotone_rules
from rulegen.learning.data.examples import ClassRule, Examples, Learned, Range

Order = tuple[int, ...]  # some of the rules, by their positions in the list as it was given


class _Arrangement(NamedTuple):
    """Holds an order of the rules, their labels with that of `else` last, and how well they do."""

    order: Order
    labels: list[int]
    violations: int
    objective: float


def repaired(
    learned: Learned,
    examples: Examples,
    constraints: Constraints,
    written_else: str | float | None = None,
) -> Learned:
    """Move and drop rules, at the least loss, until none is too small or breaks a direction.

    In a list that ranks, the rules' rates have to keep to the directions too, or for an amount
    their means. `written_else` is what an `else` that the file already has gives.
    """
    if not learned.rules or not (constraints.directions or constraints.min_cases):
        return learned
    rearranger = _Rearranger(learned, examples, constraints, written_else)
    best = rearranger.arrange(tuple(range(len(learned.rules))), relabel=False)
    while best.violations:
        arrangements = [rearranger.arrange(order) for order in _neighbours(best.order)]
        fewer = [each for each in arrangements if each.violations < best.violations]
        shorter = [each for each in arrangements if len(each.order) < len(best.order)]
        best = max(fewer or shorter, key=lambda each: round(each.objective, 9))
    conditions = (learned.rules[at].conditions for at in best.order)
    default = best.labels[-1] if written_else is None else learned.default
    return learned._replace(rules=tuple(map(ClassRule, conditions, best.labels)), default=default)


def _neighbours(order: Order) -> Iterator[Order]:
    """Yield the list without each rule, and with each rule in each other place."""
    for at, rule in enumerate(order):
        rest = order[:at] + order[at + 1 :]
        yield rest
        yield from ((*rest[:to], rule, *rest[to:]) for to in range(len(order)) if to != at)


class _Rearranger:
    """Counts what some of a list's rules would do in any order."""

    def __init__(
        self,
        learned: Learned,
        examples: Examples,
        constraints: Constraints,
        written_else: str | float | None,
    ) -> None:
        self._learned, self._examples, self._else = learned, examples, written_else
        self._min_cases = constraints.min_cases * (1 - 1e-9)
        self._constraints = constraints
        self._slopes = [_slopes(rule, examples, constraints) for rule in learned.rules]
        self._covers, cells = overlaps(learned.rules, examples)
        classes, count = len(examples.classes), self._covers.shape[1]
        weights = np.bincount(examples.labels * count + cells, examples.weights, classes * count)
        self._weights = weights.reshape(classes, count)
        highest = np.argmax(constraints.heights(examples.classes))
        values = examples.labels == highest if examples.amounts is None else examples.amounts
        self._unit = float(np.abs(values).max())
        self._sums = np.bincount(cells, examples.weights * values, count) / self._unit

    def arrange(self, order: Order, relabel: bool = True) -> _Arrangement:
        learned, size = self._learned, len(order) + 1
        fired = self._covers[[*order, -1]].argmax(axis=0)
        counts = np.array([np.bincount(fired, row, size) for row in self._weights])
        cases, rewards = counts.sum(axis=0), counts * self._examples.costs[:, None]
        labels = np.array([*(learned.rules[at].label for at in order), learned.default])
        labels = np.where(relabel & (cases > 0), rewards.argmax(axis=0), labels)
        outcomes = [self._examples.classes[label] for label in labels]
        outcomes[-1] = self._else if isinstance(self._else, str) else outcomes[-1]
        slopes, violations = [self._slopes[at] for at in order], set()
        if self._constraints.rising_classes:
            violations.update(non_monotone_rules(slopes, self._constraints.heights(outcomes)))
        objective = rewards[labels, np.arange(size)].sum()
        if learned.ranks:
            means = np.bincount(fired, self._sums, size) / cases.clip(min=1e-300)
            if isinstance(self._else, float):
                means[-1] = self._else / self._unit
            violations.update(non_monotone_rules(slopes, means.round(12).tolist()))
            objective = means**2 @ cases  # the greater this is, the less is the squared error
        # An `else` that was written is not the learner's, and may be as small as it likes.
        own = cases if self._else is None and order else cases[:-1]
        violations.update(np.flatnonzero(own < self._min_cases).tolist())
        return _Arrangement(order, labels.tolist(), len(violations), float(objective / cases.sum()))


def _slopes(rule: ClassRule, examples: Examples, constraints: Constraints) -> set[int]:
    """Give 1 for a bound that turns true as a case moves in a direction, and -1 for false."""
    slopes = set()
    for condition in rule.conditions:
        if isinstance(condition, Range) and condition.low < condition.high:
            direction = constraints.direction(examples.attributes[condition.attribute].name)
            slopes |= {direction * (condition.low > -inf), -direction * (condition.high < inf)}
    return slopes
