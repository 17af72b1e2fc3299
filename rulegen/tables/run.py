"""Runs rules over a table's columns."""

from collections.abc import Container, Iterable, Mapping

from rulegen.model.book import RuleBook
from rulegen.model.columns import Column
from rulegen.plan.lower import lower
from rulegen.plan.steps import Plan, Read
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.parallel import in_parallel
from rulegen.tables.table import Table
from rulegen.tables.values.texts import as_text
from rulegen.targets.numpy.evaluate import Evaluation

_COLUMNS_PER_THREAD = 4


def run(book: RuleBook, table: Table, wanted: Iterable[str] | None = None) -> Evaluation:
    """Work out the attributes named in `wanted`, by default every decision, for each row."""
    return run_plan(lower(book, wanted), table)


def require_inputs(plan: Plan, table: Table, given: Container[str] = ()) -> None:
    """Refuse a table that lacks an input, or that whose loader has lost the spelling of a text."""
    table.require_all(input.name for input in plan.inputs if input.name not in given)
    for step in plan.steps:
        if isinstance(step, Read) and step.refuses and step.input.name not in given:
            _refuse_stored(table, step)


def run_plan(
    plan: Plan,
    table: Table,
    given: Mapping[str, Column] | None = None,
    *,
    finds_unknowns: bool = False,
) -> Evaluation:
    """Run a plan on a table's columns, and on any inputs whose values are `given`."""
    given = given or {}
    require_inputs(plan, table, given)
    needed = [input for input in plan.inputs if input.name not in given]
    columns = in_parallel(
        lambda input: (input.name, table.input(input, as_stored=True)),
        needed,
        len(table) * len(needed) // _COLUMNS_PER_THREAD,
    )
    return Evaluation(plan, {**dict(columns), **given}, len(table), finds_unknowns)


def _refuse_stored(table: Table, step: Read) -> None:
    cells = table.cells(name := step.input.name)
    is_boolean = cells.dtype.to_python() is bool
    stored = "boolean" if is_boolean else "number" if cells.dtype.is_numeric() else None
    if stored in step.refuses and as_text(cells).count():
        message = f"{shown(name)} is text, but its column holds {stored}s"
        help = "those have lost a spelling that the rules look for: "
        raise RulegenError(message, help + "load it as text, or list its values", table.source)
