"""Turns a binned list into rules on real values, and moves thresholds to their best places."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rulegen.learning.data.bins import MISSING, Bins
from rulegen.learning.data.conditions import is_missing, merged, overlaps, passes
from rulegen.learning.data.examples import (
    ClassRule,
    Examples,
    Learned,
    OneOf,
    Ordered,
    Range,
    Selector,
)
from rulegen.learning.data.thresholds import roundest_between
from rulegen.learning.rule_list.candidates import Clause
from rulegen.learning.rule_list.rules import RuleList
from rulegen.learning.rule_list.search import without_weakest
from rulegen.model.columns import Indices, Mask, Numbers

REACH = 3  # A threshold may move this many bins to either side.
SMALL_GAIN = 15  # A rule that gains no more rows than this may only make up for a coarse bin edge.
NEGLIGIBLE = 2e-4  # A rounder threshold is preferred if it adds no more than this share of errors.
Losses = Callable[[Indices | int], Numbers]  # gives each row's loss if it gets this label


def tuned(rules: RuleList, examples: Examples, min_z: float) -> tuple[RuleList, Learned]:
    """Tune the thresholds, and drop small rules that the tuned ones make needless."""
    learned = with_tuned_thresholds(rules, examples, min_z)
    while len(rules.rules) > 1:
        shorter = without_weakest(rules, 0.0)
        if rules.reward - shorter.reward > SMALL_GAIN:
            break
        trial = with_tuned_thresholds(shorter, examples, min_z)
        if errors(trial, examples) > errors(learned, examples):
            break
        rules, learned = shorter, trial
    return rules, learned


def with_tuned_thresholds(
    binned: RuleList, examples: Examples, min_z: float, losses: Losses | None = None
) -> Learned:
    """Move each threshold off its bin edge, if that gains at least `min_z` standard errors.

    By default, a row's loss is the cost of getting its class wrong.
    """
    losses = losses or (lambda labels: (examples.labels != labels) * examples.cost_weights)
    learned, bins = unbinned(binned, examples), binned.problem.candidates.bins
    rules = list(learned.rules)
    fired = _fired(learned, examples)
    tolerance = NEGLIGIBLE * float(losses(_labels(learned).take(fired)).sum())
    tuner = _ThresholdTuner(examples, bins, min_z, tolerance)
    least = binned.problem.constraints.min_share if binned.problem.constraints else 0
    # Going up the list keeps at hand the class that each row would get from the rules below.
    fallback = np.full(len(examples.labels), learned.default)
    for position, rule in reversed(list(enumerate(rules))):
        gains = (losses(fallback) - losses(rule.label)) * (fired >= position)
        for number in range(len(rule.conditions)):
            rules[position] = tuner.with_exact_bounds(rule, number, gains)
            if least and rules[position] != rule and _smallest_share(rules, examples) < least:
                rules[position] = rule
            rule = rules[position]
        fallback[_covers(rule, examples)] = rule.label
    return learned._replace(rules=tuple(rules))


def _smallest_share(rules: list[ClassRule], examples: Examples) -> float:
    """Give the share of the weight that the smallest rule, or else `else`, decides."""
    covers, cells = overlaps(rules, examples)
    sizes = np.bincount(covers.argmax(axis=0)[cells], examples.weights, len(covers))
    return float(sizes.min() / sizes.sum())


def errors(learned: Learned, examples: Examples) -> float:
    """Add up the cost of the rows that the rules get wrong."""
    given = _labels(learned).take(_fired(learned, examples))
    return float(examples.cost_weights[given != examples.labels].sum())


def _labels(learned: Learned) -> Indices:
    return np.array([*(rule.label for rule in learned.rules), learned.default])


def _fired(learned: Learned, examples: Examples) -> Indices:
    """Give the position of the rule that decides each row, with `else` last."""
    fired = np.full(len(examples.labels), len(learned.rules))
    for position, rule in reversed(list(enumerate(learned.rules))):
        fired[_covers(rule, examples).nonzero()] = position
    return fired


def _covers(rule: ClassRule, examples: Examples) -> Mask:
    return np.asarray(np.all([passes(c, examples) for c in rule.conditions], axis=0))


@dataclass(frozen=True)
class _ThresholdTuner:
    examples: Examples
    bins: Bins
    min_z: float
    tolerance: float

    def with_exact_bounds(self, rule: ClassRule, number: int, gains: Numbers) -> ClassRule:
        """Tune one of a rule's conditions. `gains` are what each row wins if the rule takes it."""
        others = list(rule.conditions)
        condition = others.pop(number)
        attribute = self.examples.attributes[condition.attribute]
        edges = self.bins.edges[condition.attribute]
        if not isinstance(condition, Range) or not isinstance(attribute, Ordered) or edges is None:
            return rule
        bounds = np.array([-np.inf, *edges, np.inf])

        def moved(cut: float, floor: float, ceiling: float, sign: int) -> float:
            if not np.isfinite(cut):
                return cut
            around = np.searchsorted(bounds, cut) + np.array([-REACH, REACH])
            low, high = bounds.take(around, mode="clip").clip(floor, ceiling)
            rows: Indices = ((attribute.values > low) & (attribute.values <= high)).nonzero()[0]
            rows = rows[gains[rows] != 0]
            for other in others:
                rows = rows[passes(other, self.examples, rows)]
            return self._best_cut(attribute.values[rows], sign * gains[rows], cut)

        high = moved(condition.high, condition.low, np.inf, 1)
        low = moved(condition.low, -np.inf, high, -1)
        others.insert(number, condition._replace(low=low, high=high))
        return rule._replace(conditions=tuple(others))

    def _best_cut(self, values: Numbers, gains: Numbers, cut: float) -> float:
        """Find a round cut that maximises the gains of the rows at or below it, or keep `cut`."""
        distinct, places = np.unique(values, return_inverse=True)
        if len(distinct) < 2:
            return cut
        totals = np.bincount(places, gains).cumsum()[:-1]
        best = int(totals.argmax())
        changed = (values <= cut) != (values <= distinct[best])
        error = np.sqrt((gains[changed] ** 2).sum())
        if totals[best] - gains[values <= cut].sum() <= max(self.min_z * error, self.tolerance):
            return cut
        worse = np.flatnonzero(totals < totals[best] - self.tolerance)
        first = worse[worse < best].max(initial=-1) + 1
        stop = worse[worse > best].min(initial=len(totals))
        return float(roundest_between(distinct[[first]], distinct[[stop]])[0])


def unbinned(rules: RuleList, examples: Examples) -> Learned:
    bins = rules.problem.candidates.bins
    converted = (
        ClassRule(
            merged(selector_of(clause, bins, examples) for clause in rule.clauses), rule.label
        )
        for rule in rules.rules
    )
    return Learned(tuple(converted), rules.default)


def selector_of(clause: Clause, bins: Bins, examples: Examples) -> Selector:
    """Turn a clause on bins into a condition on the attribute's own values."""
    index, passing = clause.attribute, clause.passes.nonzero()[0]
    attribute, values = examples.attributes[index], passing[passing != MISSING]
    if isinstance(attribute, Ordered):
        if not len(values):
            return is_missing(index)
        return bins.range(index, values[0], values[-1], bool(clause.passes[MISSING]))
    if len(values) == bins.sizes[index] - 1:  # every value, also if they were merged as noise
        return OneOf(index, frozenset(range(len(attribute.levels))))
    return bins.one_of(index, passing)
