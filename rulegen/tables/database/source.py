"""Reads a database table or query as batches of rows."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import accumulate
from typing import Any

import polars as pl

from rulegen.support.errors import RulegenError
from rulegen.tables.database.connection import BATCH_ROWS, Database, EngineError, connect
from rulegen.tables.database.types import storage_of
from rulegen.tables.options import is_query
from rulegen.targets.sql.engines import MYSQL, find_dialect
from rulegen.targets.sql.schema import Storage, storage_named
from rulegen.targets.sql.syntax.keywords import is_identifier
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.syntax.tokens import tokenize

_NOT_IN_POLARS = re.compile(r"\b(INTERVAL|UNION|VARIANT|BIT|BIGNUM|GEOMETRY|UHUGEINT)\b")
_PLAIN = {bool, int, float, str, bytes, date, time, Decimal}


def read_batches(url: str, table_or_query: str) -> Iterator[pl.DataFrame]:
    """Read a table or query as one or more frames. With no rows, the only frame is empty."""
    with connect(url) as database:
        source = as_table(database, table_or_query)
        sql = table_or_query if is_query(table_or_query) else f"SELECT * FROM {source}"
        yield from batches(database, sql)


def name_of(table_or_query: str) -> str:
    """Return what messages and the `measured` line call a table or query."""
    return "query" if is_query(table_or_query) else table_or_query


def as_table(database: Database, table_or_query: str) -> str:
    """Return the SQL that stands for a table or query after `FROM`."""
    if is_query(table_or_query):
        return f"(\n{table_or_query.rstrip().removesuffix(';')}\n)"
    return Spelling(database.nearest_dialect).table(found_name(database, table_or_query))


def found_name(database: Database, table: str) -> str:
    """Give a table's name as typed or, if only that is there, as the engine reads it unquoted."""
    spell, fold = Spelling(database.nearest_dialect), database.nearest_dialect.folds_names
    if fold is None or not all(map(is_identifier, table.split("."))):
        return table
    exact, folded = spell.table(table), spell.table(fold(table))
    is_folded = exact != folded and not exists(database, exact) and exists(database, folded)
    return fold(table) if is_folded else table


def columns_of(database: Database, source: str) -> dict[str, Storage | None]:
    """Give the name and the kind of each column of a table or a bracketed query."""
    sql = f"SELECT * FROM {source} t WHERE 1 = 0"
    if database.engine == "duckdb":  # before version 1.4, its descriptions have no exact types
        with database.reporting(sql):
            relation = database.connection.sql(sql)
            named = (storage_named(str(type)) for type in relation.types)
            return dict(zip(_names(relation.description), named, strict=True))
    with database.query(sql) as result:
        storages = (storage_of(column, database.engine) for column in result.description)
        return dict(zip(_names(result.description), storages, strict=True))


def exists(database: Database, source: str) -> bool:
    try:
        return bool(columns_of(database, source))
    except EngineError:
        return False


def batches(database: Database, sql: str) -> Iterator[pl.DataFrame]:
    if database.engine == "duckdb":
        yield from _arrow_batches(database, sql)
        return
    singles: list[bool] = []
    if find_dialect(database.engine) is MYSQL:
        sql, singles = _with_exact_floats(database, sql)
    with database.query(sql) as result:
        names, rows = _names(result.description), result.fetch(BATCH_ROWS)
        # Drivers read a 32-bit float from digits too few to be its value.
        singles = singles or [
            storage_of(c, database.engine) == "single" for c in result.description
        ]
        if not rows:
            yield pl.DataFrame(schema=names)
        while rows:
            columns = zip(names, zip(*rows, strict=True), singles, strict=True)
            yield pl.DataFrame({name: _series(cells, single) for name, cells, single in columns})
            rows = result.fetch(BATCH_ROWS)


def _names(description: Sequence[Sequence[Any]]) -> list[str]:
    names = [column[0] for column in description]
    if twice := next((name for at, name in enumerate(names) if name in names[:at]), None):
        raise RulegenError(f"the query has two columns named `{twice}`", "rename one with `AS`")
    return names


def _arrow_batches(database: Database, sql: str) -> Iterator[pl.DataFrame]:
    with database.reporting():
        relation = database.connection.sql(sql)
        names = map(Spelling(database.nearest_dialect).exact_name, _names(relation.description))
        types = zip(names, map(str, relation.types), strict=True)
        columns = (f"{n}::VARCHAR AS {n}" if _NOT_IN_POLARS.search(t) else n for n, t in types)
        relation = relation.project(", ".join(columns))
        try:
            frame = pl.scan_arrow_c_stream(relation)
            stream = iter(frame.collect_batches())
            yield next(stream, pl.DataFrame(schema=frame.collect_schema()))
            yield from stream
        except pl.exceptions.PolarsError as error:
            cause = str(error).partition("\n")[0]
            raise EngineError(f"the database says: {cause}", place=database.place) from None


def _with_exact_floats(database: Database, sql: str) -> tuple[str, list[bool]]:
    """Cast each FLOAT in a query to DOUBLE, as MySQL sends only six digits, and mark them."""
    source, name = as_table(database, sql), Spelling(database.nearest_dialect).exact_name
    is_single = {name(n): kind == "single" for n, kind in columns_of(database, source).items()}
    if not any(is_single.values()):
        return sql, []
    columns = (f"CAST({n} AS DOUBLE) AS {n}" if single else n for n, single in is_single.items())
    # Without a LIMIT, MariaDB drops the order of a query within another.
    if not _has_limit(sql):
        source = f"{source.removesuffix(')')}{MYSQL.fence})"
    return f"SELECT {', '.join(columns)} FROM {source} AS t", list(is_single.values())


def _has_limit(sql: str) -> bool:
    """Tell whether a MySQL query limits its own rows, outside any brackets."""
    keys = [token.key for token in tokenize(sql, MYSQL)]
    depths = accumulate((key == "(") - (key == ")") for key in keys)
    outermost = {key for key, depth in zip(keys, depths, strict=True) if not depth}
    return not outermost.isdisjoint(("limit", "fetch"))


def _series(cells: Sequence[Any], is_single: bool) -> pl.Series:
    """Build a series of the cells' own type if they share one, and otherwise of text."""
    types = set(map(type, cells)) - {type(None)}
    if is_single:
        return pl.Series(cells, dtype=pl.Float32)
    if types == {datetime}:
        # The time as the session sees it, which is what the engine takes the date from.
        return pl.Series([cell and cell.replace(tzinfo=None) for cell in cells])
    if types == {Decimal}:
        return _decimals(cells)
    if types == {int, float} and all(cell is None or cell == float(cell) for cell in cells):
        return pl.Series(cells, dtype=pl.Float64, strict=False)
    if len(types) <= 1 and types <= _PLAIN:
        return pl.Series(cells)
    return pl.Series(list(map(_text, cells)), dtype=pl.String)


def _decimals(cells: Sequence[Decimal | None]) -> pl.Series:
    """Build a decimal series, or a text one if a cell is NaN or has more than 38 digits."""
    text = pl.Series([None if cell is None else f"{cell:f}" for cell in cells], dtype=pl.String)
    scale = text.str.extract(r"\.(\d+)").str.len_bytes().fill_null(0).max()
    assert isinstance(scale, int)
    numbers = text.cast(pl.Decimal(38, min(scale, 38)), strict=False)
    return numbers if scale <= 38 and numbers.null_count() == text.null_count() else text


def _text(cell: object) -> str | None:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return None if cell is None else str(cell)
