"""Searches for inputs that bring the results of arithmetic into a box.

It is a seeded hill climb: it tries many small and large moves from the best case so far, keeps the
closest, and repeats. Failing to find a case proves nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import isclose
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Column, Numbers, Texts
from rulegen.model.types import NUMBER
from rulegen.plan.steps import Output, Plan
from rulegen.solver.case_runner import backward_slice
from rulegen.solver.circuit import LARGEST, Box, Derived, Interval, Variable
from rulegen.solver.domains import InputKey, input_key, listed_part
from rulegen.solver.readable_values import plain_number
from rulegen.solver.symbolic import DifferenceVariable
from rulegen.solver.theories.arithmetic import Calculated, Total
from rulegen.solver.theories.dates import per_day, plain_dates
from rulegen.targets.numpy.evaluate import evaluate

_TRIES = 100  # A round tries this many moves of each kind.
_MOST_ROUNDS = 120
_PATIENCE = 10  # The search gives up after this many rounds without real progress.
_MOST_ROUNDED_ALONE = 20
_FAR = 1e4  # This exceeds the distance of any number from an interval.
_NEAR_LIMIT = 0.01  # An input within this relative distance of a limit is blocked by it.
_CYCLE_DAYS = 10_227
_NOISE = 1e-12
_HAIR = 1e-4
_PLAIN_STEPS = (0, 1, -1, 0.1, -0.1, 0.01, -0.01, 0.001, -0.001)
_SCALES = (1, 10, 100, 1000)


class SearchResult(NamedTuple):
    """A search ends with the inputs that it found, or with intervals that seem to conflict."""

    found: dict[Variable, float] | None
    conflict: Box
    rounds: int


class LocalSearch:
    """A search starts each input at its first seed value, and may jump to the others."""

    def __init__(
        self,
        box: Box,
        inputs: Mapping[InputKey, Variable],
        seeds: Mapping[Variable, Sequence[float]],
        spell: Callable[[str], str],
    ) -> None:
        self._rounds = 0
        goals: Box = {v: r for v, r in box.items() if isinstance(v, Derived) and not v.words}
        self._goals = _Goals(goals, inputs, spell)
        self._inputs = self._goals.inputs
        self._seeds = [seeds.get(variable, ()) for variable in self._inputs]
        self._box = [listed_part(v, box.get(v, v.domain)) for v in self._inputs]
        self._low, self._high, self._may_be_blank = np.array(self._box).reshape(-1, 3).T
        self._is_whole = np.array([variable.is_whole for variable in self._inputs], dtype=bool)
        self._dated = [at for at, variable in enumerate(self._inputs) if variable.type.is_temporal]
        self._random = np.random.default_rng(0)

    def run(self) -> SearchResult:
        start = np.array(list(map(_start, self._inputs, self._box, self._seeds)))
        best, step, stalled = start, np.zeros(len(start)), 0
        with np.errstate(all="ignore"):
            distance = self._goals.distances(best[None])[0]
            while distance:
                if stalled == _PATIENCE or self._rounds == _MOST_ROUNDS or not self._inputs:
                    return SearchResult(None, self._conflict(best), self._rounds)
                self._rounds += 1
                cases = self._neighbours(best, step, distance)
                distances = self._goals.distances(cases)
                # A tie goes to the neighbour that is most like the start.
                drift = np.nan_to_num(np.abs(np.arcsinh(cases) - np.arcsinh(start)), nan=_FAR)
                at = np.lexsort((drift.sum(axis=1), distances))[0]
                stalled = 0 if distances[at] < 0.98 * distance else stalled + 1
                if distances[at] <= distance:
                    best, distance, step = cases[at], distances[at], np.nan_to_num(cases[at] - best)
            best = self._plainly_dated(self._rounded(best), start) if self._rounds else best
        found = dict(zip(self._inputs, (best + 0.0).tolist(), strict=True))
        return SearchResult(found, {}, self._rounds)

    def _conflict(self, best: Numbers) -> Box:
        """Return the input limits that the search ended against, and the goals that it missed."""
        conflict = {}
        for variable, within, number in zip(self._inputs, self._box, best.tolist(), strict=True):
            is_low, is_high = (isclose(number, edge, rel_tol=_NEAR_LIMIT) for edge in within[:2])
            if is_low or is_high:
                low = within.low if is_low else variable.low
                conflict[variable] = Interval(low, within.high if is_high else variable.high, False)
        missed = (goal for goal, distance in self._goals.by_goal(best[None]) if distance[0])
        goals = missed if conflict else self._goals.box
        return conflict | {goal: self._goals.box[goal] for goal in goals}

    def _neighbours(self, best: Numbers, last_step: Numbers, distance: float) -> Numbers:
        random = self._random
        kinds = [
            self._perturbed(best, 1),
            self._perturbed(best, np.clip(distance, 1e-16, 1)),
            _to_digits(self._perturbed(best, 1), random.integers(1, 4, (_TRIES, 1))),
            best + last_step * 10 ** random.uniform(-2, 2, (_TRIES, 1)),
            self._jumped(best, may_be_huge=distance >= _FAR),
        ]
        if self._dated:
            kinds.append(self._redated(best, best, self._dated[self._rounds % len(self._dated)]))
        for at in self._dated[self._rounds - 2 : self._rounds - 1]:
            # In 28 years, each day of the year falls on each day of the week.
            kinds.append(np.tile(best, (_CYCLE_DAYS, 1)))
            days = np.arange(_CYCLE_DAYS) - _CYCLE_DAYS // 2
            kinds[-1][:, at] += days * per_day(self._inputs[at].type)
        if self._rounds == 1:
            # Round numbers are the likeliest to meet a goal exactly, as 45 / 100 does 0.45.
            edges = [edge * scale for edge in self._goals.edges for scale in _SCALES]
            pool = [0, *_SCALES, *_to_digits(np.array(edges), np.array(12))]
            kinds.append(random.choice(pool, (4 * _TRIES, len(best))))
        return self._constrained(np.concatenate(kinds), best)

    def _perturbed(self, best: Numbers, scale: float) -> Numbers:
        """Return cases with one, some or all inputs moved by about `scale` times their size."""
        random, shape = self._random, (_TRIES, len(best))
        least = np.where(random.random((_TRIES, 1)) < 0.2, 1, 1e-9)
        sizes = np.where(np.abs(best) > least, np.abs(best), 1)
        is_moved = random.random(shape) < random.choice([0, 0.3, 1], (_TRIES, 1))
        is_moved[np.arange(_TRIES), random.integers(len(best), size=_TRIES)] = True
        steps = scale * 10 ** random.uniform(-3, 2, (_TRIES, 1)) * random.normal(size=shape)
        return np.asarray(best + is_moved * sizes * steps)

    def _jumped(self, best: Numbers, may_be_huge: bool) -> Numbers:
        """Return cases with one input set to a seed, another input, a blank or an extreme."""
        cases = np.tile(best, (_TRIES, 1))
        anywhere = [0, 1, np.nan, *([-LARGEST, LARGEST] if may_be_huge else [])]
        picks = self._random.integers(2**30, size=(_TRIES, 3)).tolist()
        for row, (column, kind, choice) in enumerate(picks):
            at = column % len(best)
            targets = (anywhere, best, self._seeds[at] or anywhere)[min(kind % 4, 2)]
            cases[row, at] = targets[choice % len(targets)]
        return cases

    def _redated(self, best: Numbers, anchor: Numbers, at: int) -> Numbers:
        """Return cases that differ from `best` in one date, with the plainest first."""
        ends = np.nan_to_num([anchor[at], best[at]]).tolist()
        dates = plain_dates(self._inputs[at].type, *ends)
        cases = np.tile(best, (len(dates), 1))
        cases[:, at] = dates
        return cases

    def _plainly_dated(self, best: Numbers, start: Numbers) -> Numbers:
        """Move each date to the plainest that meets the goals, which may free another to move."""
        for at in self._dated[:_MOST_ROUNDED_ALONE] * 3:
            cases = self._redated(best, start, at)
            cases = cases[(self._low[at] <= cases[:, at]) & (cases[:, at] <= self._high[at])]
            if len(cases) and not (distances := self._goals.distances(cases)).all():
                best = cases[distances.argmin()]
        return best

    def _constrained(self, cases: Numbers, best: Numbers) -> Numbers:
        cases = np.where(self._is_whole, np.round(cases), cases)
        is_inside = (self._low <= cases) & (cases <= self._high)
        return np.where(is_inside | (np.isnan(cases) & (self._may_be_blank > 0)), cases, best)

    def _rounded(self, best: Numbers) -> Numbers:
        """Round the inputs, together and then singly, to the fewest digits that meet the goals."""
        digits = np.arange(2, 17)[:, None]
        alone = (slice(at, at + 1) for at in range(min(len(best), _MOST_ROUNDED_ALONE)))
        for columns in (slice(None), *alone):
            cases = np.tile(best, (len(digits), 1))
            cases[:, columns] = _to_digits(cases, digits)[:, columns]
            cases = self._constrained(cases, best)
            if (cases[0] != best).any() and not (distances := self._goals.distances(cases)).all():
                best = cases[distances.argmin()]
        return self._stepped_aside(best)

    def _stepped_aside(self, best: Numbers) -> Numbers:
        """Move each input that is a hair from a round number a plain step away from it."""
        rounded = np.round(best, 3)
        is_near = (best != rounded) & (np.abs(best - rounded) < _HAIR)
        for at in np.flatnonzero(is_near)[:_MOST_ROUNDED_ALONE]:
            cases = np.tile(best, (len(_PLAIN_STEPS), 1))
            cases[:, at] = np.round(rounded[at] + np.array(_PLAIN_STEPS), 3)
            cases = self._constrained(cases, best)
            is_met = (cases[:, at] != best[at]) & (self._goals.distances(cases) == 0)
            best = cases[is_met.argmax()] if is_met.any() else best
        return best


class _Goals:
    """The goals are the intervals that derived variables must reach by changes to `inputs`."""

    def __init__(
        self, box: Box, inputs: Mapping[InputKey, Variable], spell: Callable[[str], str]
    ) -> None:
        self.box = box
        self.edges = [edge for r in box.values() for edge in r[:2] if abs(edge) < 1e300]
        sides = ((v.left, v.right) if isinstance(v, DifferenceVariable) else (v,) for v in box)
        parts = dict.fromkeys(part for pair in sides for part in pair)
        by_plan: dict[int, list[Calculated | Total]] = defaultdict(list)
        for part in parts:
            if isinstance(part, Calculated | Total):
                by_plan[id(part.plan)].append(part)
        self._plans = [(_plan_for(results), results) for results in by_plan.values()]
        self._read = {
            input: inputs[input_key(input.name, input.type)]
            for plan, _ in self._plans
            for input in plan.inputs
        }
        # A spare word must have the parts that the box gives it, or the plan would not see them.
        self._words = {v: tuple(map(spell, v.words)) for v in self._read.values()}
        behind = dict.fromkeys([*self._read.values(), *parts])
        self.inputs = [variable for variable in behind if not isinstance(variable, Derived)]

    def distances(self, cases: Numbers) -> Numbers:
        """Return how far each case is from meeting every goal, which is 0 only if it does."""
        return sum((distance for _, distance in self.by_goal(cases)), np.zeros(len(cases)))

    def by_goal(self, cases: Numbers) -> Iterator[tuple[Variable, Numbers]]:
        values = self._values(cases)
        for variable, (low, high, may_be_blank) in self.box.items():
            if isinstance(variable, DifferenceVariable):
                left, right = values[variable.left], values[variable.right]
                value = np.clip(left - right, -LARGEST, LARGEST)
                is_calculated = any(isinstance(v, Derived) for v in (variable.left, variable.right))
                if is_calculated and not low <= 0 <= high:  # Rounding error is no difference.
                    value = np.where(np.isclose(left, right, _NOISE, _NOISE), 0, value)
            else:
                value = values[variable]
            distance = np.full(len(cases), _FAR)
            if low <= high:
                edge = np.clip(value, low, high)
                apart = np.minimum(np.abs(value - edge) / np.maximum(np.abs(edge), 1e-3), LARGEST)
                is_met = (value == edge) | (_to_digits(value, np.array(15)) == edge)  # on paper
                distance = np.where(is_met, 0, np.arcsinh(apart) + 1e-18)
            yield variable, np.where(np.isnan(value), 0 if may_be_blank else 2 * _FAR, distance)

    def _values(self, cases: Numbers) -> dict[Variable, Numbers]:
        values: dict[Variable, Numbers] = dict(zip(self.inputs, cases.T, strict=True))
        for plan, results in self._plans:
            read = ((i.name, self._read[i]) for i in plan.inputs)
            columns = {name: _column(self._words[v], values[v]) for name, v in read}
            found = evaluate(plan, columns, len(cases)).columns.values()
            values.update(zip(results, map(np.asarray, found), strict=True))
        return values


def _start(variable: Variable, within: Interval, seeds: Sequence[float]) -> float:
    if seeds and within.low <= seeds[0] <= within.high:
        return seeds[0]
    return plain_number(variable, within)


def _plan_for(results: list[Calculated | Total]) -> Plan:
    outputs = (Output(str(result.step.slot.index), NUMBER, result.step.slot) for result in results)
    return backward_slice(results[0].plan, outputs)


def _column(words: tuple[str, ...], numbers: Numbers) -> Column:
    if words:
        return Texts(np.nan_to_num(numbers, nan=-1).astype(np.int32), words)
    return numbers


def _to_digits(numbers: Numbers, digits: NDArray[Any]) -> Numbers:
    decimals = digits - 1 - np.floor(np.log10(np.abs(numbers)))
    scale = 10 ** np.abs(decimals)
    fine, coarse = np.round(numbers * scale) / scale, np.round(numbers / scale) * scale
    rounded = np.where(decimals > 0, fine, coarse)
    return np.where(np.isfinite(rounded), rounded, numbers)
