"""Finds the best two-way split of a node, from the histogram that a criterion has counted.

A split is worth the information that it gains, less the bits needed to say which of its
attribute's possible splits it is. So an attribute gains nothing by having many values.
"""

from typing import NamedTuple

import numpy as np

from rulegen.learning.data.bins import MISSING, Bins
from rulegen.learning.data.entropy import TIE, majority
from rulegen.learning.data.examples import Selector
from rulegen.learning.tree.criteria import Criterion
from rulegen.model.columns import Indices, Mask, Numbers

_MOST_ORDERINGS = 4  # Categories are sorted by their share of at most this many classes.


class Split(NamedTuple):
    """A split and the bits that it gains. `passing` marks the bins that pass the condition."""

    condition: Selector
    passing: Mask
    bits: float
    gain: float  # those bits as a fall in impurity, which compares across nodes


class Splitter:
    """Sorts each attribute's bins in a few ways, and tries a split after every bin.

    With `is_exhaustive`, a split may cost more bits than it gains, and may part off a single case.
    """

    def __init__(self, bins: Bins, criterion: Criterion, is_exhaustive: bool = False) -> None:
        self._bins, self._criterion = bins, criterion
        self._smallest_leaf = 1e-3 if is_exhaustive else criterion.smallest_leaf
        self._least_bits = -np.inf if is_exhaustive else -1e-6
        self._starts = bins.starts[:-1]
        self._attribute = np.repeat(np.arange(len(bins.sizes)), bins.sizes)
        self._is_ordered = np.array([edges is not None for edges in bins.edges])
        self._in_category = ~self._is_ordered[self._attribute]
        self._blanks_first = np.arange(bins.starts[-1])
        self._blanks_last = self._blanks_first + 1
        self._blanks_last[bins.starts[1:] - 1] = self._starts

    def subtract(self, whole: Numbers, part: Numbers) -> Numbers:
        """Subtract one histogram from another, leaving no rounding error in the empty bins."""
        rest = whole - part
        rest[rest < whole * TIE] = 0
        return rest

    def best(self, histogram: Numbers, rows: Indices) -> Split | None:
        impurity = self._criterion.impurity
        counts = histogram[histogram.any(axis=1)] / self._criterion.case_weight
        total = counts[:, : self._bins.sizes[0]].sum(axis=1)
        if len(total) < 2:
            return None
        weights = counts.sum(axis=0)
        orders = self._orders(counts, weights, total)
        in_order = counts[:, orders]  # [class, order, slot]
        before = np.cumsum(in_order, axis=-1) - total[:, None, None] * self._attribute
        after = total[:, None, None] - before
        smaller = np.minimum(before.sum(axis=0), after.sum(axis=0))
        a_bit = self._criterion.impurity_per_bit(rows, smaller)
        bits = (impurity(total) - impurity(before) - impurity(after)) / a_bit
        bits -= self._description_length(weights)
        bits[(smaller < self._smallest_leaf - 1e-6) | (weights[orders] == 0)] = -np.inf
        most = float(bits.max())
        if most <= self._least_bits:
            return None
        slot, way = np.argwhere(most - 1e-6 <= bits.T)[0]  # the earlier column on a tie
        attribute = int(self._attribute[slot])
        start, stop = self._bins.starts[attribute : attribute + 2]
        first_side = np.zeros(stop - start, dtype=bool)
        first_side[orders[way, start : slot + 1] - start] = True
        condition, passing = self._tested_side(attribute, first_side, counts[:, start:stop])
        return Split(condition, passing, most, most * float(np.min(a_bit)))

    def _orders(self, counts: Numbers, weights: Numbers, total: Numbers) -> Indices:
        """Sort numbers with blanks at either end, and categories by their share of a class."""
        has_blanks = weights[self._starts[self._is_ordered]].any()
        numbers = [self._blanks_last, self._blanks_first][: 1 + has_blanks]
        if self._is_ordered.all():
            return np.array(numbers)
        commonest = np.argsort(-total.round(6), kind="stable")
        labels = commonest[: _MOST_ORDERINGS if len(total) > 2 else 1]
        shares = (counts[labels] / np.maximum(weights, 1e-300)).round(9)
        categories = np.argsort(self._attribute * 2 + shares, kind="stable")
        shape = max(len(numbers), len(categories)), len(weights)
        return np.where(self._in_category, np.resize(categories, shape), np.resize(numbers, shape))

    def _description_length(self, weights: Numbers) -> Numbers:
        """Count the bits that it takes to name one of each attribute's splits, by slot."""
        filled = np.maximum(np.add.reduceat(weights > 0, self._starts), 2)
        subsets = filled - 1 + np.log2(1 - 0.5 ** (filled - 1))
        bits: Numbers = np.where(self._is_ordered, np.log2(filled - 1), subsets)
        return bits[self._attribute]

    def _tested_side(self, attribute: int, side: Mask, counts: Numbers) -> tuple[Selector, Mask]:
        """Choose the side to test: the one without blanks, or else without the majority class."""
        filled = counts.sum(axis=0) > 0
        commonest = counts[majority(counts.sum(axis=1))]
        holds_majority = commonest[side].sum() > commonest[~side].sum() * (1 + TIE)
        if side[MISSING] if filled[MISSING] else holds_majority:
            side = ~side
        side[MISSING] = False
        tested = np.flatnonzero(side & filled)
        if not self._is_ordered[attribute]:
            return self._bins.one_of(attribute, tested), side & filled
        others = np.flatnonzero(~side[1:] & filled[1:]) + 1
        first, last = 1, len(side) - 1
        # The cut goes half way across any empty bins between the sides.
        if len(others) and others[0] > tested[-1]:
            last = (tested[-1] + others[0] - 1) // 2
        elif len(others):
            first = (others[-1] + tested[0] - 1) // 2 + 1
        return self._bins.range(attribute, first, last), side
