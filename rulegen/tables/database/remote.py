"""Describes a table that stays in its engine: its columns, and the rows that a condition picks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from rulegen.model.book import RuleBook
from rulegen.model.text import name_key
from rulegen.plan.lower import scoring_plan
from rulegen.plan.steps import Plan
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.support.options import mention
from rulegen.tables.context import ReadContext
from rulegen.tables.database.connection import Database, connect
from rulegen.tables.database.source import as_table, batches, columns_of, name_of
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import require_working_threads
from rulegen.tables.table import Table
from rulegen.tables.where import Where, undeclared_columns
from rulegen.targets.export import export_sql, guard_export
from rulegen.targets.options import SqlOptions
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.engines import dialect_named
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.spelling import Spelling

# A column that only `--where` names takes its type, and its values, from so many of its own.
_MOST_VALUES = 1_000_000
_SOME_VALUES = 1000
_SAMPLE_ROWS = 100


@dataclass(frozen=True)
class Remote:
    """Holds the `sql` that goes after `FROM`, and an `outline` with the columns but no rows."""

    sql: str
    outline: Table
    dialect: Dialect

    def query(self, plan: Plan, columns: dict[str, str] | None = None) -> Query:
        """Build a plan's query. An input that is not in `columns` is matched by its name."""
        columns = columns or {}
        names = [input.name for input in plan.inputs if input.name not in columns]
        found = dict(zip(names, self.outline.require_all(names), strict=True))
        return Query(plan, self.dialect, found | columns, len(self.outline.names))

    def export_query(self, book: RuleBook, options: SqlOptions) -> Query:
        """Build the query that `compile` writes. It may not add a column that the table has."""
        plan = scoring_plan(book, options.derived, self.dialect.max_depth, options.reasons)
        added = {name_key(options.prefix + output.name) for output in plan.outputs}
        if clashes := [shown(name) for name in self.outline.names if name_key(name) in added]:
            message = f"the table already has {listing(clashes)}, which the query would add"
            help = f"rename the new columns with {mention('prefix', 'new_')}"
            raise RulegenError(message, help, self.outline.source)
        return self.query(plan)


def outline(names: Sequence[str], source: str) -> Table:
    require_working_threads()
    return Table(
        {name: pl.Series(name) for name in names}, range(0), ReadContext(source, ReadOptions())
    )


def remote(database: Database, table_or_query: str, book: RuleBook, where: str | None) -> Remote:
    sql = as_table(database, table_or_query)
    name = name_of(table_or_query)
    table = Remote(sql, outline(columns_of(database, sql), name), database.dialect)
    return meeting(database, table, book, where)


def meeting(database: Database, table: Remote, book: RuleBook, where: str | None) -> Remote:
    """Narrow a table to the rows that meet a condition, if there is one."""
    if where is None:
        return table
    sample = sample_for(database, table, book, where)
    query = table.query(Where(where, sample, book).plan)
    chosen = query.select(table.sql, [], where=query.added()[0].fragment)
    return replace(table, sql=f"(\n{chosen}\n)")


def export_for_table(book: RuleBook, options: SqlOptions) -> str:
    """Write the SQL for a table of the database `options.db`, with that table's column names."""
    guard_export(book, options, ReadOptions(db=options.db).file_of(options.table))
    with connect(str(options.db)) as database:
        if options.dialect is not None and dialect_named(options.dialect) is not database.dialect:
            message = f"{mention('dialect', options.dialect)} does not go with {database.title}"
            raise RulegenError(message, f"leave it out, since {mention('db')} gives the dialect")
        table = remote(database, options.table, book, where=None)
    return export_sql(book, options, table.export_query(book, options))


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
