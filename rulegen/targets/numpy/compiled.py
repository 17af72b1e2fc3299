"""Keeps what the evaluator compiles from a plan's steps, for as long as the plan is in use."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import finalize

from rulegen.model.columns import Column, column_of
from rulegen.model.types import NUMBER, TEXT
from rulegen.plan.steps import Choose, Collect, Decide, Plan, RuleField
from rulegen.plan.terms import Slot
from rulegen.targets.numpy.calculate import OptionTable
from rulegen.targets.numpy.collect import Collector
from rulegen.targets.numpy.routing import Router
from rulegen.targets.numpy.unknowns import UnknownRules

_Made = TypeVar("_Made")


class CompiledSteps:
    """Compiles each step of one plan when it is first run."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, Slot], Any] = {}

    def router(self, step: Choose) -> Router:
        return self._once("router", step.slot, lambda: Router(step.tree))

    def collector(self, step: Collect) -> Collector:
        return self._once("collector", step.slot, lambda: Collector(step))

    def unknowns(self, step: Decide | Collect) -> UnknownRules:
        return self._once("unknowns", step.slot, lambda: UnknownRules(step))

    def options(self, step: Choose) -> OptionTable:
        return self._once("options", step.slot, lambda: OptionTable(step.options, step.slot.type))

    def field(self, step: Decide, field: RuleField) -> Column:
        """Give each rule's id, confidence or score."""
        type = TEXT if field == "rule" else NUMBER
        return self._once(field, step.slot, lambda: column_of(step.field_values(field), type))

    def _once(self, kind: str, slot: Slot, make: Callable[[], _Made]) -> _Made:
        if (made := self._made.get((kind, slot))) is None:
            made = self._made[kind, slot] = make()
        return made


_BY_PLAN: dict[int, CompiledSteps] = {}  # by identity, since hashing a plan reads all of it


def compiled(plan: Plan) -> CompiledSteps:
    if id(plan) not in _BY_PLAN:
        _BY_PLAN[id(plan)] = CompiledSteps()
        finalize(plan, _BY_PLAN.pop, id(plan), None)
    return _BY_PLAN[id(plan)]
