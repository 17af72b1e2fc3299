"""Learns segments: a list of rules, each of which gives the mean amount of its rows."""

import numpy as np

from rulegen.learning.data.bins import bin_attributes
from rulegen.learning.data.examples import AmountRule, Examples, LearnedAmounts, LearnerSettings
from rulegen.learning.data.means import rounded_means


def learn_segments(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    """Find the one threshold or category that lowers the squared error most."""
    assert examples.amounts is not None
    bins, weights = bin_attributes(examples.attributes), examples.weights
    residuals = weights * (examples.amounts - np.average(examples.amounts, weights=weights))
    best, condition, inside = 0.0, None, np.zeros(len(weights), bool)
    for at, codes in enumerate(bins.codes):
        for bin in range(1, bins.sizes[at]):
            rows = codes >= bin if bins.is_ordered(at) else codes == bin
            spread = weights[rows].sum() * weights[~rows].sum()
            if spread and (gain := residuals[rows].sum() ** 2 / spread) > best:
                last = bins.sizes[at] - 1
                found = bins.range(at, bin, last) if bins.is_ordered(at) else bins.one_of(at, [bin])
                best, condition, inside = gain, found, rows
    default, amount = rounded_means(examples, inside.astype(np.intp), 2)
    return LearnedAmounts((AmountRule((condition,), amount),) if condition else (), default)
