"""Describes one rule on a table: the rows that it takes, and the cases around its thresholds."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from rulegen.advice.cases import DecidedCases, find_rule
from rulegen.advice.options import AdviceOptions
from rulegen.advice.thresholds import ThresholdProfile, profile_threshold, thresholds_of
from rulegen.metrics.rows import Rows
from rulegen.model.columns import Indices
from rulegen.model.expressions import TRUE, Expression, names_in
from rulegen.refitting.numbers import RuleText


@dataclass(frozen=True)
class RuleProfile:
    """Describes the rows that a rule decides or, in a `sum` or `all`, that it is true for.

    `measure` names the event of which `rate` is the share or, if it `is_mean`, the amount.
    `row_numbers` says where the `first_rows` are in the table, counting from 1.
    """

    decision: str
    rule: str
    measure: str | None
    is_mean: bool
    rows: int
    cases: float
    events: float | None
    rate: float | None
    first_rows: pl.DataFrame
    row_numbers: tuple[int, ...]
    thresholds: tuple[ThresholdProfile, ...]


def profile(rules: RuleText, options: AdviceOptions) -> RuleProfile:
    """Profile the rule that the options name, on the rows that `measure` would count."""
    book = rules.book
    output, at = find_rule(book, options)
    cases = DecidedCases(book, output, Rows.read(book, options.data, options))
    target, taken = cases.target(cases.outcome_of(at)), cases.taken_by(at)
    thresholds = []
    if at is not None and (written := thresholds_of(rules, cases.decision, at)):
        reached = cases.taken_by(at, replace(cases.decision.rules[at], condition=TRUE))
        for each in written:
            thresholds.append(profile_threshold(rules, each, at, cases, target, reached, taken))
    condition = (at is not None and output.rules[at].condition) or TRUE
    rows = np.flatnonzero(taken)
    first = rows[: options.limit]
    first = first if cases.table.rows is None else cases.table.rows[first]
    return RuleProfile(
        output.name,
        "else" if at is None else output.rule_ids[at],
        target.name,
        target.is_mean,
        len(rows),
        *cases.count(target, taken)[:3],
        _cells(cases, first, condition),
        tuple((first + 1).tolist()),
        tuple(thresholds),
    )


def _cells(cases: DecidedCases, rows: Indices, condition: Expression) -> pl.DataFrame:
    """Give some rows of the whole table, led by what a condition tests and how they turned out."""
    table = cases.table.parent or cases.table
    inputs = (each for name in names_in(condition) for each in cases.book.inputs_for([name.name]))
    tested = table.require_all(each.name for each in inputs)
    judged = (i.name for each in cases.facts.expressions.values() for i in each.plan.inputs)
    outcomes = filter(None, (cases.label_column, *map(table.find, judged)))
    names = dict.fromkeys([*tested, *outcomes, *table.names])
    readable = (name for name in names if name not in table.context.faults)
    return pl.DataFrame({name: table.cells(name).gather(rows) for name in readable})
