"""Judges a decision's numbers as estimates of an amount, beside always guessing its mean."""

from math import sqrt
from typing import NamedTuple

from rulegen.metrics.counting.errors import Errors, ErrorSums
from rulegen.support.rounding import ROUNDING_ERROR


class Regression(NamedTuple):
    """Holds the figures of the cases that have both an outcome and a label.

    `baseline_error` is the mean absolute error of always guessing `mean_label`, whose `r2` is 0.
    `r2` is None if the labels are all the same.
    """

    r2: float | None
    mean_absolute_error: float
    baseline_error: float
    root_mean_squared_error: float
    mean_label: float
    mean_outcome: float


def regression_of(errors: Errors, rule: int | None = None) -> Regression:
    """Work out the figures of all the cases, or of those that one rule decided."""
    parts = list(errors.by_rule.values()) if rule is None else [errors.by_rule[rule]]
    sums = ErrorSums(*map(sum, zip(*parts, strict=True)))
    means, unit = ErrorSums(*(each / sums.weight for each in sums)), errors.unit
    variance = means.squared_deviation - means.deviation**2
    mean_label = errors.mean + unit * means.deviation
    return Regression(
        r2=1 - means.squared_error / variance if variance > ROUNDING_ERROR**2 else None,
        mean_absolute_error=unit * means.absolute_error,
        baseline_error=unit * means.absolute_deviation,
        root_mean_squared_error=unit * sqrt(means.squared_error),
        mean_label=mean_label,
        mean_outcome=mean_label + unit * means.error,
    )
