"""Fits rules that decide a class, with or without a budget."""

from dataclasses import replace

import numpy as np

from rulegen.learning.data.classes import commonest_first, costs_of
from rulegen.learning.data.constraints import Budget
from rulegen.learning.data.encoding import has_nothing_to_learn
from rulegen.learning.data.entropy import majority
from rulegen.learning.data.examples import (
    Examples,
    Learned,
    LearnerSettings,
)
from rulegen.learning.data.sampling import as_evidence
from rulegen.learning.fit.kept_rules import undecided_examples, without_default
from rulegen.learning.fit.result import Fit, insert_and_measure
from rulegen.learning.methods import LEARNERS
from rulegen.learning.options import Method
from rulegen.learning.repair import repaired
from rulegen.learning.rule_list.budget.learner import learn_flagging_rules
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import (
    label_of,
    new_rules,
    outcome,
    written_else,
)
from rulegen.model.columns import Indices
from rulegen.model.types import listed
from rulegen.support.notes import Note
from rulegen.support.options import mention

_FIT_EVERY_ROW = ("id3", "prism")  # These never ask how much evidence a row gives.


def fit_classes(task: Task, rows: Indices, examples: Examples) -> Fit:
    """Learn a list of rules for the rows that the file's own rules leave undecided."""
    costs = costs_of(examples, task.options, listed(*task.examples.classes))
    left = undecided_examples(task, rows, replace(examples, costs=costs))
    examples = commonest_first(left if task.method in _FIT_EVERY_ROW else as_evidence(left))
    if task.budget:
        budget = _budget_left(task, rows, task.budget, examples)
        learned = _run_within_budget(examples, task.settings._replace(budget=budget))
    elif last := written_else(task.decision):
        learned = _learn_before_else(examples, task.method, task.settings, label_of(last))
    else:
        learned = _run_learner(examples, task.method, task.settings)
    label = task.budget.negative if task.budget else examples.classes[learned.default]
    default = outcome(task.decision, label)
    metrics = insert_and_measure(task, rows, new_rules(learned, examples, task.decision), default)
    return Fit(metrics, examples, learned, len(left.labels) - len(examples.labels))


def _run_learner(examples: Examples, method: Method, settings: LearnerSettings) -> Learned:
    """Learn rules for classes by the chosen method, if there is anything to learn."""
    if has_nothing_to_learn(examples):
        return Learned((), int(majority(examples.class_totals)))
    return repaired(LEARNERS[method](examples, settings), examples, settings.constraints)


def _run_within_budget(examples: Examples, settings: LearnerSettings) -> Learned:
    """Learn rules that all flag, if there is anything to learn and some budget to spend."""
    assert settings.budget is not None
    if settings.budget.share <= 0:
        message = f"no rule was added: the file's own rules use up {mention('flag_at_most')}"
        return Learned((), 0, notes=(Note("budget spent", message),))
    if has_nothing_to_learn(examples):
        return Learned((), 0)
    return learn_flagging_rules(examples, settings)


def _learn_before_else(
    examples: Examples, method: Method, settings: LearnerSettings, outcome: str | None
) -> Learned:
    """Learn rules to go before an `else` that is already written and gives `outcome`."""
    most = settings.max_rules
    learned = without_default(_run_learner(examples, method, settings), examples, outcome)
    if most is not None and len(learned.rules) > most:
        settings = settings._replace(max_rules=max(1, 2 * most - len(learned.rules)))
        learned = without_default(_run_learner(examples, method, settings), examples, outcome)
    learned = learned._replace(rules=learned.rules[:most])
    return repaired(learned, examples, settings.constraints, written_else=outcome)


def _budget_left(task: Task, rows: Indices, budget: Budget, left: Examples) -> Budget:
    """Give the budget as a share of the examples that are left, less what the file's rules flag."""
    if budget.share == 1 or not any(rule.condition for rule in task.decision.rules):
        return budget
    own = task.metrics(task.book, rows)
    spent = (own.flags and own.flags.share) or 0
    share = (budget.share - spent) * own.cases / left.weights.sum()
    return budget._replace(share=min(float(np.float32(share)), 1.0))
