"""Scales and winsorises amounts, so that neither their unit nor an outlier steers a search."""

import numpy as np

from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Numbers

_MOST_OUTLIERS = 5  # At each end, one row in 200 is clipped: at least 1, and at most this many.
_SMALLEST_SEGMENT = 20


def smallest_segment(cases: float) -> float:
    """Say how many cases a mean has to rest on: 20, or a hundredth of a small table's."""
    return float(np.clip(cases / 100, 1, _SMALLEST_SEGMENT))


def scaled_amounts(examples: Examples) -> Numbers:
    """Put the amounts on a scale from 0 to 1, with the outliers clipped to its ends."""
    low, high = usual_range(examples)
    return np.asarray((examples.targets.clip(low, high) - low) / (high - low))


def usual_range(examples: Examples) -> tuple[float, float]:
    """Give the least and the greatest amount but for outliers, unless those would be equal."""
    amounts = examples.targets
    outliers = int(np.clip(len(amounts) // 200, 1, _MOST_OUTLIERS))
    low, high = np.sort(amounts)[[outliers, -1 - outliers]]
    return (float(low), float(high)) if low < high else (float(amounts.min()), float(amounts.max()))
