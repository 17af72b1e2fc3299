"""Finds the most profitable place to stop, in going down a ranking from either end."""

from typing import NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import finite
from rulegen.model.columns import Indices, Numbers
from rulegen.support.rounding import ROUNDING_ERROR


class Cut(NamedTuple):
    """Says which cases to act on: those of some `rules`, or of a number as far as a `threshold`.

    With no cases, it is best not to act at all.
    """

    rules: tuple[str | None, ...]
    threshold: float | None
    cases: float
    profit: float | None
    lowest_first: bool


def best_stop(profits: Numbers, ranked: int) -> tuple[Indices, int, bool]:
    """Give the order in which to take some steps, how many to take, and whether that is reversed.

    The first `ranked` of the `profits` may be taken from either end, and the rest come last.
    """
    with np.errstate(all="ignore"):
        tolerance = ROUNDING_ERROR * (finite(float(np.abs(profits).sum())) or 0.0)
        best, found = -np.inf, (np.arange(len(profits)), 0, False)
        for is_reversed in (False, True):
            order = np.arange(len(profits))
            order[:ranked] = order[:ranked][:: -1 if is_reversed else 1]
            running = np.nan_to_num(np.append(0.0, profits[order].cumsum()), nan=-np.inf)
            if (most := running.max()) > best + tolerance:
                best, found = (
                    most,
                    (order, int(np.argmax(running >= most - tolerance)), is_reversed),
                )
    return found
