"""Fits the points of rules whose conditions are fixed, by logistic or least-squares regression."""

from dataclasses import dataclass

import numpy as np

from rulegen.model.columns import Numbers

_MOST_STEPS = 50
_TOLERANCE = 1e-9  # Newton's method stops when a step lowers the loss by less than this share.


def logistic(log_odds: Numbers) -> Numbers:
    """Turn log odds into probabilities, without overflow."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def log_losses(log_odds: Numbers, targets: Numbers) -> Numbers:
    """Give each row's log loss, where `targets` are probabilities or 0 and 1."""
    return np.asarray(np.logaddexp(0, log_odds) - targets * log_odds)


@dataclass(frozen=True)
class Objective:
    """Defines the loss of each row's total, to which the row's offset is added first.

    If it `is_logistic`, totals are log odds, and `targets` are probabilities or 0 and 1. Each
    rule's points cost `ridge` times half their square.
    """

    targets: Numbers
    weights: Numbers
    is_logistic: bool
    offsets: Numbers | float = 0.0
    ridge: float = 1.0

    def loss(self, totals: Numbers) -> float:
        """Give the log loss, or half the squared error, summed over the rows."""
        totals = totals + self.offsets
        if self.is_logistic:
            return float(self.weights @ log_losses(totals, self.targets))
        return float(self.weights @ (totals - self.targets) ** 2 / 2)

    def derivatives(self, totals: Numbers) -> tuple[Numbers, Numbers]:
        """Give each row's negative gradient and its hessian."""
        totals = totals + self.offsets
        if not self.is_logistic:
            return self.weights * (self.targets - totals), self.weights
        probabilities = logistic(totals)
        hessians = self.weights * (probabilities * (1 - probabilities) + 1e-12)
        return self.weights * (self.targets - probabilities), hessians


def fit_points(fired: Numbers, objective: Objective, start: Numbers | None = None) -> Numbers:
    """Find each rule's points by Newton's method, from what it multiplies them by in each row.

    `fired` is by [rule, row], and a row of ones in it is the base. The ridge pulls the points of
    the other rules towards 0.
    """
    ridges = objective.ridge * np.where((fired == 1).all(axis=1), 1e-9, 1)

    def loss(points: Numbers) -> float:
        return objective.loss(points @ fired) + float(ridges @ points**2 / 2)

    points = np.zeros(len(fired)) if start is None else start
    least = loss(points)
    for _ in range(_MOST_STEPS):
        gradients, hessians = objective.derivatives(points @ fired)
        curvature = (fired * hessians) @ fired.T + np.diag(ridges)
        slope = fired @ gradients - ridges * points
        step = np.linalg.solve(curvature, slope)
        if slope @ step <= _TOLERANCE * least:
            break
        while (lower := loss(points + step)) > least:
            step /= 2
        points, least = points + step, lower
    return points
