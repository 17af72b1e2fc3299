"""Runs c-means from many starts on a sample, and refines the best on more points."""

from collections.abc import Iterator

import numpy as np

from rulegen.derive.grades.cmeans import CMeansRun, run_cmeans
from rulegen.derive.grades.points import Points, SquaredDistances
from rulegen.model.columns import Indices, Numbers

_FEW_POINTS = 2048
_MORE_POINTS = 32768
_STARTS_PER_CENTRE = 3
_MOST_STARTS = 24
_FINALISTS = 4
# A sample may misjudge optima whose objectives are this close, as a share.
_CLOSE = 0.03
# These tolerances are for trying starts, for finishing, and for slow passes over a long table.
_ROUGH, _FINE, _LONG = 1e-3, 1e-5, 1e-4
_ROUGH_ITERATIONS = 60


def find_centres(points: Points, count: int, fuzziness: float, limit: int) -> CMeansRun:
    """Return the best run for `count` centres, with at most `limit` iterations in each stage."""
    more = points.sample(_MORE_POINTS)
    few = more.sample(max(_FEW_POINTS, 20 * count))
    rough_limit = min(limit, _ROUGH_ITERATIONS)
    starts = map(CMeansRun, _starts(few, count))
    finalists = _finalists([run_cmeans(few, run, fuzziness, _ROUGH, rough_limit) for run in starts])
    if few is not points and more is points:
        # A sample can lack an optimum of the whole table, so also start from evenly mixed groups.
        finalists.append(CMeansRun(_means(points, np.arange(len(points)) % count, count)))
    finished = [run_cmeans(more, run, fuzziness, _FINE, limit) for run in finalists]
    best = min(finished, key=lambda run: run.objective)
    return best if more is points else run_cmeans(points, best, fuzziness, _LONG, limit)


def _starts(points: Points, count: int) -> Iterator[Numbers]:
    """Yield starting centres as means of groups, since one that starts on a point can stick."""
    # RandomState's stream is frozen, so a fit does not change with NumPy's version.
    random = np.random.RandomState(0)
    yield _means(points, _principal_axis_groups(points, count), count)
    for _ in range(min(_STARTS_PER_CENTRE * count, _MOST_STARTS)):
        yield _means(points, _kmeans_plus_plus_groups(points, count, random), count)


def _principal_axis_groups(points: Points, count: int) -> Indices:
    """Split the points into equal groups along their first principal axis."""
    offsets = points.coordinates.T - np.average(points.coordinates, axis=1, weights=points.weights)
    axis = np.linalg.eigh(offsets.T * points.weights @ offsets)[1][:, -1]
    ranks = (offsets @ axis).argsort(kind="stable").argsort()
    return np.asarray(ranks * count // len(points))


def _kmeans_plus_plus_groups(points: Points, count: int, random: np.random.RandomState) -> Indices:
    """Group the points around seeds that are drawn far apart, as in greedy k-means++."""
    groups = np.zeros(len(points), dtype=np.intp)
    nearest = np.full(len(points), np.inf)
    for group in range(count):
        cumulative = (points.weights * (nearest if group else 1)).cumsum()
        drawn = cumulative.searchsorted(random.random_sample(2 if group else 1) * cumulative[-1])
        distances, _ = SquaredDistances(points.coordinates[:, drawn].T).measure(points.extended)
        options = np.minimum(distances, nearest)
        chosen = options[np.argmin(options @ points.weights)]
        groups[chosen < nearest] = group
        nearest = chosen
    return groups


def _means(points: Points, groups: Indices, count: int) -> Numbers:
    shares = (groups == np.arange(count)[:, None]) * points.weights
    totals = shares.sum(axis=1, keepdims=True)
    return np.asarray(shares @ points.coordinates.T / np.where(totals > 0, totals, 1))


def _finalists(tried: list[CMeansRun]) -> list[CMeansRun]:
    """Keep the best run, and those close behind it that reached another local optimum."""
    best, *others = sorted(tried, key=lambda run: run.objective)
    finalists = [best]
    for run in others:
        is_new = run.objective > finalists[-1].objective * (1 + 1e-5)
        if is_new and run.objective <= best.objective * (1 + _CLOSE):
            finalists.append(run)
    return finalists[:_FINALISTS]
