"""Puts edges on round numbers that part the rows as the exact ones would."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from math import floor, inf, log10, nextafter

import numpy as np

from rulegen.learning.data.thresholds import between
from rulegen.model.columns import Numbers
from rulegen.model.types import Type
from rulegen.refitting.thresholds.edges import Edge
from rulegen.refitting.thresholds.model import Subject, ThresholdModel
from rulegen.support.rounding import round_within, significant_digits, without_rounding_error

_DIGITS = 3  # A scaled threshold is rounded to so many, unless it would pass too many rows:
_PASSED_SHARE = 0.001


def placed(
    model: ThresholdModel, setting: Numbers, subject: Subject, edges: Sequence[int], values: Numbers
) -> Numbers:
    """Give the setting with some edges at about these values, rounded if they stay in order."""
    moved = setting.copy()
    for fewest_digits in (_DIGITS, 2 * _DIGITS):
        for at, value in zip(edges, values.tolist(), strict=True):
            if value != setting[at]:
                moved[at] = _rounded(subject, model.edges[at], value, fewest_digits)
        if model.is_in_order(moved):
            return moved
    return setting


def roundest_cut(
    model: ThresholdModel, setting: Numbers, subject: Subject, at: int, below: float, above: float
) -> Numbers:
    """Give the setting with one edge at the roundest value that parts `below` from `above`."""
    edge, moved = model.edges[at], setting.copy()
    least, most = model.limits(setting, at)
    if subject.type.is_temporal:
        moved[at] = between(below, above, subject.type).at - edge.lead.goes_below
    else:
        low = below if edge.lead.goes_below and below > least else nextafter(below, inf)
        high = nextafter(above, -inf) if edge.lead.goes_below or above >= most else above
        top = floor(log10(max(abs(below), abs(above)))) + 1
        places = range(top, (round(log10(edge.unit)) if edge.unit else top - 17) - 1, -1)
        value = round_within(Decimal(below / 2 + above / 2), low, high, places)
        moved[at] = setting[at] if value is None else float(value) + 0.0
    return moved if moved[at] != setting[at] and model.is_in_order(moved) else setting


def digits_of(value: float, type: Type) -> int:
    """Count a number's significant digits. Dates all count alike."""
    return 0 if type.is_temporal else significant_digits(value)


def _rounded(subject: Subject, edge: Edge, value: float, fewest_digits: int) -> float:
    """Round up or down, whichever takes the edge past fewer rows."""
    if subject.type.is_temporal or not value:
        return value
    exact, rows = Decimal(repr(without_rounding_error(value))), subject.rows_below(value, edge)
    first = exact.adjusted() - fewest_digits + 1
    is_whole = subject.is_whole and fewest_digits == _DIGITS
    last = round(log10(edge.unit)) if edge.unit else 0 if is_whole else exact.adjusted() - 13
    for place in range(max(first, last), last - 1, -1):
        unit = Decimal(1).scaleb(place)
        down, up = (exact.quantize(unit, way) for way in (ROUND_FLOOR, ROUND_CEILING))
        # A row at 127.40000000000002 lies on 127.4 only on paper, so the next number may do better.
        around = np.array([down - unit, down, up, up + unit], dtype=float)
        passed = np.abs(subject.rows_below(around, edge, on_paper=False) - rows)
        is_harmless = passed <= _PASSED_SHARE * len(subject.known)
        best = np.lexsort((np.abs(around - value), passed * ~is_harmless))[0]
        if is_harmless[best]:
            break
    return float(around[best])
