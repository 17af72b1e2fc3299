"""Bounds the functions that only rise or only fall, by their values at the corners."""

import math
from collections.abc import Callable, Iterable
from itertools import product

from rulegen.model.functions import GREATEST_LOG, LEAST_LOG
from rulegen.solver.circuit import LARGEST, ONLY_BLANK, SMALLEST, Interval
from rulegen.targets.python.runtime.functions import round_nearest

_SLACK = 1e-12  # These functions agree with their values on paper to twelve digits.


def _round_down(x: Interval, tolerance: Interval) -> Interval:
    if x.low > x.high:
        return ONLY_BLANK
    # The float may be above its value on paper by as much again as the tolerance.
    return Interval(x.low // 1, (x.high + 2 * max(tolerance.high, 0)) // 1, x.may_be_blank)


def _round_nearest(x: Interval, tolerance: Interval, scale: Interval) -> Interval:
    if x.low > x.high or scale.low != scale.high:
        return ONLY_BLANK if x.low > x.high else Interval(-LARGEST, LARGEST)
    corners = product(x[:2], (0.0, 2 * max(tolerance.high, 0)))
    results = [round_nearest(number, allowed, scale.low) for number, allowed in corners]
    return Interval(min(results), max(results), x.may_be_blank or scale.may_be_blank)


def _rising(function: Callable[[float], float], least: float, x: Interval) -> Interval:
    """Bound a function that is missing below `least`."""
    if x.high < max(x.low, least):
        return ONLY_BLANK
    return _widened(map(function, (max(x.low, least), x.high)), x.may_be_blank or x.low < least)


def _exp(x: Interval) -> Interval:
    if x.low > min(x.high, GREATEST_LOG + 1):
        return ONLY_BLANK
    return _from_logarithms(x[:2], x.may_be_blank)


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.low > base.high or exponent.low > exponent.high:
        return ONLY_BLANK
    sizes = (max(base.low, -base.high, SMALLEST), max(-base.low, base.high, SMALLEST))
    is_count = exponent.low == exponent.high and exponent.low >= 0 and exponent.low % 1 == 0
    may_be_blank = base.may_be_blank or exponent.may_be_blank or not (base.low > 0 or is_count)
    logarithms = [math.log(size) * power for size, power in product(sizes, exponent[:2])]
    result = _from_logarithms(logarithms, may_be_blank)
    if base.low < 0 and not (is_count and exponent.low % 2 == 0):
        return result._replace(low=-result.high)
    return result._replace(low=0.0) if base.low <= 0 <= base.high else result


def _from_logarithms(logarithms: Iterable[float], may_be_blank: bool) -> Interval:
    logarithms = list(logarithms)
    powers = (0.0 if at < LEAST_LOG + 1 else math.exp(min(at, GREATEST_LOG)) for at in logarithms)
    low, high, _ = _widened(powers, may_be_blank)
    may_overflow = max(logarithms) > GREATEST_LOG - 1
    return Interval(low, max(high, math.exp(LEAST_LOG + 2)), may_be_blank or may_overflow)


def _widened(results: Iterable[float], may_be_blank: bool) -> Interval:
    low, *_, high = sorted(results)
    return Interval(low - abs(low) * _SLACK, high + abs(high) * _SLACK, may_be_blank)


def _ln(x: Interval) -> Interval:
    # Near 1, a last place of the operand is far more than a last place of the result.
    low, high, may_be_blank = _rising(math.log, SMALLEST, x)
    return Interval(low - _SLACK, high + _SLACK, may_be_blank)


BOUNDS: dict[str, Callable[..., Interval]] = {
    "round_down": _round_down,
    "round_nearest": _round_nearest,
    "sqrt": lambda x: _rising(math.sqrt, 0.0, x),
    "ln": _ln,
    "exp": _exp,
    "power": _power,
}
