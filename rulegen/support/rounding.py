"""Rounds numbers: to the fewest digits in an interval, or to drop the error of float arithmetic."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

_EXACT = Context(prec=700)  # This many digits hold any float without rounding.
_SURE_DIGITS = 14  # A few float operations leave this many significant digits as they are on paper.
ROUNDING_ERROR = 10.0**-_SURE_DIGITS  # relative to the size of a number


def without_rounding_error(number: float) -> float:
    """Drop the last digits, in which a calculated float may differ from its value on paper."""
    return float(f"{number:.{_SURE_DIGITS}g}")


def round_within(near: Decimal, low: float, high: float, places: Iterable[int]) -> Decimal | None:
    """Round `near` to each power of ten in `places` in turn, until it lies from `low` to `high`."""
    for place in places:
        unit = Decimal(1).scaleb(place)
        around = (near.quantize(unit, way, _EXACT) for way in (ROUND_FLOOR, ROUND_CEILING))
        if inside := [number for number in around if low <= float(number) <= high]:
            return min(inside, key=lambda number: abs(number - near))
    return None


def roundest(near: float, low: float, high: float) -> float:
    """Find the number from `low` to `high` that has the fewest digits, and is nearest to `near`."""
    near, low, high = map(without_rounding_error, (near, low, high))
    middle = Decimal(repr(near))
    places = range(middle.adjusted(), middle.adjusted() - 15, -1)
    return float(round_within(middle, low, high, places) or middle) + 0.0


def significant_digits(number: float | Decimal) -> int:
    """Count a number's digits from the first to the last that is not 0."""
    return len(Decimal(str(number)).normalize().as_tuple().digits) if number else 0
