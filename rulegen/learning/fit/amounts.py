"""Fits rules that estimate an amount."""

from dataclasses import replace
from typing import cast

import numpy as np

from rulegen.learning.data.conditions import Coverage
from rulegen.learning.data.encoding import has_nothing_to_learn, subset
from rulegen.learning.data.examples import (
    AmountRule,
    ClassRule,
    Examples,
    Learned,
    LearnedAmounts,
    LearnerSettings,
)
from rulegen.learning.data.means import SEGMENTS, highest_first, segments_of
from rulegen.learning.data.sampling import as_evidence
from rulegen.learning.fit.kept_rules import undecided_examples, without_default
from rulegen.learning.fit.result import Fit, insert_and_measure
from rulegen.learning.methods import AMOUNT_LEARNERS
from rulegen.learning.options import Method
from rulegen.learning.repair import repaired
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import (
    amount_rules,
    written_else,
)
from rulegen.model.columns import Indices, Numbers
from rulegen.model.expressions import Constant, Expression, number
from rulegen.support.rounding import roundest

_CLEAR_GAIN = 0.01  # in R²


def fit_amount(task: Task, rows: Indices, examples: Examples, amounts: Numbers) -> Fit:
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
    """Learn segments for the undecided rows, or adjustments to the file's own total."""
    left = (_residuals if task.decision.collects else undecided_examples)(task, rows, examples)
    examples = as_evidence(left)
    if last := written_else(task.decision):
        learned = _segments_before_else(examples, task.method, task.settings, last.outcome)
    else:
        learned = _run_learner(examples, task.method, task.settings)
    if not task.decision.collects:
        learned = learned._replace(rules=highest_first(learned.rules))
    metrics = insert_and_measure(
        task, rows, amount_rules(learned, examples), number(learned.default)
    )
    return Fit(metrics, examples, learned, len(left.labels) - len(examples.labels))


def _run_learner(examples: Examples, method: Method, settings: LearnerSettings) -> LearnedAmounts:
    """Learn rules for an amount by the chosen method, if there is anything to learn."""
    if has_nothing_to_learn(examples):
        return segments_of([], examples)._replace(notes=())
    return AMOUNT_LEARNERS[method](examples, settings)


def _segments_before_else(
    examples: Examples, method: Method, settings: LearnerSettings, otherwise: Expression
) -> LearnedAmounts:
    """Learn segments to go before an `else` that is already written, and leave it no rows."""

    def covering(learned: LearnedAmounts) -> Learned:
        rules = tuple(ClassRule(rule.conditions, 0) for rule in learned.rules)
        return without_default(Learned(rules, 0, ranks=True), examples, None)

    most = settings.max_rules or SEGMENTS
    for room in range(max(most - 1, 1), 0, -1):
        learned = _run_learner(examples, method, settings._replace(max_rules=room))
        if len((rules := covering(learned)).rules) <= most:
            break
    written = otherwise.value if isinstance(otherwise, Constant) else None
    rules = rules._replace(rules=rules.rules[:most])
    rules = repaired(rules, examples, settings.constraints, cast(float | None, written))
    return learned._replace(rules=segments_of([r.conditions for r in rules.rules], examples).rules)


def _raised_to_zero(task: Task, rows: Indices, found: Fit) -> Fit:
    """Raise the base of a sum until none of these rows gets a negative total."""
    learned, totals = found.learned, task.estimates(found.metrics.book, rows)
    if not (shortfall := -float(np.nanmin(np.append(totals, 0)))):
        return found
    assert isinstance(learned, LearnedAmounts)
    least = learned.default + shortfall * (1 + 1e-6)
    base = roundest(least, least, least + shortfall / 10)
    known, rise = np.isfinite(totals), base - learned.default
    rules = _taking_back(
        rise,
        learned.rules,
        subset(task.examples, rows[known]),
        totals[known] + rise,
    )
    learned = learned._replace(rules=rules, default=base)
    metrics = insert_and_measure(task, rows, amount_rules(learned, found.examples), number(base))
    return found._replace(metrics=metrics, learned=learned)


def _taking_back(
    rise: float, rules: tuple[AmountRule, ...], examples: Examples, totals: Numbers
) -> tuple[AmountRule, ...]:
    """Keep the total unbiased after a rise in the base, by lowering the widest rule that has room.

    The rule keeps its sign, and so any direction, and none of its rows falls below zero.
    """
    coverage, weights = Coverage(examples), examples.weights / examples.weights.sum()
    fired = {rule: coverage.rows(rule.conditions) for rule in rules if not rule.ramp}
    for rule in sorted(fired, key=lambda rule: -round(weights[fired[rule]].sum(), 9)):
        cut = rise / weights[fired[rule]].sum()
        exact = rule.amount - cut
        amount = roundest(exact, exact - cut / 50, exact + cut / 50)
        if amount * rule.amount > 0 and rule.amount - amount < totals[fired[rule]].min():
            return tuple(rule._replace(amount=amount) if each is rule else each for each in rules)
    return rules


def _residuals(task: Task, rows: Indices, examples: Examples) -> Examples:
    """Take off each amount what the file's own rules add, and drop the rows that get no total."""
    if not task.decision.rules:
        return examples
    added = task.estimates(task.book, rows)
    known = np.flatnonzero(np.isfinite(added))
    if not len(known):
        return replace(examples, attributes=())
    floor = examples.floor - float(added[known].min())
    return subset(replace(examples, amounts=examples.targets - added, floor=floor), known)
