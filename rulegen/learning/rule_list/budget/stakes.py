"""Estimates the amount that is at stake in each real or synthetic row, should it be an event."""

import numpy as np

from rulegen.learning.data.bins import Bins, Codes
from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Mask, Numbers


def is_known_afterwards(stakes: Numbers, is_event: Mask) -> bool:
    """Tell whether an amount, such as a loss, is there for most events and few others."""
    has_amount = stakes > 0
    if is_event.all() or not is_event.any():
        return False
    return bool(has_amount[is_event].mean() > 0.5 and has_amount[~is_event].mean() < 0.02)


def expected_stakes(sample: Examples, label: int, bins: Bins) -> Numbers:
    """Give the stake of each binned row, as a multiple of the mean stake of an event.

    The sample's rows come first, and then rounds of synthetic rows, one from each of them. Such a
    row has its parent's stake, scaled by the attribute that says most about stakes. That is the
    amount itself, if rules may test it.
    """
    rows, count = len(sample.labels), bins.codes.shape[1]
    is_event = sample.labels == label
    if sample.stakes is None or not (sample.stakes[is_event] > 0).any():
        return np.ones(count)
    is_known = is_event if is_known_afterwards(sample.stakes, is_event) else np.ones(rows, bool)
    stakes = sample.stakes.clip(min=0)
    stakes /= np.average(stakes[is_event], weights=sample.weights[is_event])
    stakes = stakes.astype(np.float32).astype(float)  # The last bits depend on the unit.
    fits = [_by_bin(codes[:rows][is_known], stakes[is_known]) for codes in bins.codes]
    best = min(range(len(fits)), key=lambda attribute: fits[attribute][0])
    typical = fits[best][1].take(bins.codes[best], mode="clip")
    ratios = np.divide(stakes, typical[:rows], np.ones(rows), where=is_known & (typical[:rows] > 0))
    return np.asarray(typical * np.tile(ratios, count // rows))


def _by_bin(codes: Codes, stakes: Numbers) -> tuple[float, Numbers]:
    """Give the mean stake in each bin, and its error on each row when that row is left out.

    A bin with no rows gets the overall mean, and the last entry serves for all later bins.
    """
    size, mean = int(codes.max()) + 2, stakes.mean()
    sums, counts = np.bincount(codes, stakes, size), np.bincount(codes, minlength=size)
    others = counts[codes] - 1
    left_out = np.where(others, (sums[codes] - stakes) / others.clip(min=1), mean)
    means = np.where(counts, sums / counts.clip(min=1), mean)
    return float(np.abs(stakes - left_out).sum()), means
