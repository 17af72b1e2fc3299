"""Defines a decision's loss on each case, according to the goal that it was learned for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.classes import find_class
from rulegen.learning.regression import log_losses
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.expressions import Constant
from rulegen.model.statements import Decision, Evidence, Goal
from rulegen.model.types import BOOLEAN, NUMBER, listed
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.decided import Decided
from rulegen.refitting.regression import calibration, targets_of, totals_of

Loss = Callable[[Decided], Numbers]

_PRIOR_CASES = 2  # A rule's rate is drawn towards the overall one, as if by so many cases.


class FlagLimit(NamedTuple):
    """Holds the `share` that may be flagged, the `usual` share, and a test for flagged cases."""

    share: float
    usual: float
    flagged: Callable[[Decided], Mask]


def loss_for(decision: Decision, cases: LabelledCases, goal: Goal, start: Decided) -> Loss:
    """Choose the loss. `start` shows the rules as they stand, by which it is calibrated."""
    if decision.attribute.type == NUMBER:
        return _number_loss(decision, cases, start)
    has_score = len(decision.attribute.type.outcomes) == 2
    if has_score and (goal.budget or goal.precision):
        return _budget_loss(decision, cases, goal)
    if has_score and goal.is_ranked:
        return _ranking_loss(decision, cases, start)
    costs = _costs(decision, cases, goal)
    return lambda found: costs[found.rows] * ~is_right(decision, found, cases)


def limit_for(decision: Decision, goal: Goal) -> FlagLimit | None:
    """Give the limit on flagging, if the decision was learned within a budget."""
    if goal.budget is None or len(decision.attribute.type.outcomes) != 2:
        return None
    usual = goal.budget
    if counts := _evidence_counts(decision):
        flagged = [
            rule.outcome == Constant(decision.type.outcomes[0], decision.type)
            for rule in decision.rules
        ]
        totals = np.array(counts)[:, 0]
        usual = min(usual, totals[flagged].sum() / (totals.sum() or 1))
    return FlagLimit(goal.budget, usual, lambda found: _is_first(decision, found.outcomes))


def is_right(decision: Decision, found: Decided, cases: LabelledCases) -> Mask:
    """Mark the cases whose outcome is their label."""
    outcomes, labels = found.outcomes, cases.labels[found.rows]
    if not isinstance(outcomes, Texts) or not isinstance(labels, Texts):
        return np.asarray(outcomes == labels)
    codes: dict[str, int] = {}
    given, true = (_keyed(decision, column).recoded(codes) for column in (outcomes, labels))
    return np.asarray(given == true)


def _number_loss(decision: Decision, cases: LabelledCases, start: Decided) -> Loss:
    """Judge a number after the best linear recalibration, since its amounts are refitted later."""
    totals = totals_of(start.outcomes)
    is_logistic = isinstance(cases.labels, Texts)
    targets = targets_of(decision, cases, totals)
    intercept, slope = calibration(totals, targets, cases, is_logistic)
    guess = calibration(np.zeros(len(cases)), targets, cases, is_logistic)[0]

    def loss(found: Decided) -> Numbers:
        fitted = np.nan_to_num(intercept + slope * totals_of(found.outcomes), nan=guess)
        wanted = targets[found.rows]
        return log_losses(fitted, wanted) if is_logistic else (fitted - wanted) ** 2

    return loss


def _ranking_loss(decision: Decision, cases: LabelledCases, start: Decided) -> Loss:
    """Give the log loss of each rule's rate: that of its evidence, or else of these cases."""
    events = _is_first(decision, cases.labels).astype(float)
    fired, size = start.firings().rules, len(decision.rules) + 2
    totals = np.bincount(fired, cases.weights, size) * cases.sample_size
    hits = np.bincount(fired, cases.weights * events, size) * cases.sample_size
    if counts := _evidence_counts(decision):
        totals, hits = np.zeros((2, size))
        totals[: len(counts)], hits[: len(counts)] = np.transpose(counts)
    overall = (hits.sum() + 0.5) / (totals.sum() + 1)
    rates = (hits + _PRIOR_CASES * overall) / (totals + _PRIOR_CASES)
    odds = np.log(rates / (1 - rates))
    intercept, slope = calibration(odds[fired], events, cases, is_logistic=True)
    fitted = intercept + slope * odds
    return lambda found: log_losses(fitted[found.firings().rules], events[found.rows])


def _budget_loss(decision: Decision, cases: LabelledCases, goal: Goal) -> Loss:
    """Give each flagged case the loss of a price, less the amount that it catches.

    The price is what a random case would catch, or more if the least precision asks for it.
    """
    caught = _is_first(decision, cases.labels) * cases.stakes
    price = float(max(cases.weights @ caught, (goal.precision or 0) * cases.weights @ cases.stakes))
    return lambda found: np.where(
        _is_first(decision, found.outcomes), price - caught[found.rows], 0.0
    )


def _costs(decision: Decision, cases: LabelledCases, goal: Goal) -> Numbers:
    """Give what it costs to get each case wrong."""
    labels = cases.labels
    if decision.attribute.type == BOOLEAN:
        labels = Texts(np.asarray(labels == 1).astype(np.intp), ("false", "true"))
    if not isinstance(labels, Texts):
        return np.ones(len(cases))
    labels = _keyed(decision, labels)
    classes = listed(*decision.type.values, *labels.words, exact=decision.type.exact)
    stated = {classes.key(find_class(name, classes, "cost")): k for name, k in goal.costs}
    costs = np.array([stated.get(word, 1.0) for word in labels.words])[labels.codes]
    shares = np.bincount(labels.codes, cases.weights)[labels.codes]
    return np.asarray(costs / shares if goal.is_balanced else costs)


def _evidence_counts(decision: Decision) -> list[tuple[float, float]] | None:
    """Give each rule's cases and those of the first class, if every rule has evidence."""
    counts = []
    for rule in decision.rules:
        if not isinstance(rule.evidence, Evidence) or not isinstance(rule.outcome, Constant):
            return None
        right, total = rule.evidence
        is_first = rule.outcome.value == decision.type.outcomes[0]
        counts.append((total, right if is_first else total - right))
    return counts


def _is_first(decision: Decision, column: Column) -> Mask:
    """Mark the rows that hold the first of the decision's outcomes."""
    if not isinstance(column, Texts):
        return np.asarray(column == 1)
    codes: Indices = _keyed(decision, column).recoded(
        {decision.type.key(decision.type.values[0]): 0}
    )
    return np.asarray(codes == 0)


def _keyed(decision: Decision, column: Texts) -> Texts:
    """Spell each value in the form in which the decision compares it."""
    return column.map_words(lambda word: decision.type.key(decision.type.find(word) or word))
