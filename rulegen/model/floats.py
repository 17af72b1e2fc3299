"""Reads a 32-bit or 16-bit float as the decimal that it prints as: 0.1, not 0.10000000149."""

from collections.abc import Iterable
from math import nextafter
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 16_384  # numbers, so that the work stays in the cache
_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all that are exact
_FAR = 10  # decimal places, from which scaling by those would not be exact
_LARGEST_SINGLE = float(np.finfo(np.float32).max)


def widened(numbers: NDArray[Any]) -> NDArray[np.float64]:
    """Give each number as the 64-bit float nearest to the shortest decimal that identifies it."""
    if numbers.dtype == np.float64 or numbers.dtype.kind != "f":
        return numbers.astype(np.float64, copy=False)
    if numbers.dtype == np.float16:
        distinct, positions = np.unique(numbers.view(np.uint16), return_inverse=True)
        return _printed(distinct.view(np.float16))[positions]
    wide = numbers.astype(np.float64)
    with np.errstate(all="ignore"):
        for start in range(0, len(wide), _BLOCK):
            _shorten(wide[start : start + _BLOCK], numbers[start : start + _BLOCK])
    return wide


def comparable(number: float, column: Any) -> Any:
    """Give what a column compares with as it would with `number` if it were first `widened`."""
    if column.dtype != np.float32:
        return number
    nearest = np.float32(np.clip(number, -_LARGEST_SINGLE, _LARGEST_SINGLE))
    # Only a cell that holds `nearest` can change sides, so the number moves to just beside it.
    excess = number - float(str(nearest))
    moved = nextafter(float(nearest), excess * float("inf")) if excess else float(nearest)
    return np.array(moved, ndmin=1)  # NumPy would round a scalar to the column's type


def is_among(column: NDArray[Any], numbers: Iterable[float]) -> NDArray[np.bool_]:
    """Mark the rows that would hold one of the numbers if the column were `widened`."""
    # Given narrow floats, NumPy 1 would round the numbers to their type.
    return np.isin(column.astype(np.float64, copy=False), [comparable(n, column) for n in numbers])


def _shorten(wide: NDArray[np.float64], single: NDArray[Any]) -> None:
    """Round each number, in place, to the fewest of 6 to 9 digits that give its `single` back."""
    exact, pending = wide.copy(), np.isfinite(single) & (single != 0)
    places = np.where(pending, 5 - np.floor(np.log10(np.abs(single))), 0).astype(np.intp)
    if (is_far := np.abs(places) >= _FAR).any():
        wide[is_far], pending[is_far], places[is_far] = _printed(single[is_far]), False, 0
    while pending.any():
        up, down = _POWERS.take(places, mode="clip"), _POWERS.take(-places, mode="clip")
        rounded = np.rint(exact * up / down) * down / up
        fits = pending & (rounded.astype(np.float32) == single)
        wide[:] = np.where(fits, rounded, wide)
        pending ^= fits
        places += 1


def _printed(numbers: NDArray[Any]) -> NDArray[np.float64]:
    return numbers.astype(str).astype(np.float64)
