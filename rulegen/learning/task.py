"""Defines what is to be learned, and measures rules that were learned for it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rulegen.learning.data.constraints import Budget, Constraints
from rulegen.learning.data.examples import Examples, LearnerSettings
from rulegen.learning.options import LearnOptions, Method
from rulegen.learning.protected import ProtectedColumn
from rulegen.metrics.counting.labels import with_named_groups
from rulegen.metrics.counting.memory import count
from rulegen.metrics.decision import Metrics
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.statements import Decision, Holdout
from rulegen.model.types import BOOLEAN
from rulegen.plan.lower import lower
from rulegen.targets.numpy.evaluate import Evaluation, evaluate


@dataclass(frozen=True)
class Task:
    """Says what to learn. `book` declares the inputs, and `decision` has the rules that stay."""

    book: RuleBook
    decision: Decision
    examples: Examples
    columns: Mapping[str, Column]
    held_out: Mask
    holdout: Holdout | None
    sample: Sample
    options: LearnOptions
    method: Method  # the one in the options, or the default for this target
    constraints: Constraints
    budget: Budget | None
    protected: tuple[ProtectedColumn, ...]
    points: Decision | None = None  # for a scorecard, the sum that `decision` is to read

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """List the decisions that get learned rules."""
        return (self.points, self.decision) if self.points else (self.decision,)

    @property
    def settings(self) -> LearnerSettings:
        """Gather the options that a learner itself reads."""
        options = self.options
        return LearnerSettings(
            options.max_rules,
            options.max_conditions,
            options.explain,
            options.rank,
            options.balance,
            self.constraints,
        )

    @property
    def training_rows(self) -> Indices:
        return np.flatnonzero(~self.held_out)

    @property
    def source(self) -> str:
        return self.sample.source

    def evaluate(self, book: RuleBook, rows: Indices) -> Evaluation:
        """Run a book that was learned for this task on some of its rows."""
        plan = lower(book, [self.decision.name])
        taken = slice(None) if len(rows) == len(self.held_out) else rows
        columns = {needed.name: self.columns[needed.name][taken] for needed in plan.inputs}
        return evaluate(plan, columns, len(rows))

    def estimates(self, book: RuleBook, rows: Indices) -> Numbers:
        """Give the amounts that a book decides for some of the rows."""
        return np.asarray(self.evaluate(book, rows).outcomes(self.decision.name))

    def metrics(
        self,
        book: RuleBook,
        rows: Indices,
        by: ProtectedColumn | None = None,
        sample: Sample | None = None,
    ) -> Metrics:
        """Measure a book on some of the rows, and perhaps in each group of a column."""
        decision, examples, sample = self.decision_in(book), self.examples, sample or self.sample
        labels: Column | None = Texts(examples.labels[rows], examples.classes)
        if examples.amounts is not None:
            labels = examples.amounts[rows]
        elif decision.collects:  # a scorecard's points are neither right nor wrong
            labels = None
        elif decision.type == BOOLEAN:
            labels = np.array([c == "true" for c in examples.classes], float)[examples.labels[rows]]
        more: dict[str, Column] = {} if by is None else {"by": by.groups[rows]}
        if examples.stakes is not None:
            more["amount"] = examples.stakes[rows]
        evaluation, weights = self.evaluate(book, rows), examples.weights[rows]
        counts = count(
            evaluation, decision, labels, weights, more, by.group_type if by else BOOLEAN
        )
        if by is None:
            return Metrics(book, decision, counts, sample)
        sample = sample._replace(by=str(by.attribute.name))
        return Metrics(book, decision, with_named_groups(counts, book, sample), sample)

    def decision_in(self, book: RuleBook) -> Decision:
        return book.decision_named(self.decision.name)
