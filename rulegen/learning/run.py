"""Runs the chosen learner, and fits its rules to an `else` that is already written."""

from typing import cast

import numpy as np

from rulegen.learning.data.conditions import Coverage, opposites
from rulegen.learning.data.encoding import is_constant
from rulegen.learning.data.entropy import majority
from rulegen.learning.data.examples import (
    ClassRule,
    Examples,
    Learned,
    LearnedAmounts,
    LearnerSettings,
)
from rulegen.learning.data.means import SEGMENTS, rounded_means, segments_of
from rulegen.learning.methods import AMOUNT_LEARNERS, LEARNERS
from rulegen.learning.options import Method
from rulegen.learning.repair import repaired
from rulegen.learning.rule_list.budget.learner import learn_flagging_rules
from rulegen.learning.task import Task
from rulegen.model.expressions import Constant, Expression
from rulegen.support.notes import Note
from rulegen.support.options import mention


def settings_of(task: Task) -> LearnerSettings:
    """Gather the options that a learner itself reads."""
    options = task.options
    return LearnerSettings(
        options.max_rules,
        options.max_conditions,
        options.explain,
        options.rank,
        options.balance,
        task.constraints,
    )


def run_learner(examples: Examples, method: Method, settings: LearnerSettings) -> Learned:
    """Learn rules for classes by the chosen method, if there is anything to learn."""
    if len(examples.classes) == 1 or all(map(is_constant, examples.attributes)):
        return Learned((), int(majority(examples.class_totals)))
    return repaired(LEARNERS[method](examples, settings), examples, settings.constraints)


def run_within_budget(examples: Examples, settings: LearnerSettings) -> Learned:
    """Learn rules that all flag, if there is anything to learn and some budget to spend."""
    assert settings.budget is not None
    if settings.budget.share <= 0:
        message = f"no rule was added: the file's own rules use up {mention('flag_at_most')}"
        return Learned((), 0, notes=(Note("budget spent", message),))
    if len(examples.classes) == 1 or all(map(is_constant, examples.attributes)):
        return Learned((), 0)
    return learn_flagging_rules(examples, settings)


def run_amount_learner(
    examples: Examples, method: Method, settings: LearnerSettings
) -> LearnedAmounts:
    """Learn rules for an amount by the chosen method, if there is anything to learn."""
    assert examples.amounts is not None
    if not np.ptp(examples.amounts) or all(map(is_constant, examples.attributes)):
        (mean,) = rounded_means(examples, np.zeros_like(examples.labels), 1)
        return LearnedAmounts((), mean)
    return AMOUNT_LEARNERS[method](examples, settings)


def learn_before_else(
    examples: Examples, method: Method, settings: LearnerSettings, outcome: str | None
) -> Learned:
    """Learn rules to go before an `else` that is already written and gives `outcome`."""
    most = settings.max_rules
    learned = _without_default(run_learner(examples, method, settings), examples, outcome)
    if most is not None and len(learned.rules) > most:
        settings = settings._replace(max_rules=max(1, 2 * most - len(learned.rules)))
        learned = _without_default(run_learner(examples, method, settings), examples, outcome)
    learned = learned._replace(rules=learned.rules[:most])
    return repaired(learned, examples, settings.constraints, written_else=outcome)


def segments_before_else(
    examples: Examples, method: Method, settings: LearnerSettings, otherwise: Expression
) -> LearnedAmounts:
    """Learn segments to go before an `else` that is already written, and leave it no rows."""

    def covering(learned: LearnedAmounts) -> Learned:
        rules = tuple(ClassRule(rule.conditions, 0) for rule in learned.rules)
        return _without_default(Learned(rules, 0, ranks=True), examples, None)

    most = settings.max_rules or SEGMENTS
    for room in range(max(most - 1, 1), 0, -1):
        learned = run_amount_learner(examples, method, settings._replace(max_rules=room))
        if len((rules := covering(learned)).rules) <= most:
            break
    written = otherwise.value if isinstance(otherwise, Constant) else None
    rules = rules._replace(rules=rules.rules[:most])
    rules = repaired(rules, examples, settings.constraints, cast(float | None, written))
    return learned._replace(rules=segments_of([r.conditions for r in rules.rules], examples).rules)


def _without_default(learned: Learned, examples: Examples, outcome: str | None) -> Learned:
    """Replace the learner's own `else` with rules, each negating a condition of its last rule."""
    if not learned.rules or examples.classes[learned.default] == outcome:
        return learned
    coverage = Coverage(examples)
    undecided = np.ones(len(examples.labels), dtype=bool)
    for rule in learned.rules:
        undecided[coverage.rows(rule.conditions)] = False
    if not undecided.any():
        return learned
    *rules, last = learned.rules
    if examples.classes[last.label] != outcome:
        rules.append(last)
    negations = [each for condition in last.conditions for each in opposites(condition, examples)]
    rows = {negation: coverage.rows([negation]) for negation in negations}
    while undecided.any():
        widest = max(rows, key=lambda negation: np.count_nonzero(undecided[rows[negation]]))
        rules.append(ClassRule((widest,), learned.default))
        undecided[rows.pop(widest)] = False
    return learned._replace(rules=tuple(rules))
