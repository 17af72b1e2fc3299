"""Works out every metric of one decision from its counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, finite, ratio
from rulegen.metrics.figures.accuracy import Accuracy, accuracy_of
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.by_rule import (
    RuleMetrics,
    evidence_of,
    firing_figures,
    rule_figures,
)
from rulegen.metrics.figures.flags import Flags, flags_of
from rulegen.metrics.figures.groups import GroupComparison, compare_groups
from rulegen.metrics.figures.importance import Importance, importance_of
from rulegen.metrics.figures.leaks import Leak, TimeTest, leaks_in, time_tests
from rulegen.metrics.figures.ranking import Ranking
from rulegen.metrics.figures.regression import Regression, regression_of
from rulegen.metrics.sample import Sample
from rulegen.metrics.stability.drift import Drift, drift_between, shares_counted, shares_in_evidence
from rulegen.metrics.stability.index import Stability
from rulegen.model.book import RuleBook
from rulegen.model.expressions import count_conditions
from rulegen.model.fingerprint import is_stale
from rulegen.model.record import weight_of
from rulegen.model.statements import Decision, Evidence

_ANY_ROWS = Sample("")
# Every frame, pipe and query goes by the same name.
_NAMELESS = ("data frame", "standard input", "query")


class InputMetrics(NamedTuple):
    """Holds the shares of cases with no value for an input, and with one that it does not list."""

    input: str
    missing: float | None
    unlisted: float | None


class ReferenceCounts(NamedTuple):
    """Holds a decision's counts on a baseline table, and each input's shift from that table."""

    sample: Sample
    counts: Counts
    inputs: Mapping[str, Stability]


@dataclass(frozen=True)
class Metrics:
    """Gives the metrics of a decision, or of one of its further outputs.

    If any case has a label, they cover only the labelled cases. Two kinds cover every case:
    drift and `by_input`, and all but `fit` for a `sum`, an `all` or a sample that is broken down.
    """

    book: RuleBook
    decision: Decision
    counts: Counts
    sample: Sample = _ANY_ROWS
    reference: ReferenceCounts | None = field(default=None, kw_only=True)

    @cached_property
    def is_labelled(self) -> bool:
        return bool(self.counts.labelled().groups)

    @property
    def statement(self) -> Decision:
        return self.book.decision_of(self.decision)

    @property
    def is_further(self) -> bool:
        """Tell whether this is an output after the first, which has no evidence or score."""
        return self.statement.name != self.decision.name

    @property
    def can_give_evidence(self) -> bool:
        return not self.is_further and (self.is_labelled or self.decision.collects)

    @cached_property
    def is_stale(self) -> bool:
        return is_stale(self.book, self.decision)

    @property
    def lacks_evidence(self) -> bool:
        """Tell whether some metric is left out because no rule has evidence."""
        if self.is_further or self.decision.collects:
            return False
        is_needed = len(self.decision.type.outcomes) == 2 or not self.is_labelled
        return is_needed and not any(rule.evidence for rule in self.decision.rules)

    @property
    def absent_weight(self) -> str | None:
        """Name the column that weighted the evidence, if these rows have no weights."""
        return weight_of(self.statement) if self.sample.weight is None else None

    @property
    def gave_evidence(self) -> bool:
        """Tell whether the file's evidence came from the table that these rows are in."""
        measured, sample = self.decision.measured, self.sample
        if not measured or sample.is_held_out:
            return False
        if measured.source == sample.source and (sample.holdout or sample.source not in _NAMELESS):
            return True
        written = [rule.evidence for rule in self.decision.rules]
        return written == evidence_of(self.counts, self.decision)

    @property
    def evidence(self) -> Evidence | None:
        """Add up the file's own evidence, if it is current and leaves no case out."""
        rules = self.decision.rules
        written = [r.evidence if isinstance(r.evidence, Evidence) else None for r in rules]
        if self.is_stale or not all(written) or self.decision.rule_ids[-1:] != ("else",):
            return None
        return Evidence(*map(sum, zip(*filter(None, written), strict=True)))

    @property
    def covers_every_row(self) -> bool:
        return not self.is_labelled or self.decision.collects or self.sample.is_broken_down

    @cached_property
    def measured(self) -> Counts:
        """Give the counts that the figures cover: of every row, or of those with a label."""
        return self.counts if self.covers_every_row else self.counts.labelled()

    @property
    def rows(self) -> int:
        return self.measured.rows

    @property
    def cases(self) -> float:
        """Give the rows' total weight."""
        return self.measured.weight

    @property
    def blank_labels(self) -> int:
        return self.counts.rows - self.counts.labelled().rows if self.is_labelled else 0

    @property
    def labelled_cases(self) -> float:
        return self.counts.labelled().weight

    @property
    def total(self) -> float | None:
        """Add up a `sum` over the cases that have a total."""
        added = sum((tally.total for tally in self.counts.fired.values()), 0.0)
        return finite(added) if self.decision.policy == "sum" else None

    @property
    def without_outcome(self) -> float:
        return sum(t.weight for group, t in self.counts.groups.items() if group.outcome is None)

    @property
    def mean(self) -> float | None:
        with_total = sum(t.weight for group, t in self.counts.groups.items() if group.outcome)
        return None if self.total is None else finite(ratio(self.total, with_total))

    @cached_property
    def rules(self) -> int:
        return sum(rule.condition is not None for rule in self.decision.rules)

    @property
    def conditions(self) -> int:
        rules = self.decision.rules
        return sum(count_conditions(r.condition) for r in rules if r.condition and not r.is_always)

    @cached_property
    def fit(self) -> Accuracy:
        return accuracy_of(self.counts, self.decision.attribute.type)

    @cached_property
    def regression(self) -> Regression | None:
        """Judge a number that has labels as an estimate of them."""
        return regression_of(self.counts.errors) if self.counts.errors else None

    @property
    def r2(self) -> float | None:
        return self.regression.r2 if self.regression else None

    @property
    def mean_absolute_error(self) -> float | None:
        return self.fit.mean_absolute_error

    @property
    def is_estimate(self) -> bool:
        """Tell whether the outcome is a number that is meant to be near its label, not equal."""
        return self.regression is not None and self.statement.is_estimate

    @cached_property
    def by_rule(self) -> tuple[RuleMetrics, ...]:
        if self.decision.collects:
            figures = firing_figures(self.breakdown, self.is_stale)
        else:
            figures = rule_figures(self.measured, self.decision, self.is_stale)
        # Shares of weight cannot be compared with shares of rows.
        return tuple(f._replace(expected=None) if self.absent_weight else f for f in figures)

    @cached_property
    def breakdown(self) -> Breakdown:
        return Breakdown(self.book, self.decision, self.measured, self.sample)

    @cached_property
    def groups(self) -> GroupComparison | None:
        return None if self.sample.by is None else compare_groups(self.breakdown)

    @property
    def ranking(self) -> Ranking | None:
        """Rank the cases by a number, or by the score, which stale evidence does not give."""
        return self.breakdown.ranking

    @property
    def auc(self) -> float | None:
        return self.ranking.auc if self.ranking else None

    @property
    def gini(self) -> float | None:
        return self.ranking.gini if self.ranking else None

    @property
    def ks(self) -> float | None:
        return self.ranking.ks if self.ranking else None

    @property
    def event_rate(self) -> float | None:
        return self.breakdown.overall.event_rate

    @property
    def best_profit(self) -> float | None:
        return cut.profit if (cut := self.breakdown.best_cut) else None

    @property
    def impact_ratio(self) -> float | None:
        return self.groups.impact_ratio if self.groups else None

    @cached_property
    def flags(self) -> Flags | None:
        """Describe the cases whose outcome says that the event is expected."""
        return flags_of([self.breakdown])

    @property
    def precision(self) -> float | None:
        return self.flags.precision if self.flags else None

    @property
    def recall(self) -> float | None:
        return self.flags.recall if self.flags else None

    @cached_property
    def importance(self) -> tuple[Importance, ...]:
        return importance_of(self.counts, self.decision)

    @cached_property
    def leaks(self) -> tuple[Leak, ...]:
        return leaks_in(self.book, self.decision, self.counts)

    @cached_property
    def time_tests(self) -> tuple[TimeTest, ...]:
        return time_tests(self.book, self.decision, self.counts)

    @cached_property
    def rule_drift(self) -> Drift | None:
        """Compare the rules' shares of all cases, labelled or not, with a baseline or evidence."""
        decision, before = self.decision, None
        if self.reference:
            before = shares_counted(self.reference.counts, decision)
        elif self.counts.weight and not self.is_stale and not self.absent_weight:
            before = shares_in_evidence(decision, self.counts)
        return before and drift_between(before, shares_counted(self.counts, decision), decision)

    @property
    def drift(self) -> float | None:
        """Give the least share of cases that must have changed which rules fire on them."""
        return self.rule_drift.size if self.rule_drift else None

    @property
    def no_rule(self) -> float | None:
        """Give the share of all cases that fit no rule, where one rule decides each."""
        is_known = self.counts.weight and not self.decision.collects
        return shares_counted(self.counts, self.decision).shares[-1] if is_known else None

    @cached_property
    def by_input(self) -> tuple[InputMetrics, ...]:
        counts, whole = self.counts, self.counts.weight
        return tuple(
            InputMetrics(
                input.name,
                ratio(counts.missing.get(input.name, 0.0), whole),
                ratio(counts.unlisted.get(input.name, 0.0), whole) if input.type.values else None,
            )
            for input in self.book.inputs_for([self.decision.name])
        )
