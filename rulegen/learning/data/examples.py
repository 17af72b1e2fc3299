"""Defines what every learner is given and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nextafter
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.constraints import Budget, Constraints
from rulegen.model.columns import Indices, Numbers
from rulegen.model.expressions import Call, Name
from rulegen.support.notes import Note


@dataclass(frozen=True)
class Ordered:
    """A number or date attribute, with NaN for missing. Dates are held by `as_number`."""

    name: Name
    values: Numbers
    formula: Call | None = None  # what rules write for one that the file does not name


@dataclass(frozen=True)
class Categorical:
    """A listed or boolean attribute, with -1 for missing.

    `codes` index `levels`, which are sorted, so that no code depends on the order of the rows.
    """

    name: Name
    codes: Indices
    levels: tuple[str, ...] | tuple[bool, ...]


Attribute = Ordered | Categorical


def subject_of(attribute: Attribute) -> Name | Call:
    """Give the expression by which a rule tests an attribute."""
    return (isinstance(attribute, Ordered) and attribute.formula) or attribute.name


def cells_of(attribute: Attribute) -> Numbers | Indices:
    return attribute.values if isinstance(attribute, Ordered) else attribute.codes


def take(attribute: Attribute, rows: Indices) -> Attribute:
    if isinstance(attribute, Ordered):
        return replace(attribute, values=attribute.values.take(rows))
    return replace(attribute, codes=attribute.codes.take(rows))


@dataclass(frozen=True)
class Examples:
    """The labelled rows to learn from. `labels` index `classes`, whose order settles ties.

    A row stands for `weights` cases (above 0), and getting one wrong costs `costs[label]`.
    Only in a tally does a heavier row also give more evidence.

    If the target is an amount, the classes are its quantiles, by which rows are sampled and folded.
    Rules for it may give no case less than `floor`.
    """

    attributes: tuple[Attribute, ...]
    labels: Indices
    classes: tuple[str, ...]
    weights: Numbers
    costs: Numbers
    is_tally: bool = False
    amounts: Numbers | None = None
    floor: float = float("-inf")
    offsets: Numbers | None = None  # the points that a scorecard's kept rules give each row
    stakes: Numbers | None = None  # by row: the amount that flagging one case of it may catch

    @property
    def targets(self) -> Numbers | Indices:
        """Each row's amount, or else its class."""
        return self.labels if self.amounts is None else self.amounts

    def take(self, rows: Indices) -> "Examples":
        """Select some rows, in order, and keep every class and category."""
        return replace(
            self,
            attributes=tuple(take(attribute, rows) for attribute in self.attributes),
            labels=self.labels[rows],
            weights=self.weights[rows],
            amounts=None if self.amounts is None else self.amounts[rows],
            offsets=None if self.offsets is None else self.offsets[rows],
            stakes=None if self.stakes is None else self.stakes[rows],
        )

    @cached_property
    def cost_weights(self) -> Numbers:
        """Each row's weight, times the cost of getting its class wrong."""
        return self.weights * self.costs[self.labels]

    @cached_property
    def class_totals(self) -> Numbers:
        return np.bincount(self.labels, self.cost_weights, len(self.classes)).astype(float)


class LearnerSettings(NamedTuple):
    """The options that a learner itself reads. `max_rules` does not count `else`."""

    max_rules: int | None = None
    max_conditions: int | None = None
    explain: bool = False
    rank: bool = False
    balance: bool = False
    constraints: Constraints = Constraints()
    budget: Budget | None = None


class Range(NamedTuple):
    """The condition `low < value <= high` on an ordered attribute. With `missing`, blanks pass too.

    The bounds need only split the examples the right way: they are rounded when written. An empty
    range with `missing` is `is missing`.
    """

    attribute: int
    low: float = float("-inf")
    high: float = float("inf")
    missing: bool = False


UNLISTED = -1  # Among a condition's codes, this stands for every value that is not listed.


class OneOf(NamedTuple):
    """The condition that a category has one of these codes. With `missing`, blanks pass too."""

    attribute: int
    codes: frozenset[int]
    missing: bool = False


Selector = Range | OneOf  # A selector is a condition on one attribute.


class ClassRule(NamedTuple):
    """A rule before it is written: a row that passes all the conditions gets the class `label`."""

    conditions: tuple[Selector, ...]
    label: int


class Learned(NamedTuple):
    """A learner's result: its rules in order, and the class of its `else`."""

    rules: tuple[ClassRule, ...]
    default: int
    explanation: tuple[str, ...] = ()  # the lines that `explain` shows
    notes: tuple[Note, ...] = ()
    ranks: bool = False  # whether the rules are meant for their score, and not only their class


class Ramp(NamedTuple):
    """A number that is held from `low` to `high`, less the `pivot`, which lies between them."""

    low: float
    high: float
    pivot: float

    def condition(self, attribute: int) -> Range:
        """Make the condition that passes the values for which the ramp may be other than 0."""
        low = self.low if self.pivot == self.low else -inf
        high = nextafter(self.high, -inf) if self.pivot == self.high else inf
        return Range(attribute, low, high)


class AmountRule(NamedTuple):
    """A rule before it is written: a row that passes all the conditions gets the `amount`.

    With a `ramp`, on the attribute of its one condition, the amount is a rate for each unit.
    """

    conditions: tuple[Selector, ...]
    amount: float
    ramp: Ramp | None = None


class LearnedAmounts(NamedTuple):
    """The result of a learner of amounts. `default` is its `else`, or the base of a sum."""

    rules: tuple[AmountRule, ...]
    default: float
    explanation: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    importances: Mapping[str, float] | None = None  # by attribute, for rules that add up
