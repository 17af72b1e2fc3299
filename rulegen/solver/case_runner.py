"""Runs a plan on single cases, and exposes the values of expressions inside it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Compare, Constant, Expression, Name, number
from rulegen.model.outputs import output_name
from rulegen.model.statements import Input, Let
from rulegen.model.text import SEPARATOR, name_key
from rulegen.model.types import TEXT, Value
from rulegen.plan.lower import checking_plan, lower
from rulegen.plan.steps import Collect, Decide, Output, Plan, slots_used

_PAPER_DECIMALS = 6


def with_probes(
    book: RuleBook, expressions: Iterable[Expression]
) -> tuple[RuleBook, dict[Expression, str]]:
    """Add a probe for each expression: a `let` under a name that no file can hold."""
    names = {part: f"\0{at}" for at, part in enumerate(dict.fromkeys(expressions))}
    return replace(book, statements=(*book.statements, *map(Let, names.values(), names))), names


def backward_slice(plan: Plan, outputs: Iterable[Output]) -> Plan:
    """Return the plan with only the steps that `outputs` need."""
    wanted = tuple(outputs)
    needed, steps = {output.slot for output in wanted}, []
    for step in reversed(plan.steps):
        if step.slot in needed:
            steps.append(step)
            needed.update(slots_used(step))
    return Plan(tuple(reversed(steps)), wanted)


def violations(inputs: Iterable[Input], case: Mapping[str, Value]) -> dict[str, str]:
    """Say, for each of the inputs whose declaration a case breaks, how it does."""
    from rulegen.targets.python.runtime.cells import describe_invalid

    found: dict[str, str] = {}
    if constrained := tuple(input for input in inputs if input.is_constrained):
        cells = {input.name: case.get(input.name) for input in constrained}
        _checker(constrained)(cells, lambda *f: found.setdefault(f[0], describe_invalid(*f)))
    return found


@lru_cache(maxsize=16)
def _checker(inputs: tuple[Input, ...]) -> Callable[..., object]:
    from rulegen.targets.python.module import decider

    return decider(checking_plan(inputs), near_misses=True)


class CaseRunner:
    """Runs a plan on single cases, in which the inputs that are left out are missing."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._keys = {input.name: name_key(input.name) for input in plan.inputs}
        self._outcomes = {name: output_name(name, "outcome") for name in plan.outcomes}
        self._listing: dict[str, CaseRunner] = {}

    def values(self, case: Mapping[str, Any]) -> dict[str, Value]:
        """Return the plan's columns, and each decision's outcome under the decision's name."""
        cells = {name_key(name): value for name, value in case.items()}
        row = self._decide({name: cells.get(key) for name, key in self._keys.items()})
        return row | {name: row[column] for name, column in self._outcomes.items() if column in row}

    def fired(self, case: Mapping[str, Any], decision: str) -> list[str]:
        """Return the ids of the rules that fire. A `sum` or `all` may have several."""
        step = self._plan.outcomes[decision]
        if isinstance(step, Decide):
            id = self.values(case)[output_name((step.leader or step.slot).label, "rule")]
            return [] if id is None else [str(id)]
        if decision not in self._listing:
            self._listing[decision] = CaseRunner(_listing_rules(self._plan, step))
        positions = self._listing[decision].values(case)[decision]
        found = map(int, str(positions).split(SEPARATOR)) if positions else ()
        return [str(step.rules[at].id) for at in found]

    @cached_property
    def _decide(self) -> Callable[[Mapping[str, Any]], dict[str, Value]]:
        from rulegen.targets.python.module import decider

        # Two files may spell one value differently, and a comparison of them runs it on both.
        return decider(self._plan, near_misses=True)


def _listing_rules(plan: Plan, step: Collect) -> Plan:
    """Return a plan in which the step joins the positions of its true rules, not their outcomes."""
    slot = replace(step.slot, type=TEXT)
    positions = tuple(Constant(str(at), TEXT) for at in range(len(step.rules)))
    steps = (Collect(slot, positions, step.rules) if each is step else each for each in plan.steps)
    return backward_slice(Plan(tuple(steps), ()), [Output(slot.label, TEXT, slot)])


def equals_on_paper(book: RuleBook, case: Mapping[str, Value], name: Name, value: Value) -> bool:
    """Tell whether `name = value` would be true in a rule, as of a sum that cancels to 0."""
    if not isinstance(value, float):
        return False
    probed, probes = with_probes(book, [Compare("=", name, number(value))])
    (probe,) = probes.values()
    return CaseRunner(lower(probed, [probe])).values(case)[probe] is True


def as_on_paper(book: RuleBook, case: Mapping[str, Value], name: Name, value: Value) -> Value:
    """Give an attribute's value with few decimals, if it is that number on paper."""
    short = round(value, _PAPER_DECIMALS) + 0.0 if isinstance(value, float) else value
    return short if short != value and equals_on_paper(book, case, name, short) else value
