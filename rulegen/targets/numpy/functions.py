"""Says how NumPy works out each function in `model.functions`."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from rulegen.model.columns import Column, Numbers, Texts, blanks
from rulegen.model.functions import GREATEST_LOG, LARGEST_TOLERANCE, LEAST_LOG, WHOLE_FROM
from rulegen.model.text import fold
from rulegen.model.types import DATE, DATE_TIME, DAY_SECONDS, Type, calendar_range


def _coalesce(*columns: Column) -> Column:
    """Take each row from the first column in which it is not missing."""
    present = [~blanks(column) for column in columns]
    texts = [column for column in columns if isinstance(column, Texts)]
    if not texts:
        return np.select(present, list(map(np.asarray, columns)), np.nan)
    words: dict[str, int] = {}
    codes = [column.recoded(words) for column in texts]
    return Texts(np.select(present, codes, -1), tuple(words))


def _least(*columns: Numbers) -> Numbers:
    return reduce(np.minimum, columns)


def _greatest(*columns: Numbers) -> Numbers:
    return reduce(np.maximum, columns)


def _round_nearest(numbers: Numbers, tolerance: Numbers, scale: Numbers) -> Numbers:
    size = np.abs(numbers)
    rounded = np.asarray(size * scale + 0.5 + tolerance)
    np.floor(rounded, out=rounded)  # in place, since new arrays cost more than the arithmetic
    rounded /= scale
    np.copysign(rounded, numbers, out=rounded)
    rounded += 0.0
    np.copyto(rounded, numbers, where=size >= WHOLE_FROM / scale)
    return rounded


def _power(base: Numbers, exponent: Numbers) -> Numbers:
    # NumPy gives 1 for a missing number to the power of 0, and for 1 to a missing power.
    return _within_range(np.power(base, exponent)) + 0 * base + 0 * exponent


def _within_range(powers: Numbers) -> Numbers:
    size = np.abs(powers)
    return np.select([size < np.exp(LEAST_LOG), size <= np.exp(GREATEST_LOG)], [0, powers], np.nan)


def _concat(left: Texts, right: Texts) -> Texts:
    """Join each pair of words that occurs, once."""
    width = max(len(right.words), 1)
    is_blank = (left.codes < 0) | (right.codes < 0)
    pairs = np.where(is_blank, -1, left.codes.astype(np.int64) * width + right.codes)
    found, codes = np.unique(np.append(pairs, -1), return_inverse=True)
    words = (left.words[at // width] + right.words[at % width] for at in found[1:].tolist())
    return Texts(codes[:-1].reshape(pairs.shape) - 1, tuple(words)).map_words(str)


def _calendar_part(name: str, days: Numbers) -> Numbers:
    """Give the year, month or day of each date. In a long column, each day is worked out once."""
    dates = np.atleast_1d(np.nan_to_num(days)).astype(np.int32)
    first, last = dates.min(initial=0), dates.max(initial=0)
    is_dense = last - first < len(dates)
    distinct = (np.arange(first, last + 1) if is_dense else dates).astype("datetime64[D]")
    months = distinct.astype("datetime64[M]")
    count, into_month = months.astype(np.int64), (distinct - months).astype(np.int64)
    parts = {"year": count // 12 + 1970, "month": count % 12 + 1, "day": into_month + 1}
    found = parts[name].astype(float)
    found = found.take(dates - first) if is_dense else found
    return np.where(np.isnan(days), np.nan, found.reshape(np.shape(days)))


def _moved(type: Type, start: Numbers, units: Numbers) -> Numbers:
    (first, last), moved = calendar_range(type), start + units
    return np.where((units == np.floor(units)) & (first <= moved) & (moved <= last), moved, np.nan)


# Each takes a column for each operand. A result that is NaN or an infinity counts as missing.
IMPLEMENTATIONS: dict[str, Callable[..., Column]] = {
    "abs": np.abs,
    "min": _least,
    "max": _greatest,
    "coalesce": _coalesce,
    "sqrt": np.sqrt,
    "power": _power,
    "exp": lambda x: _within_range(np.exp(x)),
    "ln": np.log,
    "concat": lambda *texts: reduce(_concat, texts),
    "round_down": lambda x, tolerance: np.floor(x + tolerance),
    "round_nearest": _round_nearest,
    "negate": np.negative,
    **{name: partial(_calendar_part, name) for name in ("year", "month", "day")},
    "weekday": lambda days: (days + 3) % 7 + 1,  # 1970 began on a Thursday
    "hour": lambda seconds: seconds % DAY_SECONDS // 3600,
    "day_of": lambda seconds: np.floor(seconds / DAY_SECONDS),
    "days": np.subtract,
    "seconds": np.subtract,
    "add_days": partial(_moved, DATE),
    "add_seconds": partial(_moved, DATE_TIME),
    "quotient": lambda x, divisor: np.trunc(x / divisor) + 0.0,
    "ratio_power": np.power,
    "tolerance": lambda error: np.fmax(np.minimum(error, LARGEST_TOLERANCE), 0),
    "fold": lambda texts: texts.map_words(fold),
}
