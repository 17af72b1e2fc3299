"""Does model selection: finds lists from short to long by lowering the penalty, and picks one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np
from numpy.random import Generator

from rulegen.learning.rule_list.rules import RuleList, SearchProblem
from rulegen.learning.rule_list.search import improve, sweep, without_weakest
from rulegen.model.columns import Numbers
from rulegen.support.progress import advance

LENGTH_COST = 0.0095  # On a typical table, a list e times as long must be this much more accurate.
TYPICAL_ROWS, TYPICAL_ERROR = 3000, 0.15
MANY_ROWS = 300_000  # Beyond this many rows, the cost of length falls no further.
FREE_LENGTH = 6  # This is added to each length, since a few conditions are hardly more than none.
OPTIMISM = 2.5  # This scales the estimate of how much training accuracy overstates.
MANY_CLASSES = 40  # With more classes of equal size than this, the estimate is lowered.
FIRST_PENALTY = 0.008  # The path starts at a penalty of this share of the total weight.
RIVAL_STEPS = 3  # A second list, with another `else`, competes for this many steps of the path.
FEW_RULES, FEW_ROWS = 15, 3000  # A problem within both sizes is also searched from a fresh start.
RESTARTS, TINY_ROWS = 8, 100  # A tiny table is cheap to search, so it gets more fresh starts.
MOST_TO_SHORTEN = 40  # A list of more rules is too slow to cut down one rule at a time.
REFINING_EFFORT = 100  # Refining rebuilds about this many rules, over all its rounds.
Score = Callable[[RuleList], float]
Stop = Callable[[RuleList, float], bool]  # whether a path ends at this list and penalty


@dataclass(frozen=True)
class ModelSelection:
    """Scores a list by its likely accuracy on new rows, less a cost for its length."""

    rows: int  # in the table
    costs: Numbers  # by class, relative to the mean cost of a row

    def distilled(self, rules: RuleList) -> float:
        """Score a list fitted to a teacher, whose optimism is half a row for each condition."""
        return self._score(rules.accuracy - rules.length / 2 / len(rules.row_rewards), rules)

    def direct(self, rules: RuleList) -> float:
        """Score a list fitted to real classes, whose optimism grows as √(conditions × errors)."""
        misses = rules.problem.best_rewards - rules.row_rewards
        # Among very many classes, a guess is seldom right by chance.
        scale = float(np.clip(MANY_CLASSES * rules.problem.chance_accuracy, 0.25, 1))
        optimism = sqrt(OPTIMISM * scale * rules.length * float((misses**2).sum()))
        # Each further condition can pick out a few rows by chance, which matters in a costly class.
        extra = (self.costs - 1).clip(min=0)
        optimism += sum(3 * (rule.length - 1) * extra[rule.label] for rule in rules.rules)
        return self._score(rules.accuracy - optimism / rules.problem.total_weight, rules)

    def _score(self, accuracy: float, rules: RuleList) -> float:
        """Weigh accuracy against length. A gain counts for more with many rows or few errors."""
        rows = min(max(self.rows, TYPICAL_ROWS), MANY_ROWS)
        length_cost: float = LENGTH_COST * (TYPICAL_ROWS / rows) ** 0.4
        error = max(0.0, 1 - accuracy)
        return -2 * sqrt(TYPICAL_ERROR * error) - length_cost * log(rules.length + FREE_LENGTH)


@dataclass(frozen=True)
class PenaltyPath:
    penalties: dict[RuleList, float]  # each list, and the penalty at which it was found
    score: Score

    @property
    def chosen(self) -> RuleList:
        return max(self.penalties, key=self.score)


def trace_path(
    problem: SearchProblem,
    floor: float,
    score: Score,
    random: Generator,
    start: float = 0.0,
    stop: Stop | None = None,
) -> PenaltyPath:
    """Halve the penalty, from `start` or more down to `floor`, until longer lists score worse."""
    penalties = [max(FIRST_PENALTY * problem.total_weight, floor, start)]
    while penalties[-1] > floor:
        penalties.append(max(penalties[-1] / 2, floor))
    empty = RuleList.empty(problem)
    rivals = [empty, _with_another_default(empty, penalties[0], random)]
    path = PenaltyPath({empty: penalties[0]}, score)
    for step, penalty in enumerate(penalties, 1):
        rivals = [improve(rules, penalty, 1, random) for rules in rivals]
        rivals.sort(key=lambda rules: -rules.objective(penalty))
        if step == RIVAL_STEPS:
            del rivals[1:]
        path.penalties[rivals[0]] = penalty
        advance(step / len(penalties))
        # With many classes, rules pay only once there are enough of them to give most classes.
        if rivals[0].length > 1.3 * path.chosen.length + max(6, len(problem.rewards) - 1):
            break
        if stop and stop(rivals[0], penalty):
            break
    return path


def refine(path: PenaltyPath, random: Generator) -> PenaltyPath:
    """Search harder at the chosen list's penalty, and add the shortest lists to the path."""
    chosen, penalties = path.chosen, dict(path.penalties)
    if chosen.rules:
        penalty = penalties[chosen]
        # Cutting back a longer list finds rules that help together, but not one at a time.
        longer = next((rules for rules in penalties if rules.length > chosen.length), chosen)
        starts = [chosen, sweep(longer, penalty)]
        if len(chosen.rules) <= FEW_RULES and len(chosen.row_rewards) <= FEW_ROWS:
            rival = chosen
            for _ in range(RESTARTS if len(chosen.row_rewards) <= TINY_ROWS else 1):
                rival = _with_another_default(rival, penalty / 2, random)
                rival = improve(rival, penalty, 2, random)
                starts.append(rival)
        start = max(starts, key=lambda rules: rules.objective(penalty))
        advance(0.3)
        rounds = 2 + REFINING_EFFORT // (len(start.rules) + 15)
        penalties[improve(start, penalty, rounds, random)] = penalty

    shortest = min((r for r in penalties if r.rules), key=lambda r: r.length, default=None)
    while shortest and 1 < len(shortest.rules) <= MOST_TO_SHORTEN:
        shortest = without_weakest(shortest, 0.0)
        penalties[shortest] = np.inf
    return PenaltyPath(penalties, path.score)


def _with_another_default(rules: RuleList, penalty: float, random: Generator) -> RuleList:
    """Start a new list whose `else` is the commonest other class, which no small move would reach.

    That class is favoured at first, or else a single sweeping rule would undo the change.
    """
    problem = rules.problem
    totals = problem.rewards.sum(axis=1)
    default = next(int(c) for c in np.argsort(-totals, kind="stable") if c != rules.default)
    favoured = problem.rewards.copy()
    favoured[default] *= 2 * totals.max() / max(totals[default], 1.0)
    start = RuleList.of(replace(problem, rewards=favoured), (), default)
    return RuleList.of(problem, improve(start, penalty, 1, random).rules, default).relabelled()
