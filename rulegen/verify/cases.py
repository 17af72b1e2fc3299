"""Holds cases in two forms: as they are stored, for the exports, and as the evaluator read them."""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from math import isfinite

import polars as pl

from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, column_of, values_of
from rulegen.model.reading import BOOLEAN_WORDS, PLAIN_NUMBER
from rulegen.model.statements import Input
from rulegen.model.text import BLANK_WORDS, SPACES, trim
from rulegen.model.types import Type, Value
from rulegen.plan.steps import Plan
from rulegen.tables.database.connection import BATCH_ROWS
from rulegen.tables.options import Data
from rulegen.tables.read.frames import is_a
from rulegen.tables.run import require_inputs
from rulegen.tables.table import Table
from rulegen.tables.values.texts import as_text, is_text
from rulegen.targets.numpy.evaluate import Evaluation, evaluate
from rulegen.verify.boundaries import boundary_cases

# The first column of the cells. It numbers the cases, since an engine may return them in any order.
NUMBERING = "rulegen_case_number"

_MOST_PADDED, _MIXED_CASES = 200, 1000
DTYPES = {"number": pl.Float64, "boolean": pl.Boolean, "date": pl.Date, "date time": pl.Datetime}
# The text that every export must read. Only `score` need read the rest, such as `$1,200`.
_PLAIN = {
    "number": PLAIN_NUMBER,
    "boolean": "|".join(map(re.escape, BOOLEAN_WORDS)),
    "date": r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ t].*)?",
}

Row = tuple[Value, ...]


@dataclass(frozen=True)
class Cases:
    """Holds the stored `cells` of some cases, and the `columns` that the evaluator made of them."""

    plan: Plan
    cells: pl.DataFrame
    columns: Mapping[str, Column]
    place: Callable[[int], str]
    first: int = 0  # the position of the first case, for `place`

    def __len__(self) -> int:
        return self.cells.height

    @cached_property
    def evaluation(self) -> Evaluation:
        return evaluate(self.plan, self.columns, len(self))

    @cached_property
    def expected(self) -> list[Row]:
        """Give the columns that the evaluator adds to each case."""
        added = (values_of(self.evaluation.column(o), o.type) for o in self.plan.outputs)
        return list(zip(*added, strict=True))

    @cached_property
    def values(self) -> list[Row]:
        """Give the inputs of each case, as the evaluator read them."""
        read = (values_of(self.columns[input.name], input.type) for input in self.plan.inputs)
        return list(zip(*read, strict=True)) or [()] * len(self)

    @cached_property
    def unusual(self) -> dict[str, list[pl.Series]]:
        """For each input with cells that are not plain, list their rows by how they are spelled."""
        found = {input.name: _unusual(self.cells[input.name], input) for input in self.plan.inputs}
        return {name: spellings for name, spellings in found.items() if spellings}

    def plainly(self, spellings: Mapping[str, Sequence[pl.Series]]) -> pl.DataFrame:
        """Give the cells, with those in some rows of some inputs written as they were read."""
        cells = self.cells
        for at, input in enumerate(self.plan.inputs):
            if spellings.get(input.name):
                rows = pl.concat(spellings[input.name]).sort()
                read = (self.values[row][at] for row in rows)
                plain = pl.Series([None if v is None else str(v) for v in read], dtype=pl.String)
                cells = cells.with_columns(as_text(cells[input.name]).clone().scatter(rows, plain))
        return cells


def cases_in(table: Table, plan: Plan, data: Data = None) -> Iterator[Cases]:
    """Yield the rows of a table, which was read from `data`, as cases, a batch at a time."""
    require_inputs(plan, table)
    columns = {input.name: table.input(input) for input in plan.inputs}
    stored = {name: _stored(table, name, data) for name in columns}
    for start in range(0, len(table), BATCH_ROWS):
        size = min(BATCH_ROWS, len(table) - start)
        cells = {name: column.slice(start, size) for name, column in stored.items()}
        part = {name: column[start : start + size] for name, column in columns.items()}
        yield Cases(plan, _numbered(cells, size), part, table.place, start)


