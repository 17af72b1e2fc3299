"""Counts cases that are in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from rulegen.metrics.counting.classes import rarer_class, two_classes
from rulegen.metrics.counting.counts import (
    MONEY,
    NUMBER_TOLERANCE,
    Counts,
    Group,
    Tally,
    merged,
    summed,
)
from rulegen.metrics.counting.equality import equal_on_paper
from rulegen.metrics.counting.errors import sum_errors
from rulegen.metrics.counting.facts import Facts
from rulegen.metrics.counting.grouping import Coded, Grouping, addends_of, coded, weighted
from rulegen.metrics.counting.labels import label_type
from rulegen.metrics.counting.overlap import IS_NEEDED, IS_ONLY, MATCHES, overlap_statements
from rulegen.metrics.counting.values import count_values
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Mask, Numbers, Texts, blanks
from rulegen.model.functions import LARGEST_TOLERANCE
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.model.types import BOOLEAN, NUMBER, Type, Value
from rulegen.plan.lower import lower
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights
from rulegen.targets.numpy.evaluate import Evaluation


class TableCounter:
    """Counts a decision's cases in a table of valid rows, or in one batch of them after another."""

    def __init__(self, book: RuleBook, decision: Decision, sample: Sample, facts: Facts) -> None:
        self._book, self._decision, self._sample, self._facts = book, decision, sample, facts
        wanted = [decision.name]
        if sample.overlap:
            book = RuleBook((*book.statements, *overlap_statements(decision)))
            wanted += [MATCHES, IS_ONLY, IS_NEEDED]
        self._plan = lower(book, wanted)

    def count(self, table: Table) -> Counts:
        """Count the rows against the sample's labels, or the column named like the decision."""
        decision, sample = self._decision, self._sample
        column = table.find(sample.label or decision.name)
        codes, may_rank = unlabelled_of(decision), sample.label and decision.policy == "sum"
        classes = two_classes(table, column, codes) if column and may_rank else None
        labels = (
            None if column is None or classes else table.column(column, label_type(decision), codes)
        )
        weights = None if sample.weight is None else read_weights(table, sample.weight)
        evaluation = run_plan(self._plan, table)
        if isinstance(labels, np.ndarray) and decision.type == NUMBER:
            is_equal = equal_on_paper(self._book, decision.name, evaluation, labels)
            labels = np.where(is_equal, np.asarray(evaluation.outcomes(decision.name)), labels)
        columns, positive = self._facts.columns(table), None
        if classes and sample.event is None:
            positive, columns["event"] = rarer_class(classes, weights)
        if sample.overlap:
            outputs = {output.name: output for output in self._plan.outputs}
            columns["is_only"] = evaluation.column(outputs[IS_ONLY])
            columns["is_needed"] = evaluation.column(outputs[IS_NEEDED])
        counts = count(evaluation, decision, labels, weights, columns, self._facts.group_type)
        return replace(counts, has_label_column=column is not None, positive=positive)


