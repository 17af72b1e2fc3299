"""Describes a table that stays in its engine: its columns, and the rows that a condition picks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from rulegen.model.book import RuleBook
from rulegen.plan.steps import Plan
from rulegen.tables.context import ReadContext
from rulegen.tables.database.connection import Database
from rulegen.tables.database.source import as_table, batches, columns_of, name_of
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import require_working_threads
from rulegen.tables.table import Table
from rulegen.tables.where import Where, undeclared_columns
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.schema import Schema, Storage, StoredColumn
from rulegen.targets.sql.syntax.spelling import Spelling

# A column that only `--where` names takes its type, and its values, from so many of its own.
_MOST_VALUES = 1_000_000
_SOME_VALUES = 1000
_SAMPLE_ROWS = 100


@dataclass(frozen=True)
class Remote:
    """Holds the `sql` that goes after `FROM`, and an `outline` with the columns but no rows.

    `storages` gives the kind of each column, where the engine tells.
    """

    sql: str
    outline: Table
    dialect: Dialect
    storages: Mapping[str, Storage | None] = field(default_factory=dict)

    def widened(self, sql: str, added: Sequence[str]) -> "Remote":
        """Give the table that `sql` makes of this one by adding some columns."""
        return replace(
            self, sql=sql, outline=outline([*self.outline.names, *added], self.outline.source)
        )

    def schema(self, plan: Plan, columns: Mapping[str, str] | None = None) -> Schema:
        """Find each input's column. One that is not in `columns` is matched by its name."""
        names = [input.name for input in plan.inputs if input.name not in (columns or {})]
        allowed = Spelling(self.dialect).allowed_name  # some engines bar a dot from a name
        sought = [name if self.outline.find(name) else allowed(name) for name in names]
        found = dict(zip(names, self.outline.require_all(sought), strict=True))
        found.update(columns or {})
        stored = {input: StoredColumn(own, self.storages.get(own)) for input, own in found.items()}
        return Schema(stored, self.outline.names)

    def query(
        self, plan: Plan, columns: Mapping[str, str] | None = None, prefix: str = ""
    ) -> Query:
        """Build a plan's query, which is right for whatever the cells hold."""
        return Query(plan, self.dialect, self.schema(plan, columns), prefix=prefix)


def outline(names: Sequence[str], source: str) -> Table:
    require_working_threads()
    return Table(
        {name: pl.Series(name) for name in names}, range(0), ReadContext(source, ReadOptions())
    )


def remote(database: Database, table_or_query: str, book: RuleBook, where: str | None) -> Remote:
    sql = as_table(database, table_or_query)
    name, storages = name_of(table_or_query), columns_of(database, sql)
    table = Remote(sql, outline(list(storages), name), database.nearest_dialect, storages)
    return meeting(database, table, book, where)


def meeting(database: Database, table: Remote, book: RuleBook, where: str | None) -> Remote:
    """Narrow a table to the rows that meet a condition, if there is one."""
    if where is None:
        return table
    sample = sample_for(database, table, book, where)
    query = table.query(Where(where, sample, book).plan)
    chosen = query.select(table.sql, [], where=query.added()[0].fragment)
    return replace(table, sql=f"(\n{chosen}\n)")


def sample_for(database: Database, table: Remote, book: RuleBook, expression: str) -> Table:
    """Fetch values of each column that an expression mentions and the rules do not declare."""
    undeclared = undeclared_columns(book, table.outline, expression)
    values = {column: _values(database, table, column) for column in undeclared}
    rows = max(map(len, values.values()), default=0)
    cells = {name: values.get(name, pl.Series(name)) for name in table.outline.names}
    for name in values:
        cells[name] = cells[name].extend_constant(None, rows - len(cells[name]))
    return Table(cells, range(1, rows + 1), table.outline.context)


def distinct_values(database: Database, table: Remote, name: str, most: int) -> pl.Series:
    """Fetch up to `most` different values of a column."""
    return _first_values(database, table, name, most, is_distinct=True)


def _values(database: Database, table: Remote, name: str) -> pl.Series:
    """Fetch enough values to show a column's type; for text, all that a condition could name."""
    few = _first_values(database, table, name, _SAMPLE_ROWS, is_distinct=False)
    if few.dtype.is_numeric() or few.dtype.is_temporal() or few.dtype == pl.Boolean:
        return few
    some = distinct_values(database, table, name, _SOME_VALUES)
    shown = Table({name: some}, range(1, len(some) + 1), table.outline.context)
    if len(some) < _SOME_VALUES or shown.kind(name) != "listed":  # such as dates stored as text
        return some
    return distinct_values(database, table, name, _MOST_VALUES)


def _first_values(
    database: Database, table: Remote, name: str, most: int, is_distinct: bool
) -> pl.Series:
    column = f"t.{Spelling(table.dialect).exact_name(name)}"
    source = f"{table.sql} AS t WHERE {column} IS NOT NULL"
    if is_distinct:
        source = f"(SELECT DISTINCT {column} FROM {source}) AS t"
    sql = table.dialect.first_rows.format(column, source, most)
    return pl.concat(batches(database, sql), how="vertical_relaxed").to_series()
