"""Finds the inputs that give an amount away. The metrics find those that give a class away."""

from collections.abc import Iterator, Sequence

import numpy as np

from rulegen.learning.data.bins import bin_attributes
from rulegen.learning.data.examples import Attribute
from rulegen.metrics.figures.leaks import FEWEST_ROWS, Leak
from rulegen.model.columns import Numbers

BINS = 16
DECISIVE = 0.95  # An input that explains this share of the variance of the ranks all but decides.


def amount_leaks(tested: Sequence[Attribute], amounts: Numbers) -> Iterator[Leak]:
    """Yield the attributes that alone put the amounts in order, whatever their skew."""
    if not tested or len(amounts) < FEWEST_ROWS or not np.ptp(amounts):
        return
    _, positions, ties = np.unique(amounts, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[positions]
    for attribute, codes in zip(tested, bin_attributes(tested, BINS).codes, strict=True):
        sizes = np.bincount(codes)
        errors = ranks - (np.bincount(codes, ranks) / sizes.clip(min=1))[codes]
        freedom = len(ranks) - np.count_nonzero(sizes)
        if errors @ errors < (1 - DECISIVE) * ranks.var() * freedom:
            yield Leak(str(attribute.name))
