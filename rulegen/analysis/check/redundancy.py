"""Finds the parts of a condition that contradict each other or are redundant.

It ignores earlier rules, since a rule that repeats what they have settled reads better alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rulegen.model.expressions import Expression, Logic, terms
from rulegen.solver.circuit import Lit
from rulegen.solver.reachability import Reachability


class RedundantPart(NamedTuple):
    part: Expression
    is_impossible: bool
    why: str


class ConditionAnalysis:
    def __init__(self, reach: Reachability, condition: Expression) -> None:
        self._reach = reach
        self._sat = reach.solver.scratch_sat()
        self._condition = condition

    def contradiction(self) -> list[Expression]:
        """Return a minimal set of terms that cannot all be true, or none if none is proved."""
        parts = {self._reach.truth(term): term for term in terms(self._condition)}
        if self._sat.solve(list(parts)) is not False:
            return []
        return [parts[literal] for literal in self._sat.minimal_core(list(parts))]

    def redundant_parts(self) -> Iterator[RedundantPart]:
        """Yield the parts that can be removed. Of two that say the same, it yields the later."""
        if isinstance(self._condition, Logic):
            yield from self._redundant_parts(self._condition, [])

    def _redundant_parts(self, joined: Logic, context: list[Lit]) -> Iterator[RedundantPart]:
        # A part of an `and` matters where the others are true; of an `or`, where they are not.
        is_and = joined.operator == "and"
        sign = 1 if is_and else -1
        parts = terms(joined, joined.operator)
        kept = {at: sign * self._reach.truth(part) for at, part in enumerate(parts)}
        for at, part in reversed(list(enumerate(parts))):
            own = kept.pop(at)
            if self._sat.solve([*context, *kept.values(), -own]) is not False:
                kept[at] = own
            elif self._sat.solve([-own]) is False:
                why = "it is always true" if is_and else "it is never true"
                yield RedundantPart(part, not is_and, why)
            elif is_and:
                yield RedundantPart(part, False, "it follows from the rest of the condition")
            else:
                yield RedundantPart(part, False, "it adds no case to the rest of the condition")
        for at in sorted(kept):
            if isinstance(part := parts[at], Logic):
                others = [literal for other, literal in kept.items() if other != at]
                yield from self._redundant_parts(part, [*context, *others])
