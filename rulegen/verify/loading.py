"""Puts cells where a query can read them, each with the nearest type that the engine has."""

from collections.abc import Sequence
from decimal import Decimal
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from rulegen.model.types import BOOLEAN, DATE, NUMBER, TEXT
from rulegen.support.templating import render
from rulegen.tables.database.connection import Database
from rulegen.targets.sql.syntax.spelling import Spelling

_TABLE = '"cases"'
_STANDARD_TYPES = {"whole": "BIGINT", "single": "REAL", "time": "TIMESTAMP", "zoned": "TIMESTAMPTZ"}
# The types beyond a dialect's own four, for the engines that are known to have them.
_TYPES = {
    "duckdb": _STANDARD_TYPES,
    "postgres": _STANDARD_TYPES,
    "mysql": {"whole": "SIGNED", "single": "FLOAT", "time": "DATETIME(6)"},
    "sqlite": {"whole": "INTEGER"},
}


def loaded(database: Database, cells: pl.DataFrame, names: Sequence[str]) -> str:
    """Load cells as a table of rulegen's own database in memory, and give the table's name."""
    listed = ", ".join(names)
    database.commit(f"DROP TABLE IF EXISTS {_TABLE}")
    if database.engine == "sqlite":
        database.commit(f"CREATE TABLE {_TABLE} ({listed})")
        insert = f"INSERT INTO {_TABLE} VALUES ({', '.join('?' * len(names))})"
        with database.reporting():
            database.connection.executemany(insert, zip(*map(_simple, cells), strict=True))
        return _TABLE
    with TemporaryDirectory() as folder, database.reporting():
        path = Path(folder, "cases.parquet")
        cells.rename({name: f"c{at}" for at, name in enumerate(cells.columns)}).write_parquet(path)
        load = f"CREATE TABLE {_TABLE} AS FROM read_parquet(?) AS given({listed})"
        database.connection.execute(load, [str(path)])
    return _TABLE


def inline(database: Database, cells: pl.DataFrame, names: Sequence[str]) -> str:
    """Write cells as a bracketed query, which needs nothing to be written to the database."""
    spell = Spelling(database.dialect)
    rows = list(zip(*(_literals(column, spell) for column in cells), strict=True))
    rows[0] = tuple(f"{value} AS {name}" for value, name in zip(rows[0], names, strict=True))
    return render("sql/inline.j2", rows=rows).rstrip()


def _literals(cells: pl.Series, spell: Spelling) -> list[str]:
    dialect, dtype, values = spell.dialect, cells.dtype, _simple(cells)
    if stored := _TYPES.get(dialect.name, {}).get(_kind_of(dtype)):
        texts = ("NULL" if v is None else spell.text(str(v)) for v in values)
        return [f"CAST({text} AS {stored})" for text in texts]
    if dtype in (pl.Boolean, pl.Date):
        return [spell.value(v, BOOLEAN if dtype == pl.Boolean else DATE) for v in cells]
    if dtype.is_numeric():
        return [spell.value(None if v is None else float(v), NUMBER) for v in values]
    to_text = dialect.to_text if dialect.ignores_case else "{0}"
    return [to_text.format(spell.value(v, TEXT)) for v in values]


def _kind_of(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Datetime):
        return "zoned" if dtype.time_zone else "time"
    return "whole" if dtype.is_integer() else "single" if dtype == pl.Float32 else "other"


def _simple(cells: pl.Series) -> list[Any]:
    """Give cells as the numbers and text that every engine can hold, with None for the infinite."""
    if cells.dtype.is_float():
        # Where there are no 32-bit numbers, the digits that one prints as stand for it.
        numbers = cells if cells.dtype == pl.Float64 else cells.cast(pl.String).cast(pl.Float64)
        return [None if v is None or not isfinite(v) else v for v in numbers.to_list()]
    return cells.to_list() if cells.dtype == pl.String else list(map(_simple_value, cells))


def _simple_value(value: Any) -> Any:
    if isinstance(value, Decimal):
        value = int(value) if value == int(value) else float(value)
    is_held = isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 2**63)
    return value if is_held else str(value)
