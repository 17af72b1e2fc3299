"""Sorts each attribute's values into bins, so that one histogram can score every split at once.

Bin 0 of each attribute holds its blanks. A category's code `c` is bin `c + 1`, and an ordered
attribute has one bin for each stretch between its edges. Laid end to end, the bins of all the
attributes are the *slots* of one flat histogram.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulegen.learning.data.boundaries import class_boundaries
from rulegen.learning.data.examples import Attribute, Categorical, OneOf, Range
from rulegen.learning.data.thresholds import roundest_between
from rulegen.model.columns import Indices, Mask, Numbers

MISSING = 0
TAIL_PARTS = (1, 0.8, 0.5, 0.25)
Codes = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True)
class Bins:
    codes: Codes  # [attribute, row] -> bin
    sizes: tuple[int, ...]  # bins of each attribute, the one for blanks included
    edges: tuple[Numbers | None, ...]  # None for a category; bin b ends at edges[b - 1], inclusive

    @cached_property
    def starts(self) -> Indices:
        """Each attribute's first slot, followed by the total number of slots."""
        return np.cumsum([0, *self.sizes])

    def is_ordered(self, attribute: int) -> bool:
        return self.edges[attribute] is not None

    def histogram(
        self, rows: Indices, groups: Indices, count: int, weights: Numbers | None = None
    ) -> Numbers:
        """Add up the weight of `rows` by [group, slot]. `groups` and `weights` match `rows`.

        A group is whatever the caller counts by, from 0 to `count - 1`: a class, say, or a node.
        """
        totals = np.empty((count, self.starts[-1]))
        groups = groups.astype(np.intp, copy=False)
        offsets = {size: groups * size for size in set(self.sizes)}
        for codes, start, size in zip(self.codes, self.starts, self.sizes, strict=False):
            cells = np.bincount(offsets[size] + codes.take(rows), weights, count * size)
            totals[:, start : start + size] = cells.reshape(count, size)
        return totals

    def range(self, attribute: int, first: int, last: int, missing: bool = False) -> Range:
        """Make the condition that passes bins `first` (at least 1) to `last`, inclusive."""
        edges = self.edges[attribute]
        assert edges is not None
        bounds = [-np.inf, *edges.tolist(), np.inf]
        return Range(attribute, bounds[first - 1], bounds[last], missing)

    def one_of(self, attribute: int, bins: Iterable[int]) -> OneOf:
        """Make the condition that passes these bins of a category."""
        passing = {int(bin) for bin in bins}
        codes = frozenset(bin - 1 for bin in passing - {MISSING})
        return OneOf(attribute, codes, MISSING in passing)


def slot_sums(
    slots: Codes, groups: Indices | Codes | Mask, shape: tuple[int, int], *summands: Numbers
) -> Numbers:
    """Add up each of the `summands` by [group, slot], given the slots of each [row, attribute].

    `shape` has the numbers of groups and of slots. The result is by [summand, group, slot].
    """
    size = shape[0] * shape[1]
    firsts = np.multiply(groups, shape[1], dtype=np.min_scalar_type(size), casting="unsafe")
    cells = (slots + firsts[:, None]).astype(np.intp).ravel()
    sums = [np.bincount(cells, values.repeat(slots.shape[1]), size) for values in summands]
    return np.array(sums, float).reshape(len(sums), *shape)


