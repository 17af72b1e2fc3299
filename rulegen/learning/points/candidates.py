"""Proposes the terms that one round of the search may choose from, and sums rows over them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from rulegen.learning.points.penalty import Support, reading_cost
from rulegen.learning.points.terms import BinnedAttribute, Factor, Term, bin_values, term_values
from rulegen.model.columns import Indices, Mask, Numbers

_CHILDREN = 8  # Each parent is joined with this many conditions, and with their opposites.

Product = tuple[Factor, ...]


@dataclass(frozen=True)
class SearchSpace:
    """Says which terms there may be. `directions` has 1, -1 or 0 for each attribute."""

    attributes: list[BinnedAttribute]
    directions: Indices
    support: Support
    most_factors: int
    has_ramps: bool
    untested: Collection[int] = ()

    def histograms(self, values: Numbers) -> list[Numbers]:
        """Add up the rows' values in each bin of each attribute."""
        rows = np.flatnonzero(values)
        taken: Indices | slice = rows if len(rows) < len(values) else slice(None)
        values = values[taken]
        return [np.bincount(a.codes[taken], values, a.size).astype(float) for a in self.attributes]

    def signs(self, product: Product) -> set[int]:
        """Give the signs with which a product keeps to every direction."""
        slopes = {
            direction * self.attributes[factor.attribute].slope(factor)
            for factor in product
            if (direction := self.directions[factor.attribute])
        }
        return {sign for sign in (1, -1) if -sign not in slopes}


