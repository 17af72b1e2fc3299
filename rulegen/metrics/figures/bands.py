"""Judges a number, such as points, by its events and money: in bands, and as a ranking."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import EVENTS, Group, NumberCounts, finite, tally_of
from rulegen.metrics.counting.values import in_order
from rulegen.metrics.figures.cuts import Cut, best_stop
from rulegen.metrics.figures.ranking import Ranking, from_better_end
from rulegen.metrics.figures.totals import Sums, Totals, Whole, sums_of
from rulegen.model.columns import Indices, Numbers
from rulegen.model.types import Value

BANDS = 10
_MOST_STEPS = 1000  # A ranking of more values is shortened first.


class Band(NamedTuple):
    """Describes the cases with a number from `low` to `high`, or with none.

    `running` includes the bands before it.
    """

    low: float | None
    high: float | None
    totals: Totals
    running: Totals


class Distribution:
    """Holds a number's counts in order of value. Cases with no number count as one last value."""

    def __init__(self, parts: Sequence[NumberCounts]) -> None:
        self._counts = in_order(parts)
        values = self._counts.values
        is_new = np.append(True, (values[1:] != values[:-1]) & ~np.isnan(values[:-1]))
        self._starts = np.flatnonzero(is_new[: len(values)])
        self._numbers = len(self._starts) - int(np.isnan(values[-1:]).sum())

    def ranking(self, positive: Value) -> Ranking | None:
        """Rank the cases from the end at which the events gather."""
        counts = self._counts
        has = {event: counts.events == EVENTS.index(event) for event in (True, False)}
        starts, numbers = self._starts, self._numbers
        if numbers > _MOST_STEPS:
            # A run of values with only events, or only others, is one straight piece of the curve.
            is_mixed = np.diff(starts, append=len(counts.values)) > 1
            events = counts.events[starts]
            is_kept = np.append(True, (events[1:] != events[:-1]) | is_mixed[1:] | is_mixed[:-1])
            is_kept[numbers:] = True
            starts, numbers = starts[is_kept], int(is_kept[:numbers].sum())
        hits, misses = (_from_top(counts.weights * rows, starts, numbers) for rows in has.values())
        return from_better_end(hits, misses, numbers, positive)

    def best_cut(self) -> Cut:
        profits = _from_top(self._counts.sums["profit"], self._starts, self._numbers)
        order, count, lowest_first = best_stop(profits, self._numbers)
        taken = order[:count]
        numbered = self._numbers - 1 - taken[taken < self._numbers]
        last = float(self._counts.values[self._starts[numbered[-1]]]) if len(numbered) else None
        cases = float(_from_top(self._counts.weights, self._starts, self._numbers)[taken].sum())
        return Cut((), last, cases, finite(float(profits[taken].sum())), lowest_first)

    def bands(self, whole: Whole, lowest_first: bool) -> tuple[Band, ...]:
        """Cut the numbers into tenths of the cases, as nearly as ties allow."""
        values, firsts = self._counts.values, np.arange(min(self._numbers, BANDS))
        if self._numbers > BANDS:
            weights = _by_value(self._counts.weights, self._starts)[: self._numbers]
            middles, edges = weights.cumsum(), np.arange(1, BANDS) / BANDS * weights.sum()
            middles -= weights / 2
            # A value whose middle is on an edge goes above it, whatever the rounding error.
            found = middles.searchsorted(edges * (1 - 1e-12))
            firsts = np.unique(np.append(0, found[found < self._numbers]))
        end = int(self._starts[self._numbers]) if self._numbers < len(self._starts) else len(values)
        spans = [slice(*pair) for pair in pairwise([*self._starts[firsts].tolist(), end])]
        spans = spans[:: 1 if lowest_first else -1] + [slice(end, None)] * (end < len(values))
        sums = list(map(self._sums, spans))
        return tuple(
            Band(finite(float(values[at][0])), finite(float(values[at][-1])), whole.totals(s), run)
            for at, s, run in zip(spans, sums, whole.running(sums), strict=True)
        )

    def _sums(self, span: slice) -> Sums:
        counts, cells = self._counts, []
        values = counts.values[span]
        with np.errstate(all="ignore"):
            columns = {name: column[span] for name, column in counts.sums.items()}
            columns["total"] = np.nan_to_num(values) * counts.weights[span]
            for code, event in enumerate(EVENTS):
                rows = counts.events[span] == code
                tally = tally_of(
                    {name: float(c[rows].sum(dtype=float)) for name, c in columns.items()}
                )
                cells.append((Group(0, None if np.isnan(values[0]) else True, None, event), tally))
        return sums_of(cells)


def _by_value(column: Numbers, starts: Indices) -> Numbers:
    with np.errstate(all="ignore"):
        return np.add.reduceat(column, starts, dtype=float) if len(column) else np.zeros(0)


def _from_top(column: Numbers, starts: Indices, numbers: int) -> Numbers:
    """Add up a column for each value, from the highest of the `numbers` down, and then for none."""
    sums = _by_value(column, starts)
    return np.append(sums[:numbers][::-1], sums[numbers:])
