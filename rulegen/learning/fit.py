"""Learns a task's rules from some of its rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.constraints import Budget
from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import Examples, Learned, LearnedAmounts
from rulegen.learning.data.means import roundest
from rulegen.learning.data.sampling import as_evidence
from rulegen.learning.data.target import commonest_first, costs_of
from rulegen.learning.points.cutoffs import total_bands
from rulegen.learning.points.scale import scale_of
from rulegen.learning.points.scorecard import learn_scorecard
from rulegen.learning.run import (
    learn_before_else,
    run_amount_learner,
    run_learner,
    run_within_budget,
    segments_before_else,
    settings_of,
)
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import (
    amount_rules,
    label_of,
    new_rules,
    outcome,
    with_rules,
    written_else,
)
from rulegen.learning.writing.scorecard import band_rules, positive_of, total_rules
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.by_rule import evidence_of, tidy
from rulegen.model.columns import Indices, Numbers
from rulegen.model.edit import insert
from rulegen.model.expressions import Constant, number
from rulegen.model.fingerprint import with_evidence
from rulegen.model.statements import Decision, Rule
from rulegen.model.types import NUMBER, listed
from rulegen.support.errors import RulegenError

_FIT_EVERY_ROW = ("id3", "prism")  # These never ask how much evidence a row gives.
_CLEAR_GAIN = 0.01  # in R²


class Fit(NamedTuple):
    """Holds the learned book in its `metrics`, and what the learner was given and gave back."""

    metrics: Metrics
    examples: Examples
    learned: Learned | LearnedAmounts
    copies: int  # the rows that were merged into others

    @property
    def importances(self) -> Mapping[str, float] | None:
        """Give each attribute's share in rules that add up, which their counts cannot show."""
        return self.learned.importances if isinstance(self.learned, LearnedAmounts) else None


def fit(task: Task, rows: Indices) -> Fit:
    """Learn from these rows, and count the evidence for the rules as they are written."""
    examples = subset(task.examples, rows)
    if task.points:
        return _fit_scorecard(task, task.points, rows, examples)
    if examples.amounts is None:
        return _fit_classes(task, rows, examples)
    return _fit_amount(task, rows, examples, examples.amounts)


def _fit_classes(task: Task, rows: Indices, examples: Examples) -> Fit:
    costs = costs_of(examples, task.options, listed(*task.examples.classes))
    left = _undecided(task, rows, replace(examples, costs=costs))
    examples = commonest_first(left if task.method in _FIT_EVERY_ROW else as_evidence(left))
    if task.budget:
        budget = _budget_left(task, rows, task.budget, examples)
        learned = run_within_budget(examples, settings_of(task)._replace(budget=budget))
    elif last := written_else(task.decision):
        learned = learn_before_else(examples, task.method, settings_of(task), label_of(last))
    else:
        learned = run_learner(examples, task.method, settings_of(task))
    label = task.budget.negative if task.budget else examples.classes[learned.default]
    default = outcome(task.decision, label)
    metrics = _counted(task, rows, new_rules(learned, examples, task.decision), default)
    return Fit(metrics, examples, learned, len(left.labels) - len(examples.labels))


def _fit_scorecard(task: Task, points: Decision, rows: Indices, examples: Examples) -> Fit:
    """Learn the points, and then cut their total into the bands that give the decision."""
    decision, settings, adding = task.decision, settings_of(task), replace(task, decision=points)
    positive, scale = positive_of(decision), scale_of(points)
    costs = costs_of(examples, task.options, listed(*task.examples.classes))
    examples = left = replace(examples, costs=costs)
    if points.rules:
        left = replace(examples, offsets=adding.estimates(task.book, rows))
    # Which rows are left is not known yet if the file's own rules read the points.
    is_read = points in task.book.needed_for([decision.name])
    left = _with_offsets(left if is_read else _undecided(task, rows, left))
    evidence = commonest_first(as_evidence(left))
    learned = learn_scorecard(evidence, settings, positive, scale)
    bands = band_rules(learned, evidence, task.book)
    task = replace(task, book=_counted(adding, rows, bands, number(learned.default)).book)

    totals = adding.estimates(task.book, rows)
    totalled = replace(examples, offsets=totals, is_tally=evidence.is_tally)
    cuts = total_bands(_with_offsets(_undecided(task, rows, totalled)), settings, positive, scale)
    rules = total_rules(cuts, points.attribute, decision)
    metrics = _counted(task, rows, rules, outcome(decision, cuts[-1][1]))
    return Fit(metrics, evidence, learned, len(left.labels) - len(evidence.labels))


