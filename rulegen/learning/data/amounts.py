"""Keeps a search from being steered by an amount's unit or a few wild values."""

import numpy as np

from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Numbers

_MOST_WILD = 5  # At each end, one row in 200 may be wild: at least one, and at most this many.
_SMALLEST_SEGMENT = 20


def smallest_segment(cases: float) -> float:
    """Say how many cases a mean has to rest on: 20, or a hundredth of a small table's."""
    return float(np.clip(cases / 100, 1, _SMALLEST_SEGMENT))


def scaled_amounts(examples: Examples) -> Numbers:
    """Put the amounts on a scale from 0 to 1, with the wildest brought in to its ends."""
    low, high = usual_range(examples)
    return np.asarray((examples.targets.clip(low, high) - low) / (high - low))


def usual_range(examples: Examples) -> tuple[float, float]:
    """Give the least and the greatest amount but for the wildest, unless those would be equal."""
    amounts = examples.targets
    wild = int(np.clip(len(amounts) // 200, 1, _MOST_WILD))
    low, high = np.sort(amounts)[[wild, -1 - wild]]
    return (float(low), float(high)) if low < high else (float(amounts.min()), float(amounts.max()))