def bin_attributes(
    attributes: Sequence[Attribute],
    most: int = 64,
    focus: Mask | None = None,
    labels: Indices | None = None,
    tail: float = 1.0,
) -> Bins:
    """Give each ordered attribute up to `most` bins of values. Row order does not matter.

    A few more edges go around the `focus` rows, such as a rare class, which one bin could swallow.
    If the `labels` have too many classes for so few bins, edges are added where the class changes.
    Others go near both ends, to cut off a `tail` of that share of the rows, or a part of it.
    """
    edges: list[Numbers | None] = []
    columns: list[Codes] = []
    sizes: list[int] = []
    for attribute in attributes:
        if isinstance(attribute, Categorical):
            cuts, size, bins = None, len(attribute.levels) + 1, attribute.codes + 1
        else:
            cuts = choose_edges(attribute.values, most)
            if focus is not None and focus.any():
                cuts = _with_edges_around(cuts, attribute.values, focus)
            if labels is not None and labels.max() >= most // 4:
                cuts = _with_edges_after(cuts, *class_boundaries(attribute.values, labels))
            if tail < 0.5 and len(cuts) >= most // 2:
                cuts = _with_tail_edges(cuts, attribute.values, tail)
            size, bins = len(cuts) + 2, bins_of(attribute.values, cuts)
        edges.append(cuts)
        sizes.append(size)
        columns.append(bins.astype(np.min_scalar_type(size - 1)))
    return Bins(np.stack(columns), tuple(sizes), tuple(edges))


def choose_edges(values: Numbers, most: int) -> Numbers:
    """Choose round numbers that cut the values into at most `most` bins, none of them empty.

    Half follow the quantiles of the rows and half those of the distinct values, so that both a
    crowded stretch and a long thin tail can be cut.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= most:
        return roundest_between(distinct[:-1], distinct[1:])
    # How far along the attribute each distinct value is, by the two measures together.
    progress = (np.cumsum(counts) / counts.sum() + np.linspace(0, 1, len(distinct))) / 2
    marks = np.arange(1, most) / most
    leeway = 0.35 / most
    last = len(distinct) - 2
    low = np.searchsorted(progress, marks - leeway).clip(max=last)
    high = (np.searchsorted(progress, marks + leeway) - 1).clip(low, last)
    # A value that many rows share, such as 0, can be cut off on either side.
    crowded = np.flatnonzero(counts[1:] > 2 * counts.sum() / most)
    low, high = np.append(low, crowded), np.append(high, crowded)
    edges = roundest_between(distinct[low], distinct[high + 1])
    _, first = np.unique(np.searchsorted(distinct, edges, side="right"), return_index=True)
    spread = np.linspace(0, len(first) - 1, min(len(first), most - 1)).astype(int)
    return np.asarray(edges[first[spread]])


def _with_edges_around(edges: Numbers, values: Numbers, focus: Mask) -> Numbers:
    known = ~np.isnan(values)
    distinct, wanted = np.unique(values[known]), np.sort(values[known & focus])
    if not len(wanted):
        return edges
    below = np.searchsorted(distinct, wanted[np.linspace(0, len(wanted) - 1, 9).astype(int)])
    below[:4] -= 1  # cut under the lower ones, and over the upper ones
    return _with_edges_after(edges, distinct, below)


def _with_tail_edges(edges: Numbers, values: Numbers, tail: float) -> Numbers:
    known = np.sort(values[~np.isnan(values)])
    most = (len(values) * tail * np.array(TAIL_PARTS)).astype(int)
    most = most[(most > 0) & (most < len(known))]
    least = np.ceil(0.95 * most).astype(int)  # This leeway makes the edges rounder.
    low, high = known[np.append(least - 1, -most - 1)], known[np.append(most, -least)]
    return np.union1d(edges, roundest_between(low[low < high], high[low < high]))


def _with_edges_after(edges: Numbers, distinct: Numbers, below: Indices) -> Numbers:
    """Add an edge after each of these positions in the distinct values, unless one is there."""
    below = np.setdiff1d(below, np.searchsorted(distinct, edges, side="right") - 1)
    below = below[(below >= 0) & (below < len(distinct) - 1)]
    return np.union1d(edges, roundest_between(distinct[below], distinct[below + 1]))


def bins_of(values: Numbers, edges: Numbers) -> Indices:
    """Give the bin of each of an ordered attribute's values."""
    # Comparing with every edge runs in SIMD, and beats a binary search's mispredicted branches.
    bins = np.ones(len(values), np.int16)
    block = 1 << 15
    for start in range(0, len(values), block):
        above = values[start : start + block] > edges[:, None]
        bins[start : start + block] += above.view(np.uint8).sum(0, np.min_scalar_type(len(edges)))
    bins[np.isnan(values)] = MISSING
    return bins
