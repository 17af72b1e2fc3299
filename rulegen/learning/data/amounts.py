"""Scales an amount for a search, so that neither its unit nor a few wild values steer it."""

import numpy as np

from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Numbers

_MOST_WILD = 5  # At each end, one row in 200 may be wild: at least one, and at most this many.


def scaled_amounts(examples: Examples) -> Numbers:
    """Put the amounts on a scale from 0 to 1, with the wildest brought in to its ends."""
    amounts = examples.targets.astype(float)
    wild = int(np.clip(len(amounts) // 200, 1, _MOST_WILD))
    low, high = np.sort(amounts)[[wild, -1 - wild]]
    if low >= high:
        low, high = amounts.min(), amounts.max()
    return np.asarray((amounts.clip(low, high) - low) / (high - low))
