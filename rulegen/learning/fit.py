"""Learns a task's rules from some of its rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import Examples, Learned
from rulegen.learning.data.sampling import as_evidence
from rulegen.learning.data.target import commonest_first, costs_of
from rulegen.learning.run import learn_before_else, run_learner
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import label_of, new_rules, with_rules, written_else
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.by_rule import evidence_of
from rulegen.model.columns import Indices
from rulegen.model.edit import insert
from rulegen.model.fingerprint import with_evidence
from rulegen.model.statements import Rule
from rulegen.model.types import listed

_FIT_EVERY_ROW = ("id3", "prism")  # These never ask how much evidence a row gives.


class Fit(NamedTuple):
    """Holds the learned book in its `metrics`, and what the learner was given and gave back."""

    metrics: Metrics
    examples: Examples
    learned: Learned
    copies: int  # the rows that were merged into others


def fit(task: Task, rows: Indices) -> Fit:
    examples = subset(task.examples, rows)
    costs = costs_of(examples, task.options, listed(*task.examples.classes))
    examples = replace(examples, costs=costs)
    kept = sum(rule.condition is not None for rule in task.decision.rules)
    if kept:
        left = np.flatnonzero(task.evaluate(task.book, rows).fired(task.decision.name) >= kept)
        examples = subset(examples, left) if len(left) else replace(examples, attributes=())
    given = len(examples.labels)
    if task.options.method not in _FIT_EVERY_ROW:
        examples = as_evidence(examples)
    examples = commonest_first(examples)
    if last := written_else(task.decision):
        learned = learn_before_else(examples, task.options, label_of(last))
    else:
        learned = run_learner(examples, task.options, task.options.max_rules)

    def counted(rules: list[Rule]) -> Metrics:
        decision = with_rules(task.decision, rules, examples.classes[learned.default])
        return task.metrics(insert(task.book, decision), rows)

    rules = new_rules(learned, examples, task.decision)
    metrics = counted(rules)
    # A rule that decides no row has no evidence, and may be one that can never fire.
    used = {group.rule for group in metrics.counts.groups}
    if len(alive := [rule for at, rule in enumerate(rules, kept) if at in used]) < len(rules):
        metrics = counted(alive)
    evidence = evidence_of(metrics.counts, metrics.decision)
    book = with_evidence(metrics.book, metrics.decision, evidence, task.source)
    return Fit(
        replace(metrics, book=book, decision=task.decision_in(book)),
        examples,
        learned,
        given - len(examples.labels),
    )