def _with_offsets(examples: Examples) -> Examples:
    """Drop the examples to which the file's own rules give no points at all."""
    if examples.offsets is None:
        return examples
    if not len(known := np.flatnonzero(np.isfinite(examples.offsets))):
        raise RulegenError("the file's own rules leave every row without a total of points")
    return subset(examples, known)


def _fit_amount(task: Task, rows: Indices, examples: Examples, amounts: Numbers) -> Fit:
    """Learn an amount, and keep its estimates from being negative if no amount is."""
    if amounts.min() < 0:
        return _fit_estimates(task, rows, examples)
    floored = _fit_estimates(task, rows, replace(examples, floor=0.0))
    if not (task.decision.collects and task.decision.rules):
        return floored
    # A floor that holds whichever rules fire together forbids correcting a written amount downward.
    free = _raised_to_zero(task, rows, _fit_estimates(task, rows, examples))
    return free if (free.metrics.r2 or 0) > (floored.metrics.r2 or 0) + _CLEAR_GAIN else floored


def _fit_estimates(task: Task, rows: Indices, examples: Examples) -> Fit:
    left = (_remainder if task.decision.collects else _undecided)(task, rows, examples)
    examples = as_evidence(left)
    if last := written_else(task.decision):
        learned = segments_before_else(examples, task.method, settings_of(task), last.outcome)
    else:
        learned = run_amount_learner(examples, task.method, settings_of(task))
    metrics = _counted(task, rows, amount_rules(learned, examples), number(learned.default))
    return Fit(metrics, examples, learned, len(left.labels) - len(examples.labels))


def _raised_to_zero(task: Task, rows: Indices, found: Fit) -> Fit:
    """Raise the base of a sum until none of these rows gets a negative total."""
    learned, shortfall = (
        found.learned,
        -np.nanmin(np.append(task.estimates(found.metrics.book, rows), 0)),
    )
    if not shortfall:
        return found
    least = learned.default + float(shortfall) * (1 + 1e-6)
    base = roundest(least, least, least + float(shortfall) / 10)
    assert isinstance(learned, LearnedAmounts)
    metrics = _counted(task, rows, amount_rules(learned, found.examples), number(base))
    return found._replace(metrics=metrics, learned=learned._replace(default=base))


def _undecided(task: Task, rows: Indices, examples: Examples) -> Examples:
    """Keep the examples that the file's own rules leave. If they leave none, keep no attribute."""
    kept = sum(rule.condition is not None for rule in task.decision.rules)
    if not kept:
        return examples
    left = np.flatnonzero(task.evaluate(task.book, rows).fired(task.decision.name) >= kept)
    return subset(examples, left) if len(left) else replace(examples, attributes=())


def _budget_left(task: Task, rows: Indices, budget: Budget, left: Examples) -> Budget:
    """Give the budget as a share of the examples that are left, less what the file's rules flag."""
    if budget.share == 1 or not any(rule.condition for rule in task.decision.rules):
        return budget
    own = task.metrics(task.book, rows)
    spent = (own.flags and own.flags.share) or 0
    share = (budget.share - spent) * own.cases / left.weights.sum()
    return budget._replace(share=min(float(np.float32(share)), 1.0))


def _remainder(task: Task, rows: Indices, examples: Examples) -> Examples:
    """Take off each amount what the file's own rules add, and drop the rows that get no total."""
    if not task.decision.rules:
        return examples
    added = task.estimates(task.book, rows)
    known = np.flatnonzero(np.isfinite(added))
    if not len(known):
        return replace(examples, attributes=())
    floor = examples.floor - float(added[known].min())
    return subset(replace(examples, amounts=examples.targets - added, floor=floor), known)


def _counted(task: Task, rows: Indices, rules: list[Rule], default: Constant) -> Metrics:
    """Write the rules into the task's book, each with its evidence on these rows."""

    def measured(rules: list[Rule]) -> Metrics:
        return task.metrics(insert(task.book, with_rules(task.decision, rules, default)), rows)

    metrics = measured(rules)
    if not task.decision.collects:
        # A rule that decides no row has no evidence, and may be one that can never fire.
        kept = sum(rule.condition is not None for rule in task.decision.rules)
        used = {group.rule for group in metrics.counts.groups}
        if len(alive := [rule for at, rule in enumerate(rules, kept) if at in used]) < len(rules):
            metrics = measured(alive)
    evidence = evidence_of(metrics.counts, metrics.decision, task.decision.type == NUMBER)
    cases = tidy(metrics.cases) if task.decision.collects else None
    book = with_evidence(metrics.book, metrics.decision, evidence, task.source, cases=cases)
    return replace(metrics, book=book, decision=task.decision_in(book))
