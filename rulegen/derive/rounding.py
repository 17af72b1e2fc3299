"""Rounds fitted numbers to the digits that matter at the data's scale."""

from math import floor, log10

from rulegen.model.columns import Numbers

_DIGITS = 4
# Sums differ in their last bits with the order of the rows, which must not tip a half either way.
_GUARD_DIGITS = 4


def round_to_scale(numbers: Numbers, units: Numbers) -> tuple[float, ...]:
    """Round each number to the decimal place of its unit's fourth significant digit."""
    pairs = zip(numbers.tolist(), units.tolist(), strict=True)
    return tuple(_round_to_scale(number, unit) for number, unit in pairs)


def to_ten_digits(figure: float) -> float:
    """Round away the last digits of a figure, which depend on the order of summation."""
    return float(f"{figure:.10g}")


def _round_to_scale(number: float, unit: float) -> float:
    places = _DIGITS - 1 - floor(log10(unit) + 1e-9)
    return round(round(number, places + _GUARD_DIGITS), places) + 0.0  # Adding 0 turns -0 into 0.
