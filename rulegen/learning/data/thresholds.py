"""Chooses round thresholds, which are easy to read, between neighbouring values."""

from datetime import date
from decimal import Decimal
from math import inf, nextafter
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Numbers
from rulegen.model.types import DATE, DAY_SECONDS, Type, as_number, from_number
from rulegen.support.rounding import round_within, significant_digits


class Threshold(NamedTuple):
    """A cut whose lower side is `value <= at`, or with `strict`, `value < at`."""

    at: float
    strict: bool = False

    @property
    def high(self) -> float:
        """The same cut, as the inclusive upper bound of a `Range`."""
        return nextafter(self.at, -inf) if self.strict else self.at


def between(below: float, above: float, type: Type) -> Threshold:
    """Choose the cut with the fewest digits that parts `below` from `above`."""
    if type.kind == "date":
        return _roundest_day(below, above)
    if type.kind == "date time":
        return _roundest_time(below, above)
    if below <= 0 < above:
        return Threshold(0.0)
    low, high = Decimal(repr(float(below))), Decimal(repr(float(above)))
    middle, top = (low + high) / 2, max(abs(low), abs(high)).adjusted()
    shortest = round_within(middle, below, nextafter(above, -inf), range(top, top - 30, -1))
    if shortest is None or significant_digits(high) < significant_digits(shortest):
        return Threshold(float(above) + 0.0, strict=True)  # `< 30` rather than `<= 29.99`
    return Threshold(float(shortest))


def roundest_between(low: Numbers, high: Numbers) -> Numbers:
    """Choose a round number from each `low` up to but excluding its `high`, for many at once."""
    middle = low / 2 + high / 2
    best = low.copy()
    with np.errstate(all="ignore"):  # a candidate that overflows fails the comparison below
        finest = np.floor(np.log10(high - low)) - 1
        for exponent in (finest, finest + 1, finest + 2):
            up, down = 10 ** exponent.clip(min=0), 10 ** (-exponent).clip(min=0)
            for step in (1, 5):
                candidate = np.round(middle * down / up / step) * step * up / down + 0.0
                best = np.where((low <= candidate) & (candidate < high), candidate, best)
    return best


def _roundest_day(below: float, above: float) -> Threshold:
    """Cut before a new year if one lies between, or else a new month, or else half way."""
    middle = (below + above + 1) // 2
    days = [from_number(number, DATE) for number in (middle, above)]
    dates = [day for day in days if isinstance(day, date)]
    starts = [day.replace(month=1, day=1) for day in dates] + [day.replace(day=1) for day in dates]
    return Threshold(next((s for s in map(as_number, starts) if s > below), middle), strict=True)


def _roundest_time(below: float, above: float) -> Threshold:
    """Cut at a midnight if one lies between, or else on the hour, the quarter or the minute."""
    first, last = below // DAY_SECONDS, above // DAY_SECONDS
    if first < last:
        return Threshold(_roundest_day(first, last).at * DAY_SECONDS, strict=True)
    step = next(step for step in (3600, 900, 300, 60, 1) if below // step < above // step)
    return Threshold((below // step + above // step + 1) // 2 * step, strict=True)
