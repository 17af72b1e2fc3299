"""Says what a set of terms costs to read, and which sets the constraints rule out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.bins import MISSING, bins_of
from rulegen.learning.data.conditions import Coverage
from rulegen.learning.data.examples import Categorical, Examples
from rulegen.learning.points.terms import BinnedAttribute, Factor, Term, bin_values
from rulegen.model.columns import Mask, Numbers

TURN = 3.0  # Points that change direction n times along an attribute cost n² times this many.
REVERSAL = 6.0  # Points that go against their attribute's own trend cost this many.


class Banding(NamedTuple):
    """Says that terms are to be written as bands, with their points multiplied by `sign`."""

    most_conditions: int
    sign: int


def reading_cost(factors: Sequence[Factor]) -> float:
    """Give the cost of one term, in conditions."""
    return sum(1 + factor.surcharge for factor in factors)


class Support:
    """Tells whether a rule covers enough of the examples.

    `shares` is by [measure, row], and the rows of a rule have to add up to 1 by every measure.
    """

    def __init__(self, examples: Examples, shares: Numbers) -> None:
        self._examples, self._shares, self._coverage = examples, shares, Coverage(examples)
        self.least_share = float((1 / shares.sum(axis=1)).min())  # roughly, of all the rows
        self._by_bin = cache(self._histogram)

    def covers(self, factors: Iterable[Factor]) -> bool:
        rows = self._coverage.rows(factor.condition for factor in factors)
        return bool(self._shares[:, rows].sum(axis=1).min() >= 1 - 1e-12)

    def fills(self, attribute: BinnedAttribute, bands: Mask) -> Mask:
        """Tell which bands cover enough examples, given a mask of each band's bins."""
        return np.asarray((bands @ self._by_bin(attribute)).min(axis=1) >= 1 - 1e-12)

    def _histogram(self, binned: BinnedAttribute) -> Numbers:
        attribute = self._examples.attributes[binned.index]
        if isinstance(attribute, Categorical):
            codes = np.minimum(attribute.codes + 1, binned.size - 1)
        else:
            assert binned.edges is not None
            codes = bins_of(attribute.values, binned.edges)
        totals = np.array(
            [np.bincount(codes, shares, binned.size) for shares in self._shares], float
        ).T
        totals[MISSING] *= binned.has_blanks
        return totals


class Penalty:
    """Prices the shape that terms make together, in conditions. One that is ruled out costs `inf`.

    `trends` says for each attribute how far the targets in each bin add up to more than average.
    """

    def __init__(
        self,
        attributes: list[BinnedAttribute],
        trends: list[Numbers],
        support: Support,
        banding: Banding | None,
    ) -> None:
        self._attributes, self._trends, self._support = attributes, trends, support
        self._banding = banding
        self._shape = cache(self._shape_cost)
        self._covers = cache(support.covers)

    def __call__(self, terms: Sequence[Term]) -> float:
        if len({term.factors for term in terms}) < len(terms):
            return inf
        alone = defaultdict(set)
        for term in terms:
            first, *others = term.factors
            if (others or first.ramp) and not self._covers(term.factors):
                return inf
            if not others:
                alone[first.attribute].add(term)
        return sum(self._shape(at, frozenset(own)) for at, own in alone.items())

    def _shape_cost(self, index: int, terms: frozenset[Term]) -> float:
        attribute = self._attributes[index]
        steps = [bin_values(term) > 0 for term in terms if not term.factors[0].ramp]
        if steps and not self._has_good_bands(attribute, np.array(steps)):
            return inf
        reversals = sum(bool(bin_values(term) @ self._trends[index] < 0) for term in terms)
        turns = 0 if attribute.edges is None else _turns(terms)
        return REVERSAL * reversals + TURN * turns**2

    def _has_good_bands(self, attribute: BinnedAttribute, steps: Mask) -> bool:
        """Tell whether each of these steps, by [step, bin], adds one band that is large enough."""
        counted = np.arange(attribute.size) >= (not attribute.has_blanks)
        patterns = [column.tobytes() for column in steps.T[counted]]
        kinds = {pattern: at for at, pattern in enumerate(dict.fromkeys(patterns))}
        bands = np.zeros((len(kinds), attribute.size), bool)
        bands[[kinds[pattern] for pattern in patterns], counted] = True
        if len(bands) <= len(steps) or not self._support.fills(attribute, bands).all():
            return False
        if self._banding is None:
            return True
        has_points = (steps == (self._banding.sign > 0)).any(axis=0)
        written = bands[bands @ has_points]
        sizes = (band_size(attribute, band) for band in written)
        return len(bands) == len(steps) + 1 and max(sizes) <= self._banding.most_conditions


def band_size(attribute: BinnedAttribute, band: Mask) -> int:
    """Count the conditions that it takes to write the band with these bins."""
    ends = 1 if attribute.edges is None else max(1, (not band[1]) + (not band[-1]))
    return int(band[MISSING]) + ends * bool(band[1:].any())


def _turns(terms: Iterable[Term]) -> int:
    """Count how often the terms on an ordered attribute change from rising to falling, or back."""
    changes = (np.diff(bin_values(term)[1:]) for term in terms)
    moves = sorted((np.arange(len(c)) @ c / c.sum(), c.sum() > 0) for c in changes if c.any())
    return int(np.count_nonzero(np.diff([rises for _, rises in moves])))
