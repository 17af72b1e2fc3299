"""Sums how far a decision's numbers are from their labels, and the labels from their mean."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rulegen.model import expressions as e
from rulegen.model.columns import Indices, Numbers
from rulegen.model.types import NUMBER

_WIDEST = 1e50  # An error counts as at most this many units, so that its square is a number.

# Adds up each expression times the weight by rule, over the cases with an outcome and a label.
SumByRule = Callable[[Sequence[e.Expression]], Mapping[int, Sequence[float]]]


class ErrorSums(NamedTuple):
    """Holds weighted sums over some cases. A deviation is a label's distance from the mean."""

    weight: float
    deviation: float
    absolute_deviation: float
    squared_deviation: float
    error: float
    absolute_error: float
    squared_error: float


class Errors(NamedTuple):
    """Holds the sums for each rule's cases that have an outcome and a label.

    They are in multiples of `unit`, so that the squares of huge and tiny amounts stay exact.
    """

    mean: float
    unit: float
    by_rule: Mapping[int, ErrorSums]


def sum_errors(
    outcomes: Numbers, labels: Numbers, fired: Indices, weights: Numbers | None
) -> Errors | None:
    """Sum the errors of cases that are in memory, if any has an outcome, a label and a weight."""
    known = np.isfinite(outcomes) & np.isfinite(labels)
    outcomes, labels, fired = outcomes[known], labels[known], fired[known]
    weights = np.ones(len(labels)) if weights is None else weights[known]
    with np.errstate(all="ignore"):
        scale = _scale_of(weights.sum(), (weights * labels).sum(), (weights * abs(labels)).sum())
        if scale is None:
            return None
        mean, unit = scale
        terms = [np.ones(len(labels))]
        for difference in (labels - mean, outcomes - labels):
            units = (difference / unit).clip(-_WIDEST, _WIDEST)
            terms += [units, abs(units), units * units]
        sums = np.array([np.bincount(fired, weights * term) for term in terms]).T.tolist()
    return Errors(mean, unit, {at: ErrorSums(*each) for at, each in enumerate(sums) if each[0]})


def sum_errors_by(total: SumByRule, outcome: e.Expression, label: e.Expression) -> Errors | None:
    """Do the same with a function that adds up expressions, as a database can."""
    firsts = total([e.number(1), label, _call("abs", label)]).values()
    scale = _scale_of(*map(sum, zip(*firsts, strict=True))) if firsts else None
    if scale is None:
        return None
    mean, unit = scale
    terms: list[e.Expression] = [e.number(1)]
    for pair in ((label, e.number(mean)), (outcome, label)):
        units: e.Expression = e.Arithmetic((e.Arithmetic(pair, ("-",)), e.number(unit)), ("/",))
        units = _call("max", _call("min", units, e.number(_WIDEST)), e.number(-_WIDEST))
        terms += [units, _call("abs", units), e.Arithmetic((units, units), ("*",))]
    return Errors(
        mean, unit, {at: ErrorSums(*sums) for at, sums in total(terms).items() if sums[0]}
    )


def _scale_of(weight: float, total: float, absolute_total: float) -> tuple[float, float] | None:
    """Give the labels' mean, and their mean size as a unit, unless those are not numbers."""
    if not weight or not np.isfinite(absolute_total):
        return None
    return float(total / weight), float(absolute_total / weight) or 1.0


def _call(function: str, *arguments: e.Expression) -> e.Expression:
    return e.Call(function, arguments, NUMBER)
