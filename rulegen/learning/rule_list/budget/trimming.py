"""Narrows and widens rules that all flag, until they just keep to a budget and a precision.

The teacher's view of all the rows chooses each step. The real rows only say when to stop, so that
the rules cannot fit themselves to the gaps between those.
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
MOST_PROVABLE = 0.99  # No number of rows shows a precision of 1, so a higher one is only counted.
Flagging = Sequence[BinnedRule]  # rules that all flag, in any order


class _Step(NamedTuple):
    """Replaces a rule, or with None drops it. `rate` is the value moved for each case moved."""

    rate: float
    old: BinnedRule
    new: BinnedRule | None

    def taken(self, rules: Flagging) -> list[BinnedRule]:
        changed = (self.new if rule is self.old else rule for rule in rules)
        return [rule for rule in changed if rule]


class _Flaw(NamedTuple):
    """Names a rule, and those of its rows that are too imprecise. With None, it has to go."""

    rule: BinnedRule
    rows: Mask | None


@dataclass(frozen=True)
class Trimmer:
    """Fits rules to the limits. Its arrays are by row, and the real rows come first."""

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

    def fitted(self, rules: Flagging) -> list[BinnedRule]:
        """Narrow the rules until they keep to the limits, and then use any room that is left."""
        rules = list(rules)
        while step := self._repair(rules) or self._saving(rules):
            rules = step.taken(rules)
        while True:
            steps = sorted(self._widenings(rules), key=lambda step: -step.rate)
            wider = (step.taken(rules) for step in steps if step.rate > self.least_rate)
            if not (found := next((each for each in wider if not self._flaw(each)), None)):
                return rules
            rules = found

    def worth(self, rules: Flagging) -> float:
        """Give the value that the rules should catch, less the penalty for their length."""
        length = sum(rule.length for rule in rules)
        return float(self.values[self._counts(rules) > 0].sum()) - self.penalty * length

    def flagged(self, rules: Flagging) -> float:
        return float(self.cases[self._counts(rules)[self._real] > 0].sum())

    def is_too_wide(self, rules: Flagging) -> bool:
        """Tell whether the rules together flag too many cases, or are not precise enough."""
        flagged = self._counts(rules) > 0
        is_vague = bool(rules) and not self._is_precise(flagged, len(rules[0].clauses))
        return self._room(rules) < 0 or is_vague

    def _counts(self, rules: Flagging) -> NDArray[np.int16]:
        """Count the rules that flag each row."""
        counts = np.zeros(len(self.values), np.int16)
        for rule in rules:
            counts += rule.covers
        return counts

    def _room(self, rules: Flagging) -> float:
        return self.allowance - self.flagged(rules)

    @cached_property
    def _real(self) -> slice:
        return slice(len(self.cases))

    def _tally(self, rows: Mask) -> tuple[float, float]:
        """Add up the cases and the hits among some rows."""
        real = rows[self._real]
        return float(self.cases[real].sum()), float(self.hits[real].sum())

    def _is_precise(self, rows: Mask, conditions: int) -> bool:
        """Tell whether the precision of some rows is clearly enough, by a one-sided score test."""
        cases, hits = self._tally(rows)
        least, z = min(self.precision, MOST_PROVABLE), PRECISION_Z + Z_PER_CONDITION * conditions
        if self.expected_hits[rows].sum() < least * self.weights[rows].sum():
            z += Z_TO_OVERRULE
        needed = least * cases + z * sqrt(least * (1 - least) * cases)
        return hits >= max(needed, self.precision * cases)

    def _flaw(self, rules: Flagging) -> _Flaw | None:
        """Find a rule that is too small or too imprecise or, within the budget, out of order.

        Even in the best order, a rule can be more precise than the one before, if their overlap
        is poor. It is then the earlier rule that is too imprecise.
        """
        least, is_within = self.empty.problem.min_weight, self._room(rules) >= 0
        if not (least or self.precision or is_within):
            return None
        left, last, last_precision = np.ones(len(self.values), bool), None, np.inf
        covers = [rule.covers[self._real] for rule in rules]
        for rule in (rules[at] for at in most_precise_first(covers, self.cases, self.hits)):
            decided = rule.covers & left
            cases, hits = self._tally(decided)
            if cases < least or not hits:
                return _Flaw(rule, None)
            for rows in (decided, rule.covers):
                if not self._is_precise(rows, rule.condition_count):
                    return _Flaw(rule, rows)
            if is_within and hits / cases > last_precision + TIE:
                return last
            left, last, last_precision = left & ~decided, _Flaw(rule, decided), hits / cases
        return None

    def _repair(self, rules: Flagging) -> _Step | None:
        """Find the step that deals with a flaw, if there is one."""
        if not (flaw := self._flaw(rules)):
            return None
        (rule, rows), dropping = flaw, _Step(0, flaw.rule, None)
        if rows is None or self.values[rows].sum() <= self.penalty * rule.length:
            return dropping
        return self._narrowing(rules, rule, rows, self.expected_hits, np.inf) or dropping

    def _saving(self, rules: Flagging) -> _Step | None:
        """Find the step that loses least for each case that it saves, if too many are flagged."""
        if (excess := -self._room(rules)) <= 0:
            return None
        is_single, excess, steps = self._counts(rules) == 1, max(excess, 1.0), []
        for rule in rules:
            own = rule.covers & is_single
            loss = self.values[own].sum() - self.penalty * rule.length
            steps.append(_Step(loss / np.clip(self.weights[own].sum(), 1e-9, excess), rule, None))
            steps += filter(None, [self._narrowing(rules, rule, own, self.values, excess)])
        return min(steps, key=lambda step: step.rate)

    def _narrowing(
        self, rules: Flagging, rule: BinnedRule, own: Mask, values: Numbers, wanted: float
    ) -> _Step | None:
        """Find the clause to add or tighten that sheds a rule's `own` rows at the least loss.

        Shedding more weight than is `wanted` counts for nothing.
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

    def _widenings(self, rules: Flagging) -> Iterator[_Step]:
        """Yield the best move of each threshold that takes in more cases than now, and fits."""
        candidates = self.empty.problem.candidates
        is_free, room = self._counts(rules) == 0, self._room(rules)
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
