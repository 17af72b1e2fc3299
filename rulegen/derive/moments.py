"""Computes means and covariances in one pass, without copying the table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Mask, Numbers
from rulegen.support.parallel import each_slice, slices

_PART_ROWS = 131072
_BLOCK_ROWS = 16384
_SAMPLE_SIZE = 255


class Moments(NamedTuple):
    rows: int
    means: Numbers
    covariance: Numbers

    @property
    def deviations(self) -> Numbers:
        return np.sqrt(self.covariance.diagonal())


def moments_of(columns: Sequence[Numbers]) -> Moments:
    """Compute the moments of the rows with no blank. Under two such rows, nothing varies."""
    # Shifting by a typical value avoids cancellation when values are large and close together.
    origin = np.array([_sample_median(column) for column in columns])

    def products_in(part: slice) -> Numbers:
        return _products([column[part] for column in columns], origin)

    size = len(columns) + 1
    with np.errstate(over="ignore", invalid="ignore"):
        parts = each_slice(products_in, len(columns[0]), _PART_ROWS)
        products = sum(parts, np.zeros((size, size)))
        rows, sums = int(products[-1, -1]), products[-1, :-1]
        offsets = sums / max(rows, 1)
        covariance = (products[:-1, :-1] - np.outer(sums, offsets)) / max(rows - 1, 1)
    return Moments(rows, origin + offsets, covariance)


def complete_rows(columns: Sequence[Numbers]) -> Mask:
    has_blank = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        if np.isnan(column.min(initial=0)):
            has_blank |= np.isnan(column)
    return ~has_blank


def _sample_median(column: Numbers) -> float:
    """Return the median of an evenly spaced sample of the column."""
    for values in (column[:: len(column) // _SAMPLE_SIZE + 1], column):
        if len(present := np.sort(values[~np.isnan(values)])):
            return float(present[len(present) // 2])
    return 0.0


@np.errstate(over="ignore", invalid="ignore")
def _products(columns: Sequence[Numbers], origin: Numbers) -> Numbers:
    """Return the Gram matrix of the shifted columns and a column of ones, for sums and count."""
    total = np.zeros((len(columns) + 1,) * 2)
    buffer = np.ones((len(columns) + 1, min(len(columns[0]), _BLOCK_ROWS)))
    for rows in slices(len(columns[0]), _BLOCK_ROWS):
        block = buffer[:, : rows.stop - rows.start]
        for column, typical, offsets in zip(columns, origin, block, strict=False):
            np.subtract(column[rows], typical, out=offsets)
        products = block @ block.T
        if np.isnan(products[-1]).any():
            block = block[:, ~np.isnan(block).any(axis=0)]
            products = block @ block.T
        total += products
    return total
