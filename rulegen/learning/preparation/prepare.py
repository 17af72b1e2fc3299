"""Reads the target, the weights and the attributes from a table, and makes the task."""

from collections.abc import Sequence

import numpy as np

from rulegen.learning.data.classes import rarest_first
from rulegen.learning.data.examples import Examples
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.attributes import gather_attributes, typed_columns
from rulegen.learning.preparation.budget import budget_of, read_stakes
from rulegen.learning.preparation.constraints import (
    excluded_by_constraints,
    read_protected,
    with_orders,
    with_written_directions,
)
from rulegen.learning.preparation.holdout import set_aside
from rulegen.learning.preparation.labels import Target, is_amount, read_amounts, read_classes
from rulegen.learning.preparation.scorecard import points_decision
from rulegen.learning.preparation.target import (
    amount_decision,
    class_decision,
    existing_decision,
    method_for,
    recorded_weight,
    target_column,
)
from rulegen.learning.task import Task
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.notes import note
from rulegen.tables.invalid import valid_rows
from rulegen.tables.names import find, split
from rulegen.tables.splitting.holdout import require_some, without_holdout_columns
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights


def prepare(table: Table, book: RuleBook, options: LearnOptions) -> Task:
    """Turn a table, and the rule file that is to be added to, into a task for the learners."""
    name = None if options.target is None else str(options.target)  # pandas may number columns
    ignored = {name_key(str(find(name, table, book))) for name in split(options.ignore, table)}
    if options.weight is None:
        weight = recorded_weight(table, book, name, ignored)
    else:
        weight = table.require(options.weight)
    column = target_column(table, name, weight, ignored)
    options = with_written_directions(table, book, options, column)
    ignored |= excluded_by_constraints(table, book, options, column)
    book = with_orders(book, table, options, column)
    existing = existing_decision(book, column, options.relearn)

    table = _valid_part(table, book, book.inputs_for([column]) if existing else (), ignored)
    table, target, weights = _labelled_part(table, column, weight, existing, options)
    method = method_for(column, target.amounts is not None, book, existing, options)
    points = None
    if target.amounts is None:
        order = rarest_first(target.classes, target.labels, weights)
        decision = class_decision(column, order, existing, options, target.type)
        if method == "points":
            points = points_decision(decision, table, book, options)
    else:
        decision = amount_decision(column, existing, method)

    budget, stakes = budget_of(decision, options), None
    if budget and options.amount is not None:
        stakes, leak = read_stakes(table, book, options.amount, target, budget.positive)
        ignored |= {name_key(leak)} if leak else set()

    others = [n for n in table.names if n not in (column, weight) and name_key(n) not in ignored]
    _require_names([*others, column], table)
    if not options.columns:
        others = without_holdout_columns(table, others, options.holdout)
    attributes, book, columns, constraints = gather_attributes(
        table, others, book, (points, decision) if points else (decision,), ignored, options
    )
    costs = np.ones(len(target.classes))
    examples = Examples(
        attributes,
        target.labels,
        target.classes,
        weights,
        costs,
        amounts=target.amounts,
        stakes=stakes,
    )
    decision = book.decision_named(decision.name)
    points = points and book.decision_named(points.name)
    # Among numbers, `-999` also stands for `-999.0`.
    found = table.infer(column) if target.amounts is None else NUMBER
    unlabelled = table.missing_codes(Input(column, found, unlabelled_of(existing)))
    sample = Sample(
        table.source, options.where, weight=weight, unlabelled=unlabelled, amount=options.amount
    )
    holdout, aside = None, np.zeros(len(table), dtype=bool)
    if options.holdout is not None:
        holdout, aside, _ = set_aside(
            table, book, examples, [*columns, column], sample, options.holdout
        )
        require_some(aside, options.holdout, table)
    return Task(
        book,
        decision,
        examples,
        columns,
        aside,
        holdout,
        sample,
        options,
        method,
        constraints,
        budget,
        read_protected(table, book, options),
        points,
    )


def _valid_part(table: Table, book: RuleBook, read: Sequence[Input], ignored: set[str]) -> Table:
    """Leave out the rows that break the declaration of an input that is `read` or may be."""
    checked = [i for i in book.inputs if i in read or name_key(i.name) not in ignored]
    valid = valid_rows(table, (i for i in checked if table.find(i.name)), ", and left out")
    if not valid.any():
        raise RulegenError("there is nothing to learn from: no row is valid", place=table.source)
    return table if valid.all() else table.take(valid)


def _labelled_part(
    table: Table, column: str, weight: str | None, existing: Decision | None, options: LearnOptions
) -> tuple[Table, Target, Numbers]:
    """Give the rows that have a target and some weight, with those targets and weights."""
    categorical, numeric = typed_columns(table, options)
    has_amounts = is_amount(table, column, existing, column in categorical, column in numeric)
    read = read_amounts if has_amounts else read_classes
    target, weights = read(table, column, existing), read_weights(table, weight)
    kept = _rows_that_count(table, column, target.labels >= 0, weights)
    if kept.all():
        return table, target, weights
    table = table.take(kept)
    return table, read(table, column, existing), weights[kept]


def _rows_that_count(table: Table, name: str, has_target: Mask, weights: Numbers) -> Mask:
    kept = has_target & (weights > 0)
    if not kept.any():
        lack = "a weight above zero" if has_target.any() else f"a value for `{name}`"
        raise RulegenError(f"there is nothing to learn from: no row has {lack}", place=table.source)
    if blank := int((~has_target).sum()):
        note(
            "rows left out",
            f"left out {counted(blank, 'row')} with no value for `{name}`",
            column=name,
            rows=blank,
        )
    return kept


def _require_names(columns: list[str], table: Table) -> None:
    """Refuse columns that a rule file could not name or tell apart."""
    seen: dict[str, str] = {}
    for column in columns:
        if not name_key(column):
            raise RulegenError("a column has no name", "name it, or drop it", table.source)
        if (other := seen.setdefault(name_key(column), column)) != column:
            message = f"a rule file cannot tell the columns `{other}` and `{column}` apart"
            raise RulegenError(message, "rename one of them", table.source)
