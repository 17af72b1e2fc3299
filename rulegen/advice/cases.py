"""Finds the rule that is asked about, and reads the cases that `measure` would count for it."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulegen.advice.options import AdviceOptions
from rulegen.language.printer import print_expression
from rulegen.metrics.counting.classes import rarer_class, two_classes
from rulegen.metrics.counting.counts import ratio
from rulegen.metrics.counting.facts import facts_of
from rulegen.metrics.measure import chosen_decisions
from rulegen.metrics.rows import Rows
from rulegen.model.book import RuleBook
from rulegen.model.columns import Indices, Mask, Numbers, Texts
from rulegen.model.edit import insert
from rulegen.model.expressions import Compare, Constant, Name
from rulegen.model.reading import Reading
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Goal, Rule, reads
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, Type, Value, listed
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import names_of
from rulegen.tables.invalid import valid_rows
from rulegen.tables.run import run
from rulegen.tables.weights import read_weights


class RateSubject(NamedTuple):
    """Holds what rules are judged by: 1 or 0 for an event, or an amount. NaN is not known."""

    name: str | None
    values: Numbers
    is_mean: bool = False


class CaseCount(NamedTuple):
    """Counts some cases. `rate` is their share of events, or the mean of their amounts."""

    cases: float
    events: float | None
    rate: float | None
    known: float  # the cases that the rate is of


def find_rule(book: RuleBook, options: AdviceOptions) -> tuple[Decision, int | None]:
    """Give the output that the options name, or else the last that has their rule, and its place.

    The place is None for the cases that no rule takes, in a decision without an `else`.
    """
    book.require_decision()
    id = "else" if options.rule is None else str(options.rule)
    named = options.decision
    outputs = book.decisions if named is None else chosen_decisions(book, named, None)
    for output in reversed(outputs):
        keys = list(map(name_key, output.rule_ids))
        if name_key(id) in keys:
            return output, keys.index(name_key(id))
        if id == "else":
            return output, None
    ids = [each for output in outputs for each in output.rule_ids]
    close = nearest(id, ids)
    help = f"did you mean `{close}`?" if close else f"the rules are {names_of(ids)}"
    raise RulegenError(f"no rule `{id}`", help if ids else None, book.source)


class DecidedCases:
    """Holds the valid rows that the options pick for one output, with their weights and labels."""

    def __init__(self, book: RuleBook, output: Decision, rows: Rows) -> None:
        self.book, self.output, self.decision = book, output, book.decision_of(output)
        table, self.sample = rows.pick((book, output))
        valid = valid_rows(table, book.inputs_for([output.name]), ", and left out")
        if not valid.any():
            raise RulegenError("there are no valid rows", place=table.source)
        self.table = table if valid.all() else table.take(valid)
        self.weights = read_weights(self.table, self.sample.weight)
        whole = table.parent or table
        self.facts = facts_of(book, self.sample, whole, lambda _: whole)
        self.goal = self.decision.measured.goal if self.decision.measured else Goal()

    @property
    def is_by_event(self) -> bool:
        """Tell whether the rules are meant to flag an event, and not to be right most often."""
        return bool(self.sample.event or self.goal.budget or self.goal.precision)

    @cached_property
    def label_column(self) -> str | None:
        """Find the true outcomes. Those of a scorecard's points are of the decision they feed."""
        if self.sample.label is not None:
            return self.table.require(self.sample.label)
        is_sum, total = self.output.policy == "sum", self.output.attribute
        readers = (each for each in self.book.decisions if is_sum and total in reads(each))
        names = [self.output.name, *(each.name for each in readers if len(each.type.outcomes) == 2)]
        return next(filter(None, map(self.table.find, names)), None)

    @cached_property
    def classes(self) -> Indices | None:
        """Give each label's position among the outcomes that are listed, or -1 for a blank."""
        type, codes = self.output.attribute.type, unlabelled_of(self.output)
        if self.label_column is None or not type.outcomes:
            return None
        labels = self.table.column(self.label_column, type, codes)
        if isinstance(labels, Texts):
            found = map(Reading(type, codes).listed, labels.words)
            places = [-1 if each is None else type.values.index(each) for each in found]
            classes = np.array([*places, -1]).take(labels.codes)
        else:
            classes = np.nan_to_num(1 - labels, nan=-1).astype(np.intp)
        return classes if classes.max() >= 0 else None

    @cached_property
    def label_target(self) -> RateSubject | None:
        """Read a number's labels: as amounts or, for points, as two classes that they rank."""
        column, table = self.label_column, self.table
        if column is None or self.output.attribute.type != NUMBER:
            return None
        codes = unlabelled_of(self.book.output(column) or self.output)
        may_rank = self.output.policy == "sum" and column != table.find(self.output.name)
        if may_rank and (classes := two_classes(table, column, codes)):
            positive, events = rarer_class(classes, self.weights)
            return RateSubject(_has_class(column, listed(positive), positive), events)
        return RateSubject(column, np.asarray(table.column(column, NUMBER, codes)), is_mean=True)

    def target(self, outcome: Value = None) -> RateSubject:
        """Give the event that is named, or else the labels, or else the amount.

        Of two classes the event is the first. Of more, it is `outcome`, or else the rarest.
        """
        if "event" in self.facts.expressions:
            return RateSubject(self.sample.event, self._fact("event"))
        if (classes := self.classes) is not None:
            type = self.output.type
            if len(type.outcomes) == 2:
                outcome = type.outcomes[0]
            elif outcome not in type.outcomes:
                sizes = np.bincount(classes + 1, self.weights)[1:]
                outcome = type.outcomes[np.where(sizes > 0, sizes, np.inf).argmin()]
            events = np.where(classes < 0, np.nan, classes == type.outcomes.index(outcome))
            return RateSubject(_has_class(str(self.label_column), type, outcome), events)
        if self.label_target is not None:
            return self.label_target
        if "amount" in self.facts.expressions:
            return RateSubject(self.sample.amount, self._fact("amount"), is_mean=True)
        return RateSubject(None, np.full(len(self.table), np.nan))

    def outcome_of(self, at: int | None) -> Value:
        """Give the outcome of the rule at a position, if it is a constant."""
        outcome = None if at is None else self.output.rules[at].outcome
        return outcome.value if isinstance(outcome, Constant) else None

    @cached_property
    def counted(self) -> Mask:
        """Mark the rows that count, which are those with a label unless more is asked for."""
        is_by_label = not (self.output.collects or self.sample.is_broken_down)
        known = ~np.isnan(self.target().values)
        return known if is_by_label and known.any() else np.ones(len(self.table), bool)

    def taken_by(self, at: int | None, instead: Rule | None = None) -> Mask:
        """Mark the rows that a rule decides or is true for, or would as the rule `instead`."""
        rules = list(self.decision.rules)
        if at is not None:
            rules[at] = instead or rules[at]
            if self.decision.stops_at_first:
                del rules[at + 1 :]
        name = self.decision.name
        found = run(self.with_rules(rules), self.table, [name])
        if not self.decision.collects:
            taken: Mask = found.fired(name) == (len(rules) if at is None else at)
        else:
            matched = list(found.matched(name))
            taken = np.asarray(~np.any(matched, axis=0)) if at is None else matched[at]
        return self.counted & taken

    def with_rules(self, rules: list[Rule]) -> RuleBook:
        """Give a book that has these rules in the decision, and nothing that it does not need."""
        needed = RuleBook(tuple(self.book.needed_for([self.decision.name])))
        return insert(needed, replace(self.decision, rules=tuple(rules), measured=None))

    def count(self, target: RateSubject, rows: Mask) -> CaseCount:
        """Count some of the rows."""
        found = np.flatnonzero(rows)
        return self.count_groups(target, found, np.zeros_like(found), 1)[0]

    def count_groups(
        self, target: RateSubject, rows: Indices, groups: Indices, size: int
    ) -> list[CaseCount]:
        """Count some rows by their `groups`, which are numbered from 0 up to `size`."""
        weights, values = self.weights.take(rows), target.values.take(rows)
        is_known = ~np.isnan(values)
        addends = weights, weights * is_known, weights * np.where(is_known, values, 0)
        sums = (np.bincount(groups, each, size).astype(float).tolist() for each in addends)
        has_events = target.name is not None and not target.is_mean
        return [
            CaseCount(cases, total if has_events else None, ratio(total, known), known)
            for cases, known, total in zip(*sums, strict=True)
        ]

    def _fact(self, keyword: str) -> Numbers:
        return np.asarray(self.facts.expressions[keyword].values(self.table))


def _has_class(column: str, type: Type, label: Value) -> str:
    return print_expression(Compare("=", Name(column, type), Constant(label, type)))
