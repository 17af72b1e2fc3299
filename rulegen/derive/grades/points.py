"""Turns a table's rows into weighted points, ordered by their values alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Indices, Mask, Numbers
from rulegen.support.parallel import each_slice, in_parallel

_BLOCK_ROWS = 65536
_SAMPLE_SIZE = 255  # In the order of their hashes, the first points are a fair sample.
_CLOSE = 1e-7
_TINY = 1e-250
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@dataclass(frozen=True)
class Points:
    """Each point is a column of `extended`: its coordinates, then 1, then its squared length.

    With those two rows, one matrix product gives every squared distance to every centre.
    """

    extended: Numbers
    weights: Numbers

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def coordinates(self) -> Numbers:
        return self.extended[:-2]

    def sample(self, size: int) -> Self:
        """Draw an importance sample of about `size` points, whose weights stand for them all.

        Far points are likelier to be taken, and weigh less, so that a small group is not missed.
        """
        if len(self) <= size:
            return self
        spread = self.weights * self.extended[-1]
        probabilities = spread * (size / 3 / spread.sum())
        probabilities += self.weights * (size / 3 / self.weights.sum()) + size / 3 / len(self)
        drawn = np.searchsorted(probabilities.cumsum(), np.arange(size) + 0.5)
        taken, times = np.unique(drawn, return_counts=True)
        weights = self.weights[taken] * times / probabilities[taken]
        return type(self)(self.extended.take(taken, axis=1), weights)


@dataclass(frozen=True)
class Scaling:
    """A scaling says how the points' coordinates relate to the inputs' own units."""

    origin: Numbers
    scale: Numbers
    deviations: Numbers
    typical_distance: float  # This is the median distance from the origin, in scaled units.


class SquaredDistances:
    """Measures the squared distances of points from some centres."""

    def __init__(self, centres: Numbers) -> None:
        self._centres = centres
        self._coefficients = np.ones((len(centres), centres.shape[1] + 2))
        self._coefficients[:, :-2] = -2 * centres
        self._coefficients[:, -2] = (centres * centres).sum(axis=1)

    def measure(self, extended: Numbers) -> tuple[Numbers, Numbers]:
        """Return a row of distances for each centre, and each point's least. All are above 0."""
        distances = self._coefficients @ extended
        nearest = distances.min(axis=0)
        # The product loses the digits of a distance that is tiny beside the point's length.
        if len(close := np.flatnonzero(nearest <= _CLOSE * extended[-1] + _TINY)):
            coordinates = extended[:-2, close]
            for row, centre in zip(distances, self._centres, strict=True):
                row[close] = ((coordinates - centre[:, None]) ** 2).sum(axis=0) + _TINY
            nearest[close] = distances[:, close].min(axis=0)
        return distances, nearest


def points_of(columns: Sequence[Numbers], complete: Mask, scaled: bool) -> tuple[Points, Scaling]:
    """Make a point of each distinct complete row. The order of the rows changes nothing."""
    rows, counts = _distinct(columns, complete)
    total = counts.sum()
    extended = np.empty((len(columns) + 2, len(rows)))
    origin, deviations = np.empty(len(columns)), np.empty(len(columns))

    @np.errstate(all="ignore")  # The caller refuses deviations that are out of range.
    def fill(at: int) -> None:
        values = columns[at].take(rows, out=extended[at], mode="clip")
        origin[at] = np.median(values[:_SAMPLE_SIZE])
        values -= origin[at]
        squares = np.einsum("i,i,i", counts, values, values)
        offset = np.einsum("i,i", counts, values)
        deviations[at] = np.sqrt((squares - offset * offset / total) / (total - 1))
        if scaled:
            values *= 1 / deviations[at]

    in_parallel(fill, range(len(columns)), len(rows))
    extended[-2] = 1
    np.einsum("ij,ij->j", extended[:-2], extended[:-2], out=extended[-1])
    scale = deviations if scaled else np.ones(len(columns))
    typical_distance = float(np.sqrt(np.median(extended[-1, :_SAMPLE_SIZE])))
    return Points(extended, counts), Scaling(origin, scale, deviations, typical_distance)


def _distinct(columns: Sequence[Numbers], complete: Mask) -> tuple[Indices, Numbers]:
    """Return the index of each distinct row, in the order of their hashes, and its count."""
    hashes = _hashes(columns)
    order = hashes.argsort()
    if not complete.all():
        order = order[complete[order]]
    hashes = hashes[order]
    is_first = np.concatenate(([True], hashes[1:] != hashes[:-1]))
    if is_first.all():
        return order, np.ones(len(order))
    firsts = np.flatnonzero(is_first)
    return order[firsts], np.diff(firsts, append=len(order)).astype(float)


def _hashes(columns: Sequence[Numbers]) -> NDArray[np.uint64]:
    """Hash each row here, since a library's hashes may change between versions and alter a fit."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)

    def fill(rows: slice) -> None:
        block = hashes[rows]
        for column in columns:
            bits = (column[rows] + 0.0).view(np.uint64)  # Adding 0 turns -0 into 0.
            block ^= bits ^ (bits >> _HALF)
            block *= _MIXER
            block ^= block >> _HALF

    each_slice(fill, len(hashes), _BLOCK_ROWS)
    return hashes
