"""Learns segments of an amount: a list of rules, each of which gives the mean of its rows.

The search is the one for classes, but its labels are levels of the amount, and a row earns more
the nearer its rule's level is to its amount.

1. Search the real rows, with a penalty that chance seldom beats. This gives the *direct* list.
2. Train a teacher. Unless the direct list is likely to do as well, search again on real and
   synthetic rows with the teacher's amounts. This gives the *distilled* list.
3. Tune the thresholds, and prune what gains too little on the real rows (`pruning.py`).
"""

from dataclasses import replace
from math import log

import numpy as np

from rulegen.learning.data.amounts import scaled_amounts, smallest_segment
from rulegen.learning.data.dataset import (
    Dataset,
    core_size,
    dataset_of,
    effective_size,
    search_sample,
)
from rulegen.learning.data.examples import Examples, LearnedAmounts, LearnerSettings
from rulegen.learning.data.means import SEGMENTS, segments_of
from rulegen.learning.data.screening import with_screened_attributes
from rulegen.learning.repair import repaired
from rulegen.learning.rule_list.checks import description_gain
from rulegen.learning.rule_list.pruning import without_redundant_clauses
from rulegen.learning.rule_list.rules import BinnedRule, RuleList, SearchProblem
from rulegen.learning.rule_list.search import improve
from rulegen.learning.rule_list.segments.pruning import SegmentPruner
from rulegen.learning.rule_list.tuning import with_tuned_thresholds
from rulegen.learning.teacher.amounts import AmountTeacher, train_amount_teacher
from rulegen.learning.teacher.ensemble import can_teach
from rulegen.learning.teacher.synthetic import distillation_set
from rulegen.model.columns import Indices, Numbers
from rulegen.support.progress import advance, stage

LEVELS = 48  # The search chooses each rule's label from at most this many levels.
MOST_CONDITIONS = 4  # This is the default for `max_conditions`.
LEAST_GAIN = 5e-4  # Each condition must explain this share of what can be explained.
DISTILLED_OPTIMISM = 0.3  # A distilled condition must also gain this many rows' residual variance.
# The search runs so many rounds at each multiple of the penalty.
SCHEDULE = ((8, 1), (3, 3), (1, 12))
TRUSTED_ROWS = 20_000  # With this many rows, a row's own amount counts as much as the teacher.
LEAST_SIGNAL = 0.005  # A teacher that explains less, relative to the noise, is not followed.
MOST_STEPS = 8  # The direct search lowers its penalty at most this often.


