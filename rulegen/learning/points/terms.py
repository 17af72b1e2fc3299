"""Defines the terms that add up to a model, and the factors on one attribute that they multiply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.bins import MISSING, Bins
from rulegen.learning.data.conditions import is_missing
from rulegen.learning.data.examples import Attribute, Categorical, Ordered, Ramp, Selector
from rulegen.learning.data.thresholds import roundest_between
from rulegen.model.columns import Mask, Numbers
from rulegen.model.types import NUMBER

UNROUND_COST = 4.0  # A threshold that is not round costs up to this many conditions more,
LISTED_VALUE_COST = 0.7  # and each value in a list, after the first, this many.
_MOST_SETS = 32  # A category offers this many sets of its values, and half as many single values.
_NARROWEST = 1e-100  # Along a narrower ramp, or one as much wider, a rate could overflow.
_KNOTS = 6  # A ramp starts and ends at the edges of this many quantiles.


@dataclass(frozen=True)
class Factor:
    """Holds a condition's or a ramp's value, from 0 to 1, in each bin of its attribute.

    `surcharge` is what it costs beyond one condition, for an unround threshold or a long list.
    """

    condition: Selector
    ramp: Ramp | None
    values: Numbers = field(compare=False)
    surcharge: float = field(default=0.0, compare=False)

    @property
    def attribute(self) -> int:
        return self.condition.attribute


class Term(NamedTuple):
    """Represents the product of its factors if `sign` is 1, and one minus that if it is -1.

    Since a term's points are never negative, no case can total less than the base, and a term
    that only rises with an attribute makes the total rise with it.
    """

    factors: tuple[Factor, ...]
    sign: int

    @property
    def tested(self) -> tuple[int, ...]:
        return tuple(factor.attribute for factor in self.factors)


class BinnedAttribute:
    """Holds one attribute's bin in each row of a sample, and offers factors on it.

    Blanks and categories with less than the `least` weight are too few to judge, so their rows
    are moved: blanks to the typical bin, and categories to one that they share.
    """

    def __init__(
        self, index: int, attribute: Attribute, bins: Bins, weights: Numbers, least: float
    ) -> None:
        self.index, self.attribute, self._bins = index, attribute, bins
        self.edges, self.size = bins.edges[index], bins.sizes[index]
        self.weights: Numbers = np.bincount(bins.codes[index], weights, self.size).astype(float)
        self.has_blanks = bool(self.weights[MISSING] >= least)
        self.moved = np.arange(self.size)
        if self.edges is None:
            self._typical = 1 + int(self.weights[1:].argmax())
            rare = 1 + np.flatnonzero(self.weights[1:] < least)
            self.moved[rare] = rare[0] if self.weights[rare].sum() >= least else self._typical
        else:
            self._typical = self._quantile(0.5)
        if not self.has_blanks:
            self.moved[MISSING] = self.moved[self._typical]
        self.codes = self.moved.astype(bins.codes.dtype).take(bins.codes[index])
        self.weights = np.bincount(self.moved, self.weights, self.size).astype(float)
        self._known = np.arange(self.size) != MISSING

    @cached_property
    def steps(self) -> list[Factor]:
        """The sides of each threshold, or only the smaller side if there are no blanks."""
        assert self.edges is not None
        found = [self.factor(~self._known)] if self.has_blanks else []
        for edge, surcharge in enumerate(_surcharges(self.edges), 1):
            above = np.arange(self.size) > edge
            sides = [above, self._known & ~above][:: 1 if edge >= self._typical else -1]
            found += (self.factor(side, surcharge) for side in sides[: 1 + self.has_blanks])
        return found

    @cached_property
    def ramps(self) -> list[Factor]:
        """Ramps between round quantiles, if the attribute is a number with several values."""
        attribute, codes = self.attribute, self._bins.codes[self.index]
        if not isinstance(attribute, Ordered) or attribute.name.type != NUMBER or self.size <= 3:
            return []
        counts = np.bincount(codes, None, self.size).clip(min=1)
        means = np.bincount(
            codes, np.nan_to_num(attribute.values) / counts[codes], self.size
        ).astype(float)
        inner = (self._quantile(at / _KNOTS) for at in range(1, _KNOTS))
        places = sorted({1, self.size - 1, self._typical, *inner})
        reach = np.abs(means[places] - means[self._typical])
        leeways = 0.1 * reach + 0.05 * np.median(reach)
        rounded = roundest_between(means[places] - leeways, means[places] + leeways)
        knots = dict(zip(places, rounded.tolist(), strict=True))
        means[MISSING] = typical = knots[self._typical]
        return [
            self._ramp(Ramp(low, high, min(max(typical, low), high)), means)
            for (first, low), (last, high) in combinations(knots.items(), 2)
            if last > first + 1 and _NARROWEST < high - low < 1 / _NARROWEST
        ]

    def sets(self, effects: Numbers, strengths: Numbers) -> list[Factor]:
        """Cut the categories in order of their effects, and offer the strongest ones alone."""
        used = np.flatnonzero(self.weights)
        cuts = np.unique(effects[used])[:-1]
        cuts = cuts[np.linspace(0, len(cuts) - 1, min(len(cuts), _MOST_SETS)).astype(int)]
        alone = used[np.argsort(-strengths[used], kind="stable")[: _MOST_SETS // 2]]
        masks = (*(self.moved == bin for bin in alone), *(effects[self.moved] > c for c in cuts))
        sides = (side for side in map(self._simpler_side, masks) if side.any())
        factors = (self.factor(side, self._list_surcharge(side)) for side in sides)
        return list(dict.fromkeys((*self._runs, *factors)))

    def opposite(self, factor: Factor) -> Factor:
        """Give the condition that passes the values which this one does not, and no blank."""
        others = self._known & (factor.values == 0)
        return self.factor(others if others.any() else ~self._known, factor.surcharge)

    def factor(self, bins: Mask, surcharge: float = 0.0) -> Factor:
        return Factor(self.selector(bins), None, bins.astype(float), surcharge)

    def selector(self, bins: Mask) -> Selector:
        """Make the condition that passes these bins, which for a number must be neighbours."""
        if isinstance(self.attribute, Categorical):
            # The values of a category that was taken for noise are all in one bin.
            each = np.minimum(np.arange(len(self.attribute.levels) + 1), self.size - 1)
            return self._bins.one_of(self.index, np.flatnonzero(bins[each]))
        if not len(known := np.flatnonzero(bins & self._known)):
            return is_missing(self.index)
        return self._bins.range(self.index, known[0], known[-1], bool(bins[MISSING]))

    def slope(self, factor: Factor) -> int:
        """Give 1 if a factor rises with this attribute, -1 if it falls, and else 0."""
        return 0 if self.edges is None else int(np.sign(factor.values[-1] - factor.values[1]))

    @cached_property
    def _runs(self) -> list[Factor]:
        """The sets that cut codes such as `A1` to `G5` in their natural order, at no surcharge."""
        assert isinstance(self.attribute, Categorical)
        parts = [re.split(r"([0-9]{1,9})", str(level)) for level in self.attribute.levels]
        if len(parts) != self.size - 1 or min(map(len, parts), default=0) < 2:
            return []
        keys = [[int(part) if at % 2 else part for at, part in enumerate(each)] for each in parts]
        ranks = np.append(-1, np.argsort(sorted(range(len(keys)), key=keys.__getitem__)))
        cuts = np.unique(np.linspace(0, len(keys) - 2, 2 * _MOST_SETS).astype(int))
        sides = (self._simpler_side(ranks > cut) for cut in cuts)
        return [self.factor(side) for side in sides if side.any()]

    def _list_surcharge(self, bins: Mask) -> float:
        inside, used = (int(np.count_nonzero(each)) for each in (self.weights[bins], self.weights))
        return LISTED_VALUE_COST * max(min(inside, used - inside) - 1, 0)

    def _quantile(self, share: float) -> int:
        running = np.cumsum(self.weights[1:])
        return 1 + int(np.searchsorted(running, share * running[-1]))

    def _ramp(self, ramp: Ramp, means: Numbers) -> Factor:
        values = ((means - ramp.low) / (ramp.high - ramp.low)).clip(0, 1)
        return Factor(ramp.condition(self.index), ramp, values)

    def _simpler_side(self, bins: Mask) -> Mask:
        """Choose these bins or the rest: blanks alone, or else no blanks, or else fewer rows."""
        if self.has_blanks:
            with_blanks = bins if bins[MISSING] else ~bins
            return ~with_blanks if with_blanks[1:].any() else with_blanks
        is_larger = 2 * self.weights @ bins > self.weights.sum()
        return np.asarray(self._known & (~bins if is_larger else bins))


def term_values(term: Term, attributes: list[BinnedAttribute]) -> Numbers:
    """Give a term's value in each row of the sample."""
    first, *others = (f.values.take(attributes[f.attribute].codes) for f in term.factors)
    for other in others:
        first *= other
    return np.asarray(first if term.sign > 0 else 1 - first)


def bin_values(term: Term) -> Numbers:
    """Give the value of a term with one factor in each bin of its attribute."""
    (factor,) = term.factors
    return np.asarray(factor.values if term.sign > 0 else 1 - factor.values)


def _surcharges(edges: Numbers) -> Iterator[float]:
    """Charge each edge for having more digits than its neighbours. A final 5 is half a digit."""
    places = [_last_place(edge) for edge in edges.tolist()]
    for at, place in enumerate(places):
        yield UNROUND_COST * min(1.0, (max(places[max(at - 3, 0) : at + 4]) - place) / 2)


def _last_place(number: float) -> float:
    digits, _, exponent = f"{abs(number):.12e}".partition("e")
    digits = digits.replace(".", "").rstrip("0")
    return int(exponent) - len(digits) + 0.5 * digits.endswith("5")
