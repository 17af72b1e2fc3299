"""Says what a next rule should look for where it gives a number: a segment, or a term of a sum."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rulegen.advice.goals.goal import NoSuggestion, Outcomes, SearchGoal
from rulegen.advice.goals.training import TrainingCases
from rulegen.learning.regression import Objective, fit_points, logistic
from rulegen.model.columns import Mask, Numbers
from rulegen.model.expressions import Constant, number
from rulegen.support.rounding import roundest

_MOST_FITTED = 50_000  # Points are fitted to about this many rows at most.
_LEEWAY = 0.1  # Rounding may change points by this share.


def segment_goals(training: TrainingCases, rows: Mask, default: Outcomes) -> list[SearchGoal]:
    """Ask for cases with a higher amount than the others, or a lower, which get their mean."""
    if not isinstance(default[training.output], Constant):
        raise NoSuggestion("`else` calculates its amount, and a next rule could only give a mean.")
    values = training.values
    return _both_ways(training, rows, values, partial(training.rounded_mean, values), default)


def term_goals(training: TrainingCases) -> list[SearchGoal]:
    """Ask for cases whose total is too high or too low, which get the amount that corrects it."""
    totals = training.decided(training.cases.book)
    rows = training.among(~np.isnan(totals), "The sum")
    zeros = tuple(number(0) for _ in training.decision.outputs)
    if training.is_estimate:
        errors = training.values - totals
        return _both_ways(training, rows, errors, partial(training.rounded_mean, errors), zeros)
    if training.cases.target().is_mean:
        raise NoSuggestion("A sum needs labels, or an event, to be compared with.")
    events = training.values
    if not training.clear_sign(totals, rows & (events == 1), rows & (events == 0)):
        raise NoSuggestion("The totals do not yet rank the event, so their points have no scale.")
    spread = totals[rows].std()
    scores = (totals - totals[rows].mean()) / spread
    base, slope = _fitted(training, rows, np.array([np.ones(len(rows)), scores]))
    log_odds = base + slope * scores
    points = partial(_points, training, log_odds, float(spread / slope))
    return _both_ways(training, rows, events - logistic(log_odds), points, zeros)


def _points(training: TrainingCases, log_odds: Numbers, unit: float, taken: Mask) -> float:
    """Give the points that correct some rows' log odds. They are whole if all the others are."""
    # `fit_points` spares a row of ones the ridge, which a part that has only events needs.
    [half] = _fitted(training, taken, np.full((1, len(taken)), 2.0), log_odds)
    exact = 2 * float(half) * unit
    points = roundest(exact, exact - abs(exact) * _LEEWAY, exact + abs(exact) * _LEEWAY)
    others = (training.value_of(rule.outcomes) for rule in training.decision.rules)
    is_whole = all(isinstance(each, float) and each.is_integer() for each in others)
    return (is_whole and float(round(points))) or points


def _fitted(
    training: TrainingCases, rows: Mask, terms: Numbers, offsets: Numbers | None = None
) -> Numbers:
    """Fit the log odds of the event in some rows, and give a coefficient for each of the terms."""
    some = np.flatnonzero(rows)
    some = some[:: 1 + len(some) // _MOST_FITTED]
    weights = training.weights[some] / training.weights[some].mean()
    added = 0.0 if offsets is None else offsets[some]
    return fit_points(terms[:, some], Objective(training.values[some], weights, True, added))


def _both_ways(
    training: TrainingCases,
    rows: Mask,
    values: Numbers,
    amount: Callable[[Mask], float],
    others: Outcomes,
) -> list[SearchGoal]:
    """Ask for high values and for low. The rule gives its `amount` beside the `others`."""

    def outcomes(taken: Mask) -> Outcomes:
        return (*others[: training.output], number(amount(taken)), *others[training.output + 1 :])

    return [SearchGoal(rows, values * sign, outcomes=outcomes) for sign in (1, -1)]
