"""Relates a decision's number to its labels, by linear or logistic regression."""

import numpy as np

from rulegen.learning.points.scale import Scale, scale_of
from rulegen.learning.regression import Objective, fit_points, logistic
from rulegen.model.columns import Column, Numbers, Texts
from rulegen.model.statements import Decision
from rulegen.model.text import fold
from rulegen.refitting.cases import LabelledCases
from rulegen.support.limits import MAX_AMOUNT

_LEAST_CORRELATION = 0.3


def fit(
    rows: Numbers, targets: Numbers, cases: LabelledCases, offsets: Numbers, is_logistic: bool
) -> Numbers:
    """Fit a coefficient for each of the `rows`, which have a column for each case."""
    weights, ridge = cases.weights * cases.sample_size, 1.0 if is_logistic else 1e-7
    # `fit_points` spares a row of ones the ridge. Several may be so here, and doubling hides them.
    return 2 * fit_points(2 * rows, Objective(targets, weights, is_logistic, offsets, 4 * ridge))


def totals_of(outcomes: Column) -> Numbers:
    """Give the decision's number for each case, or NaN if it has none or one too large to fit."""
    totals = np.asarray(outcomes)
    return np.where(np.abs(totals) <= MAX_AMOUNT, totals, np.nan)


def targets_of(decision: Decision, cases: LabelledCases, totals: Numbers) -> Numbers:
    """Give the amounts to predict, or 1 for the one of two classes that high `totals` go with."""
    if not isinstance(cases.labels, Texts):
        return cases.labels
    is_event = cases.labels.codes == 0
    if stated := _stated(decision, cases.labels):
        is_reversed = stated[1] != cases.labels.words[0]
    else:
        is_reversed = np.nansum(cases.weights * totals * (is_event - cases.weights @ is_event)) < 0
    return np.asarray(is_event != is_reversed, dtype=float)


def log_odds_line(decision: Decision, cases: LabelledCases, totals: Numbers) -> tuple[float, float]:
    """Give the intercept and slope from points to log odds: as the file states, or else fitted."""
    if isinstance(cases.labels, Texts) and (stated := _stated(decision, cases.labels)):
        return -stated[0].even_odds / stated[0].unit, 1 / stated[0].unit
    return calibration(totals, targets_of(decision, cases, totals), cases, is_logistic=True)


def link(fitted: Numbers, is_logistic: bool) -> tuple[Numbers, Numbers]:
    """Give the mean that each fitted value stands for, and the slope of that mean."""
    if not is_logistic:
        return fitted, np.ones(len(fitted))
    probabilities = logistic(fitted)
    return probabilities, probabilities * (1 - probabilities)


def calibration(
    scores: Numbers, targets: Numbers, cases: LabelledCases, is_logistic: bool
) -> tuple[float, float]:
    """Give the intercept and slope that best turn scores into amounts, or into log odds.

    The slope stays well above 0, so that even scores which no longer predict can guide a search.
    """
    is_known = ~np.isnan(scores)
    centre = (
        float(np.average(scores[is_known], weights=cases.weights[is_known]))
        if is_known.any()
        else 0.0
    )
    centred = np.nan_to_num(scores - centre)
    spread = float(np.sqrt(cases.weights @ centred**2))
    spread = spread if spread > 1e-9 * abs(centre) else 0.0
    rows = np.array([np.ones(len(cases)), centred / (spread or np.inf)])
    intercept, slope = fit(rows, targets, cases, np.zeros(len(cases)), is_logistic)
    deviation = 1.0 if is_logistic else np.sqrt(cases.weights @ (targets - intercept) ** 2)
    slope = max(slope, _LEAST_CORRELATION * deviation) / spread if spread else 1.0
    return float(intercept - slope * centre), float(slope)


def _stated(decision: Decision, labels: Texts) -> tuple[Scale, str] | None:
    """Find the scale that a comment states, and the class whose odds it is about."""
    scale, comments = scale_of(decision), set(map(fold, decision.comments.above))
    return next(
        ((scale, word) for word in labels.words if fold(scale.comment(word)) in comments), None
    )