def generated_cases(book: RuleBook, plan: Plan, literals: Sequence[str | float] | None) -> Cases:
    """Make cases at the boundaries, and repeat some with spaces around their text.

    A query that is not the compiled one may have other boundaries, so its own `literals` are tried.
    """
    inputs = plan.inputs
    rows = list(dict.fromkeys(tuple(case[i.name] for i in inputs) for case in boundary_cases(book)))
    some = rows[:: len(rows) // _MOST_PADDED + 1]
    padded = (tuple(f" {v}\t" if isinstance(v, str) else v for v in row) for row in some)
    mixed = () if literals is None else _mixed(rows, inputs, literals)
    rows = list(dict.fromkeys([*rows, *padded, *mixed]))
    cells, columns = {}, {}
    for input, values in zip(inputs, zip(*rows, strict=True), strict=True):
        cells[input.name] = pl.Series(values, dtype=DTYPES.get(input.type.kind, pl.String))
        trimmed = [trim(v) or None if isinstance(v, str) else v for v in values]
        columns[input.name] = column_of(trimmed, input.type)
    return Cases(plan, _numbered(cells, len(rows)), columns, lambda _: "a generated case")


def _stored(table: Table, name: str, data: Data) -> pl.Series:
    """Give a column's cells, with the time zone that is dropped in reading a pandas frame."""
    cells = table.cells(name)
    if is_a(data, "pandas", "DataFrame"):
        dtype = data.dtypes.iloc[table.names.index(table.require(name))]
        with suppress(AttributeError, pl.exceptions.ComputeError):  # no zone, or one with no name
            return cells.dt.replace_time_zone(str(dtype.tz), ambiguous="earliest")
    return cells


def _numbered(cells: Mapping[str, pl.Series], size: int) -> pl.DataFrame:
    stored = {name: c.cast(pl.String) if is_text(c) else c for name, c in cells.items()}
    return pl.DataFrame({NUMBERING: pl.int_range(size, eager=True), **stored})


def _mixed(rows: list[Row], inputs: Sequence[Input], literals: Sequence[str | float]) -> list[Row]:
    """Make cases whose values come at random from one case, from any other, and from literals."""
    choose = random.Random(0).choice
    near = [[v for literal in literals for v in _values_near(literal, i.type)] for i in inputs]
    return [
        tuple(
            choose([value, choose(rows)[at], choose(near[at] or [value])])
            for at, value in enumerate(choose(rows))
        )
        for _ in range(_MIXED_CASES)
    ]


def _values_near(literal: str | float, type: Type) -> list[Value]:
    if isinstance(literal, float):
        is_number = type.kind == "number" and isfinite(literal)
        return [literal, -literal, literal - 0.5, literal + 0.5] if is_number else []
    with suppress(ValueError):
        if type.kind == "date":
            return [date.fromisoformat(literal)]
        if type.kind == "date time":
            return [datetime.fromisoformat(literal).replace(microsecond=0, tzinfo=None)]
    return [literal] if type.is_textual else []


def _unusual(cells: pl.Series, input: Input) -> list[pl.Series]:
    """Group the rows whose cells are not plain by their pattern of digits, letters and signs."""
    kind, dtype = "date" if input.type.is_temporal else input.type.kind, cells.dtype
    is_typed = dtype.is_numeric() or dtype == pl.Boolean
    if kind not in _PLAIN or (dtype in (pl.Date, pl.Datetime) if kind == "date" else is_typed):
        return []
    words = as_text(cells).str.strip_chars(SPACES).str.to_lowercase()
    blanks = [*BLANK_WORDS, *(str(code).lower() for code in input.missing)]
    rows = (~words.str.contains(f"^({_PLAIN[kind]})$") & ~words.is_in(blanks)).arg_true()
    patterns = words.gather(rows).str.replace_all(r"\pL+", "a").str.replace_all("[0-9]+", "9")
    frame = pl.DataFrame({"row": rows, "pattern": patterns})
    return [part["row"] for part in frame.partition_by("pattern")]
