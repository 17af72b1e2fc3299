"""Cuts the values that a threshold tests into bands with round edges, and names the bands."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, floor

import numpy as np

from rulegen.learning.data.bins import bins_of, choose_edges
from rulegen.learning.data.thresholds import between
from rulegen.model.columns import Indices, Numbers
from rulegen.model.types import DATE, DATE_TIME, Type
from rulegen.refitting.numbers import WrittenThreshold, spelled

_MOST_BANDS = 30


class ThresholdBands:
    """Holds the `edges` that a threshold could move to, in order, with its own at `position`.

    A value that is on an edge falls to the side on which the threshold's operator puts it.
    """

    def __init__(
        self, threshold: WrittenThreshold, values: Numbers, least: float, most: float
    ) -> None:
        """Choose edges among the known `values`, and between `least` and `most`."""
        self._type, self._goes_below = threshold.constant.type, threshold.goes_below
        self._is_whole = not (values != np.floor(values)).any()
        # Bins end at their edges. For edges that start their bands, everything is mirrored.
        self._sign = sign = 1 if self._goes_below else -1
        inside = values[(values >= least) & (values <= most)]
        edges = np.sort(sign * choose_edges(sign * inside, _MOST_BANDS))
        if self._type.is_temporal:
            edges = np.array([*_round_times(edges, self._type)])
            edges -= self._goes_below and self._type == DATE  # up to the end of the day before
        elif self._is_whole:
            edges = sign * np.floor(sign * edges)
        own = threshold.value
        self.edges = np.union1d(edges[(edges > least) & (edges < most)], [own]) + 0.0
        # Of the edges that part the values alike, one is enough, and the present one stays.
        below = np.bincount(self.bands_of(values), minlength=len(self.edges) + 1).cumsum()[:-1]
        is_new = (np.diff(below, prepend=0) > 0) & (below < len(values))
        is_own = self.edges == own
        self.edges = self.edges[is_own | (is_new & (below != below[is_own]))]
        self.position = int(np.searchsorted(self.edges, own))

    def bands_of(self, values: Numbers) -> Indices:
        """Give the band of each known value, from 0 for the lowest."""
        bins = bins_of(self._sign * values, self._sign * self.edges).astype(np.intp) - 1
        return bins if self._goes_below else len(self.edges) - bins

    @property
    def ends(self) -> list[tuple[float | None, float | None]]:
        """List the edges below and above each band, with None at an open end."""
        return list(pairwise([None, *self.edges.tolist(), None]))

    def text(self, low: float | None, high: float | None) -> str:
        """Name a band in words that show which of its edges belong to it."""
        over, under = ("over ", "") if self._goes_below else ("", "under ")
        if self._is_whole and self._type != DATE_TIME and low is not None and high is not None:
            low = floor(low) + 1 if self._goes_below else ceil(low)
            high = floor(high) if self._goes_below else ceil(high) - 1
            over = under = ""
        first, last = (None if end is None else spelled(end, self._type) for end in (low, high))
        if first is None or last is None:
            return f"{over or 'from '}{first}" if first else f"{under or 'up to '}{last}"
        return first if first == last else f"{over}{first} to {under}{last}"


def _round_times(edges: Numbers, type: Type) -> Iterator[float]:
    """Move each edge to the start of a year, a month, a day or an hour, if one is near."""
    gaps = np.diff(edges, prepend=edges[:1], append=edges[-1:])
    for edge, before, after in zip(edges, gaps, gaps[1:], strict=False):
        yield between(ceil(edge - before / 2) - 1, floor(edge + after / 2 + 0.5), type).at
