"""Splits a box until every guard is settled, or until all of it is refuted."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, permutations
from random import Random
from typing import NamedTuple

from rulegen.solver.bounding.guards import OutOfWork
from rulegen.solver.bounding.ranges import Ranges, are_one_attribute
from rulegen.solver.circuit import Box, Circuit, Derived, Interval, Lit
from rulegen.solver.sat import WorkBudget
from rulegen.solver.theories.arithmetic import Total

# Work is counted in terms and gates visited, so that answers repeat.
_WORK, _REFILL_PER_ANSWER = 400_000, 2_000
_MOST_LEAVES = 3
_FIRST_TRY = 100  # boxes


class Exploration(NamedTuple):
    """Holds a part of a box that holds no case, or else parts that are likely to hold one."""

    infeasible: Box | None = None
    leaves: Iterable[Box] = ()


class BranchAndBound:
    """Explores the boxes that involve a total or, if it `is_thorough`, any arithmetic."""

    def __init__(self, circuit: Circuit, is_thorough: bool) -> None:
        self._is_thorough = is_thorough
        self._ranges = Ranges(circuit)
        self._guards = self._ranges.guards
        self._budget = WorkBudget(_WORK, _REFILL_PER_ANSWER)

    def explore(self, box: Box, preferences: Sequence[Box] = ()) -> Exploration:
        """Explore a box. Leaves keep to the first of the `preferences` that allows any."""
        allowed = self._guards.work_left = self._budget.for_one_question
        found = None
        with suppress(OutOfWork):
            found = self._explore(box, preferences)
        self._budget.spend(allowed - self._guards.work_left, found is not None)
        return found or Exploration()

    def _explore(self, box: Box, preferences: Sequence[Box]) -> Exploration:
        behind = [self._ranges.linear.behind(v) for v in box if isinstance(v, Derived)]
        read = frozenset().union(*(each.variables for each in behind))
        if not self._is_thorough and not any(isinstance(variable, Total) for variable in read):
            return Exploration()
        relevant = {variable: within for variable, within in box.items() if variable in read}
        if self._ranges.is_empty(relevant):
            return Exploration(self._widened(relevant))
        guards = list(dict.fromkeys(guard for each in behind for guard in each.guards))
        guarded = {variable for guard in guards for variable in self._guards.cuts(guard)}
        # Sets of variables have no fixed order, and answers must repeat.
        totals = sorted((v for v in read if isinstance(v, Total)), key=self._guards.circuit.present)
        tried = []
        for preferred in (*preferences, {}):
            start = relevant | {
                variable: narrowed
                for variable, within in preferred.items()
                if variable in guarded and (narrowed := _overlap(box.get(variable, within), within))
            }
            leaves = self._leaves(start, [_unshared_guards(totals), guards])
            if start not in tried and (first := next(leaves, None)) is not None:
                return Exploration(leaves=self._first_few(box, chain([first], leaves)))
            tried.append(start)
        return Exploration(relevant)

    def _first_few(self, box: Box, leaves: Iterator[Box]) -> Iterator[Box]:
        self._guards.work_left = _REFILL_PER_ANSWER
        with suppress(OutOfWork):
            yield from (box | leaf for leaf in islice(leaves, _MOST_LEAVES))

    def _leaves(self, start: Box, guards: list[list[Lit]]) -> Iterator[Box]:
        """Search depth first, and settle the lists of guards in turn.

        The first try takes cells from low to high, which gives plain cases. A search for an exact
        total may get stuck that way, so it restarts in a random order, each time for longer.
        """
        random = Random(0)
        for attempt in count():
            pending = [start]
            for _ in range(_FIRST_TRY + _FIRST_TRY * attempt**2 // 4):
                if not pending:
                    return
                box = pending.pop()
                if self._ranges.is_empty(box):
                    continue
                cells = next(filter(None, (self._split(each, box) for each in guards)), [])
                pending += random.sample(cells, len(cells)) if attempt else reversed(cells)
                if not cells:
                    yield box

    def _split(self, guards: list[Lit], box: Box) -> list[Box]:
        self._guards.spend(len(guards))
        return self._guards.split((self._guards.restricted(guard, box) for guard in guards), box)

    def _widened(self, box: Box) -> Box:
        """Drop each limit that an empty box can do without, so that its lemma says more."""
        with suppress(OutOfWork):
            derived: Box = {v: within for v, within in box.items() if isinstance(v, Derived)}
            box = derived if self._ranges.is_empty(derived) else box
            for variable in list(box):
                rest = {v: within for v, within in box.items() if v is not variable}
                if self._ranges.is_empty(rest):
                    box = rest
                    continue
                for side in ("low", "high") if not box[variable].may_be_blank else ():
                    wider = box | {
                        variable: box[variable]._replace(**{side: getattr(variable, side)})
                    }
                    box = wider if wider != box and self._ranges.is_empty(wider) else box
        return box


def _overlap(one: Interval, other: Interval) -> Interval | None:
    low, high = max(one.low, other.low), min(one.high, other.high)
    return Interval(low, high, one.may_be_blank and other.may_be_blank) if low <= high else None


def _unshared_guards(totals: list[Total]) -> list[Lit]:
    """List the guards of the addends in which two versions of a total differ."""
    pairs = (pair for pair in permutations(totals, 2) if are_one_attribute(*pair))
    return [a[1] for one, other in pairs for a in one.addends if a not in other.addends]
