"""Finds the values that a linear sum can take in a box.

Terms that read no variable in common are bounded apart, so the work grows with how many inputs a
scorecard's rules share, and not with the number of its totals.
"""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import partial, reduce
from itertools import combinations, permutations, product
from math import ceil, floor, isinf
from typing import TypeGuard

from rulegen.plan.terms import Atom, slots_in
from rulegen.solver.bounding.changes import ChangeEvaluator
from rulegen.solver.bounding.guards import Guards
from rulegen.solver.bounding.linear import (
    CONSTANT,
    Linearizer,
    LinearSum,
    alone,
    collected,
    minus,
    sum_of,
)
from rulegen.solver.bounding.spans import Spans, added, clipped, hull, interval_of, spans_of, union
from rulegen.solver.circuit import FALSE, ONLY_BLANK, Box, Circuit, Derived, Interval, Variable
from rulegen.solver.symbolic import DifferenceVariable, Symbolic
from rulegen.solver.theories.arithmetic import Calculated, Total, shape_of, symbolic_value
from rulegen.solver.theories.intervals import IntervalEvaluator, combined

# Work is counted in terms, and these say what other things cost beside one.
_WORK_OF_AN_INTERVAL, _SPANS_PER_TERM = 8, 30
_NOTHING = [(Decimal(0), Decimal(0))]
# Rounding may lose a difference that is below the first, or whose terms are above the second.
_SURE_DIFFERENCE, _SURE_SIZE = Decimal("0.0001"), 1e9


