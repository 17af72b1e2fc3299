"""Turns an additive model of two classes into a scorecard: bands of whole points by attribute."""

from dataclasses import replace
from itertools import groupby
from math import log
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.bins import MISSING
from rulegen.learning.data.conditions import passes
from rulegen.learning.data.encoding import has_nothing_to_learn
from rulegen.learning.data.examples import (
    UNLISTED,
    AmountRule,
    Examples,
    LearnedAmounts,
    LearnerSettings,
    OneOf,
)
from rulegen.learning.data.screening import with_screened_attributes
from rulegen.learning.points.explain import band_table, importances, size_table, why_no_points
from rulegen.learning.points.learner import find_model
from rulegen.learning.points.penalty import Banding, band_size
from rulegen.learning.points.scale import Scale
from rulegen.learning.points.terms import BinnedAttribute, bin_values
from rulegen.learning.regression import Objective, fit_points
from rulegen.model.columns import Mask, Numbers

BAND_CONDITIONS = 3  # A band needs at most this many: one for each end, and one for blanks.


class _BinBand(NamedTuple):
    bins: Mask
    points: float


def learn_scorecard(
    examples: Examples, settings: LearnerSettings, positive: str, scale: Scale
) -> LearnedAmounts:
    """Learn bands whose points add up, with the base, to the log odds of `positive` on this scale.

    Each attribute's band with the least of that class has no points, and so needs no rule.
    """
    is_positive = np.array([name == positive for name in examples.classes])
    offsets = np.zeros(len(examples.labels)) if examples.offsets is None else examples.offsets
    if has_nothing_to_learn(examples):
        learned = LearnedAmounts((), 0)
    else:
        # The search is always for the second class, so `positive` cannot change the bands.
        sign = 1 if is_positive[1] else -1
        scored = replace(examples, offsets=sign * (offsets - np.median(offsets)) / scale.unit)
        learned = with_screened_attributes(lambda some: _learn(some, settings, scale, sign), scored)
    totals = offsets + sum(r.amount * passes(r.conditions[0], examples) for r in learned.rules)
    base = _base(totals / scale.unit, is_positive[examples.labels], examples.weights)
    return learned._replace(default=float(round(scale.even_odds + base * scale.unit)))


def _learn(
    examples: Examples, settings: LearnerSettings, scale: Scale, sign: int
) -> LearnedAmounts:
    """Learn the bands. `sign` is 1 if the second class is the positive one, and -1 if the first."""
    most = settings.max_conditions or BAND_CONDITIONS
    found = find_model(examples, settings, Banding(most, sign))
    model, by_bin = found.path[-1], dict[BinnedAttribute, Numbers]()
    for term, points in zip(model.terms, sign * model.points * scale.unit, strict=True):
        attribute = found.attributes[term.factors[0].attribute]
        by_bin[attribute] = by_bin.get(attribute, 0.0) + points * bin_values(term)
    shares = importances(found)
    bands = [
        rule
        for attribute in sorted(by_bin, key=lambda each: -shares[str(each.attribute.name)])
        for rule in _band_rules(attribute, by_bin[attribute], most)
    ]
    if not (rules := tuple(rule for rule in bands if rule.amount)):
        return LearnedAmounts((), 0, notes=(why_no_points(found, settings),))
    lines = (
        (*size_table(found), "", *band_table(bands, examples, int(sign > 0)))
        if settings.explain
        else ()
    )
    return LearnedAmounts(rules, 0, lines, importances=shares)


def _band_rules(attribute: BinnedAttribute, points: Numbers, most: int) -> list[AmountRule]:
    """Write an attribute's points as bands of at most `most` conditions, from 0 points up.

    Values that the sample hardly has must not look the safest. So rare blanks join the band whose
    points are nearest to the average, and so do unlisted values.
    """
    points = np.rint(points - points[attribute.weights > 0].min())
    bands = _known_bands(attribute, points)
    mean = np.average(points, weights=attribute.weights)
    by_typicality = sorted(bands, key=lambda band: abs(band.points - mean))
    blank = np.arange(attribute.size) == MISSING
    for band in by_typicality:
        suits = band.points == points[MISSING] or not attribute.has_blanks
        if suits and (not band.points or band_size(attribute, band.bins | blank) <= most):
            band.bins[MISSING] = True
            break
    else:
        bands.append(_BinBand(blank, float(points[MISSING])))
    # A band with most of the values is the natural one for any others.
    others = max(by_typicality, key=lambda band: 2 * band.bins[1:].sum() >= attribute.size)
    rules = []
    for band in bands:
        condition = attribute.selector(band.bins)
        if isinstance(condition, OneOf) and band is others and attribute.size > 3:
            condition = condition._replace(codes=condition.codes | {UNLISTED})
        rules.append(AmountRule((condition,), band.points))
    return rules


def _known_bands(attribute: BinnedAttribute, points: Numbers) -> list[_BinBand]:
    """Group the bins of values by their points: numbers in order, and categories from the most."""
    every = np.arange(attribute.size)
    order = every[1:] if attribute.edges is not None else 1 + np.argsort(-points[1:], kind="stable")
    runs = groupby(order.tolist(), points.tolist().__getitem__)
    return [_BinBand(np.isin(every, list(bins)), level) for level, bins in runs]


def _base(totals: Numbers, is_positive: Mask, weights: Numbers) -> float:
    """Find the log odds to add to the totals, for them to expect as many positives as there are."""
    middle = float(np.median(totals))
    if is_positive.all() or not is_positive.any():
        return (1 if is_positive.all() else -1) * log(2 * len(totals) + 1) - middle
    objective = Objective(is_positive.astype(float), weights / weights.max(), True, totals - middle)
    return float(fit_points(np.ones((1, len(totals))), objective)[0]) - middle