class CandidateTerms:
    """Lists the base, then each product of factors as a term, and then each with the other sign.

    They are every factor alone, the model's own `terms`, and promising products that extend those.
    `gradients` and `hessians` are those of the model's loss in each row.
    """

    def __init__(
        self,
        space: SearchSpace,
        terms: Sequence[Term],
        points: Numbers,
        gradients: Numbers,
        hessians: Numbers,
        ridge: float,
    ) -> None:
        self._space, self._hessians, self._ridge = space, hessians, ridge
        model = dict(zip(terms, points.tolist(), strict=True))
        sums = zip(space.histograms(gradients), space.histograms(hessians), strict=True)
        offered = [
            self._factors(a, model, *own) for a, own in zip(space.attributes, sums, strict=True)
        ]
        self._singles = [factor for factors in offered for factor in factors]
        self._tables = [
            np.array([factor.values for factor in factors]).reshape(-1, attribute.size)
            for factors, attribute in zip(offered, space.attributes, strict=True)
        ]
        joined = [*(term.factors for term in terms), *self._products(model, gradients)]
        joined = list(dict.fromkeys(joined))
        self._rows = np.empty((len(joined), len(hessians)), np.float32)
        for row, product in zip(self._rows, joined, strict=True):
            row[:] = term_values(Term(product, 1), space.attributes)
        self._all = [*joined, *((factor,) for factor in self._singles)]
        self.term = cache(self._term)
        self.current = [
            1 + joined.index(term.factors) + len(self._all) * (term.sign < 0) for term in terms
        ]
        self.conditions = np.array([0, *[len(product) for product in self._all] * 2])
        self.costs = np.array([0, *[reading_cost(product) for product in self._all] * 2])
        signs = [space.signs(product) for product in self._all]
        self.allowed: Mask = np.array([True, *(s in each for s in (1, -1) for each in signs)])

    def sums(self, values: Numbers) -> Numbers:
        """Multiply the rows' values by each candidate's, and add them up."""
        sums, total = self._product_sums(values), values.sum()
        return np.concatenate([[total], sums, total - sums])

    def square_sums(self, values: Numbers) -> Numbers:
        """Multiply the rows' values by the squares of each candidate's, and add them up."""
        sums, squares = self._product_sums(values), self._product_sums(values, power=2)
        return np.concatenate([[values.sum()], squares, values.sum() - 2 * sums + squares])

    def _term(self, index: int) -> Term:
        is_negated, position = divmod(index - 1, len(self._all))
        return Term(self._all[position], -1 if is_negated else 1)

    def _product_sums(self, values: Numbers, power: int = 1) -> Numbers:
        rows = self._rows if power == 1 else self._rows**power
        unit = np.abs(values).max() or 1.0  # keeps the values within the range of single precision
        joined = (rows @ (values / unit).astype(np.float32)).astype(float) * unit
        return np.concatenate([joined, self._single_sums(values, power)])

    def _single_sums(self, values: Numbers, power: int = 1) -> Numbers:
        pairs = zip(self._tables, self._space.histograms(values), strict=True)
        return np.concatenate([(table if power == 1 else table**power) @ h for table, h in pairs])

    def _factors(
        self,
        attribute: BinnedAttribute,
        model: dict[Term, float],
        gradients: Numbers,
        hessians: Numbers,
    ) -> list[Factor]:
        """List an attribute's factors that leave enough rows on both sides, given sums by bin."""
        if attribute.index in self._space.untested:
            return []
        if attribute.edges is None:
            effects = np.zeros(attribute.size)
            for term, points in model.items():
                if term.tested == (attribute.index,):
                    effects += points * bin_values(term)
            effects -= effects @ hessians / hessians.sum()
            effects = (gradients + effects * hessians) / (hessians + self._ridge)
            factors = attribute.sets(effects, effects**2 * hessians)
        else:
            factors = attribute.steps
        bins = np.array([factor.values > 0 for factor in factors], bool).reshape(-1, attribute.size)
        fills = self._space.support.fills
        kept = np.flatnonzero(fills(attribute, bins) & fills(attribute, ~bins))
        return [*(factors[at] for at in kept), *(attribute.ramps if self._space.has_ramps else ())]

    def _products(self, model: dict[Term, float], gradients: Numbers) -> Iterator[Product]:
        """Join each parent with the conditions that best split what the model leaves in it."""
        attributes, least = self._space.attributes, self._space.support.least_share
        is_condition = np.array([not factor.ramp for factor in self._singles], bool)
        for parent, child in self._parents(model).items():
            inside = term_values(Term(parent, 1), attributes)
            residuals, hessians = gradients * inside, self._hessians * inside
            if child:  # This term's points are put back, so that a better one can take its place.
                residuals += hessians * model[child] * term_values(child, attributes)
            sums, sizes = self._single_sums(residuals), self._single_sums(hessians)
            whole = hessians.sum() + self._ridge
            spreads = sizes * (whole - sizes) / whole + self._ridge
            gains = (sums - residuals.sum() * sizes / whole) ** 2 / spreads
            is_large = np.minimum(sizes, whole - sizes) >= least * self._hessians.sum()
            order = np.argsort(-gains.astype(np.float32), kind="stable")
            best = self._varied(order[(is_condition & is_large)[order]], parent)
            for factor in islice(best, _CHILDREN):
                for side in (factor, attributes[factor.attribute].opposite(factor)):
                    yield tuple(sorted((*parent, side), key=lambda each: each.attribute))

    def _parents(self, model: dict[Term, float]) -> dict[Product, Term | None]:
        """Find the products to extend, each with any term of the model that already extends it."""
        parents: dict[Product, Term | None] = {}
        most = self._space.most_factors
        for term in model:
            first, *others = factors = term.factors
            if most == 1 or first.ramp:
                continue
            if len(factors) < most:
                parents.setdefault(factors)
            if others:
                parents |= {tuple(f for f in factors if f is not out): term for out in factors}
            else:
                parents.setdefault((self._space.attributes[first.attribute].opposite(first),))
        return parents

    def _varied(self, order: Indices, parent: Product) -> Iterator[Factor]:
        """Yield factors in this order: two at most on an attribute, and none on the parent's."""
        room = [2] * len(self._space.attributes)
        for factor in parent:
            room[factor.attribute] = 0
        for factor in map(self._singles.__getitem__, order):
            if room[factor.attribute]:
                room[factor.attribute] -= 1
                yield factor
