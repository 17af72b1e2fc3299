"""Stores cases as a query expects them, where it was written for certain types of column."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from rulegen.model.statements import Input
from rulegen.model.types import Value
from rulegen.targets.sql.schema import NATIVE, Schema, Storage
from rulegen.verify.cases import DTYPES, Cases

_STORED: dict[Storage | None, type[pl.DataType]] = {
    "single": pl.Float32,
    "date": pl.Date,
    "date time": pl.Datetime,
}


def as_declared(cases: Cases) -> Cases:
    """Give the same cases with the declared type and spelling, as a plain query takes them."""
    columns = zip(cases.plan.inputs, zip(*cases.values, strict=True), strict=True)
    cells = (_declared(values, input) for input, values in columns)
    return replace(cases, cells=cases.cells.with_columns(cells))


def as_in_table(cases: Cases, schema: Schema) -> pl.DataFrame:
    """Give rows that a table could hold, with all its columns, and as like the cases as can be."""
    cells = (as_declared(cases) if schema.is_plain else cases).cells
    stored = {}
    for input in cases.plan.inputs:
        column = schema.column(input)
        stored[column.name] = _converted(cells[input.name], input, column.storage)
    blank = pl.repeat(None, len(cases), dtype=pl.String, eager=True)
    return pl.DataFrame({name: stored.get(name, blank) for name in schema.names or ()})


def _declared(values: Iterable[Value], input: Input) -> pl.Series:
    dtype = DTYPES.get(input.type.kind, pl.String)
    return pl.Series(input.name, [_spelled(value, input) for value in values], dtype)


def _spelled(value: Value, input: Input) -> Value:
    if not isinstance(value, str):
        return value
    return None if input.reading.is_blank(value) else input.reading.listed(value) or value


def _converted(cells: pl.Series, input: Input, storage: Storage | None) -> pl.Series:
    """Give an input's cells in a column's type, with a blank for any that it cannot hold."""
    type, reading = input.type, input.reading
    if storage in NATIVE["text"]:
        return cells.cast(pl.String)
    if storage not in NATIVE[type.kind]:  # the query reads a column of any type
        return cells
    if (type.kind, storage) == ("boolean", "integer"):
        return cells.cast(pl.Int64)
    if not type.values:
        return cells.cast(_STORED.get(storage, cells.dtype), strict=False)
    numbers = pl.Series([*type.values, "0", "1"]).cast(pl.Float64, strict=False)
    codes = numbers.cast(pl.Int64, strict=False).drop_nulls().to_list()
    held = [False, True] if storage == "boolean" else codes
    by_value = {reading.listed(str(each)): each for each in held} | {None: None}
    found = [by_value.get(text and reading.listed(text)) for text in cells]
    return pl.Series(found, dtype=pl.Boolean if storage == "boolean" else pl.Int64)
