"""Holds a set of numbers as a few spans, which together cover all of the set."""

from collections.abc import Iterable
from decimal import Decimal

from rulegen.solver.circuit import LARGEST, ONLY_BLANK, Interval
from rulegen.solver.theories.arithmetic import decimal
from rulegen.solver.theories.intervals import floats_around

Spans = list[tuple[Decimal, Decimal]]  # These are in order, and do not overlap.

_MOST_SUMS = 1_500  # Past this many, the gaps between the spans are given up.


def spans_of(within: Interval, factor: Decimal = Decimal(1)) -> Spans:
    """Return the numbers of an interval, each times `factor`."""
    if within.low > within.high:
        return []
    ends = decimal(within.low) * factor, decimal(within.high) * factor
    return [(min(ends), max(ends))]


def interval_of(spans: Spans) -> Interval:
    if not spans:
        return ONLY_BLANK._replace(may_be_blank=False)
    ends = floats_around(spans[0][0])[0], floats_around(spans[-1][1])[1]
    low, high = (max(min(end, LARGEST), -LARGEST) for end in ends)
    return Interval(low, high, False)


def hull(spans: Spans) -> Spans:
    return [(spans[0][0], spans[-1][1])] if spans else []


def union(spans: Iterable[tuple[Decimal, Decimal]]) -> Spans:
    merged: Spans = []
    for low, high in sorted(set(spans)):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], high)
        else:
            merged.append((low, high))
    return merged


def clipped(spans: Spans, within: Spans) -> Spans:
    """Return the parts of the spans that are within the hull of some others."""
    return [
        (max(low, least), min(high, most))
        for least, most in hull(within)
        for low, high in spans
        if low <= most and least <= high
    ]


def added(left: Spans, right: Spans) -> Spans:
    """Return every sum of a number from each."""
    if len(left) * len(right) > _MOST_SUMS:
        left, right = hull(left), hull(right)
    sums = [(a + c, b + d) for a, b in left for c, d in right]
    is_shift = any(len(each) == 1 and each[0][0] == each[0][1] for each in (left, right))
    return sums if is_shift else union(sums)
