"""Grows an additive model in rounds, each with new candidates and room for more terms."""

from math import inf
from typing import NamedTuple

import numpy as np

from rulegen.learning.points.candidates import CandidateTerms, SearchSpace
from rulegen.learning.points.penalty import Penalty, reading_cost
from rulegen.learning.points.selection import BASE, Quadratic, SubsetSearch
from rulegen.learning.points.terms import Term, term_values
from rulegen.learning.regression import Objective, fit_points
from rulegen.model.columns import Numbers
from rulegen.support.progress import advance

_ROOMS = (0.2, 0.4, 0.7, 1, 1, 1)  # Each round may fill this share of the room.
# A condition has to add this share to what the model has gained so far: for an amount, or a band.
_LEAST_GAIN, _LEAST_BAND_GAIN = 0.0002, 0.001


class AdditiveModel(NamedTuple):
    """Holds a base and terms with their points, and the total that they give each sampled row."""

    terms: tuple[Term, ...]
    points: Numbers
    base: float
    totals: Numbers

    @property
    def conditions(self) -> int:
        return sum(len(term.factors) for term in self.terms)


class AdditiveSearch(NamedTuple):
    """Searches for up to `room` terms, or conditions if it `counts_conditions`.

    No case may total less than `floor`.
    """

    space: SearchSpace
    penalty: Penalty
    room: int
    counts_conditions: bool
    floor: float = -inf

    def run(self, objective: Objective, least_price: float) -> list[AdditiveModel]:
        """Give the model of each round that was the best so far, at a price for each condition."""
        path = [self._refitted((), np.zeros(1), objective)]
        model, first_loss = path[0], objective.loss(path[0].totals)
        least_gain = _LEAST_BAND_GAIN if objective.is_logistic else _LEAST_GAIN
        for done, share in enumerate(_ROOMS):
            advance(done / len(_ROOMS))
            price = max(least_price, least_gain * (first_loss - objective.loss(model.totals)))
            before = set(model.terms)
            model = self._round(model, objective, price, int(np.ceil(share * self.room)))
            # The quadratic is only a guide to the log loss, so a round can make things worse.
            if self._value(model, objective, price) < self._value(path[-1], objective, price):
                path.append(model)
            if set(model.terms) == before and share == 1:
                break
        return path

    def _round(
        self, model: AdditiveModel, objective: Objective, price: float, room: int
    ) -> AdditiveModel:
        space, has_floor = self.space, self.floor > -inf
        origin = self.floor if has_floor else model.base
        gradients, hessians = objective.derivatives(model.totals)
        candidates = CandidateTerms(
            space, model.terms, model.points, gradients, hessians, objective.ridge
        )
        responses = gradients + hessians * (model.totals - origin)
        quadratic = Quadratic(candidates, space.attributes, responses, hessians, objective.ridge)
        sizes = candidates.conditions if self.counts_conditions else np.sign(candidates.conditions)
        search = SubsetSearch(candidates, quadratic, self.penalty, price, sizes, room, has_floor)
        subset = search.run()
        found = dict(zip(subset.members, subset.points.tolist(), strict=True))
        points = np.array([origin + found.pop(BASE, 0.0), *found.values()])
        terms = tuple(map(candidates.term, found))
        if objective.is_logistic:
            return self._refitted(terms, points, objective)
        return AdditiveModel(terms, points[1:], points[0], points @ self._fired(terms))

    def _refitted(
        self, terms: tuple[Term, ...], start: Numbers, objective: Objective
    ) -> AdditiveModel:
        """Fit the base and the points exactly, without any term that would have negative ones."""
        fired = self._fired(terms)
        points = fit_points(fired, objective, start=start)
        if terms and points[1:].min() < 0:
            out = int(points[1:].argmin())
            return self._refitted(
                terms[:out] + terms[out + 1 :], np.delete(points, out + 1), objective
            )
        return AdditiveModel(terms, points[1:], points[0], points @ fired)

    def _fired(self, terms: tuple[Term, ...]) -> Numbers:
        attributes = self.space.attributes
        ones = np.ones(len(attributes[0].codes))
        return np.array([ones, *(term_values(term, attributes) for term in terms)])

    def _value(self, model: AdditiveModel, objective: Objective, price: float) -> float:
        cost = sum(reading_cost(term.factors) for term in model.terms) + self.penalty(model.terms)
        ridge = objective.ridge * float(model.points @ model.points) / 2
        return objective.loss(model.totals) + ridge + price * cost
