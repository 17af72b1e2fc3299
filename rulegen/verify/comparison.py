"""Holds the exports' answers to the evaluator's, and records what differs."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from decimal import Decimal
from math import isclose, isfinite
from typing import Any, Protocol

import polars as pl

from rulegen.model.types import Type, Value
from rulegen.plan.steps import Compute, Plan
from rulegen.plan.terms import functions_in
from rulegen.tables.database.connection import EngineError
from rulegen.tables.values.texts import as_text
from rulegen.targets.python.runtime.numbers import shortened
from rulegen.verify.cases import Cases
from rulegen.verify.verification import Disagreement, Refusal, Verification

# The columns that an export adds to a case, or the error that it gives in their place.
Answer = Sequence[Any] | str

# Powers and logarithms are the only calculations that need not agree to the last bit.
_POWER_TOLERANCE = 1e-9
# A difference of such results may be off by a share of the amounts in the case, up to a limit.
_SHARE_OF_AMOUNTS, _LARGEST_AMOUNT = 1e-12, 1e8


class Export(Protocol):
    """Gives exported code's answers to cases, or raises an `EngineError` if it cannot run."""

    @property
    def name(self) -> str: ...

    def answers(self, cells: pl.DataFrame) -> list[Answer]: ...


class Comparison:
    """Fills in a `Verification`, for the exports of one plan."""

    def __init__(self, plan: Plan, result: Verification) -> None:
        self._plan, self.result = plan, result
        terms = (step.term for step in plan.steps if isinstance(step, Compute))
        self._is_approximate = any(f.is_approximate for t in terms for f in functions_in(t))

    @contextmanager
    def running(self, target: str, form: str = "") -> Iterator[None]:
        """Record an `EngineError` as the reason that a target does not run."""
        try:
            yield
        except EngineError as error:
            self.result.failures.setdefault(target, form + error.problems[0].message)

    def run(self, export: Export, cases: Cases) -> set[int]:
        """Run an export on the stored cells, and give the positions of the cases that differ."""
        if export.name not in self.result.failures:
            with self.running(export.name):
                answers = export.answers(cases.plainly(self._refused(export, cases)))
                return self.compare(export.name, cases, answers)
        return set()

    def compare(
        self,
        target: str,
        cases: Cases,
        answers: Sequence[Answer],
        form: str = "",
        known: Container[int] = (),
        is_csv: bool = False,
    ) -> set[int]:
        """Record each answer that differs, unless that is `known`, and give their positions."""
        differing = set()
        rows = [tuple(map(_as_in_csv, row)) for row in cases.expected] if is_csv else cases.expected
        for at, (wanted, answer) in enumerate(zip(rows, answers, strict=True)):
            if wanted == answer or at in known:
                continue
            expected, found = self._differences(wanted, answer, cases.values[at])
            if expected:
                differing.add(at)
                inputs = zip(self._plan.inputs, cases.values[at], strict=True)
                case = {input.name: value for input, value in inputs}
                place = cases.place(cases.first + at) + form
                error = answer if isinstance(answer, str) else None
                self.result.disagreements.append(
                    Disagreement(target, place, case, expected, found, error)
                )
        return differing

    def _refused(self, export: Export, cases: Cases) -> dict[str, list[pl.Series]]:
        """Try a cell of each unusual spelling, and give the rows of those that the export stops at.

        It must run once that cell is written plainly, or the cell was not the cause.
        """
        refused = defaultdict(list)
        plain = cases.plainly(cases.unusual)
        for name, spellings in cases.unusual.items():
            for rows in spellings:
                case, cell = plain.slice(rows[0], 1), cases.cells[name].slice(rows[0], 1)
                error = _error_of(export, case.with_columns(cell))
                if error and not _error_of(export, case):
                    refused[name].append(rows)
                    place = cases.place(cases.first + rows[0])
                    self._count(
                        Refusal(export.name, place, error, name, as_text(cell)[0], len(rows))
                    )
        return refused

    def _count(self, refusal: Refusal) -> None:
        """Record a refusal, or add its cells to the first of the same target and input."""
        for at, first in enumerate(self.result.refusals):
            if (first.target, first.input) == (refusal.target, refusal.input):
                self.result.refusals[at] = first._replace(cells=first.cells + refusal.cells)
                return
        self.result.refusals.append(refusal)

    def _differences(
        self, wanted: Sequence[Value], answer: Answer, inputs: Sequence[Value]
    ) -> tuple[dict[str, Value], dict[str, Any]]:
        outputs = self._plan.outputs
        expected = {output.name: value for output, value in zip(outputs, wanted, strict=True)}
        if isinstance(answer, str):
            return expected, {}
        if len(answer) != len(outputs):
            raise EngineError(f"it gave {len(answer)} added columns, and not {len(outputs)}")
        given = {o.name: _typed(cell, o.type) for o, cell in zip(outputs, answer, strict=True)}
        found = {
            name: v for name, v in given.items() if not self._is_same(expected[name], v, inputs)
        }
        return {name: expected[name] for name in found}, found

    def _is_same(self, expected: Value, found: Any, inputs: Sequence[Value]) -> bool:
        if self._is_approximate and isinstance(expected, float) and isinstance(found, float):
            amount = max([1, *(abs(value) for value in inputs if isinstance(value, float))])
            allowed = _SHARE_OF_AMOUNTS * min(amount, _LARGEST_AMOUNT)
            return isclose(expected, found, rel_tol=_POWER_TOLERANCE, abs_tol=allowed)
        return bool(expected == found)


def _as_in_csv(value: Value) -> Value:
    """Give a value as scored CSV spells it, in which 3.3000000000000003 is 3.3."""
    short, is_same = shortened(value) if isinstance(value, float) else (value, False)
    return short if is_same else value


def _error_of(export: Export, case: pl.DataFrame) -> str | None:
    try:
        (answer,) = export.answers(case)
    except EngineError as error:
        return error.problems[0].message
    return answer if isinstance(answer, str) else None


def _typed(cell: Any, type: Type) -> Any:
    """Read an engine's cell as a value: some have no booleans or dates. All else is text."""
    if type.kind == "boolean" and cell in (0, 1):
        return bool(cell)
    if type.is_temporal and isinstance(cell, str):
        with suppress(ValueError):
            return (date if type.kind == "date" else datetime).fromisoformat(cell)
    if isinstance(cell, float) and not isfinite(cell):
        return str(cell)
    if type.kind == "number" and isinstance(cell, int | Decimal):
        return float(cell)
    return cell if isinstance(cell, Value) else str(cell)
