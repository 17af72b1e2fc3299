"""Learns rules for `rank`: they separate rates, so the score sorts the likeliest rows first.

The search is the one for classes, but its labels are score levels. A row earns more the nearer its
rule's level is to the teacher's probability for it. Without a teacher, the search looks for plain
differences in rate among the real rows.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rulegen.learning.data.dataset import Dataset
from rulegen.learning.data.examples import Examples, Learned
from rulegen.learning.rule_list.checks import description_gain
from rulegen.learning.rule_list.explain import size_table
from rulegen.learning.rule_list.pruning import without_redundant_clauses
from rulegen.learning.rule_list.rules import BinnedRule, RuleList, SearchProblem
from rulegen.learning.rule_list.search import improve, without_weakest
from rulegen.learning.rule_list.tuning import unbinned
from rulegen.learning.teacher.ensemble import Teacher
from rulegen.learning.teacher.synthetic import distillation_set
from rulegen.metrics.figures.ranking import auc_of
from rulegen.model.columns import Numbers
from rulegen.support.formatting import decimal
from rulegen.support.progress import advance

LEVELS = 20  # The search chooses each rule's label from at most this many score levels.
PENALTY = 2e-4  # Each condition must add at least this much AUC.
OPTIMISM = 0.3  # A condition can add the AUC of this many rows of the rarer class by overfitting.
DIRECT_PENALTIES = (0.16, 0.08, 0.04, 0.02)  # These are shares of the total weight.
# The search runs so many rounds at each multiple of the penalty.
SCHEDULE = ((8, 1), (3, 2), (1, 6))
LENIENCE = 1.0  # A direct list may fall this many nats short of significance.
TRUSTED_ROWS = 5_000  # With this many rows, a row's own class counts as much as the teacher.


def ranking_lists(
    dataset: Dataset, real_problem: SearchProblem, teacher: Teacher | None, random: Generator
) -> list[RuleList]:
    """Find a list that ranks the rows, followed by what is left as its weakest rules are dropped.

    The list has no rules if no difference in rates can be trusted.
    """
    penalty = max(PENALTY, OPTIMISM / max(float(dataset.class_totals.min()), 1.0))
    rules = RuleList.empty(real_problem)
    if teacher and teacher.has_signal:
        soft = distillation_set(dataset, teacher, random, 0.0)
        problem = real_problem.on(soft, _rewards(soft, dataset), dataset)
        if problem.constraints:  # The levels rise with the rate of the second class.
            low, high = problem.constraints.heights
            problem = problem.constrained(heights=np.arange(len(problem.rewards)) * (high - low))
        # Where rows' own classes outweigh the teacher, each row's best level is an extreme one.
        rules = RuleList.empty(replace(problem, seeds_between=len(dataset) >= TRUSTED_ROWS))
        for done, (multiple, rounds) in enumerate(SCHEDULE):
            advance(done / len(SCHEDULE))
            rules = improve(rules, multiple * penalty, rounds, random)
        rules = _pruned(rules, dataset)
    if not rules.rules:
        direct = _direct(real_problem, dataset, random)
        # When ranking is asked for, `else` alone is of no use, so a doubtful list is better.
        if description_gain(direct, dataset) > -LENIENCE * real_problem.settings.rank:
            rules = _pruned(direct, dataset)
    path = [rules]
    while path[-1].rules:
        path.append(without_weakest(path[-1], penalty))
    return [without_redundant_clauses(_with_classes(each, real_problem)) for each in path]


def as_learned(lists: list[RuleList], dataset: Dataset, examples: Examples) -> Learned:
    """Give the first of the ranking lists, explained by the AUC of them all."""
    areas = ((each, decimal(training_auc(each, dataset), 3)) for each in reversed(lists))
    heading = "What is left as the weakest rules are taken away:"
    explanation = (heading, *size_table("training AUC", areas, lists[0]))
    return unbinned(lists[0], examples)._replace(explanation=explanation, ranks=True)


def _direct(real_problem: SearchProblem, dataset: Dataset, random: Generator) -> RuleList:
    """Search the real classes, balanced, at a few penalties, and take the most significant list."""
    totals = dataset.class_totals
    balanced = replace(real_problem, rewards=dataset.rewards(1 / totals.clip(min=1e-9)))
    lists = [RuleList.of(balanced, (), int(totals.argmax()))]
    for penalty in DIRECT_PENALTIES:
        lists.append(improve(lists[-1], penalty * balanced.total_weight, 2, random))
    return max(lists, key=lambda rules: description_gain(rules, dataset))


def _rewards(soft: Dataset, dataset: Dataset) -> Numbers:
    """Estimate what each row adds to the AUC if it is ranked at each level, by [level, row].

    A row of probability p, placed above a row of probability q, adds p - q to the pairs in the
    right order. So it gains by moving up until it meets its equals.
    """
    probabilities, weights = soft.targets[1].copy(), soft.weights / soft.weights.sum()
    # Half of the rows to be passed are imagined, at evenly spread probabilities. If the teacher is
    # sure of every row, one level between the two classes would otherwise seem to suit them all.
    spread = np.linspace(probabilities.min(), probabilities.max(), 10 * LEVELS)
    others = np.append(probabilities, spread)
    order = others.argsort(kind="stable")
    steps = np.append(weights, np.full(len(spread), 1 / len(spread)))[order] / 2
    heights, expected_below = steps.cumsum(), (steps * others[order]).cumsum()
    levels = np.unique(np.searchsorted(heights, np.linspace(0, heights[-1], LEVELS)))

    rate = float((weights * probabilities).sum())
    trust = len(dataset) / (len(dataset) + TRUSTED_ROWS)
    probabilities[: len(dataset)] += trust * (dataset.targets[1] - probabilities[: len(dataset)])
    added = np.outer(heights[levels], probabilities) - expected_below[levels, None]
    return np.asarray(added * weights / (rate * (1 - rate)))


def _pruned(rules: RuleList, dataset: Dataset) -> RuleList:
    """Drop each rule that adds nothing to the AUC of the real rows."""
    for position in reversed(range(len(rules.rules))):
        shorter = rules.without(position)
        if training_auc(shorter, dataset) >= training_auc(rules, dataset):
            rules = shorter
    return rules


def _with_classes(rules: RuleList, real_problem: SearchProblem) -> RuleList:
    """Replace each rule's score level with the class that earns most on the real rows."""
    unlabelled = tuple(BinnedRule(rule.clauses, 0) for rule in rules.rules)
    # If the rules' rates go against a direction, it is their order that has to be repaired.
    unconstrained = replace(real_problem, constraints=None)
    return replace(rules, rules=unlabelled, default=0).on(unconstrained).relabelled()


def training_auc(rules: RuleList, dataset: Dataset) -> float:
    """Measure the AUC on the real rows, which come first, scoring each rule by its rate there."""
    fired = rules.fired[: len(dataset)]
    no, yes = (np.bincount(fired, targets * dataset.weights) for targets in dataset.targets)
    order = np.argsort(yes / (no + yes + 1e-12))[::-1]
    return round(auc_of(yes[order], no[order]), 12)
