"""Finds conditions that meet a goal with the learner's search, and tests their significance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import comb, log
from typing import NamedTuple

import numpy as np

from rulegen.advice.goals.goal import SearchGoal
from rulegen.learning.data.amounts import usual_range
from rulegen.learning.data.bins import MISSING
from rulegen.learning.data.conditions import merged
from rulegen.learning.data.dataset import CORE_ROWS, dataset_of
from rulegen.learning.data.encoding import has_nothing_to_learn
from rulegen.learning.data.examples import Attribute, Examples, LearnerSettings
from rulegen.learning.data.sampling import (
    as_evidence,
    draw_sample,
    inclusion_probabilities,
    shuffled,
)
from rulegen.learning.rule_list.candidates import CandidateClauses, Clause
from rulegen.learning.rule_list.rules import RuleList, SearchProblem
from rulegen.learning.rule_list.search import improve
from rulegen.learning.rule_list.tuning import selector_of
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.model.columns import Mask, Numbers
from rulegen.model.expressions import Expression

_SIGNIFICANCE = 0.05  # the most that chance may find, over all the clauses that are tried
# A part is worth moving if its mean is this many standard deviations off. Each is tried in turn.
_BARS = (0.5, 0.25, 0.1)
_PENALTY = 0.02  # A condition has to earn this share of all that there is to gain.
_MOST_RULES, _MOST_CONDITIONS = 4, 3


class Subgroup(NamedTuple):
    """Holds a condition that picks some of a goal's rows, and what it gains in the search.

    It `is_trade_off` if the decision would then be right less often, or less nearly.
    """

    condition: Expression
    goal: SearchGoal
    gain: float
    is_trade_off: bool


class SubgroupSearch:
    """Searches a sample of a goal's rows for one clause to keep them by, or for whole rules."""

    def __init__(self, goal: SearchGoal, attributes: Sequence[Attribute], weights: Numbers) -> None:
        self._goal, self._narrows = goal, goal.outcomes is None
        is_high = goal.values > np.average(goal.values[goal.rows], weights=weights[goal.rows])
        examples = Examples(
            tuple(attributes),
            is_high.astype(np.intp),
            ("low", "high"),
            weights,
            np.ones(2),
            amounts=goal.values,
            stakes=goal.gains,
        )
        self._sample = sample = _sample(examples, goal.rows)
        self._weights, self._phrasing = sample.weights, Phrasing(sample)
        self._candidates = None
        if not has_nothing_to_learn(sample):
            self._candidates = CandidateClauses(dataset_of(sample).bins)

    def by_labels(self) -> Iterator[Subgroup]:
        """Yield the significant subgroups that make the decision most right, if it has labels."""
        if self._sample.stakes is not None:
            yield from self._best(self._sample.stakes)

    def by_values(self, bar: float) -> Iterator[Subgroup]:
        """Yield the significant subgroups whose values most exceed a bar."""
        if self._candidates:
            values = self._sample.targets.clip(*usual_range(self._sample))
            values = values - np.average(values, weights=self._weights)
            spread = np.sqrt(np.average(values**2, weights=self._weights))
            yield from self._best(values / spread + (bar if self._narrows else -bar))

    def _best(self, gains: Numbers) -> Iterator[Subgroup]:
        if not (candidates := self._candidates):
            return
        weights, by_labels = self._weights, self._sample.stakes
        search = _best_clauses if self._narrows else _best_rules
        for found in search(candidates, weights * gains):
            clauses = self._significant_part(found, candidates)
            if not clauses or (gain := self._gain(gains, holds := _holds(clauses))) <= 0:
                continue
            if by_labels is None or by_labels[holds != self._narrows].any():  # an outcome changes
                selectors = merged(selector_of(c, candidates.bins, self._sample) for c in clauses)
                yield Subgroup(
                    self._phrasing.all_of(selectors),
                    self._goal,
                    gain,
                    is_trade_off=by_labels is not None and self._gain(by_labels, holds) < 0,
                )

    def _gain(self, gains: Numbers, holds: Mask) -> float:
        """Give the mean gain of taking the rows that hold or, to narrow, of leaving the rest."""
        return float(np.average(gains * holds - gains * self._narrows, weights=self._weights))

    def _significant_part(
        self, clauses: Sequence[Clause], candidates: CandidateClauses
    ) -> list[Clause]:
        """Drop clauses until each is significant beside the others, and all are together."""
        kept, everywhere = list(clauses), np.ones(len(self._weights), bool)
        while kept:
            needed = [_needed_evidence(clause, candidates) for clause in kept]
            margins = [
                self._evidence(each.holds, everywhere & _holds([c for c in kept if c is not each]))
                - least
                for each, least in zip(kept, needed, strict=True)
            ]
            if min(margins) > 0 and self._evidence(_holds(kept), everywhere) > sum(needed):
                break
            del kept[int(np.argmin(margins))]
        return kept

    def _evidence(self, part: Mask, among: Mask) -> float:
        """Give about minus the log of the chance that the values would be so much higher in a part.

        This is half the square of a z-score. Its variance is at least the pooled one, and grows
        with the part's own, so that a few rare events or large amounts prove nothing.
        """
        weights, values, inside = self._weights[among], self._sample.targets[among], part[among]
        if inside.all() or not inside.any():
            return 0.0
        errors = values - np.average(values, weights=weights)
        contrast = weights * (inside - np.average(inside, weights=weights))
        pooled = np.average(errors**2, weights=weights) * (contrast**2).sum()
        variance = max(pooled, (pooled + ((contrast * errors) ** 2).sum()) / 2)
        excess = float((contrast * errors).sum())
        return excess**2 / variance / 2 if excess > 0 and variance else 0.0


