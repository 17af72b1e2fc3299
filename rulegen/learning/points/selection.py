"""Chooses the best subset of the candidates, by adding, dropping and swapping one at a time.

Around the model so far, the loss is taken to be quadratic in the points, as it is exactly for an
amount. One matrix product then prices every move, with all the other points refitted.
"""

from collections.abc import Iterator
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from rulegen.learning.points.candidates import CandidateTerms
from rulegen.learning.points.penalty import Penalty
from rulegen.learning.points.terms import BinnedAttribute, term_values
from rulegen.model.columns import Numbers

BASE = 0  # The base is the first candidate.
_MOST_MOVES = 200
_MOST_PROPOSALS = 300  # The search ends when none of this many promising moves is an improvement.
_LEAST_GAIN = 0.02  # A move has to gain this share of a condition's price.
_MEAN_WEIGHT = 100.0  # An error in the mean counts this many times more than any other.


class Subset(NamedTuple):
    """Holds some candidates, their points, and as `value` their loss plus their penalty."""

    members: list[int]
    points: Numbers
    value: float


class Quadratic:
    """Gives the loss of any points as `points · gram · points / 2 - points · correlations`.

    The Gram matrix is large, so a row of it is only worked out when its candidate is tried.
    """

    def __init__(
        self,
        candidates: CandidateTerms,
        attributes: list[BinnedAttribute],
        responses: Numbers,
        hessians: Numbers,
        ridge: float,
    ) -> None:
        self._candidates, self._attributes = candidates, attributes
        self._hessians, self._ridge = hessians, ridge
        self._sizes = sizes = candidates.sums(hessians)
        # Once the base is down to its floor, only this keeps the total of the predictions right.
        self._mean_penalty = _MEAN_WEIGHT * sizes / sizes[BASE]
        correlations = candidates.sums(responses)
        self.correlations = correlations + self._mean_penalty * correlations[BASE]
        self.diagonal = candidates.square_sums(hessians) + self._mean_penalty * sizes
        self.diagonal[BASE + 1 :] += ridge
        self.row = cache(self._row)

    def _row(self, index: int) -> Numbers:
        row = self._sizes.copy()
        if index != BASE:
            values = term_values(self._candidates.term(index), self._attributes)
            if values.mean() > 0.5:  # a histogram of the fewer rows is quicker
                row -= self._candidates.sums(self._hessians * (1 - values))
            else:
                row = self._candidates.sums(self._hessians * values)
            row[index] += self._ridge
        return np.asarray(row + self._mean_penalty * self._sizes[index])


class SubsetSearch:
    """Finds terms whose `sizes` add up to no more than `room`, at a `price` for each condition.

    No term has negative points. Nor has the base, if it `has_floor`.
    """

    def __init__(
        self,
        candidates: CandidateTerms,
        quadratic: Quadratic,
        penalty: Penalty,
        price: float,
        sizes: Numbers,
        room: int,
        has_floor: bool,
    ) -> None:
        self._candidates, self._quadratic, self._penalty = candidates, quadratic, penalty
        self._price, self._sizes, self._room, self._has_floor = price, sizes, room, has_floor

    def run(self) -> Subset:
        best = self._solved([BASE, *self._candidates.current])
        for _ in range(_MOST_MOVES):
            trials = map(self._solved, self._proposals(best))
            needed = best.value - _LEAST_GAIN * self._price
            if not (better := next((trial for trial in trials if trial.value < needed), None)):
                break
            best = better
        return best

    def _solved(self, members: list[int]) -> Subset:
        """Fit the points, and drop members one at a time for as long as any are negative."""
        quadratic = self._quadratic
        gram = np.array([quadratic.row(member)[members] for member in members])
        points = np.linalg.solve(gram, quadratic.correlations[members])
        bounded = np.where(np.equal(members, BASE) & (not self._has_floor), inf, points)
        if bounded.min() < 0 and len(members) > 1:
            return self._solved(np.delete(members, bounded.argmin()).tolist())
        cost = self._candidates.costs[members].sum() + self._shape_cost(members)
        loss = -points @ quadratic.correlations[members] / 2
        return Subset(members, points, float(loss + self._price * cost))

    def _shape_cost(self, members: list[int]) -> float:
        return self._penalty([self._candidates.term(each) for each in members if each != BASE])

    def _proposals(self, subset: Subset) -> Iterator[list[int]]:
        """Yield the subsets one move away that promise to be better, the most promising first."""
        members, gains = subset.members, self._gains(subset)
        # Each candidate may come in by itself, or for the member that it best replaces.
        swaps = gains[:-1].argmax(axis=0)
        leaving = np.concatenate([np.arange(len(members)), np.full_like(swaps, -1), swaps])
        entering = np.concatenate([np.full(len(members), BASE), *[np.arange(len(swaps))] * 2])
        promised = gains[leaving, entering]
        moves = np.flatnonzero(promised > _LEAST_GAIN * self._price)
        # Single precision makes moves that are equal on paper tie, and the earlier one wins.
        moves = moves[np.argsort(-promised[moves].astype(np.float32), kind="stable")]
        shape_cost = self._shape_cost(members)
        for move in moves[:_MOST_PROPOSALS]:
            staying = (member for at, member in enumerate(members) if at != leaving[move])
            proposed = list(dict.fromkeys([BASE, *staying, int(entering[move])]))
            if self._price * (self._shape_cost(proposed) - shape_cost) < promised[move]:
                yield proposed

    def _gains(self, subset: Subset) -> Numbers:
        """Estimate each move's gain by [member out, candidate in]. The last row takes none out."""
        members, points, _ = subset
        quadratic, costs = self._quadratic, self._price * self._candidates.costs
        gram = np.array([quadratic.row(member) for member in members])
        inverse = np.linalg.inv(gram[:, members])
        projections, variances = inverse @ gram, np.diag(inverse)
        # Each candidate's correlation with the residual, and its variance that no member explains.
        residuals = quadratic.correlations - points @ gram
        unexplained = quadratic.diagonal - (gram * projections).sum(axis=0)
        residuals = np.vstack([residuals + (points / variances)[:, None] * projections, residuals])
        unexplained = np.vstack([unexplained + projections**2 / variances[:, None], unexplained])
        added = residuals.clip(min=0) ** 2 / unexplained.clip(min=1e-9 * quadratic.diagonal) / 2
        added[:, members] = 0
        dropped = np.append(costs[members] - points**2 / variances / 2, 0)
        gains = added - costs + dropped[:, None]
        free = self._room - self._sizes[members].sum() + np.append(self._sizes[members], 0)
        gains[self._sizes > free[:, None]] = -inf
        gains[:, ~self._candidates.allowed] = -inf
        gains[:, [member for member in members if member != BASE]] = -inf
        gains[np.flatnonzero(np.equal(members, BASE))] = -inf
        return np.asarray(gains)
