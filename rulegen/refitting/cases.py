"""Reads the labelled cases that one decision is refitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulegen.learning.data.sampling import inclusion_probabilities, may_be_counts
from rulegen.learning.preparation.budget import amounts_in
from rulegen.learning.preparation.labels import read_amounts
from rulegen.metrics.counting.classes import two_classes
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts, blanks
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input
from rulegen.model.types import NUMBER, TEXT
from rulegen.plan.lower import checking_plan
from rulegen.support.errors import RulegenError
from rulegen.tables.run import run_plan
from rulegen.tables.splitting.hashing import hash_cells, mix, named
from rulegen.tables.splitting.repeats import are_natural, case_numbers
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights

_MOST_ROWS = 50_000  # A longer table is sampled.


@dataclass(frozen=True)
class LabelledCases:
    """Holds the inputs, labels and weights of some rows, in an order that is not the table's.

    Each row is the evidence of `counts` cases, which is 1 unless the table is a tally.
    `stakes` are the amounts that a budget is to catch, and otherwise 1.
    """

    inputs: dict[str, Column]
    labels: Column
    weights: Numbers
    counts: Numbers
    stakes: Numbers

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Mask) -> "LabelledCases":
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        weights = self.weights[rows] / self.weights[rows].sum()
        return LabelledCases(
            inputs, self.labels[rows], weights, self.counts[rows], self.stakes[rows]
        )

    def standard_score(self, gains: Numbers) -> float:
        """Say by how many standard errors the rows' total gain is above 0."""
        variance = self.squares @ gains**2
        return float(self.weights @ gains / np.sqrt(variance)) if variance else 0.0

    @cached_property
    def squares(self) -> Numbers:
        """Give what each row's weight adds to the variance of a weighted sum."""
        return self.weights**2 / self.counts

    @cached_property
    def sample_size(self) -> float:
        """Give Kish's effective number of cases."""
        return float(self.weights.sum() ** 2 / self.squares.sum())


def read_cases(
    book: RuleBook, decision: Decision, table: Table, label: str, weight: str | None
) -> LabelledCases:
    """Read the valid rows that have a label and some weight. The weights add up to 1."""
    inputs = book.inputs_for([decision.name])
    if (checks := checking_plan(inputs)).checks:
        table = table.take(~run_plan(checks, table).invalid)
    labels, weights = _labels(decision, table, label), read_weights(table, weight)
    is_usable = ~blanks(labels) & (weights > 0)
    if not is_usable.any():
        message = f"there is nothing to refit to: no valid row has a value for `{label}`"
        raise RulegenError(message, place=table.source)
    amount = decision.measured.goal.amount if decision.measured else None
    stakes = np.ones(len(table))
    if amount is not None:
        stakes = np.nan_to_num(amounts_in(table, book, amount))
    columns = {input.name: table.input(input) for input in inputs}
    is_tally = _is_tally(columns, labels, weights, is_usable)
    counts = weights if is_tally else np.ones(len(table))
    names = [*columns, label, *filter(None, [weight])]
    rows, probabilities = _sample(table, names, _classes(decision, labels), weights, is_usable)
    weights = weights[rows] / probabilities
    taken = {name: column[rows] for name, column in columns.items()}
    return LabelledCases(taken, labels[rows], weights / weights.sum(), counts[rows], stakes[rows])


def _labels(decision: Decision, table: Table, label: str) -> Column:
    """Read the labels as the decision's type, or as two classes that a total is to rank."""
    codes = unlabelled_of(decision)
    may_rank = decision.policy == "sum" and table.find(decision.name) != label
    if may_rank and (classes := two_classes(table, label, codes)):
        return classes
    if decision.attribute.type == NUMBER:
        return np.asarray(read_amounts(table, label, decision).amounts)
    type = TEXT if decision.policy == "all" else decision.type
    return table.input(Input(label, type, codes))


def _classes(decision: Decision, labels: Column) -> Indices:
    """Number each row's class. Amounts are all of one."""
    if isinstance(labels, Texts):
        return labels.map_words(decision.type.key).codes.clip(min=0)
    return np.asarray((labels == 1) & (decision.attribute.type != NUMBER), dtype=np.intp)


def _is_tally(inputs: dict[str, Column], labels: Column, weights: Numbers, rows: Mask) -> bool:
    """Tell whether the weights count cases, in a short table of combinations of a few values."""
    if not may_be_counts(weights):
        return False
    *cells, truths = (
        (column.codes if isinstance(column, Texts) else column)[rows]
        for column in (*inputs.values(), labels)
    )
    is_each_once = len(np.unique(np.column_stack([*cells, truths]), axis=0)) == len(truths)
    classes = np.unique(truths, return_inverse=True)[1]
    return is_each_once and are_natural(cells, classes, weights[rows])


def _sample(
    table: Table, names: list[str], classes: Indices, weights: Numbers, is_usable: Mask
) -> tuple[Indices, Numbers]:
    """Draw rows by a hash of their values, and give the chance that each had of being drawn."""
    keys = np.sum([named(hash_cells(table, name), name) for name in names], axis=0)
    probabilities = is_usable.astype(float)
    if probabilities.sum() > _MOST_ROWS:
        keys = mix(keys + mix(case_numbers(keys, 1).astype(np.uint64)))
        probabilities = inclusion_probabilities(weights * is_usable, classes, _MOST_ROWS)
    rows = np.flatnonzero(keys % np.uint64(2**32) / 2.0**32 < probabilities)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return rows, probabilities[rows]
