"""Runs a plan's steps over a table."""

from collections.abc import Iterator, Mapping
from functools import cached_property, reduce
from typing import assert_never, cast

import numpy as np

from rulegen.model.columns import Column, Indices, Mask, Texts, without, without_infinities
from rulegen.model.expressions import Constant
from rulegen.model.floats import widened
from rulegen.model.outputs import INVALID
from rulegen.model.text import fold
from rulegen.plan.steps import Choose, Collect, Compute, Decide, Output, Plan, PlanStep, Read
from rulegen.plan.terms import Slot
from rulegen.targets.numpy.calculate import OptionTable, calculate
from rulegen.targets.numpy.compiled import compiled
from rulegen.targets.numpy.unknowns import UnknownRules
from rulegen.targets.numpy.view import RowView, SlotColumns


class Evaluation:
    """Holds what a plan gives for each row. The steps run at once, and the rest on demand.

    With `finds_unknowns`, `passed_for_a_blank` marks the rows that passed over a rule only because
    a value was missing.
    """

    def __init__(
        self, plan: Plan, inputs: Mapping[str, Column], rows: int, finds_unknowns: bool = False
    ) -> None:
        self.plan = plan
        self.inputs = inputs
        self.passed_for_a_blank: Mask = np.zeros(rows * finds_unknowns, dtype=bool)
        self._finds_unknowns = finds_unknowns
        self._compiled = compiled(plan)
        self._values = SlotColumns(rows)
        self._leaves: dict[Slot, Indices] = {}
        for step in plan.steps:
            self._values.columns[step.slot] = self._run(step)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Give the added columns by name, in the order of `plan.outputs`."""
        return {output.name: self.column(output) for output in self.plan.outputs}

    def column(self, output: Output) -> Column:
        if output.field == "value":
            return self._values.columns[output.slot]
        by_rule = self._compiled.field(self.plan.decisions[output.slot.label], output.field)
        return by_rule.take(self._leaves[output.slot], mode="wrap")

    def outcomes(self, decision: str) -> Column:
        """Give each row's outcome. A listed decision's words are its declared values, in order."""
        return self._values.columns[self.plan.outcomes[decision].slot]

    def fired(self, decision: str) -> Indices:
        """Give the position of the rule that fired for each row, or one past the last for none."""
        return self._leaves[self.plan.decisions[decision].slot]

    def matched(self, decision: str) -> Iterator[Mask]:
        """Mark, for each rule of a `sum` or `all` in turn, the rows on which it fired."""
        step = cast(Collect, self.plan.outcomes[decision])
        found = self._compiled.collector(step).matched(self._values)
        return (rows for rule, rows in zip(step.rules, found, strict=True) if rule.id != INVALID)

    @cached_property
    def violations(self) -> dict[str, Mask]:
        """Mark the rows that break a declaration, under words that say which and how."""
        found = {
            f"`{check.input.name}` {words.value}": self._leaves[check.slot] == at
            for check in self.plan.checks
            for at, words in enumerate(check.options[:-1])
            if isinstance(words, Constant)
        }
        return {words: rows for words, rows in found.items() if rows.any()}

    @cached_property
    def invalid(self) -> Mask:
        """Mark the rows that break any declaration."""
        return reduce(np.logical_or, self.violations.values(), np.zeros(self._values.rows, bool))

    def shares(self, decision: str) -> Iterator[tuple[Mask, Column]]:
        """Give each rule's `matched` rows and what it adds, which elsewhere is 0 or no text."""
        step = self.plan.outcomes[decision]
        type = step.slot.type
        nothing = Constant(None if type.is_textual else 0.0, type)
        for rows, option in zip(self.matched(decision), step.options, strict=False):
            yield (
                rows,
                OptionTable((nothing, option), type).pick(rows.astype(np.intp), self._values),
            )

    @cached_property
    def unlisted(self) -> dict[str, Mask]:
        """Mark the rows that hold an unlisted value, for each listed input that has any."""
        found = {}
        for input in self.plan.inputs:
            column = self.inputs[input.name]
            if input.type.kind == "listed" and isinstance(column, Texts):
                is_unlisted = [input.type.find(word) is None for word in column.words]
                if any(is_unlisted):
                    found[input.name] = np.array([*is_unlisted, False]).take(column.codes)
        return {name: rows for name, rows in found.items() if rows.any()}

    def _run(self, step: PlanStep) -> Column:
        match step:
            case Read():
                return self._read(step)
            case Compute(_, term):
                result = calculate(term, self._values)
                return result if isinstance(result, Texts) else without_infinities(result)
            case Collect():
                return self._collect(step)
            case Choose(slot):
                leader = step.leader if isinstance(step, Decide) else None
                self._leaves[slot] = self._leaves[leader] if leader else self._route(step)
                return self._compiled.options(step).pick(self._leaves[slot], self._values)
        assert_never(step)

    def _route(self, step: Choose) -> Indices:
        router, leaves = self._compiled.router(step), np.empty(self._values.rows, dtype=np.intp)
        unknowns = self._unknowns(step) if isinstance(step, Decide) else None

        def route(block: RowView) -> None:
            will_reuse = unknowns is not None and unknowns.tries_all_rows(block)
            leaves[block.rows] = fired = router.route(block, will_reuse)
            if unknowns:
                unknowns.mark(block, fired, self.passed_for_a_blank[block.rows])

        self._values.each_block(route)
        return leaves

    def _collect(self, step: Collect) -> Column:
        collector, unknowns = self._compiled.collector(step), self._unknowns(step)
        total = None if step.slot.type.is_textual else np.zeros(self._values.rows)

        def collect(block: RowView) -> None:
            if total is not None:
                collector.add(block, total[block.rows])
            if unknowns:
                unknowns.mark(block, None, self.passed_for_a_blank[block.rows])

        self._values.each_block(collect)
        return collector.joined(self._values) if total is None else without_infinities(total)

    def _unknowns(self, step: Decide | Collect) -> UnknownRules | None:
        return self._compiled.unknowns(step) if self._finds_unknowns else None

    def _read(self, step: Read) -> Column:
        column, reading = self.inputs[step.input.name], step.reading
        if isinstance(column, Texts):
            column = column.map_words(fold if step.folded else str)
            if reading and not reading.replaced.keys().isdisjoint(column.words):
                return column.map_words(lambda key: reading.replaced.get(key, key))
            return column
        codes = reading.blank_values if reading else ()
        # Widening takes longer than deciding, and a comparison with a constant can do without it.
        if step.slot in self.plan.only_compared:
            return without(column, codes)
        return without_infinities(widened(without(column, codes)))


def evaluate(plan: Plan, columns: Mapping[str, Column], rows: int) -> Evaluation:
    """Run a plan on columns named as its inputs are declared. Infinities count as missing."""
    return Evaluation(plan, columns, rows)
