"""Turns an additive model of an amount into a base and adjustments, rounded to read well."""

from dataclasses import replace
from functools import reduce

import numpy as np

from rulegen.learning.data.amounts import usual_range
from rulegen.learning.data.conditions import passes
from rulegen.learning.data.examples import (
    AmountRule,
    Examples,
    LearnedAmounts,
    LearnerSettings,
    Ordered,
)
from rulegen.learning.data.means import BIAS
from rulegen.learning.data.screening import with_screened_attributes
from rulegen.learning.points.explain import adjustment_table, importances, size_table, why_no_points
from rulegen.learning.points.learner import SearchPath, find_model
from rulegen.learning.points.terms import Term, term_values
from rulegen.model.columns import Numbers
from rulegen.support.rounding import roundest

_LEEWAY_OF_AMOUNT = (0.002, 0.1)  # Rounding may move an adjustment by between these shares of it,
_LEEWAY_OF_NOISE = 0.015  # so as to move the predictions by this share of their error.


def learn_adjustments(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    """Learn a base and rules that add to it, which keep the total and never go under the floor."""
    return with_screened_attributes(lambda some: _learn(some, settings), examples)


def _learn(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    low, high = usual_range(examples)
    span = high - low
    scaled = ((examples.targets - low) / span).clip(-1, 2)  # so that no outlier steers it
    found = find_model(
        replace(examples, amounts=scaled, floor=(examples.floor - low) / span), settings
    )
    model, weights = found.path[-1], found.objective.weights
    noise = np.sqrt(2 * found.objective.loss(model.totals) / weights.sum())
    exact, leeways = [], []
    for term, points, spread in _in_reading_order(found):
        ramp = term.factors[0].ramp
        amount = term.sign * points * span / (ramp.high - ramp.low if ramp else 1)
        exact.append(AmountRule(tuple(f.condition for f in term.factors), amount, ramp))
        leeways.append(float(np.clip(_LEEWAY_OF_NOISE * noise / spread, *_LEEWAY_OF_AMOUNT)))
    learned = _rounded(exact, leeways, examples)
    if not learned.rules:
        return learned._replace(notes=(why_no_points(found, settings),))
    learned = learned._replace(importances=importances(found))
    if not settings.explain:
        return learned
    values = [multipliers(rule, examples) for rule in learned.rules]
    lines = (*size_table(found), "", *adjustment_table(learned.rules, values, examples))
    return learned._replace(explanation=lines)


def multipliers(rule: AmountRule, examples: Examples) -> Numbers:
    """Give what a rule's amount is multiplied by in each row, which is 0 if it does not fire."""
    fired = reduce(np.logical_and, (passes(each, examples) for each in rule.conditions))
    if rule.ramp is None:
        return fired.astype(float)
    attribute = examples.attributes[rule.conditions[0].attribute]
    assert isinstance(attribute, Ordered)
    low, high, pivot = rule.ramp.low, rule.ramp.high, rule.ramp.pivot
    return np.where(fired, attribute.values.clip(low, high) - pivot, 0)


def _in_reading_order(found: SearchPath) -> list[tuple[Term, float, float]]:
    """Give each term with its points, and the standard deviation of what it adds.

    Terms on the same attributes stay together, with the strongest first and products last.
    """
    model, weights = found.path[-1], found.objective.weights
    rows, strengths = [], dict[tuple[int, ...], float]()
    for term, points in zip(model.terms, model.points.tolist(), strict=True):
        values = term_values(term, found.attributes)
        variance = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
        rows.append((term, points, points * float(np.sqrt(variance)) or 1.0))
        strengths[term.tested] = strengths.get(term.tested, 0) + rows[-1][2]

    def place(row: tuple[Term, float, float]) -> tuple[float, ...]:
        term, points, _ = row
        first = term.factors[0]
        within = -term.sign * points
        if found.attributes[first.attribute].edges is not None:
            within = int((first.values[1:] != first.values[1]).argmax())
        return len(term.factors), -strengths[term.tested], not first.ramp, within

    return sorted(rows, key=place)


def _rounded(exact: list[AmountRule], leeways: list[float], examples: Examples) -> LearnedAmounts:
    """Round the adjustments, and choose the base that makes the total right on all the rows.

    If the worst case would then be under the floor, the adjustments shrink until it is not.
    """
    weights = examples.weights / examples.weights.sum()
    mean, slack = weights @ examples.targets, BIAS * weights @ np.abs(examples.targets)
    shares = np.array([weights @ multipliers(rule, examples) for rule in exact])
    for scale in 1 - np.linspace(0, 1, 60)[:-1] ** 2 if exact else ():
        rules = tuple(
            rule._replace(amount=_round(scale * rule.amount, leeway))
            for rule, leeway in zip(exact, leeways, strict=True)
        )
        base = mean - shares @ [rule.amount for rule in rules]
        # The margin keeps a total that is on the floor from falling under it by a rounding error.
        lowest = examples.floor - (1 + 1e-9) * sum(map(_least, rules))
        if lowest <= base + slack:
            near, low = max(base, lowest), max(base - slack, lowest)
            return LearnedAmounts(rules, roundest(near, low, base + slack))
    return LearnedAmounts((), max(roundest(mean, mean - slack, mean + slack), examples.floor))


def _round(amount: float, leeway: float) -> float:
    return roundest(amount, amount - leeway * abs(amount), amount + leeway * abs(amount))


def _least(rule: AmountRule) -> float:
    """Give the least that a rule can add."""
    ramp = rule.ramp
    ends = (ramp.low - ramp.pivot, ramp.high - ramp.pivot) if ramp else (0, 1)
    return min(rule.amount * end for end in ends)
