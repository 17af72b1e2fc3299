"""Writes learned rules into the task's book, and counts their evidence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from rulegen.learning.data.examples import (
    Examples,
    Learned,
    LearnedAmounts,
)
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import (
    with_rules,
)
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.by_rule import evidence_of, tidy
from rulegen.model.columns import Indices
from rulegen.model.edit import insert
from rulegen.model.expressions import Constant
from rulegen.model.fingerprint import with_evidence
from rulegen.model.statements import Rule
from rulegen.model.types import NUMBER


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


def insert_and_measure(task: Task, rows: Indices, rules: list[Rule], default: Constant) -> Metrics:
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
