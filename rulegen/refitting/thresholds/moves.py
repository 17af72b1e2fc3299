"""Lists the round ways to move all of a subject's edges together, by a factor or by a shift."""

from functools import cache
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Indices, Numbers
from rulegen.model.types import DATE_TIME, DAY_SECONDS
from rulegen.refitting.thresholds.model import Subject, ThresholdModel

COMMON_FACTORS = (0.001, 0.01, 0.1, 0.5, 0.7, 0.8, 0.9, 1.1, 1.2, 1.3, 1.5, 2, 10, 100, 1000)
_LARGEST_POWER = 6  # Factors go from 1e-6 to 1e6.
_MOST_SHIFTS = 2000


class Moves(NamedTuple):
    """Holds ways to move a subject's `edges`, each to `factor * value + shift`.

    Each move has a line of `values` and of `rows_below`. Its `digits` are those of its factor or
    shift, and the simplest moves come first.
    """

    edges: list[int]
    factors: Numbers
    digits: Numbers
    values: Numbers
    rows_below: Indices

    def first_ranks(self) -> Indices:
        """Give for each of the model's `steps` the rank from which each move has rows take it."""
        return np.pad(self.rows_below.T, ((1, 0), (0, 0)))


def joint_moves(model: ThresholdModel, setting: Numbers, subject: Subject) -> Moves:
    """List the moves that leave some edge among the data. The first moves nothing."""
    edges = sorted(subject.edges, key=lambda edge: setting[edge])
    start = setting[edges]
    factors, factor_digits = _factors() if not subject.type.is_temporal else (np.ones(0),) * 2
    shifts, shift_digits = _shifts(subject, start)
    values = np.vstack([start, factors[:, None] * start, shifts[:, None] + start])
    # A change of scale is commoner than a shift, which therefore counts as a digit longer.
    digits = np.concatenate([[0], factor_digits, shift_digits + 1])
    factors = np.concatenate([[1], factors, np.ones(len(shifts))])
    below = np.column_stack(
        [
            subject.rows_below(cuts, model.edges[at])
            for at, cuts in zip(edges, values.T, strict=True)
        ]
    )
    lows, highs = np.transpose([model.limits(setting, edge, edges) for edge in edges])
    is_possible = ((below > 0) & (below < len(subject.known))).any(axis=1)
    is_possible &= ((values > lows) & (values < highs)).all(axis=1)
    is_possible[0] = True
    distances = np.abs(values - start).sum(axis=1)
    kept = np.flatnonzero(is_possible)
    kept = kept[np.lexsort((distances[kept], digits[kept]))]
    below = np.maximum.accumulate(below[kept], axis=1)
    return Moves(edges, factors[kept], digits[kept], values[kept], below)


@cache
def _factors() -> tuple[Numbers, Numbers]:
    """List the factors of up to two digits, and of three if they start with 1."""
    leads = np.concatenate([np.arange(100, 200), np.arange(200, 1000, 10)])
    powers = 10.0 ** np.arange(-_LARGEST_POWER - 2, _LARGEST_POWER - 1)
    factors = np.outer(powers, leads).ravel().round(_LARGEST_POWER + 2)
    return factors, np.tile(_digits(leads), len(powers))


def _shifts(subject: Subject, start: Numbers) -> tuple[Numbers, Numbers]:
    """List round shifts, from that which takes every edge below the data to the opposite."""
    low, high = subject.known[[len(subject.known) // 200, -1 - len(subject.known) // 200]]
    least, most = low - start[-1], high - start[0]
    unit = DAY_SECONDS if subject.type == DATE_TIME else 1
    step = 10.0 ** ceil(log10(max(most - least, 1e-300) / unit / _MOST_SHIFTS))
    step = unit * (max(step, 1) if subject.is_whole else step)
    multiples = np.arange(ceil(least / step), floor(most / step) + 1)
    multiples = multiples[multiples != 0]
    return multiples * step, _digits(np.abs(multiples))


def _digits(whole: Indices) -> Numbers:
    """Count the significant digits of whole numbers."""
    return np.array([len(str(number).rstrip("0")) for number in whole.tolist()], dtype=float)
