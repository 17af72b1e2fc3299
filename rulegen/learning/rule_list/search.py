"""Searches for the list with the best objective: its reward, less a penalty for each condition."""

import numpy as np
from numpy.random import Generator

from rulegen.learning.data.entropy import TIE
from rulegen.learning.rule_list.candidates import CandidateClauses, Clause
from rulegen.learning.rule_list.rules import BinnedRule, RuleList, SearchProblem
from rulegen.model.columns import Indices, Mask, Numbers
from rulegen.support.progress import advance

PATIENCE = 4  # A round stops adding rules after this many have failed to improve the list.
MOST_CONDITIONS = 8  # A new rule is grown to at most this many conditions.
PURITY_BIASES = (0.2, 0.35, 0.5)  # A new rule prefers pure clauses to wide ones by one of these.
ROWS_SEEN = 500  # A clause is chosen from about this many positives and this many negatives.
MOST_MOVES = 6  # A rule gets at most this many changes each time that it is inserted.


def improve(rules: RuleList, penalty: float, rounds: int, random: Generator) -> RuleList:
    """Run iterated local search: each round drops and regrows rules, and is kept if better."""
    best = rules
    for round in range(rounds):
        trial = _without_random_rules(best, random) if round else best
        # At half the penalty, rules get in that help only after their neighbours have adjusted.
        trial = sweep(_within_limit(_extend(trial, penalty / 2, random), penalty), penalty)
        if trial.objective(penalty) > best.objective(penalty):
            best = trial
    return best


def sweep(rules: RuleList, penalty: float) -> RuleList:
    """Take each rule out in turn, and insert it again in its best form and position."""
    for rule in rules.rules:
        if rule in rules.rules:  # another may have left it too few rows
            rules = insert_best(rules.without(rules.rules.index(rule)), rule, penalty)
    return rules.relabelled()


def without_weakest(rules: RuleList, penalty: float) -> RuleList:
    shorter = (rules.without(position) for position in range(len(rules.rules)))
    return max(shorter, key=lambda rules: rules.objective(penalty)).relabelled()


