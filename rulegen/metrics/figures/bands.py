"""Judges a number, such as points, by its events and money: in bands, and as a ranking."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import EVENTS, Group, ValueCounts, finite, tally_of
from rulegen.metrics.counting.values import in_order
from rulegen.metrics.figures.cuts import Cut, best_stop
from rulegen.metrics.figures.ranking import Ranking, from_better_end
from rulegen.metrics.figures.totals import Sums, Totals, Whole, sums_of
from rulegen.model.columns import Numbers
from rulegen.model.types import Value

BANDS = 10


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

    def __init__(self, parts: Sequence[ValueCounts]) -> None:
        self._counts = in_order(parts)
        values = self._counts.values
        is_new = np.append(True, (values[1:] != values[:-1]) & ~np.isnan(values[:-1]))
        self._starts = np.flatnonzero(is_new[: len(values)])
        self._numbers = len(self._starts) - int(np.isnan(values[-1:]).sum())

    def ranking(self, positive: Value) -> Ranking | None:
        """Rank the cases from the end at which the events gather."""
        counts = self._counts
        hits, misses = (
            self._from_top(counts.weights * (counts.events == EVENTS.index(event)))
            for event in (True, False)
        )
        return from_better_end(hits, misses, self._numbers, positive)

    def best_cut(self) -> Cut:
        profits = self._from_top(self._counts.sums["profit"])
        order, count, lowest_first = best_stop(profits, self._numbers)
        taken = order[:count]
        numbered = self._numbers - 1 - taken[taken < self._numbers]
        last = float(self._counts.values[self._starts[numbered[-1]]]) if len(numbered) else None
        cases = float(self._from_top(self._counts.weights)[taken].sum())
        return Cut((), last, cases, finite(float(profits[taken].sum())), lowest_first)

    def bands(self, whole: Whole, lowest_first: bool) -> tuple[Band, ...]:
        """Cut the numbers into tenths of the cases, as nearly as ties allow."""
        values, firsts = self._counts.values, np.arange(self._numbers)
        weights = self._by_value(self._counts.weights)[: self._numbers]
        if self._numbers > BANDS:
            middles = (weights.cumsum() - weights / 2) / (weights.sum() or 1)
            tenths = np.minimum((middles * BANDS).round(9).astype(np.int8), BANDS - 1)
            firsts = np.flatnonzero(np.append(True, tenths[1:] != tenths[:-1]))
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
                tally = tally_of({name: float(c[rows].sum()) for name, c in columns.items()})
                cells.append((Group(0, None if np.isnan(values[0]) else True, None, event), tally))
        return sums_of(cells)

    def _by_value(self, column: Numbers) -> Numbers:
        with np.errstate(all="ignore"):
            return np.add.reduceat(column, self._starts) if len(column) else column

    def _from_top(self, column: Numbers) -> Numbers:
        """Add up a column for each value, from the highest number down, and lastly for none."""
        sums = self._by_value(column)
        return np.append(sums[: self._numbers][::-1], sums[self._numbers :])
