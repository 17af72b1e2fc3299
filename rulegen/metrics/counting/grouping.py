"""Groups rows that are in memory by some keys and adds up their columns, as `GROUP BY` would."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import EVENTS, Tally, require_few_groups, tally_of
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.types import BOOLEAN, Type, from_number

# Whole numbers within this range are told apart without sorting.
_NARROW_RANGE = 100_000


class Coded(NamedTuple):
    """Holds a key as each row's position in a few values."""

    codes: Indices | Mask
    values: Sequence[Any]


class Grouping:
    """Gives each row a slot, which it shares with the rows that have the same keys.

    A key that is None has the value None in every row.
    """

    def __init__(self, first: Coded, *others: Coded | None) -> None:
        slots = first.codes.astype(np.int64)
        for key in filter(None, others):
            slots *= len(key.values)
            slots += key.codes
        self._values = [key.values if key else (None,) for key in (first, *others)]
        self._slots, self._used = slots, None
        if prod(map(len, self._values)) > len(slots):  # too sparse to give every key a bin
            self._used, self._slots = np.unique(slots, return_inverse=True)

    def sums(
        self, addends: Mapping[str, Numbers], rows: Indices | None = None
    ) -> tuple[tuple[Indices, ...], dict[str, Numbers]]:
        """Give the codes of the keys that occur, and the sums for each.

        With `rows`, only those count, and the `addends` are theirs alone.
        """
        slots = self._slots if rows is None else self._slots.take(rows)
        counted = np.bincount(slots)
        found = counted.nonzero()[0]
        sums = {"rows": counted[found].astype(float)}
        for name, column in addends.items():
            sums[name] = np.bincount(slots, column)[found]
        keys = found if self._used is None else self._used[found]
        return np.unravel_index(keys, [len(values) for values in self._values]), sums

    def tallies(
        self, addends: Mapping[str, Numbers], rows: Indices | None = None
    ) -> Iterator[tuple[tuple[Any, ...], Tally]]:
        codes, sums = self.sums(addends, rows)
        keys = ([v[code] for code in c.tolist()] for v, c in zip(self._values, codes, strict=True))
        numbers = zip(*(column.tolist() for column in sums.values()), strict=True)
        for key, row in zip(zip(*keys, strict=True), numbers, strict=True):
            yield key, tally_of(dict(zip(sums, row, strict=True)))


def addends_of(weights: Numbers | None, columns: Mapping[str, Numbers]) -> dict[str, Numbers]:
    """Give what each row adds to the fields of a `Tally`: its weight, and the `columns`."""
    own = {} if weights is None else {"weight": weights, "squares": weights * weights}
    return own | weighted(weights, columns)


def weighted(weights: Numbers | None, columns: Mapping[str, Numbers]) -> dict[str, Numbers]:
    """Multiply each column by the weights, with 0 for a blank."""
    found = {}
    for name, column in columns.items():
        blank = np.isnan(column)
        filled = np.where(blank, 0.0, column) if blank.any() else column
        with np.errstate(all="ignore"):
            found[name] = filled if weights is None else filled * weights
    return found


def coded(column: Column, type: Type = BOOLEAN) -> Coded:
    """Code a column of text or of truth values, or one of few numbers."""
    if isinstance(column, Texts):
        return Coded(np.add(column.codes, 1, dtype=np.int64), (None, *column.words))
    if type == BOOLEAN:
        return Coded((column == 0) + np.int8(2) * (column == 1), EVENTS)
    codes, numbers = distinct_numbers(column)
    require_few_groups(int(np.count_nonzero(~np.isnan(numbers))))
    return Coded(codes, [from_number(number, type) for number in numbers.tolist()])


def distinct_numbers(column: Numbers) -> tuple[Indices, Numbers]:
    """Give each row's position in the numbers that occur, which rise and end with any NaN."""
    low, high = (float(end.reduce(column, initial=np.nan)) for end in (np.fmin, np.fmax))
    if high - low < _NARROW_RANGE and abs(low) < 2**52:
        filled = np.fmin(column, high + 1)
        if np.array_equal(whole := filled.astype(np.int64), filled):
            whole -= int(low)
            occurs = np.bincount(whole) > 0
            numbers = occurs.nonzero()[0] + low
            return (np.cumsum(occurs) - 1).take(whole), np.where(numbers > high, np.nan, numbers)
    numbers, codes = np.unique(column, return_inverse=True)
    return codes, numbers