def in_stages(searches: Sequence[SubgroupSearch]) -> Iterator[list[Subgroup]]:
    """List the subgroups that gain by the labels, and then those at each bar, the best first."""
    for bar in (None, *_BARS):
        found = (each for s in searches for each in (s.by_values(bar) if bar else s.by_labels()))
        yield sorted(found, key=lambda each: (each.is_trade_off, -each.gain))


def _sample(examples: Examples, rows: Mask) -> Examples:
    """Draw some of the rows, and count the copies of a case as one."""
    found = np.flatnonzero(rows)
    weights = examples.weights[found]
    if len(found) > CORE_ROWS:
        chances = inclusion_probabilities(weights, examples.labels[found], CORE_ROWS)
        is_drawn = np.random.default_rng(0).random(len(found)) < chances
        found, weights = found[is_drawn], weights[is_drawn] / chances[is_drawn]
    evidence = as_evidence(replace(examples.take(found), weights=weights))
    return draw_sample(evidence, shuffled(evidence), 2 * CORE_ROWS)


def _best_clauses(candidates: CandidateClauses, gains: Numbers) -> Iterator[tuple[Clause, ...]]:
    """Yield, for each attribute, the clause whose rows gain the most."""
    rows = np.arange(len(gains))
    [histogram] = candidates.histogram(rows, gains, np.zeros_like(rows), 1)
    layout = candidates.layout_for(histogram)
    penalty = -_PENALTY * gains.clip(max=0).sum()
    totals = candidates.totals(histogram, layout) - penalty * (candidates.lengths - 1) / 4
    for attribute in np.unique(candidates.attributes):
        best = int(np.where(candidates.attributes == attribute, totals, -np.inf).argmax())
        if totals[best] > gains.sum():
            yield (candidates.clause(best, layout),)


def _best_rules(candidates: CandidateClauses, gains: Numbers) -> Iterator[tuple[Clause, ...]]:
    """Yield the clauses of each rule of a short list that takes the rows which gain."""
    rewards = np.array([-gains, gains]).clip(min=0)
    if not rewards[1].any():
        return
    settings = LearnerSettings(_MOST_RULES, _MOST_CONDITIONS)
    empty = RuleList.of(SearchProblem(candidates, rewards, settings, only_label=1), (), 0)
    found = improve(empty, _PENALTY / 4 * rewards[1].sum(), 1, np.random.default_rng(0))
    yield from (rule.clauses for rule in found.rules if rule.label == 1)


def _needed_evidence(clause: Clause, candidates: CandidateClauses) -> float:
    """Apply Bonferroni's correction for every clause, and every set of values of this size."""
    choices = len(candidates)
    if not candidates.bins.is_ordered(clause.attribute):
        values = clause.passes[MISSING + 1 :]
        choices += comb(len(values), int(values.sum())) * len(candidates.bins.sizes)
    return log(choices) - log(_SIGNIFICANCE)


def _holds(clauses: Sequence[Clause]) -> Mask:
    return np.asarray(np.all([clause.holds for clause in clauses], axis=0))
