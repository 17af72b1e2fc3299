"""Adapts the examples and a learner's result to the rules and `else` that the file has."""

from dataclasses import replace

import numpy as np

from rulegen.learning.data.conditions import Coverage, opposites
from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import (
    ClassRule,
    Examples,
    Learned,
)
from rulegen.learning.task import Task
from rulegen.model.columns import Indices


def undecided_examples(task: Task, rows: Indices, examples: Examples) -> Examples:
    """Keep the examples that the file's own rules leave. If they leave none, keep no attribute."""
    kept = sum(rule.condition is not None for rule in task.decision.rules)
    if not kept:
        return examples
    left = np.flatnonzero(task.evaluate(task.book, rows).fired(task.decision.name) >= kept)
    return subset(examples, left) if len(left) else replace(examples, attributes=())


def without_default(learned: Learned, examples: Examples, outcome: str | None) -> Learned:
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
