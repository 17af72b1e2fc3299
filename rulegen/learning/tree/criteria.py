"""Defines what makes a split good: less entropy among classes, or less error in an amount.

A criterion counts rows into the lines of a histogram. The splitter, growth and pruning see only
those counts and the figures that the criterion gives for them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import log, sqrt
from statistics import NormalDist

import numpy as np

from rulegen.learning.data.amounts import scaled_amounts, smallest_segment
from rulegen.learning.data.bins import Bins
from rulegen.learning.data.entropy import TIE, weighted_entropies
from rulegen.learning.data.examples import Examples
from rulegen.learning.data.sampling import draw_sample
from rulegen.learning.decision_tree import Node
from rulegen.model.columns import Indices, Numbers

CONFIDENCE = 0.1  # A leaf's true error rate is above its upper bound with this probability.
LEAF_PENALTY = 0.25  # Each leaf must save this many expected errors.
_DEVIATIONS = NormalDist().inv_cdf(1 - CONFIDENCE)
_MOST_CASES = 100_000  # A short frequency table is taken to stand for at most this many cases.


class Criterion(ABC):
    """Scores groups of the examples. `case_weight` is the weight that counts as one case."""

    smallest_leaf: float = 2  # in cases
    split_penalty: float = 0  # in bits

    def __init__(self, examples: Examples) -> None:
        cases = float(len(examples.labels))
        if (examples.weights != 1).any():
            most = max(len(examples.labels), _MOST_CASES)
            cases = draw_sample(examples, np.arange(len(examples.labels)), most).weights.sum()
        self.cases, self.case_weight = cases, float(examples.class_totals.sum() / cases)

    @abstractmethod
    def histogram(self, bins: Bins, rows: Indices) -> Numbers:
        """Count some rows by [line, slot]. The lines add up to the rows' weight."""

    @abstractmethod
    def impurity(self, lines: Iterable[Numbers]) -> Numbers:
        """Give the impurity of groups with these counts, times their size."""

    @abstractmethod
    def impurity_per_bit(self, rows: Indices, smaller: Numbers) -> Numbers | float:
        """Give the fall in impurity that is one bit of information about these rows.

        `smaller` holds the cases on the smaller side of each split.
        """

    @abstractmethod
    def merit(self, node: Node) -> float:
        """Say how well a node would fit its rows as a leaf. The merits of leaves add up."""

    @abstractmethod
    def expected_error(self, node: Node) -> float:
        """Estimate a node's error as a leaf, to set against the sum over its branches."""


class Entropy(Criterion):
    """Counts each class in a line of its own, and scores a split by its information gain."""

    def __init__(self, examples: Examples) -> None:
        super().__init__(examples)
        self._labels, self._classes = examples.labels, len(examples.classes)
        self._weights = None if np.all(examples.cost_weights == 1) else examples.cost_weights

    def histogram(self, bins: Bins, rows: Indices) -> Numbers:
        weights = None if self._weights is None else self._weights[rows]
        return bins.histogram(rows, self._labels[rows], self._classes, weights)

    def impurity(self, lines: Iterable[Numbers]) -> Numbers:
        return weighted_entropies(lines)

    def impurity_per_bit(self, rows: Indices, smaller: Numbers) -> Numbers | float:
        return 1.0

    def merit(self, node: Node) -> float:
        return float(node.counts[node.label])

    def expected_error(self, node: Node) -> float:
        cases = node.counts.sum() / self.case_weight
        errors = cases - node.counts[node.label] / self.case_weight
        return _pessimistic_errors(errors, cases) + LEAF_PENALTY


class SquaredError(Criterion):
    """Scores a split by the squared error that it saves, relative to the variance of its rows.

    A row's weight is shared between two lines, the second taking more the greater its amount.
    """

    split_penalty = 2  # Every split lowers the error, so only this keeps out those due to chance.

    def __init__(self, examples: Examples) -> None:
        super().__init__(examples)
        self.smallest_leaf = smallest_segment(self.cases)
        self._amounts, self._weights = scaled_amounts(examples), examples.weights

    def histogram(self, bins: Bins, rows: Indices) -> Numbers:
        weights, amounts, group = self._weights[rows], self._amounts[rows], np.zeros_like(rows)
        shares = (1 - amounts, amounts)
        return np.vstack([bins.histogram(rows, group, 1, weights * share) for share in shares])

    def impurity(self, lines: Iterable[Numbers]) -> Numbers:
        """Give the squared error about each group's mean, plus a term that no split changes."""
        low, high = lines
        return np.asarray(low * high / np.maximum(low + high, 1e-300))

    def impurity_per_bit(self, rows: Indices, smaller: Numbers) -> Numbers | float:
        """Take the errors to be normal, with a margin that is wider for a few skewed amounts."""
        amounts, shares = self._amounts[rows], self._weights[rows] / self._weights[rows].sum()
        deviations = amounts - (shares * amounts).sum()
        squares = shares * deviations**2
        variance = max(float(squares.sum()), TIE**2)
        skewness = abs(float((squares * deviations).sum())) / variance**1.5
        margin = 1 + 1.5 * skewness / np.sqrt(smaller.clip(min=1))
        return np.asarray(2 * log(2) * variance * margin)

    def merit(self, node: Node) -> float:
        return float(node.counts.sum() - self.impurity(node.counts))

    def expected_error(self, node: Node) -> float:
        return float(self.impurity(node.counts))


def _pessimistic_errors(errors: float, cases: float) -> float:
    """Estimate errors from the upper confidence bound of the error rate."""
    if errors < 1 - 1e-9:
        none = cases * (1 - CONFIDENCE ** (1 / cases))
        return float(none + max(errors, 0) * (_pessimistic_errors(1, cases) - none))
    rate, spread = min((errors + 0.5) / cases, 1), _DEVIATIONS**2 / cases
    bound = rate + spread / 2 + sqrt(spread * (rate * (1 - rate) + spread / 4))
    return cases * bound / (1 + spread)
