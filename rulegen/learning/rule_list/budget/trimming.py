"""Narrows and widens rules that all flag, until they just keep to a budget and a precision.

Each step is chosen by the teacher's probabilities on real and synthetic rows. The real classes
only say when to stop, so that the rules do not overfit them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulegen.learning.data.entropy import TIE
from rulegen.learning.rule_list.budget.counting import most_precise_first
from rulegen.learning.rule_list.candidates import Clause
from rulegen.learning.rule_list.rules import BinnedRule, RuleList
from rulegen.learning.rule_list.search import large_enough
from rulegen.model.columns import Mask, Numbers

PRECISION_Z = 1.0  # A rule's precision must be this many standard errors above the least allowed,
Z_PER_CONDITION = 0.25  # and this many more for each condition, which may have fitted chance.
Z_TO_OVERRULE = 2.0  # It takes this many more if the teacher expects too low a precision.
MOST_PROVABLE = 0.99  # No test can show a precision of 1, so a higher one is tested as this.
FlaggingRules = Sequence[BinnedRule]  # rules that all flag, in any order


class _Step(NamedTuple):
    """Replaces a rule, or drops it if `new` is None. `rate` is the value per case that moves."""

    rate: float
    old: BinnedRule
    new: BinnedRule | None

    def applied_to(self, rules: FlaggingRules) -> list[BinnedRule]:
        changed = (self.new if rule is self.old else rule for rule in rules)
        return [rule for rule in changed if rule]


class _Violation(NamedTuple):
    """Names a rule that breaks a limit, and the rows to narrow, or None if it must be dropped."""

    rule: BinnedRule
    rows: Mask | None


@dataclass(frozen=True)
class Trimmer:
    """Trims rules to a budget and a precision. Its arrays are by row, the real rows first."""

    empty: RuleList  # the search's list with no rules
    weights: Numbers
    expected_hits: Numbers  # the weight times the teacher's probability
    values: Numbers  # what flagging the row is expected to catch
    cases: Numbers  # the weights of the real rows alone
    hits: Numbers  # the same, where they have the class to be flagged
    allowance: float  # the most of the `cases` that may be flagged
    precision: float
    most_conditions: int  # in all the rules together
    penalty: float  # the value that a condition has to earn
    least_rate: float  # the value for each case below which flagging more is not worth it

    def trimmed(self, rules: FlaggingRules) -> list[BinnedRule]:
        """Narrow the rules until they keep to the limits, and then use any room that is left."""
        rules = list(rules)
        while step := self._repair(rules) or self._cheapest_cut(rules):
            rules = step.applied_to(rules)
        while True:
            steps = sorted(self._widenings(rules), key=lambda step: -step.rate)
            wider = (step.applied_to(rules) for step in steps if step.rate > self.least_rate)
            if not (found := next((each for each in wider if not self._violation(each)), None)):
                return rules
            rules = found

    def objective(self, rules: FlaggingRules) -> float:
        """Give the value that the rules should catch, less the penalty for their length."""
        length = sum(rule.length for rule in rules)
        return float(self.values[self._counts(rules) > 0].sum()) - self.penalty * length

    def flagged(self, rules: FlaggingRules) -> float:
        return float(self.cases[self._counts(rules)[self._real] > 0].sum())

    def is_too_wide(self, rules: FlaggingRules) -> bool:
        """Tell whether the rules together flag too many cases, or are not precise enough."""
        flagged = self._counts(rules) > 0
        is_imprecise = bool(rules) and not self._is_precise(flagged, len(rules[0].clauses))
        return self._unspent(rules) < 0 or is_imprecise

    def _counts(self, rules: FlaggingRules) -> NDArray[np.int16]:
        """Count the rules that flag each row."""
        counts = np.zeros(len(self.values), np.int16)
        for rule in rules:
            counts += rule.covers
        return counts

    def _unspent(self, rules: FlaggingRules) -> float:
        return self.allowance - self.flagged(rules)

    @cached_property
    def _real(self) -> slice:
        return slice(len(self.cases))

    def _cases_and_hits(self, rows: Mask) -> tuple[float, float]:
        """Add up the cases and the hits among some rows."""
        real = rows[self._real]
        return float(self.cases[real].sum()), float(self.hits[real].sum())

    def _is_precise(self, rows: Mask, conditions: int) -> bool:
        """Tell whether the precision of some rows is clearly enough, by a one-sided score test."""
        cases, hits = self._cases_and_hits(rows)
        least, z = min(self.precision, MOST_PROVABLE), PRECISION_Z + Z_PER_CONDITION * conditions
        if self.expected_hits[rows].sum() < least * self.weights[rows].sum():
            z += Z_TO_OVERRULE
        needed = least * cases + z * sqrt(least * (1 - least) * cases)
        return hits >= max(needed, self.precision * cases)

    def _violation(self, rules: FlaggingRules) -> _Violation | None:
        """Find a rule that is too small or too imprecise or, within the budget, out of order.

        Even in the best order, a rule can be more precise than the one before, if their overlap
        is poor. It is then the earlier rule that is too imprecise.
        """
        least, is_within = self.empty.problem.min_weight, self._unspent(rules) >= 0
        if not (least or self.precision or is_within):
            return None
        left, last, last_precision = np.ones(len(self.values), bool), None, np.inf
        covers = [rule.covers[self._real] for rule in rules]
        for rule in (rules[at] for at in most_precise_first(covers, self.cases, self.hits)):
            decided = rule.covers & left
            cases, hits = self._cases_and_hits(decided)
            if cases < least or not hits:
                return _Violation(rule, None)
            for rows in (decided, rule.covers):
                if not self._is_precise(rows, rule.condition_count):
                    return _Violation(rule, rows)
            if is_within and hits / cases > last_precision + TIE:
                return last
            left, last, last_precision = left & ~decided, _Violation(rule, decided), hits / cases
        return None

    def _repair(self, rules: FlaggingRules) -> _Step | None:
        """Find the step that deals with a violation, if there is one."""
        if not (violation := self._violation(rules)):
            return None
        (rule, rows), dropping = violation, _Step(0, violation.rule, None)
        if rows is None or self.values[rows].sum() <= self.penalty * rule.length:
            return dropping
        return self._narrowing(rules, rule, rows, self.expected_hits, np.inf) or dropping

    def _cheapest_cut(self, rules: FlaggingRules) -> _Step | None:
        """Find the step that loses least for each case that it saves, if too many are flagged."""
        if (excess := -self._unspent(rules)) <= 0:
            return None
        is_single, excess, steps = self._counts(rules) == 1, max(excess, 1.0), []
        for rule in rules:
            own = rule.covers & is_single
            loss = self.values[own].sum() - self.penalty * rule.length
            steps.append(_Step(loss / np.clip(self.weights[own].sum(), 1e-9, excess), rule, None))
            steps += filter(None, [self._narrowing(rules, rule, own, self.values, excess)])
        return min(steps, key=lambda step: step.rate)

    def _narrowing(
        self, rules: FlaggingRules, rule: BinnedRule, own: Mask, values: Numbers, wanted: float
    ) -> _Step | None:
        """Find the clause to add or tighten that sheds a rule's `own` rows at the least loss.

        Any weight that it sheds beyond `wanted` earns no credit.
        """
        problem, rows = self.empty.problem, own.nonzero()[0]
        candidates, group = problem.candidates, np.zeros_like(rows)
        values, weights = values.take(rows), self.weights.take(rows)
        [by_value], [by_weight] = (
            candidates.histogram(rows, x, group, 1) for x in (values, weights)
        )
        layout = candidates.layout_for(by_value / (by_weight + 1e-9))
        kept = candidates.totals(by_weight, layout)
        shed = weights.sum() - kept
        lengths, counts = candidates.lengths.copy(), candidates.condition_counts.copy()
        for clause in rule.clauses:
            replaces = (candidates.attributes == clause.attribute) & (
                candidates.sides == clause.side
            )
            lengths[replaces] -= clause.length
            counts[replaces] -= clause.condition_count
        allowed = (shed > 1e-6) & (kept > 1e-6) & self.empty.allowed(rule.label, 0)
        if problem.settings.max_conditions:
            allowed &= rule.condition_count + counts <= problem.settings.max_conditions
        allowed &= counts <= self.most_conditions - sum(each.condition_count for each in rules)
        if problem.min_weight:
            allowed &= large_enough(problem, own, (), layout)
        if not allowed.any():
            return None
        losses = values.sum() - candidates.totals(by_value, layout) + self.penalty * lengths
        rates = np.where(allowed, losses / shed.clip(1e-6, wanted), np.inf)
        best = int(rates.argmin())
        return _Step(rates[best], rule, _with_clause(rule, candidates.clause(best, layout)))

    def _widenings(self, rules: FlaggingRules) -> Iterator[_Step]:
        """Yield the best move of each threshold that takes in more cases than now, and fits."""
        candidates = self.empty.problem.candidates
        is_free, room = self._counts(rules) == 0, self._unspent(rules)
        for rule, clause in ((r, c) for r in rules for c in r.clauses if c.side):
            others = (other.holds for other in rule.clauses if other is not clause)
            rows = np.all([is_free, *others], axis=0).nonzero()[0]
            # These are the bins that fail, from the nearest on. The last is never let in.
            bins = 1 + (~clause.passes[1:]).nonzero()[0][:: -clause.side][:-1]
            codes, size = candidates.bins.codes[clause.attribute], len(clause.passes)
            real = rows[rows < len(self.cases)]
            values, weights, cases = (
                np.bincount(codes.take(taken), each.take(taken), size)[bins].cumsum()
                for each, taken in ((self.values, rows), (self.weights, rows), (self.cases, real))
            )
            rates = values / (weights + 1e-9) * ((cases > 0) & (cases <= room))
            if rates.any():
                passes = clause.passes.copy()
                passes[bins[: rates.argmax() + 1]] = True
                wider = candidates.rebind(replace(clause, passes=passes))
                clauses = tuple(wider if each is clause else each for each in rule.clauses)
                yield _Step(rates.max(), rule, BinnedRule(clauses, rule.label))


def _with_clause(rule: BinnedRule, new: Clause) -> BinnedRule:
    """Add a clause to a rule, merged with any that tests the same side of the same attribute."""
    clauses = list(rule.clauses)
    for at, old in enumerate(clauses):
        if (old.attribute, old.side) == (new.attribute, new.side):
            clauses[at] = replace(new, passes=old.passes & new.passes, holds=old.holds & new.holds)
            return BinnedRule(tuple(clauses), rule.label)
    return BinnedRule((*clauses, new), rule.label)
