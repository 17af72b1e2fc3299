"""Defines the rule list that the search edits, and the objective that it maximises."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from rulegen.learning.data.bins import Codes
from rulegen.learning.data.constraints import non_monotone_rules
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.data.examples import Examples, LearnerSettings
from rulegen.learning.rule_list.candidates import CandidateClauses, Clause
from rulegen.learning.rule_list.constraints import SearchConstraints
from rulegen.model.columns import Indices, Mask, Numbers


@dataclass(frozen=True)
class SearchProblem:
    """Asks for the list with the most reward. A row given a label earns `rewards[label, row]`."""

    candidates: CandidateClauses
    rewards: Numbers
    settings: LearnerSettings
    seeds_between: bool = False  # whether a new rule tries labels between a row's present and best
    constraints: SearchConstraints | None = None
    only_label: int | None = None  # the label of every rule, if `else` alone may have another

    @staticmethod
    def of(
        dataset: Dataset, rewards: Numbers, settings: LearnerSettings, examples: Examples
    ) -> "SearchProblem":
        """Pose the problem on a dataset that was drawn from the examples."""
        problem = SearchProblem(CandidateClauses(dataset.bins), rewards, settings)
        if not (settings.constraints.directions or settings.constraints.min_cases):
            return problem
        constraints = SearchConstraints.of(settings.constraints, examples, dataset)
        return replace(problem, constraints=constraints)

    def on(
        self, dataset: Dataset, rewards: Numbers, real: Dataset | None = None
    ) -> "SearchProblem":
        """Pose the same problem on other rows. If some are synthetic, the `real` come first."""
        constraints = self.constraints and self.constraints.on(real or dataset, len(dataset))
        candidates = CandidateClauses(dataset.bins)
        return replace(self, candidates=candidates, rewards=rewards, constraints=constraints)

    def constrained(self, **changes: Any) -> "SearchProblem":
        """Change some fields of the constraints, if there are any."""
        return replace(self, constraints=self.constraints and replace(self.constraints, **changes))

    @cached_property
    def min_weight(self) -> float:
        return self.constraints.min_weight if self.constraints else 0.0

    @cached_property
    def total_weight(self) -> float:
        """The reward that a list would earn if every class were certain and it got them all."""
        return float(self.rewards.sum())

    @cached_property
    def chance_accuracy(self) -> float:
        """The accuracy of guessing each label as often as it occurs."""
        return float(((self.rewards.sum(axis=1) / self.total_weight) ** 2).sum())

    @cached_property
    def best_rewards(self) -> Numbers:
        return np.asarray(self.rewards.max(axis=0))


@dataclass(frozen=True, eq=False)
class BinnedRule:
    clauses: tuple[Clause, ...]
    label: int

    @cached_property
    def covers(self) -> Mask:
        return reduce(np.logical_and, (clause.holds for clause in self.clauses))

    @cached_property
    def condition_count(self) -> int:
        return sum(clause.condition_count for clause in self.clauses)

    @cached_property
    def length(self) -> float:
        return sum(clause.length for clause in self.clauses)

    def near_rows(self, among: Mask) -> tuple[Indices, Codes]:
        """Find the rows that fail at most one clause, and for each its number from 1, or else 0."""
        holds = np.array([clause.holds for clause in self.clauses]).view(np.uint8)
        rows = ((holds.sum(axis=0, dtype=np.uint8) >= len(holds) - 1) & among).nonzero()[0]
        numbers = np.arange(1, len(holds) + 1, dtype=np.uint8)
        held = (holds * numbers[:, None]).sum(axis=0, dtype=np.uint8)
        return rows, numbers.sum(dtype=np.uint8) - held.take(rows)

    def without(self, clause: Clause) -> "BinnedRule":
        return BinnedRule(tuple(c for c in self.clauses if c is not clause), self.label)


@dataclass(frozen=True, eq=False)
class RuleList:
    problem: SearchProblem
    rules: tuple[BinnedRule, ...]
    default: int
    fired: Indices  # by row: the position of the rule that decides it, with `else` last
    row_rewards: Numbers  # by row: the reward for the label that it gets

    @staticmethod
    def of(problem: SearchProblem, rules: tuple[BinnedRule, ...], default: int) -> "RuleList":
        rows = np.arange(problem.rewards.shape[1])
        fired = _first_covering(rules, rows)
        labels = np.array([*(rule.label for rule in rules), default])
        return RuleList(problem, rules, default, fired, problem.rewards[labels[fired], rows])

    @staticmethod
    def empty(problem: SearchProblem) -> "RuleList":
        """Make the best list that has only an `else`."""
        return RuleList.of(problem, (), int(problem.rewards.sum(axis=1).argmax()))

    @cached_property
    def reward(self) -> float:
        return float(self.row_rewards.sum())

    @property
    def accuracy(self) -> float:
        return self.reward / self.problem.total_weight

    @property
    def labels(self) -> Indices:
        """The label of each rule in order, with that of `else` last."""
        return np.array([*(rule.label for rule in self.rules), self.default])

    @property
    def condition_count(self) -> int:
        return sum(rule.condition_count for rule in self.rules)

    @property
    def length(self) -> float:
        return sum(rule.length for rule in self.rules)

    def on(self, problem: SearchProblem) -> "RuleList":
        """Apply the same rules to other rows with the same bins."""
        rebind = problem.candidates.rebind
        rules = (BinnedRule(tuple(map(rebind, rule.clauses)), rule.label) for rule in self.rules)
        return RuleList.of(problem, tuple(rules), self.default)

    def objective(self, penalty: float) -> float:
        return self.reward - penalty * self.length

    def gains(self, label: int, rows: Indices) -> Numbers:
        """Give the reward that each of the rows would gain by taking this label."""
        return np.asarray(self.problem.rewards[label].take(rows) - self.row_rewards.take(rows))

    def best_position(self, rule: BinnedRule) -> tuple[int, float]:
        """Find the latest position at which a new rule gains the most, and that gain."""
        rows = rule.covers.nonzero()[0]
        gains = self.gains(rule.label, rows)
        from_last = np.bincount(self.fired.take(rows), gains, len(self.rules) + 1)[::-1].cumsum()
        for best in np.argsort(-from_last, kind="stable").tolist():
            position = len(self.rules) - best
            if self._is_monotone((*self.rules[:position], rule, *self.rules[position:])):
                return position, float(from_last[best])
        return len(self.rules), -np.inf

    def allowed(self, label: int, position: int) -> Mask:
        """Mark the candidates that a new rule here may use without going against a direction."""
        candidates, constraints = self.problem.candidates, self.problem.constraints
        if constraints is None:
            return np.ones(len(candidates), bool)
        slopes = constraints.directions[candidates.attributes] * candidates.sides
        steps = constraints.heights[label] - constraints.heights[self.labels[position:]]
        return np.asarray(
            ((slopes <= 0) | (steps.min() >= 0)) & ((slopes >= 0) | (steps.max() <= 0))
        )

    def without_small_rules(self) -> "RuleList":
        """Drop rules until each, and `else`, decides as much weight as the constraints ask."""
        rules, constraints = self, self.problem.constraints
        while constraints and constraints.min_share and rules.rules:
            sizes = np.bincount(rules.fired, constraints.weights, len(rules.rules) + 1)
            if sizes.min() >= self.problem.min_weight:
                break
            rules = rules.without(min(int(sizes.argmin()), len(rules.rules) - 1))
        return rules

    def inserted(self, position: int, rule: BinnedRule) -> "RuleList":
        later = self.fired >= position
        rows = (later & rule.covers).nonzero()[0]
        fired, row_rewards = self.fired + later, self.row_rewards.copy()
        fired[rows] = position
        row_rewards[rows] = self.problem.rewards[rule.label].take(rows)
        rules = (*self.rules[:position], rule, *self.rules[position:])
        return RuleList(self.problem, rules, self.default, fired, row_rewards)

    def without(self, position: int) -> "RuleList":
        rows = (self.fired == position).nonzero()[0]
        next_fired = position + _first_covering(self.rules[position + 1 :], rows)
        fired, row_rewards = self.fired - (self.fired > position), self.row_rewards.copy()
        fired[rows] = next_fired
        row_rewards[rows] = self.problem.rewards[self.labels[next_fired + 1], rows]
        rules = self.rules[:position] + self.rules[position + 1 :]
        return RuleList(self.problem, rules, self.default, fired, row_rewards)

    def relabelled(self) -> "RuleList":
        """Give every rule, and `else`, the label that earns most on the rows that it decides."""
        if self.problem.only_label is not None:
            return self
        fired, count = self.fired.astype(np.intp), len(self.rules) + 1
        sums = np.array([np.bincount(fired, row, count) for row in self.problem.rewards])
        better = sums.max(axis=0) > sums[self.labels, np.arange(count)]
        if not better.any():
            return self
        *labels, default = np.where(better, sums.argmax(axis=0), self.labels).tolist()
        rules = tuple(map(BinnedRule, (rule.clauses for rule in self.rules), labels))
        relabelled = RuleList.of(self.problem, rules, default)
        return relabelled if relabelled._is_monotone(rules) else self

    def _is_monotone(self, rules: tuple[BinnedRule, ...]) -> bool:
        """Tell whether these rules, before this list's `else`, keep to every direction."""
        if (constraints := self.problem.constraints) is None:
            return True
        slopes = [{constraints.directions[c.attribute] * c.side for c in r.clauses} for r in rules]
        heights = constraints.heights[[*(rule.label for rule in rules), self.default]]
        return not non_monotone_rules(slopes, heights.tolist())


def _first_covering(rules: tuple[BinnedRule, ...], rows: Indices) -> Indices:
    covered = [*(rule.covers.take(rows) for rule in rules), np.ones(len(rows), bool)]
    countdown = np.arange(len(covered), 0, -1, dtype=np.int16)[:, None]
    return np.asarray(len(covered) - (np.array(covered) * countdown).max(axis=0))
