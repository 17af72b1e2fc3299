"""Prunes the clauses and rules that gain nothing on the real rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rulegen.learning.data.bins import MISSING
from rulegen.learning.rule_list.candidates import CandidateClauses
from rulegen.learning.rule_list.rules import BinnedRule, RuleList, SearchProblem
from rulegen.model.columns import Indices

LOW_SUPPORT = 2  # A distilled rule that decides no more real rows than this is dropped.


def pruned(rules: RuleList, real_problem: SearchProblem, is_distilled: bool) -> RuleList:
    """Apply the list to the real rows, and prune it until nothing more can go."""
    rules = without_redundant_clauses(rules.on(real_problem))
    while True:
        simpler = _without_harmful_clauses(rules)
        simpler = _without_useless_rules(simpler, LOW_SUPPORT * is_distilled).relabelled()
        if simpler is rules:
            return rules
        rules = without_redundant_clauses(simpler)


def without_redundant_clauses(rules: RuleList) -> RuleList:
    """Drop each clause whose removal would change no row's rule."""
    trimmed = []
    for position, rule in enumerate(rules.rules):
        passed_on = rules.fired > position
        for clause in rule.clauses[::-1]:
            wider = rule.without(clause)
            if wider.clauses and not (wider.covers & passed_on).any():
                rule = wider
        trimmed.append(rule)
    return replace(rules, rules=tuple(trimmed))


def _without_useless_rules(rules: RuleList, few: int) -> RuleList:
    """Drop rules that gain nothing, and those that decide only a `few` rows of ordinary weight."""
    for position in reversed(range(len(rules.rules))):
        shorter = rules.without(position)
        if position == len(shorter.rules):  # the last rule may simply become `else`
            shorter = shorter.relabelled()
        has_low_support = (rules.fired == position).sum() <= few
        if rules.reward - shorter.reward <= few * has_low_support + 1e-9:
            rules = shorter
    return rules


def _without_harmful_clauses(rules: RuleList) -> RuleList:
    for position in range(len(rules.rules)):
        if wider := next(_wider_rules(rules, position), None):
            rules = rules.without(position).inserted(position, wider)
    return rules


def _wider_rules(rules: RuleList, position: int) -> Iterator[BinnedRule]:
    """Yield versions of a rule with a clause fewer, which add rows of its own class only."""
    rule, candidates = rules.rules[position], rules.problem.candidates
    if len(rule.clauses) < 2:
        return
    is_positive, passed_on = rules.problem.rewards[rule.label] > 0, rules.fired > position
    kept = np.flatnonzero(is_positive & (rules.fired == position))
    passed_negatives = passed_on & ~is_positive
    for clause in rule.clauses[::-1]:
        wider = rule.without(clause)
        false_positives = np.flatnonzero(wider.covers & passed_negatives)
        for option in _excluding(wider, false_positives, kept, candidates):
            if (option.covers & passed_on).any():
                yield option


def _excluding(
    rule: BinnedRule, false_positives: Indices, kept: Indices, candidates: CandidateClauses
) -> Iterator[BinnedRule]:
    """Yield the rule with one threshold tightened to exclude false positives, but no `kept` row."""
    if not len(false_positives):
        yield rule
        return
    for clause in rule.clauses:
        codes = candidates.bins.codes[clause.attribute]
        bins = codes.take(false_positives)
        if not candidates.bins.is_ordered(clause.attribute) or (least := bins.min()) == MISSING:
            continue
        passes = clause.passes.copy()
        passes[slice(least, None) if passes[1] else slice(1, int(bins.max()) + 1)] = False
        if passes.take(codes.take(kept)).all() and passes[1:].any():
            tighter = candidates.rebind(replace(clause, passes=passes))
            yield BinnedRule(tuple(tighter if c is clause else c for c in rule.clauses), rule.label)