def learn_segments(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    """Learn a short list of segments, and give each the mean of its examples."""
    return with_screened_attributes(lambda screened: _learn(screened, settings), examples)


def _learn(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    sample = search_sample(examples)
    cases = float(sample.weights.sum())
    whole = effective_size(examples, sample)
    least = smallest_segment(whole) / whole * float(examples.weights.sum())
    constraints = replace(settings.constraints, min_cases=settings.constraints.min_cases or least)
    limits = settings._replace(
        max_rules=settings.max_rules or SEGMENTS - 1,
        max_conditions=settings.max_conditions or MOST_CONDITIONS,
        constraints=constraints,
    )
    dataset = dataset_of(sample)
    problem = SearchProblem.of(dataset, dataset.targets, limits, examples)
    amounts = scaled_amounts(sample)
    if not len(problem.candidates) or not np.ptp(amounts):
        return segments_of([], examples)
    search = _SegmentSearch(dataset, amounts, problem)
    rules, penalty, is_distilled = search.best_list(core_size(examples))

    means = search.means(rules)
    numbered = tuple(BinnedRule(rule.clauses, at) for at, rule in enumerate(rules.rules))
    learned = with_tuned_thresholds(
        without_redundant_clauses(replace(rules, rules=numbered, default=len(numbered))),
        sample,
        min_z=2.5 if is_distilled else 0.9,
        losses=lambda labels: sample.weights * (amounts - means[labels]) ** 2,
    )
    pruner = SegmentPruner(sample, amounts)
    chance = 0.0 if is_distilled else search.chance_gain / cases
    learned = repaired(pruner.pruned(learned, penalty / 2, chance), examples, settings.constraints)
    segments = segments_of([rule.conditions for rule in learned.rules], examples)
    return segments._replace(explanation=pruner.explanation(learned) if settings.explain else ())


class _SegmentSearch:
    """Searches a sample for segments. Gains and penalties are in mean squared error."""

    def __init__(self, dataset: Dataset, amounts: Numbers, problem: SearchProblem) -> None:
        self.dataset, self.amounts, self.problem = dataset, amounts, problem
        self.cases = float(dataset.weights.sum())
        self.variance = self._error(np.average(amounts, weights=dataset.weights))
        # The best of many conditions gains about this many rows' residual variance by chance.
        self.chance_gain = 2 * log(len(problem.candidates) + 1)
        self.random = np.random.default_rng(0)

    def best_list(self, core: int) -> tuple[RuleList, float, bool]:
        """Give the list on the real rows, its penalty, and whether it was distilled."""
        direct, penalty = self._direct()
        if not can_teach(self.dataset):
            return direct, penalty, False
        with stage(0.1, 0.5):
            teacher = train_amount_teacher(self.dataset[:core], self.amounts[:core], self.random)
        errors = (teacher.out_of_fold - self.amounts[:core]) ** 2
        noise = float(np.average(errors, weights=self.dataset.weights[:core]))
        least = max(LEAST_SIGNAL, self.chance_gain / 2 / self.cases)
        if not teacher.has_signal or self.variance - noise < least * noise:
            # The dataset's classes are quantiles, which a few large amounts cannot sway.
            is_significant = description_gain(direct, self.dataset) > 0
            return direct if is_significant else RuleList.empty(direct.problem), penalty, False
        # A rule overfits by more where the noise is greater, as it is among large amounts.
        lengths = np.array([*(rule.length for rule in direct.rules), 0])
        local = _means_by(direct.fired[:core], len(lengths), errors, self.dataset.weights[:core])
        optimism = self.chance_gain * float(lengths @ local.clip(min=noise)) / self.cases
        if self._residual(direct) + optimism <= noise:
            return direct, penalty, False
        penalty = self._penalty(noise, DISTILLED_OPTIMISM)
        with stage(0.5, 0.95):
            distilled = self._distilled(teacher, penalty)
        # The two problems have different levels, which the means will replace.
        found = (BinnedRule(rule.clauses, 0) for rule in distilled.rules)
        return replace(direct, rules=tuple(found)).on(direct.problem), penalty, True

    def means(self, rules: RuleList) -> Numbers:
        """Give the mean amount of the real rows that each rule decides, with `else` last."""
        return _means_by(rules.fired, len(rules.rules) + 1, self.amounts, self.dataset.weights)

    def _direct(self) -> tuple[RuleList, float]:
        """Fit the real amounts, and lower the penalty for as long as the residual falls."""
        rules = RuleList.empty(self._problem_for(self.dataset, self.amounts, self.amounts))
        penalty = max(self._penalty(self.variance, self.chance_gain), 0.01 * self.variance)
        for _ in range(MOST_STEPS):
            rules = improve(rules, penalty, 2, self.random)
            lower = max(self._penalty(self._residual(rules), self.chance_gain), penalty / 4)
            if lower > 0.8 * penalty:
                break
            penalty = lower
        return rules, penalty

    def _distilled(self, teacher: AmountTeacher, penalty: float) -> RuleList:
        shares = (self.amounts - teacher.least) / teacher.span
        real = replace(self.dataset, targets=np.array([1 - shares, shares]))
        soft = distillation_set(real, teacher.teacher, self.random, own_share=0.0)
        smooth = teacher.least + teacher.span * soft.targets[1]
        amounts, rows = smooth.copy(), len(real)
        amounts[:rows] += rows / (rows + TRUSTED_ROWS) * (self.amounts - smooth[:rows])
        rules = RuleList.empty(self._problem_for(soft, amounts, smooth))
        for done, (multiple, rounds) in enumerate(SCHEDULE):
            advance(done / len(SCHEDULE))
            rules = improve(rules, multiple * penalty, rounds, self.random)
        return rules

    def _problem_for(self, dataset: Dataset, amounts: Numbers, likely: Numbers) -> SearchProblem:
        """Reward each row for a level near its amount. The levels follow the `likely` amounts."""
        levels = np.unique(likely)
        if len(levels) > LEVELS:
            quantiles = np.quantile(likely, np.linspace(0.002, 0.998, LEVELS))
            levels = (quantiles + np.linspace(quantiles[0], quantiles[-1], LEVELS)) / 2
        rewards = -((levels[:, None] - amounts) ** 2) * (dataset.weights / dataset.weights.sum())
        problem = replace(self.problem.on(dataset, rewards, self.dataset), seeds_between=True)
        return problem.constrained(heights=np.arange(len(levels)))

    def _penalty(self, noise: float, optimism: float) -> float:
        return max(LEAST_GAIN * (self.variance - noise), optimism * noise / self.cases)

    def _residual(self, rules: RuleList) -> float:
        """Estimate the variance that a list leaves, allowing for the means that it has fitted."""
        freedom = max(self.cases - len(rules.rules) - 1, 1.0)
        return self._error(self.means(rules)[rules.fired]) * self.cases / freedom

    def _error(self, estimates: Numbers | np.floating) -> float:
        return float(np.average((self.amounts - estimates) ** 2, weights=self.dataset.weights))


def _means_by(groups: Indices, count: int, values: Numbers, weights: Numbers) -> Numbers:
    sums = np.bincount(groups, weights * values, count)
    return np.asarray(sums / np.bincount(groups, weights, count).clip(min=1e-300))
