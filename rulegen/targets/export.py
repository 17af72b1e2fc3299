"""Writes a rule book as a Python module or a SQL query."""

from pathlib import Path

from rulegen.model.book import RuleBook
from rulegen.plan.lower import scoring_plan
from rulegen.support.errors import RulegenError
from rulegen.support.files import emit, guard_output
from rulegen.targets.options import ExportOptions, SqlOptions
from rulegen.targets.python.module import to_python
from rulegen.targets.sql.engines import dialect_named
from rulegen.targets.sql.file import to_sql
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.schema import Schema


def export_python(book: RuleBook, options: ExportOptions) -> str:
    guard_export(book, options)
    plan = scoring_plan(book, options.derived, reasons=options.reasons)
    module = to_python(plan, Path(book.source).name, options.prefix)
    return emit(module, options.output)


def export_sql(book: RuleBook, options: SqlOptions, query: Query | None = None) -> str:
    """Write the SQL file, around a `query` that was built for a known table if there is one."""
    guard_export(book, options)
    if query is None:
        dialect = dialect_named("duckdb" if options.dialect is None else options.dialect)
        plan = scoring_plan(book, options.derived, dialect.max_depth, options.reasons)
        is_plain = options.plain or dialect.is_always_plain
        schema = Schema.for_rules(book, is_plain)
        query = Query(
            plan,
            dialect,
            schema,
            quoting="bare" if is_plain else "always",
            is_view=options.is_view,
            prefix=options.prefix,
            table=options.table,
        )
    sql = to_sql(query, Path(book.source).name, options.table, options.view, options.dbt)
    return emit(sql, options.output)


def guard_export(book: RuleBook, options: ExportOptions, *inputs: str) -> None:
    """Refuse an output that is an input, a rule file, or some file other than an export."""
    if Path(output := options.output or "").suffix.lower() == ".rules":
        raise RulegenError(f"`{output}` is named like a rule file", "end it in .py or .sql")
    guard_output(options.output, book.source, *inputs, force=options.force, is_own=_is_export)


def _is_export(file: Path) -> bool:
    """Tell whether a file starts as the templates of a module and of a query do."""
    with file.open("rb") as code:
        return code.read(64).lstrip(b'"- ').startswith(b"Decisions compiled by rulegen")
