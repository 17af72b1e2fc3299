"""Turns a plan's constants into the numbers that columns are compared with."""

from collections.abc import Sequence
from functools import cached_property
from math import inf, nextafter

import numpy as np

from rulegen.model.columns import Numbers
from rulegen.model.expressions import Constant
from rulegen.model.floats import comparable
from rulegen.model.types import as_number


def number_of(constant: Constant) -> float:
    value = constant.value
    return np.nan if value is None or isinstance(value, str) else as_number(value)


def upper_bound(operator: str, threshold: Constant) -> float:
    """Give the greatest number on the lower side of a comparison, so that all can use `<=`."""
    number = number_of(threshold)
    return nextafter(number, -inf) if operator in ("<", ">=") else number


class Thresholds:
    """Holds numbers to compare columns with, in a form for each width of float that those have."""

    def __init__(self, numbers: Sequence[float]) -> None:
        self.for_doubles: Numbers = np.array(numbers, float)

    def suiting(self, column: Numbers) -> Numbers:
        return self.for_singles if column.itemsize == 4 else self.for_doubles

    @cached_property
    def for_singles(self) -> Numbers:
        distinct, positions = np.unique(self.for_doubles, return_inverse=True)
        single = np.empty(0, np.float32)
        return np.ravel([comparable(n, single) for n in distinct.tolist()]).take(positions)