def _without_random_rules(rules: RuleList, random: Generator) -> RuleList:
    for _ in range(min(len(rules.rules), 1 + len(rules.rules) // 10)):
        rules = rules.without(int(random.integers(len(rules.rules))))
    return rules


def _extend(rules: RuleList, penalty: float, random: Generator) -> RuleList:
    limit, failures = rules.problem.settings.max_rules, 0
    # Very many classes need as many rules, and noisy rows keep seeding rules that fail.
    patience = PATIENCE * max(1, len(rules.problem.rewards) // 20)
    while failures < patience and (limit is None or len(rules.rules) < limit + 3):
        rule = grow_rule(rules, penalty, random)
        longer = insert_best(rules, rule, penalty) if rule else rules
        failures += longer is rules
        rules = longer
    return rules


def _within_limit(rules: RuleList, penalty: float) -> RuleList:
    limit = rules.problem.settings.max_rules
    while limit is not None and len(rules.rules) > limit:
        rules = without_weakest(rules, penalty)
    return rules


def grow_rule(rules: RuleList, penalty: float, random: Generator) -> BinnedRule | None:
    """Grow a rule around a misclassified row, a clause at a time, and return its best stage."""
    problem, candidates = rules.problem, rules.problem.candidates
    regrets = problem.best_rewards - rules.row_rewards
    if problem.only_label is not None:
        regrets *= rules.fired == len(rules.rules)
    regrets = regrets.cumsum()
    if regrets[-1] <= penalty:
        return None
    seed = int(np.searchsorted(regrets, (1 - random.random()) * regrets[-1]))
    label = int(problem.rewards[:, seed].argmax())
    if problem.seeds_between:
        current = int(rules.labels[rules.fired[seed]])
        label -= int((label - current) * random.random())
    position = int(random.integers(rules.fired[seed] + 1))
    keep = seed if random.random() < 0.6 else None  # a row that the rule has to go on covering
    purity_bias = PURITY_BIASES[random.integers(3)]

    gains = problem.rewards[label] - rules.row_rewards
    reached = rules.fired >= position
    positives = (reached & (gains > 0)).nonzero()[0]  # the rows that the new label would help
    negatives = (reached & (gains < 0)).nonzero()[0]
    room = min(problem.settings.max_conditions or MOST_CONDITIONS, MOST_CONDITIONS)
    allowed = rules.allowed(label, position)
    if keep is not None:
        allowed &= candidates.passing(keep)
    clauses: tuple[Clause, ...] = ()
    best, best_objective, cost = None, -np.inf, 0.0
    while room and len(positives):
        won, lost = _histograms(candidates, gains, [positives, negatives], random)
        purity = won[: candidates.bins.sizes[0]].sum()
        purity /= purity + lost[: candidates.bins.sizes[0]].sum()
        excess = won - purity * (won + lost)  # over what the rule wins at its present purity
        layout = candidates.layout_for(excess, keep)
        surplus = candidates.totals(excess, layout) - penalty * (candidates.lengths - 1) / 2
        merit = surplus / (candidates.totals(won + lost, layout) + penalty) ** purity_bias
        merit *= allowed & (candidates.condition_counts <= room)
        if problem.min_weight:
            merit *= large_enough(problem, reached, clauses, layout)
        candidate = int(merit.argmax())
        if merit[candidate] <= 1e-9:
            break
        clause = candidates.clause(candidate, layout)
        clauses, room, cost = (
            (*clauses, clause),
            room - clause.condition_count,
            cost + penalty * clause.length,
        )
        positives = positives.compress(clause.holds.take(positives))
        negatives = negatives.compress(clause.holds.take(negatives))
        upper_bound = gains.take(positives).sum() - cost
        objective = upper_bound + gains.take(negatives).sum()
        if objective > best_objective:
            best, best_objective = BinnedRule(clauses, label), objective
        if upper_bound - penalty <= best_objective:
            break
    return best


def large_enough(
    problem: SearchProblem, reached: Mask, clauses: tuple[Clause, ...], layout: Indices
) -> Mask:
    """Mark the candidates that, added to the clauses, leave a rule as much weight as it needs."""
    assert problem.constraints is not None
    candidates, weights = problem.candidates, problem.constraints.weights
    rows = np.all([reached, weights > 0, *(clause.holds for clause in clauses)], 0).nonzero()[0]
    [sizes] = candidates.histogram(rows, weights.take(rows), np.zeros_like(rows), 1)
    return candidates.totals(sizes, layout) >= problem.min_weight


def _histograms(
    candidates: CandidateClauses, gains: Numbers, groups: list[Indices], random: Generator
) -> Numbers:
    """Add up the reward that positives win and negatives lose in each slot, sampling many rows."""
    strides = [1 + len(group) // ROWS_SEEN for group in groups]
    start = int(random.integers(1 << 30))
    rows = np.concatenate([group[start % n :: n] for group, n in zip(groups, strides, strict=True)])
    gains = gains.take(rows)
    return candidates.histogram(rows, gains, gains < 0, 2) * [[strides[0]], [-strides[1]]]


def insert_best(rules: RuleList, rule: BinnedRule, penalty: float) -> RuleList:
    """Improve a rule's clauses, and insert it at its best position if that beats the penalty."""
    advance()
    position, gain = rules.best_position(rule)
    polished = rule
    for _ in range(MOST_MOVES):
        better = _best_move(rules, polished, position, penalty)
        if better is None:
            break
        polished = better
    if polished is not rule:
        position, gain = rules.best_position(polished)
    if gain <= penalty * polished.length:
        return rules
    longer = rules.inserted(position, polished)
    kept = longer.without_small_rules()
    return (
        kept
        if kept is longer or kept.objective(penalty) > rules.objective(penalty) + TIE
        else rules
    )


def _best_move(
    rules: RuleList, rule: BinnedRule, position: int, penalty: float
) -> BinnedRule | None:
    """Find the best rule that differs by adding, replacing or removing one clause, if it is better.

    Only rows that fail at most one clause can change sides, so one histogram of them, grouped by
    the clause that they fail, scores every move.
    """
    problem, clauses = rules.problem, rule.clauses
    candidates, reached = problem.candidates, rules.fired >= position
    rows, failed = rule.near_rows(reached)
    gains = rules.gains(rule.label, rows)
    matter = (gains != 0).nonzero()[0]
    if len(matter) < len(rows):
        rows, gains, failed = rows.take(matter), gains.take(matter), failed.take(matter)
    histograms = candidates.histogram(rows, gains, failed, len(clauses) + 1)
    histograms[1:] += histograms[0]
    sums = histograms[:, : candidates.bins.sizes[0]].sum(axis=1).tolist()
    layouts = candidates.layout_for(histograms)
    objectives = candidates.totals(histograms, layouts)
    objectives -= penalty * candidates.lengths
    if problem.constraints:
        objectives[:, ~rules.allowed(rule.label, position)] = -np.inf
    if (limit := problem.settings.max_conditions) is not None:
        rooms = np.array([0, *(c.condition_count for c in clauses)]) + limit - rule.condition_count
        objectives[candidates.condition_counts > rooms[:, None]] = -np.inf

    best, best_objective = None, sums[0] + penalty * 1e-3
    highest = objectives.max(axis=1).tolist()
    for number, dropped in enumerate((None, *clauses)):
        saved = penalty * dropped.length if dropped else 0.0
        if dropped and len(clauses) > 1 and sums[number] + saved > best_objective:
            best, best_objective = rule.without(dropped), sums[number] + saved
        if highest[number] + saved <= best_objective:
            continue
        kept = tuple(clause for clause in clauses if clause is not dropped)
        layout = layouts[number] if layouts.ndim > 1 else layouts
        if problem.min_weight:
            objectives[number, ~large_enough(problem, reached, kept, layout)] = -np.inf
        candidate = int(objectives[number].argmax())
        if (objective := objectives[number, candidate] + saved) > best_objective:
            best = BinnedRule((*kept, candidates.clause(candidate, layout)), rule.label)
            best_objective = objective
    return best