def count(
    evaluation: Evaluation,
    decision: Decision,
    labels: Column | None = None,
    weights: Numbers | None = None,
    columns: Mapping[str, Column] | None = None,
    group_type: Type = BOOLEAN,
) -> Counts:
    """Count evaluated rows. Labels keep their spelling until `as_shown` matches them.

    `columns` has any further keys of a `Group` and sums of a `Tally`, by the field's name.
    """
    columns, outcomes = columns or {}, evaluation.outcomes(decision.name)
    fired = np.zeros(len(outcomes), int) if decision.collects else evaluation.fired(decision.name)
    rule = Coded(fired, range(1 if decision.collects else len(decision.rules) + 1))
    outcome, label = _compared(decision, outcomes, labels)
    event, by, is_only, is_needed = (
        coded(columns[key], group_type if key == "by" else BOOLEAN) if key in columns else None
        for key in ("event", "by", "is_only", "is_needed")
    )
    money = {name: np.asarray(columns[name]) for name in MONEY if name in columns}
    addends = addends_of(weights, money)

    def weigh(rows: Mask) -> float:
        return float(np.count_nonzero(rows) if weights is None else weights[rows].sum())

    def by_label(rows: Mask) -> Iterable[tuple[Value, float]]:
        codes, values = label or Coded(np.zeros(len(rows), np.int8), (None,))
        totals = np.bincount(codes[rows], None if weights is None else weights[rows])
        return ((values[code], float(totals[code])) for code in totals.nonzero()[0].tolist())

    missing = {i.name: _missing(evaluation.inputs[i.name]) for i in evaluation.plan.inputs}
    counts = Counts(
        missing={name: weigh(rows) for name, rows in missing.items()},
        unlisted={name: weigh(rows) for name, rows in evaluation.unlisted.items()},
        has_label_column=labels is not None,
        missing_by_label=summed(
            ((name, k), w) for name, rows in missing.items() for k, w in by_label(rows)
        ),
        blanks={name: weigh(np.isnan(column)) for name, column in money.items()},
    )
    more: dict[str, Numbers] = {}
    if decision.attribute.type == NUMBER and not isinstance(outcomes, Texts):
        if labels is not None:
            more["error"] = _distances(outcomes, labels)
            counts = replace(
                counts, errors=sum_errors(outcomes, np.asarray(labels), fired, weights)
            )
        if columns:
            more["total"] = outcomes
        if event or money:
            counts = replace(counts, by_value=(count_values(outcomes, event, addends),))
    grouping = Grouping(rule, outcome, label, event, by, is_only, is_needed)
    tallies = grouping.tallies(addends | weighted(weights, more))
    counts = replace(counts, groups=merged((Group._make(key), tally) for key, tally in tallies))
    if not decision.collects and not is_only:
        return counts
    has_outcome = Coded(~blanks(outcomes), (None, True))
    label = label if decision.attribute.type.outcomes else None
    grouping = Grouping(has_outcome, label, event, None, is_only)
    return replace(counts, fired=merged(_firings(evaluation, decision, grouping, addends)))


def _compared(
    decision: Decision, outcomes: Column, labels: Column | None
) -> tuple[Coded, Coded | None]:
    """Code each row's outcome and label as `Group` has them."""
    if decision.type.outcomes or decision.policy == "all":
        return coded(outcomes), None if labels is None else coded(labels)
    outcome = Coded(~blanks(outcomes), (None, True))
    if labels is None:
        return outcome, None
    return outcome, coded(np.where(blanks(labels), np.nan, _agree(outcomes, labels, decision.type)))


def _firings(
    evaluation: Evaluation,
    decision: Decision,
    grouping: Grouping,
    addends: Mapping[str, Numbers],
) -> Iterator[tuple[Group, Tally]]:
    """Count the cases that meet each rule, with what it adds to them in a `sum`."""
    found: Iterable[tuple[Mask, Column | None]]
    if decision.policy == "sum":
        found = evaluation.shares(decision.name)
    else:
        matched = evaluation.matched(decision.name if decision.collects else MATCHES)
        found = ((rows, None) for rows in matched)
    for at, (is_met, shares) in enumerate(found):
        rows = np.flatnonzero(is_met)
        own = {name: column.take(rows) for name, column in addends.items()}
        if shares is not None:
            own |= weighted(own.get("weight"), {"total": np.asarray(shares).take(rows)})
        for key, tally in grouping.tallies(own, rows):
            group = Group._make((at, *key, None))
            yield group, tally if group.outcome else tally._replace(total=0.0)


def _missing(cells: Column) -> Mask:
    """Mark an input's missing cells. Infinities are still among them, as they were stored."""
    return blanks(cells) if isinstance(cells, Texts) else ~np.isfinite(cells)


def _distances(outcomes: Numbers, labels: Column) -> Numbers:
    assert not isinstance(labels, Texts)
    with np.errstate(over="ignore"):
        return np.nan_to_num(np.abs(outcomes - labels))


def _agree(outcomes: Column, labels: Column, type: Type) -> Mask:
    if isinstance(outcomes, Texts) and isinstance(labels, Texts):
        codes: dict[str, int] = {}
        left, right = (
            np.array([*(codes.setdefault(type.key(w), len(codes)) for w in c.words), -1])[c.codes]
            for c in (outcomes, labels)
        )
        return np.asarray(left == right)
    assert not isinstance(outcomes, Texts) and not isinstance(labels, Texts)
    larger = np.maximum(np.abs(outcomes), np.abs(labels))
    return _distances(outcomes, labels) <= np.minimum(NUMBER_TOLERANCE * larger, LARGEST_TOLERANCE)
