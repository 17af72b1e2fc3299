"""Scores inside a database, or in Spark."""

from dataclasses import replace
from typing import Any

from rulegen.model.book import RuleBook
from rulegen.model.text import name_key
from rulegen.plan.lower import scoring_plan
from rulegen.scoring.options import ScoreOptions
from rulegen.scoring.selection import added_in_condition, ranking_column, rows_wanted
from rulegen.scoring.table import kept_columns
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.notes import note
from rulegen.support.options import given, mention
from rulegen.tables.database.connection import Database, connect
from rulegen.tables.database.invalid import count_invalid
from rulegen.tables.database.remote import Remote, meeting, outline, remote
from rulegen.tables.database.source import exists
from rulegen.targets.sql.engines import SPARK
from rulegen.targets.sql.schema import storage_named
from rulegen.targets.sql.syntax.spelling import Spelling

_POSITION = "rulegen_row_number"


def score_into(book: RuleBook, options: ScoreOptions) -> None:
    """Create the table `options.into`, of the scored rows. One that is there is never replaced."""
    into = str(options.into)
    if options.db is None:
        help = f"add {mention('db', 'URL')}, or use {mention('output')}"
        raise RulegenError(f"{mention('into')} names a table of a database", help)
    if other := _unsupported(options, "into", "db", "where", "top", "decision"):
        help = f"with {mention('into')} the rows never leave the database"
        raise RulegenError(f"{other} does not go with {mention('into')}", help)
    with connect(options.db, write=True) as database:
        target = Spelling(database.dialect).table(into)
        if exists(database, target):
            help = "name a new table, or drop that one first"
            raise RulegenError(f"the table `{into}` already exists", help, database.place)
        table, query = _selection(database, book, options)
        database.commit(database.dialect.create_table.format(target, query))
        (rows,) = database.rows(f"SELECT count(*) FROM {target}")[0]
        plan = scoring_plan(book, options.derived)
        count_invalid(database, table, plan.inputs).note()
    note(
        "table written",
        f"wrote {counted(rows, 'row')} to the table `{into}`",
        table=into,
        rows=rows,
    )


def score_spark(book: RuleBook, options: ScoreOptions) -> Any:
    """Run the exported query over a Spark frame, which gives a lazy one."""
    if _unsupported(options):
        raise RulegenError(
            "a Spark frame is scored only with `keep`, `prefix`, `derived` and `reasons`"
        )
    frame, marker = options.data, "\0"
    storages = {name: storage_named(type) for name, type in frame.dtypes}
    table = Remote(marker, outline(frame.columns, "Spark frame"), SPARK, storages)
    # Spark puts the frame in with `str.format`.
    query = _query(book, table, options).replace("{", "{{").replace("}", "}}")
    return frame.sparkSession.sql(query.replace(marker, "{cases}"), cases=frame)


def _unsupported(options: ScoreOptions, *supported: str) -> str | None:
    """Name the first option that was given and that an engine cannot follow."""
    known = ("keep", "prefix", "derived", "reasons", *supported)
    return next((mention(name) for name in given(options, ScoreOptions) if name not in known), None)


def _selection(database: Database, book: RuleBook, options: ScoreOptions) -> tuple[Remote, str]:
    """Give the rows to score, and the query for those of them that `where` and `top` choose."""
    plan = scoring_plan(book, options.derived, reasons=options.reasons)
    table = remote(database, options.data, book, None)
    added = added_in_condition(book, plan, table.outline, options)
    if not added:
        table = meeting(database, table, book, options.where)
        if options.limit is None:
            return table, _query(book, table, options)
    scored, spell = _numbered_and_scored(book, table, options), Spelling(table.dialect)
    if added:
        scored = meeting(database, scored, RuleBook((*book.statements, *added)), options.where)
    new = (options.prefix + output.name for output in plan.outputs)
    kept = [*kept_columns(table.outline, plan, options), *new]
    columns = ", ".join(f"t.{spell.exact_name(name)}" for name in kept)
    if options.limit is None:
        return table, f"SELECT {columns} FROM {scored.sql} AS t"
    score = spell.exact_name(options.prefix + ranking_column(book, plan, options.decision).name)
    return table, _best_first(database, scored, columns, f"t.{score}", options.limit)


def _numbered_and_scored(book: RuleBook, table: Remote, options: ScoreOptions) -> Remote:
    """Add to a table each row's position, and the scored columns in place of any of their names."""
    plan = scoring_plan(book, options.derived, table.dialect.max_depth, options.reasons)
    query = table.query(plan, prefix=options.prefix)
    added = query.added()
    new = {name_key(item.name) for item in added}
    kept = [*(name for name in table.outline.names if name_key(name) not in new), _POSITION]
    # SQL keeps no order of its own, so ties go by the order in which the engine reads the rows.
    numbered = f"(SELECT t.*, {table.dialect.row_number} AS {_POSITION} FROM {table.sql} AS t)"
    columns = outline([*kept, *(item.name for item in added)], table.outline.source)
    return replace(table, sql=f"(\n{query.select(numbered, added, kept)}\n)", outline=columns)


def _best_first(database: Database, table: Remote, columns: str, score: str, limit: float) -> str:
    """Write the query for the rows with the highest score: so many, or such a share of them."""
    is_share = isinstance(limit, float)
    rows = database.rows(f"SELECT count(*) FROM {table.sql} AS t")[0][0] if is_share else 0
    order = f"CASE WHEN {score} IS NULL THEN 1 ELSE 0 END, {score} DESC, t.{_POSITION}"
    source = f"{table.sql} AS t ORDER BY {order}"
    return table.dialect.first_rows.format(columns, source, rows_wanted(limit, rows))


def _query(book: RuleBook, table: Remote, options: ScoreOptions) -> str:
    plan = scoring_plan(book, options.derived, table.dialect.max_depth, options.reasons)
    query = table.query(plan, prefix=options.prefix)
    kept = kept_columns(table.outline, query.plan, options)
    return query.select(table.sql, query.added(), None if options.keep is None else kept)