class Ranges:
    """Remembers the range of each group of terms, since a search meets them many times."""

    def __init__(self, circuit: Circuit) -> None:
        self.guards = Guards(circuit)
        self.linear = Linearizer(self.guards)
        self._ranges: dict[Hashable, Spans] = {}
        self._reads: dict[Hashable, frozenset[Variable]] = {}

    def is_empty(self, box: Box) -> bool:
        """Say whether the box provably holds no case."""
        return any(isinstance(v, Derived) for v in box) and _Evaluator(self, box).is_empty()

    def of(self, terms: LinearSum, box: Box) -> Spans:
        """Return spans that cover the sum's value for every case in the box that gives it one."""
        self.guards.spend(len(terms) + 1)
        terms = self.restricted(terms, box)
        offset = terms.pop(CONSTANT, Decimal(0))
        groups = (self._of_group(*group) for group in self._groups(terms, box))
        spans = reduce(added, groups, [(offset, offset)])
        self.guards.spend(len(spans) // _SPANS_PER_TERM)
        return spans

    def of_expansion(self, variable: Variable, terms: LinearSum, box: Box) -> Spans:
        """Do as `of` does for the terms that a variable expands to, but only once for each box."""
        reads = self.linear.behind(variable).variables
        limits = {
            v: within
            for v, within in box.items()
            if v is not variable and (v in reads or compares_inputs(v))
        }
        key = variable, frozenset(limits.items())
        if key not in self._ranges:
            self._ranges[key] = self.of(terms, limits)
        return self._ranges[key]

    def restricted(self, terms: LinearSum, box: Box) -> LinearSum:
        restricted = self.guards.restricted
        return collected(((restricted(g, box), v), each) for (g, v), each in terms.items())

    def _groups(self, terms: LinearSum, box: Box) -> Iterator[tuple[LinearSum, Box]]:
        """Part the terms into groups that share no variable, each with its own part of the box."""
        links = [frozenset((v, v.left, v.right)) for v in box if compares_inputs(v)]
        groups: list[tuple[frozenset[Variable], LinearSum]] = []
        for key, coefficient in terms.items():
            if key not in self._reads:
                read = [*self.guards.cuts(key[0]), *filter(None, key[1:])]
                self._reads[key] = frozenset().union(
                    *(self.linear.behind(v).variables for v in read)
                )
            reads, group = self._reads[key], {key: coefficient}
            for link in links:
                reads = reads if reads.isdisjoint(link) else reads | link
            apart = []
            for other in groups:
                if reads.isdisjoint(other[0]):
                    apart.append(other)
                else:
                    reads, group = reads | other[0], other[1] | group
            groups = [*apart, (reads, group)]
        for reads, group in groups:
            yield group, {v: within for v, within in box.items() if v in reads}

    def _of_group(self, terms: LinearSum, box: Box) -> Spans:
        key = frozenset(terms.items()), frozenset(box.items())
        if key not in self._ranges:
            if cells := self.guards.split((guard for guard, _ in terms), box):
                spans = (s for c in cells if not self.is_empty(c) for s in self.of(terms, c))
                self._ranges[key] = union(spans)
            else:
                self._ranges[key] = _Evaluator(self, box).unguarded(terms)
        return self._ranges[key]


def compares_inputs(variable: Variable) -> TypeGuard[DifferenceVariable]:
    return isinstance(variable, DifferenceVariable) and not any(
        isinstance(side, Derived) for side in (variable.left, variable.right)
    )


class _Evaluator(IntervalEvaluator):
    """Does interval arithmetic that also settles guards, and relates two versions of a step."""

    def __init__(self, ranges: Ranges, box: Box) -> None:
        super().__init__(box)
        self._ranges, self._linear = ranges, ranges.linear

    def is_empty(self) -> bool:
        derived = [variable for variable in self._box if isinstance(variable, Derived)]
        if any(r.low > r.high and not r.may_be_blank for r in map(self.of, derived)):
            return True
        present = [variable for variable in derived if not self.of(variable).may_be_blank]
        blank = [variable for variable in derived if self._box[variable] == ONLY_BLANK]
        return any(
            self._conflict(*pair) for pair in combinations(present, 2) if are_one_attribute(*pair)
        ) or any(self._are_the_same(*pair) for pair in product(present, blank))

    def unguarded(self, terms: LinearSum) -> Spans:
        """Bound a sum of variables: each by itself, in pairs, and by what they are made of."""
        amounts = {variable: each for (_, variable), each in terms.items() if variable}
        spans = self._apart(amounts)
        if len(amounts) == 1 or not spans:
            return spans
        together = clipped(self._expanded(amounts) or hull(spans), self._paired(amounts))
        if together and (nearest := min(map(abs, hull(together)[0]))):
            sizes = (abs(end) for variable in amounts for end in self.of(variable)[:2])
            if nearest < _SURE_DIFFERENCE or max(sizes) > _SURE_SIZE:
                together = hull(union([*together, *_NOTHING]))
        return clipped(together, spans)

    def _apart(self, amounts: dict[Variable, Decimal]) -> Spans:
        return reduce(added, (spans_of(self.of(v), each) for v, each in amounts.items()), _NOTHING)

    def _expanded(self, amounts: dict[Variable, Decimal]) -> Spans | None:
        """Put the latest linear results in terms of their operands, so that shared ones cancel."""
        linear = self._linear
        depths = {v: linear.behind(v).depth for v in amounts if linear.expansion(v) is not None}
        if not depths:
            return None
        latest, terms = max(depths.values()), []
        for variable, each in amounts.items():
            parts = (
                linear.expansion(variable) if depths.get(variable) == latest else alone(variable)
            )
            terms += [(key, each * factor) for key, factor in (parts or {}).items()]
        return self._ranges.of(collected(terms), self._box)

    def _paired(self, amounts: dict[Variable, Decimal]) -> Spans:
        """Bound each variable that is added together with one that is taken away."""
        left, spans = dict(amounts), _NOTHING
        for new, old in permutations(amounts, 2):
            if (shared := min(left[new], -left[old])) > 0 and (rise := self._rise(old, new)):
                spans = added(spans, spans_of(rise, shared))
                left[new] -= shared
                left[old] += shared
        return added(spans, self._apart(left))

    def _rise(self, old: Variable, new: Variable) -> Interval | None:
        """Bound `new - old` by what the box says of it, or by the step that gave them both."""
        for variable, within in self._box.items():
            if isinstance(variable, DifferenceVariable) and not within.may_be_blank:
                if (variable.left, variable.right) == (new, old):
                    return within
                if (variable.left, variable.right) == (old, new):
                    return Interval(-within.high, -within.low, False)
        if not (
            isinstance(old, Calculated)
            and isinstance(new, Calculated)
            and are_one_attribute(old, new)
        ):
            return None
        if self._linear.expansion(old) and self._linear.expansion(new):
            return None
        atom_rise = partial(self._atom_rise, old, new)
        values = (partial(self._term, operands=each.operands) for each in (old, new))
        rise = ChangeEvaluator(next(values), next(values), atom_rise).rise(
            old.step.term, new.step.term
        )
        return rise if rise.low <= rise.high else None

    def _atom_rise(self, old: Calculated, new: Calculated, before: Atom, after: Atom) -> Interval:
        values = symbolic_value(after, new.operands), symbolic_value(before, old.operands)
        terms = minus(*(sum_of(value.options.items()) for value in values))
        return interval_of(self._ranges.of(terms, self._box))

    def _are_the_same(self, old: Variable, new: Variable) -> bool:
        """Say whether two results come from the same calculation on the same numbers."""
        if not isinstance(old, Calculated) or not isinstance(new, Calculated):
            return False
        terms = old.step.term, new.step.term
        return shape_of(terms[0]) == shape_of(terms[1]) and all(
            not self._term(after, new.operands).may_be_blank
            and not self._term(before, old.operands).may_be_blank
            and self._atom_rise(old, new, before, after)[:2] == (0, 0)
            for before, after in zip(*map(slots_in, terms), strict=True)
        )

    def _conflict(self, old: Variable, new: Variable) -> bool:
        """Say whether two versions of a result cannot differ by as much as the box needs."""
        rise = interval_of(self._ranges.of(minus(alone(new), alone(old)), self._box))
        reachable = clipped(spans_of(self.of(new)), spans_of(combined(self.of(old), "+", rise)))
        return not self._within(new, reachable)

    def _bound(self, variable: Variable) -> None:
        super()._bound(variable)
        self._ranges.guards.spend(_WORK_OF_AN_INTERVAL)
        if not isinstance(variable, Derived):
            return
        within = self.known[variable]
        if isinstance(variable, Total):
            gaps = self._ranges.of(sum_of((1.0, gap) for gap in variable.gaps), self._box)
            if not gaps or gaps[0][0]:
                within = ONLY_BLANK._replace(may_be_blank=within.may_be_blank)
            elif not gaps[-1][1] and not self._may_overflow(variable):
                within = within._replace(may_be_blank=False)
        low, high, _ = interval_of(self._within(variable, spans_of(within)))
        if variable.is_whole and low <= high:
            low, high = float(ceil(low)), float(floor(high))
        self.known[variable] = Interval(low, high, within.may_be_blank)

    def _within(self, variable: Variable, wanted: Spans) -> Spans:
        """Return the values among those `wanted` that a derived variable's operands allow."""
        if not wanted or (terms := self._linear.expansion(variable)) is None:
            return wanted
        if compares_inputs(variable):
            return wanted
        spans = clipped(self._ranges.of_expansion(variable, terms, self._box), wanted)
        if not (unit := self._linear.unit(variable)):
            return spans
        ends = ((ceil(low / unit), floor(high / unit)) for low, high in spans)
        return [(low * unit, high * unit) for low, high in ends if low <= high]

    def _may_overflow(self, total: Total) -> bool:
        sizes = []
        for amount, guard in total.addends:
            if not isinstance(amount, Variable):
                sizes.append(abs(float(amount)))
            elif self._ranges.guards.restricted(guard, self._box) != FALSE:
                low, high, _ = self.of(amount)
                sizes.append(max(-low, high, 0))
        return isinf(sum(sizes))

    def _value(self, value: Symbolic) -> Interval:
        restricted = partial(self._ranges.guards.restricted, box=self._box)
        guards = {option: restricted(guard) for option, guard in value.options.items()}
        options = {option: guard for option, guard in guards.items() if guard != FALSE}
        return super()._value(Symbolic(options, restricted(value.present)))


def are_one_attribute(one: Variable, other: Variable) -> bool:
    """Say whether two results are the same attribute, in two files or for two cases."""
    return (
        isinstance(one, Calculated | Total)
        and isinstance(other, Calculated | Total)
        and one.name == other.name
        and (one.plan is not other.plan or one.step is other.step)
    )
