"""Holds what the solver knows of the calendar: ranges, bounds and plain dates."""

from collections.abc import Callable
from datetime import date
from functools import partial
from math import ceil, floor, trunc
from typing import cast

from rulegen.model.types import (
    DATE,
    DATE_TIME,
    DAY_SECONDS,
    Type,
    as_number,
    calendar_range,
    from_number,
)
from rulegen.solver.circuit import ONLY_BLANK, Interval

_FIRST, _LAST = calendar_range(DATE)
_SPAN = _LAST - _FIRST
_ORDINARY_DAY = as_number(date(2025, 1, 1))
_NEAR_DAYS, _NEAR_YEARS = 366, 130

# Each of these functions gives a whole number from the first to the second.
WHOLE_RANGES: dict[str, tuple[float, float]] = {
    "year": (1.0, 9999.0),
    "month": (1.0, 12.0),
    "day": (1.0, 31.0),
    "weekday": (1.0, 7.0),
    "hour": (0.0, 23.0),
    "day_of": (_FIRST, _LAST),
    "days": (-_SPAN, _SPAN),
    "seconds": (1 - (_SPAN + 1) * DAY_SECONDS, (_SPAN + 1) * DAY_SECONDS - 1),
    "add_days": (_FIRST, _LAST),
    "add_seconds": calendar_range(DATE_TIME),
    "quotient": (-_SPAN, _SPAN),
}


def _date(days: float) -> date:
    return cast(date, from_number(min(max(days, _FIRST), _LAST), DATE))


def _part(name: str, split: Callable[[float], tuple[object, int]], x: Interval) -> Interval:
    """Bound a part that only rises within a period. `split` gives a value's period and part."""
    if x.low > x.high:
        return ONLY_BLANK
    (period, low), (last_period, high) = split(x.low), split(x.high)
    ends = (float(low), float(high)) if period == last_period else WHOLE_RANGES[name]
    return Interval(*ends, x.may_be_blank)


def _divided(cut: Callable[[float], int], x: Interval, divisor: float) -> Interval:
    if x.low > x.high:
        return ONLY_BLANK
    return Interval(float(cut(x.low / divisor)), float(cut(x.high / divisor)), x.may_be_blank)


def _moved(type: Type, start: Interval, units: Interval) -> Interval:
    if start.low > start.high or units.low > units.high:
        return ONLY_BLANK
    (first, last), low, high = calendar_range(type), start.low + units.low, start.high + units.high
    is_whole = units.low == units.high and units.low % 1 == 0
    is_sure = is_whole and first <= low and high <= last
    may_be_blank = start.may_be_blank or units.may_be_blank or not is_sure
    return Interval(max(low, first), min(high, last), may_be_blank)


_SPLITS: dict[str, Callable[[float], tuple[object, int]]] = {
    "year": lambda days: (None, _date(days).year),
    "month": lambda days: (_date(days).year, _date(days).month),
    "day": lambda days: (_date(days).replace(day=1), _date(days).day),
    "weekday": lambda days: (_date(days).isocalendar()[:2], _date(days).isoweekday()),
    "hour": lambda seconds: divmod(floor(seconds / 3600), 24),
}
DATE_BOUNDS: dict[str, Callable[..., Interval]] = {
    **{name: partial(_part, name, split) for name, split in _SPLITS.items()},
    "day_of": lambda x: _divided(floor, x, DAY_SECONDS),
    "quotient": lambda x, divisor: _divided(trunc, x, divisor.low),
    "add_days": partial(_moved, DATE),
    "add_seconds": partial(_moved, DATE_TIME),
}


def ordinary(type: Type) -> float:
    """Return the date or date time to use where any will do."""
    return _ORDINARY_DAY * per_day(type)


def plain_time(low: float, high: float, from_low: bool) -> float:
    """Return the first whole hour, or else minute or second, from one end of an interval."""
    steps = (3600, 60, 1)
    near = (ceil(low / s) * s if from_low else floor(high / s) * s for s in steps)
    return float(next((time for time in near if low <= time <= high), low))


def plain_dates(type: Type, anchor: float, current: float) -> list[float]:
    """List dates or date times to try in place of `current`, with the plainest first.

    They are the days around `anchor`, New Year's Days, round values near `current`, and the
    ends of the calendar.
    """
    units = per_day(type)
    start, (today, clock) = anchor // units, divmod(current, units)
    year, month = _date(start).year, _date(today).replace(day=1)
    years = (year + step for step in _outwards(_NEAR_YEARS))
    days = [start + step for step in (*range(_NEAR_DAYS), *range(0, -_NEAR_DAYS, -1))]
    days += (as_number(date(each, 1, 1)) for each in years if 1 <= each <= 9999)
    days += [as_number(month.replace(month=1)), as_number(month)]
    days += [*(today + step for step in _outwards(31)), _LAST, _FIRST]
    if type == DATE:
        return days
    hours = [start * units + 3600 * hour for hour in (*range(24), *range(0, -24, -1))]
    rounded = [cut(current / step) * float(step) for step in (3600, 60) for cut in (floor, ceil)]
    earlier = (today * units + 3600 * hour for hour in range(int(clock // 3600)))
    midnights = [day * units for day in days]
    on_the_hour = (midnight + clock // 3600 * 3600 for midnight in midnights)
    return [*hours, *midnights, *earlier, *on_the_hour, *rounded]


def _outwards(most: int) -> list[int]:
    return sorted(range(-most, most + 1), key=abs)


def per_day(type: Type) -> int:
    """Return how many of a temporal type's units make a day."""
    return DAY_SECONDS if type == DATE_TIME else 1
