"""Keeps a search for segments from being steered by an amount's unit or a few wild values."""

import numpy as np

from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Numbers

_MOST_WILD = 5  # At each end, one row in 200 may be wild: at least one, and at most this many.
_SMALLEST_SEGMENT = 20


def smallest_segment(cases: float) -> float:
    """Say how many of a table's cases a mean has to rest on: 20, or a hundredth of a small table."""
    return float(np.clip(cases / 100, 1, _SMALLEST_SEGMENT))


def scaled_amounts(examples: Examples) -> Numbers:
    """Put the amounts on a scale from 0 to 1, with the wildest brought in to its ends."""
    amounts = examples.targets.astype(float)
    wild = int(np.clip(len(amounts) // 200, 1, _MOST_WILD))
    low, high = np.sort(amounts)[[wild, -1 - wild]]
    if low >= high:
        low, high = amounts.min(), amounts.max()
    return np.asarray((amounts.clip(low, high) - low) / (high - low))
