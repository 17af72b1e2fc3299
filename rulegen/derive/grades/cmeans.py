"""Runs fuzzy c-means, which updates memberships and centres in turn."""

from typing import NamedTuple

import numpy as np

from rulegen.derive.grades.points import Points, SquaredDistances
from rulegen.model.columns import Numbers
from rulegen.support.parallel import slices

_BLOCK_ROWS = 8192
_MEMORY = 6  # Anderson acceleration draws on this many past steps.


class Iteration(NamedTuple):
    points: int
    objective: float
    move: float  # This is the largest change in a centre's coordinate, in scaled units.


class CMeansRun(NamedTuple):
    centres: Numbers
    iterations: tuple[Iteration, ...] = ()
    converged: bool = False

    @property
    def objective(self) -> float:
        return self.iterations[-1].objective


def run_cmeans(
    points: Points, start: CMeansRun, fuzziness: float, tolerance: float, limit: int
) -> CMeansRun:
    """Continue from `start` until the centres move less than `tolerance` of the points' spread."""
    centres, iterations = start.centres, list(start.iterations)
    coordinates = points.weights.sum() * centres.shape[1]
    history: list[tuple[Numbers, Numbers]] = []
    objective, moved = step(points, centres, fuzziness)
    for _ in range(limit):
        move = float(np.abs(moved - centres).max())
        iterations.append(Iteration(len(points), objective, move))
        if move <= tolerance * np.sqrt(objective / coordinates) + 1e-13 * np.abs(centres).max():
            return CMeansRun(moved, tuple(iterations), converged=True)
        history = [*history[-_MEMORY:], (moved.ravel(), (moved - centres).ravel())]
        centres = _anderson_extrapolation(history).reshape(centres.shape)
        reached, following = step(points, centres, fuzziness)
        if len(history) > 1 and not reached <= objective:
            # Extrapolation may overshoot, but the plain step never makes the objective worse.
            centres, history = moved, []
            reached, following = step(points, centres, fuzziness)
        objective, moved = reached, following
    return CMeansRun(centres, tuple(iterations))


def step(points: Points, centres: Numbers, fuzziness: float) -> tuple[float, Numbers]:
    """Return the objective at `centres`, and the centres that their memberships lead to."""
    from_centres = SquaredDistances(centres)
    objective, sums = 0.0, np.zeros((len(centres), centres.shape[1] + 1))
    for rows in slices(len(points), _BLOCK_ROWS):
        block = points.extended[:, rows]
        distances, nearest = from_centres.measure(block)
        weights = _memberships(distances, nearest, fuzziness)
        weights **= fuzziness
        weights *= points.weights[rows]
        objective += float(np.vdot(weights, distances))
        sums += weights @ block[:-1].T
    totals = sums[:, -1:]
    return objective, np.divide(sums[:, :-1], totals, out=centres.copy(), where=totals > 0)


def _memberships(distances: Numbers, nearest: Numbers, fuzziness: float) -> Numbers:
    shares = nearest / distances
    if fuzziness != 2:
        shares **= 1 / (fuzziness - 1)
    shares *= 1 / shares.sum(axis=0)
    return shares


def _anderson_extrapolation(history: list[tuple[Numbers, Numbers]]) -> Numbers:
    """Return the blend of recent steps whose residuals come closest to cancelling."""
    ends, moves = map(np.array, zip(*history, strict=True))
    if len(history) == 1:
        return np.asarray(ends[0])
    blend = np.linalg.lstsq((moves[1:] - moves[:-1]).T, moves[-1], rcond=1e-8)[0]
    return np.asarray(ends[-1] - blend @ (ends[1:] - ends[:-1]))
