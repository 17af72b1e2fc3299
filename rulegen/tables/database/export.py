"""Writes the SQL for a table that the database has shown us."""

from dataclasses import replace

from rulegen.model.book import RuleBook
from rulegen.model.text import name_key
from rulegen.plan.lower import scoring_plan
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.support.options import mention
from rulegen.tables.database.connection import Database, connect
from rulegen.tables.database.inspection import inspected
from rulegen.tables.database.remote import Remote, remote
from rulegen.tables.database.source import found_name
from rulegen.tables.options import ReadOptions, is_query
from rulegen.targets.export import export_sql, guard_export
from rulegen.targets.options import SqlOptions
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.engines import dialect_named
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.schema import Schema


def export_for_table(book: RuleBook, options: SqlOptions) -> str:
    """Write the SQL for a table of the database `options.db`."""
    if is_query(options.table):
        message = f"{mention('table')} takes a table's name, and not a query"
        raise RulegenError(message, "make the query a view, and name that")
    guard_export(book, options, ReadOptions(db=options.db).file_of(options.table))
    with connect(str(options.db)) as database:
        table = remote(database, options.table, book, where=None)
        return export_sql(book, options, query_for(database, table, book, options))


def query_for(database: Database, table: Remote, book: RuleBook, options: SqlOptions) -> Query:
    """Build the simplest query that is right for a table. It may not add a column that is there."""
    dialect = _dialect(database, options)
    plan = scoring_plan(book, options.derived, dialect.max_depth, options.reasons)
    added = {name_key(options.prefix + output.name) for output in plan.outputs}
    if clashes := [shown(name) for name in table.outline.names if name_key(name) in added]:
        message = f"the table already has {listing(clashes)}, which the query would add"
        help = f"rename the new columns with {mention('prefix', 'new_')}"
        raise RulegenError(message, help, table.outline.source)
    unseen = Schema.for_rules(book, options.plain or dialect.is_always_plain)
    schema = inspected(database, table, plan, unseen)
    schema = replace(schema, table=found_name(database, options.table))
    # Beside columns that were named without quotes, a plain query names its own so too.
    fold = dialect.folds_names or str
    is_bare = schema.is_plain and all(fold(name) == name for name in table.outline.names)
    return Query(
        plan,
        dialect,
        schema,
        quoting="bare" if is_bare else "needed",
        is_view=options.is_view,
        prefix=options.prefix,
        table=options.table,
    )


def _dialect(database: Database, options: SqlOptions) -> Dialect:
    """Give the database's dialect, or standard SQL with its way of reading names."""
    own = database.nearest_dialect
    asked = own if options.dialect is None else dialect_named(options.dialect)
    if asked.name == own.name:
        return own
    if asked.is_always_plain:
        return replace(asked, folds_names=own.folds_names, quotes=own.quotes)
    message = f"{mention('dialect', options.dialect)} does not go with {own.title}"
    raise RulegenError(message, f"leave it out, since {mention('db')} gives the dialect")
