"""Counts cases that are in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rulegen.metrics.counting.counts import (
    NUMBER_TOLERANCE,
    Counts,
    Group,
    Tally,
    label_type,
    left_out_for,
    merged,
    summed,
    with_listed_labels,
)
from rulegen.metrics.counting.equality import equal_on_paper
from rulegen.metrics.counting.errors import sum_errors
from rulegen.metrics.counting.firings import two_classes, with_firings
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts, blanks
from rulegen.model.functions import LARGEST_TOLERANCE
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.model.types import Type, Value
from rulegen.tables.invalid import valid_rows
from rulegen.tables.run import run
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights
from rulegen.targets.numpy.evaluate import Evaluation

# Each row's position in a few values, the first of which is None.
_Coded = tuple[Indices, Sequence[Value]]


def count_table(
    book: RuleBook,
    decision: Decision,
    table: Table,
    label: str | None = None,
    weight: str | None = None,
) -> Counts:
    """Count a table against the column `label` or the one named like the decision, if any."""
    valid = valid_rows(table, book.inputs_for([decision.name]), left_out_for(decision))
    if invalid := len(table) - int(np.count_nonzero(valid)):
        table = table.take(valid)
    column = table.find(label or decision.name)
    codes, may_rank = unlabelled_of(decision), label and decision.policy == "sum"
    classes = two_classes(table, column, codes) if column and may_rank else None
    labels = (
        None if column is None or classes else table.column(column, label_type(decision), codes)
    )
    weights = None if weight is None else read_weights(table, weight)
    evaluation = run(book, table, [decision.name])
    if isinstance(labels, np.ndarray) and decision.type.kind == "number":
        is_equal = equal_on_paper(book, decision.name, evaluation, labels)
        labels = np.where(is_equal, np.asarray(evaluation.outcomes(decision.name)), labels)
    counts = count(evaluation, decision, labels, weights)
    if decision.collects:
        counts = replace(counts, has_label_column=column is not None)
        counts = with_firings(counts, evaluation, decision, classes, weights)
    return with_listed_labels(replace(counts, invalid=invalid), decision, table.source)


def count(
    evaluation: Evaluation,
    decision: Decision,
    labels: Column | None = None,
    weights: Numbers | None = None,
) -> Counts:
    """Count evaluated rows. Labels keep their spelling until `with_listed_labels` matches them."""
    outcomes = evaluation.outcomes(decision.name)
    fired = np.zeros(len(outcomes), int) if decision.collects else evaluation.fired(decision.name)
    truths = np.full(len(fired), np.nan) if labels is None else labels
    errors, sums = None, None
    if decision.type.kind == "number" and not isinstance(outcomes, Texts):
        errors = _distances(outcomes, truths) * (1.0 if weights is None else weights)
        sums = sum_errors(outcomes, np.asarray(truths), fired, weights)
    if not decision.type.outcomes and decision.policy != "all":
        truths = np.where(blanks(truths), np.nan, _agree(outcomes, truths, decision.type))
        outcomes = np.where(blanks(outcomes), np.nan, 1.0)

    def weigh(rows: Mask) -> float:
        return float(np.count_nonzero(rows) if weights is None else weights[rows].sum())

    codes, values = coded = _coded(truths)
    missing = {i.name: _missing(evaluation.inputs[i.name]) for i in evaluation.plan.inputs}

    def by_label(rows: Mask) -> Iterable[tuple[Value, float]]:
        totals = np.bincount(codes[rows], None if weights is None else weights[rows])
        return ((values[code], float(totals[code])) for code in totals.nonzero()[0].tolist())

    return Counts(
        merged(_tallies(fired, _coded(outcomes), coded, weights, errors)),
        {name: weigh(rows) for name, rows in missing.items()},
        {name: weigh(rows) for name, rows in evaluation.unlisted.items()},
        has_label_column=labels is not None,
        errors=sums,
        missing_by_label=summed(
            ((name, k), w) for name, rows in missing.items() for k, w in by_label(rows)
        ),
    )


def _missing(cells: Column) -> Mask:
    """Mark an input's missing cells. Infinities are still among them, as they were stored."""
    return blanks(cells) if isinstance(cells, Texts) else ~np.isfinite(cells)


def _tallies(
    fired: Indices,
    outcomes: _Coded,
    labels: _Coded,
    weights: Numbers | None,
    errors: Numbers | None,
) -> Iterable[tuple[Group, Tally]]:
    (outcome_codes, outcome_values), (label_codes, label_values) = outcomes, labels
    keys = fired.astype(np.int64) * len(outcome_values) + outcome_codes
    keys = keys * len(label_values) + label_codes
    slots = np.arange(0)
    if keys.max(initial=0) > len(keys):  # too sparse to give every key a bin
        slots, keys = np.unique(keys, return_inverse=True)
    rows = np.bincount(keys)
    weight = rows if weights is None else np.bincount(keys, weights)
    squares = rows if weights is None else np.bincount(keys, np.square(weights))
    error = np.zeros(len(rows)) if errors is None else np.bincount(keys, errors)
    for at in rows.nonzero()[0].tolist():
        rest, label = divmod(int(slots[at]) if len(slots) else at, len(label_values))
        rule, outcome = divmod(rest, len(outcome_values))
        group = Group(rule, outcome_values[outcome], label_values[label])
        yield group, Tally(int(rows[at]), float(weight[at]), float(error[at]), float(squares[at]))


def _coded(column: Column) -> _Coded:
    if isinstance(column, Texts):
        return np.add(column.codes, 1, dtype=np.int64), (None, *column.words)
    return (column == 0) + 2 * (column == 1), (None, False, True)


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
    if isinstance(outcomes, Texts) or isinstance(labels, Texts):
        return np.zeros(len(outcomes), dtype=bool)  # there are no labels
    larger = np.maximum(np.abs(outcomes), np.abs(labels))
    return _distances(outcomes, labels) <= np.minimum(NUMBER_TOLERANCE * larger, LARGEST_TOLERANCE)
