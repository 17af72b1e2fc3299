"""Cuts a scorecard's totals into bands, in each of which the positive class is commoner."""

from math import ceil, inf, log
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.examples import Examples, LearnerSettings
from rulegen.learning.points.scale import Scale
from rulegen.model.columns import Indices, Mask, Numbers

MOST_BANDS = 16
LEAST_ROWS = 20  # Unless `min_cases` is given, a band has this many rows, or an eighth of them.
_LEAST_GAIN = 1e-4  # Two bands are merged if parting them adds less to the AUC.
_MOST_STEPS = 500  # The totals are first cut into at most about this many steps.


class TotalBand(NamedTuple):
    """Gives the class of the totals from `low` up to the next band."""

    low: float
    label: str


def total_bands(
    examples: Examples, settings: LearnerSettings, positive: str, scale: Scale
) -> list[TotalBand]:
    """Choose bands with round edges, from the highest down. Each gives its costlier class.

    The examples' offsets are their totals.
    """
    totals = examples.offsets
    assert totals is not None
    is_positive = np.array([name == positive for name in examples.classes])
    costs = np.array([examples.costs[is_positive == side].max(initial=0) or 1 for side in (0, 1)])
    cutoff = ceil(scale.even_odds + scale.unit * log(costs[0] / costs[1]) - 1e-9)
    step = ceil(scale.double_odds / 2) * ceil(
        (np.ptp(totals) + 1) / scale.double_odds / _MOST_STEPS
    )
    first, last = (np.array([totals.min(), totals.max()]) - scale.even_odds) // step
    edges = np.union1d(scale.even_odds + step * np.arange(first, last + 2), cutoff)
    cells = 2 * (np.searchsorted(edges, totals, side="right") - 1) + is_positive[examples.labels]
    counts = np.bincount(cells, examples.weights, 2 * len(edges)).astype(float).reshape(-1, 2)
    used = np.flatnonzero(counts.any(axis=1))
    least = settings.constraints.min_cases or _least_weight(examples)
    most = min(MOST_BANDS, (settings.max_rules or MOST_BANDS) + 1)
    starts = _merged(counts[used], costs, least, most)
    gives = _gives_positive(np.add.reduceat(counts[used], starts), costs)
    # Where no total lies between two bands, their edge goes as near to the cut-off as it can.
    lows = np.clip(cutoff, edges[used[starts[1:] - 1] + 1], edges[used[starts[1:]]])
    other = next((name for name in examples.classes if name != positive), positive)
    labels = (positive if each else other for each in gives)
    return list(map(TotalBand, [-inf, *lows.tolist()], labels))[::-1]


def _least_weight(examples: Examples) -> float:
    rows = examples.weights.sum() if examples.is_tally else len(examples.weights)
    return float(examples.weights.sum() * min(LEAST_ROWS / rows, 1 / 8))


def _merged(counts: Numbers, costs: Numbers, least: float, most: int) -> Indices:
    """Merge neighbours, given their counts by [band, class], and give where each band starts."""
    starts = np.arange(len(counts))
    pairs = counts.sum(axis=0).prod() or 1.0
    while len(starts) > 1:
        bands = np.add.reduceat(counts, starts)
        lower, upper = bands[:-1], bands[1:]
        gains = ((lower[:, 0] * upper[:, 1] - lower[:, 1] * upper[:, 0]) / pairs / 2).round(12)
        # The edge at which the outcome changes is worth more than any other.
        gains += np.diff(_gives_positive(bands, costs)) * np.sign(gains)
        is_small = bands.sum(axis=1) < least * (1 - 1e-12)
        if gains.min() > 0 and is_small.any():
            gains[~(is_small[:-1] | is_small[1:])] = inf
        elif gains.min() >= _LEAST_GAIN and len(starts) <= most:
            break
        starts = np.delete(starts, gains.argmin() + 1)
    return starts


def _gives_positive(counts: Numbers, costs: Numbers) -> Mask:
    negatives, positives = (counts * costs).T
    return np.asarray(positives > negatives * (1 + 1e-12))
