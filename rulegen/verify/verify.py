"""Runs the exported Python and SQL beside the evaluator."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.text import name_key
from rulegen.plan.lower import scoring_plan
from rulegen.support.errors import RulegenError
from rulegen.support.files import read_text
from rulegen.support.formatting import counted
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.context import ReadContext, numbered
from rulegen.tables.database.connection import Database, EngineError, connect
from rulegen.tables.database.export import query_for
from rulegen.tables.database.remote import Remote, remote
from rulegen.tables.database.source import batches, name_of
from rulegen.tables.load import read
from rulegen.tables.options import is_file, is_named
from rulegen.tables.polars_guards import require_working_threads
from rulegen.tables.read.layout import no_rows
from rulegen.tables.table import Table
from rulegen.targets.export import export_sql
from rulegen.targets.options import SqlOptions
from rulegen.targets.sql.engines import DUCKDB, SQLITE
from rulegen.targets.sql.schema import Schema
from rulegen.targets.sql.spelling import Spelling
from rulegen.verify.assumptions import as_declared, as_in_table
from rulegen.verify.cases import Cases, cases_in, generated_cases
from rulegen.verify.comparison import Answer, Comparison
from rulegen.verify.misreading import InputCounts
from rulegen.verify.options import VerifyOptions
from rulegen.verify.python_export import PythonExport, ScriptRefusalError
from rulegen.verify.sql_export import SqlExport, as_compiled, command_for, returned
from rulegen.verify.sql_text import SqlText
from rulegen.verify.verification import Refusal, Verification

_AS_SCRIPT = "as a script"
_FEW_REASONS = 3


def verify(book: RuleBook, options: VerifyOptions) -> Verification:
    """Compare every added column, on the data and on cases at each rule's boundaries."""
    require_working_threads()
    options = replace(options, derived=options.derived or not book.decisions)
    text = None if options.sql is None else read_text(options.sql)
    with ExitStack() as stack:
        databases = [stack.enter_context(connect(url)) for url in _urls(options, text)]
        file = None if text is None else SqlText(text, databases[0].dialect, str(options.sql))
        options = options if file is None else as_compiled(file, book, options)
        result = _Verifier(book, options, databases, file).run()
        has_sum = any(decision.policy == "sum" for decision in book.decisions)
        if has_sum and result.ok and not (file or options.reasons):
            _try_reasons(book, options, databases, result)
        return result


def _try_reasons(
    book: RuleBook, options: VerifyOptions, databases: Sequence[Database], result: Verification
) -> None:
    """Add what the exports get wrong on the generated cases, if they give reasons as well."""
    options = VerifyOptions(
        db=options.db, prefix=options.prefix, reasons=_FEW_REASONS, plain=options.plain
    )
    asked = mention("reasons", _FEW_REASONS)
    try:
        found = _Verifier(book, options, databases, None).run()
    except RulegenError as error:  # past an engine's limits, which `compile` would say too
        note("reasons not tried", f"{asked} was not tried: {error.problems[0].message}")
        return
    result.disagreements.extend(found.disagreements)
    result.failures.update({name: f"with {asked}: {why}" for name, why in found.failures.items()})


class _Verifier:
    def __init__(
        self,
        book: RuleBook,
        options: VerifyOptions,
        databases: Sequence[Database],
        file: SqlText | None,
    ) -> None:
        self._book, self._options, self._file = book, options, file
        self._plan = plan = scoring_plan(book, options.derived, reasons=options.reasons)
        self._data = data = options.data
        if options.db and data is None and file:
            self._data = f"SELECT * FROM {file.table}"
        # DATA as the user's engine has it, if it is a table or a query there.
        self._remote: Remote | None = None
        if options.db and is_named(self._data) and data != "-" and not is_file(self._data):
            self._remote = remote(databases[0], str(self._data), book, options.where)
        self._is_query = isinstance(data, str) and name_of(data) != data
        self._python = PythonExport(book, options.compiling, plan.outputs)
        self._queries = [query for database in databases for query in self._exports(database)]
        self._result = Verification([self._python.name, *(query.name for query in self._queries)])
        self._comparison, self._counts = Comparison(plan, self._result), InputCounts(plan)

    def run(self) -> Verification:
        result, options = self._result, self._options
        if self._remote:
            self._run_in_place(self._remote)
        elif self._data is not None:
            self._run_on_table(read(self._data, replace(options, db=None), self._book))
        if result.rows:
            picked = set(map(name_key, names_mentioned(options.where or "")))
            inputs = {input.name for input in self._plan.inputs if name_key(input.name) in picked}
            result.misread = self._counts.misread(may_be_blank=inputs)
        self._run_on_generated()
        if self._remote and not self._is_query:
            result.shipped = {query.name: query.origin for query in self._queries}
        result.advice = self._advice() if options.db else None
        return result

    def _exports(self, database: Database) -> Iterator[SqlExport]:
        """Yield the user's file, or else each query that `compile` may write for the table."""
        book, options, table = self._book, self._options, self._remote
        inputs = [input.name for input in self._plan.inputs]
        if table:
            names = map(Spelling(table.dialect).exact_name, table.outline.require_all(inputs))
            columns = dict(zip(inputs, names, strict=True))
        else:
            columns = {i: own for i in inputs if self._file and (own := self._file.spelling_of(i))}

        added = [
            Spelling(database.dialect).allowed_name(options.prefix + o.name)
            for o in self._plan.outputs
        ]
        export = partial(
            SqlExport, database=database, is_own=not options.db, added=added, columns=columns
        )
        compiling = self._compile_options(database)
        if self._file:
            schema = self._compiled_for(database, self._file)[1]
            yield export(database.title, str(options.sql), self._file, schema=schema)
            return
        # Built in any case, since it refuses a table that has a column which the query adds.
        query = table and query_for(database, table, book, compiling)
        is_for_table = query and not self._is_query
        if not (is_for_table and options.plain):
            text = SqlText(export_sql(book, compiling), database.dialect)
            yield export(database.title, command_for(book, compiling), text)
        if query and is_for_table:
            command = command_for(book, replace(compiling, dialect=None, db="URL"))
            text = SqlText(export_sql(book, compiling, query), database.dialect)
            name = f"{database.title} (compiled for the table)"
            yield export(name, command, text, schema=query.schema)

    def _compile_options(self, database: Database) -> SqlOptions:
        options = replace(self._options.compiling, dialect=database.dialect.name)
        is_table = self._remote and not (self._is_query or self._file)
        return replace(options, table=str(self._data)) if is_table else options

    def _compiled_for(self, database: Database, file: SqlText) -> tuple[SqlText, Schema | None]:
        """Give what `compile` now writes in a file's form, and the schema if it is for a table."""
        options, query = (
            replace(self._compile_options(database), view="view" if file.is_view else None),
            None,
        )
        if file.is_for_table:
            if self._remote is None:
                help = f"give {mention('db', 'URL')}, and that table or no DATA"
                raise RulegenError(f"`{self._options.sql}` was compiled for one table", help)
            query = query_for(database, self._remote, self._book, options)
        text = SqlText(export_sql(self._book, options, query), database.dialect)
        return text, query.schema if query else None

    def _run_on_table(self, table: Table) -> None:
        scripted = self._script_answers(table)
        for cases in cases_in(table, self._plan, self._data):
            self._count(cases)
            self._run_on(cases, scripted and scripted[cases.first : cases.first + len(cases)])

    def _script_answers(self, table: Table) -> list[Answer] | None:
        """Run the script on DATA itself, if that is a CSV file."""
        if table.context.separator is None or not is_file(self._data):
            return None
        name, whole = self._python.name, table.parent or table
        with self._comparison.running(name, f"{_AS_SCRIPT}: "):
            try:
                answers = self._python.script_answers(Path(self._data).read_bytes())
            except ScriptRefusalError as error:
                self._result.refusals.append(Refusal(name, table.source, error.problems[0].message))
                return None
            if len(answers) != len(whole):
                raise EngineError(f"it gave {len(answers):,} rows for {len(whole):,}")
            return answers if table.rows is None else [answers[row] for row in table.rows]
        return None

    def _run_on_generated(self) -> None:
        cases = generated_cases(self._book, self._plan, self._literals_of_file())
        self._result.generated, scripted = len(cases), None
        with self._comparison.running(self._python.name, f"{_AS_SCRIPT}: "):
            scripted = self._python.script_answers(cases.cells.write_csv().encode())
        self._run_on(cases, scripted)

    def _literals_of_file(self) -> list[str | float] | None:
        """If the user's file is not what `compile` writes, give the literals that it has gained."""
        database = self._queries[0].database
        if self._file is None or database.title in self._result.failures:
            return None
        compiled, _ = self._compiled_for(database, self._file)
        if not (place := self._file.first_difference(compiled)):
            return None
        message = f"from {place} on, the query is not what `compile` writes for these rules"
        note("query changed", f"{message}, so it is also tried on cases made from its own values")
        return self._file.literals_not_in(compiled)

    def _run_on(self, cases: Cases, scripted: Sequence[Answer] | None) -> None:
        comparison, name = self._comparison, self._python.name
        differing = comparison.run(self._python, cases)
        if scripted:
            comparison.compare(name, cases, scripted, f", {_AS_SCRIPT}", known=differing)
        for query in self._queries:
            if query.schema and self._remote:
                self._run_as_in_table(query, query.schema, cases, self._remote)
            else:
                comparison.run(query, as_declared(cases) if self._options.plain else cases)

    def _run_as_in_table(
        self, query: SqlExport, schema: Schema, cases: Cases, table: Remote
    ) -> None:
        """Run a query that was written for a table on cases that have that table's types."""
        with self._comparison.running(query.name):
            results = query.results_for(as_in_table(cases, schema))
            rows, _ = self._compare_returned(query, results, table, cases.place)
            if rows != len(cases):
                raise EngineError("it does not return each of its table's rows once")

    def _compare_returned(
        self,
        query: SqlExport,
        results: Iterator[pl.DataFrame],
        table: Remote,
        place: Callable[[int], str] | None = None,
    ) -> tuple[int, int]:
        """Hold each answer to the inputs that come back with it. Give their count and checksum."""
        rows = total = 0
        for batch in numbered(results):
            returned(batch.frame, table.outline.require_all(i.name for i in self._plan.inputs))
            answers = query.added_to(batch.frame)
            for cases in cases_in(Table.of(batch, self._context(table)), self._plan):
                placed = replace(cases, place=place or cases.place)
                self._comparison.compare(query.name, placed, answers[cases.first :][: len(cases)])
                rows, total = rows + len(cases), total + _checksum(cases)
        return rows, total

    def _context(self, table: Remote) -> ReadContext:
        options = replace(self._options, db=self._queries[0].database.place)
        return replace(table.outline.context, options=options)

    def _run_in_place(self, table: Remote) -> None:
        """Have the engine score its own table, so that the columns have their real names and types.

        Each answer is held to the inputs that come back with it, so their order is of no account.
        A checksum of those inputs shows that they are the table's.
        """
        database, checksum = self._queries[0].database, 0
        context = self._context(table)
        kept = table.outline.require_all(input.name for input in self._plan.inputs)
        columns = ", ".join(map(Spelling(table.dialect).exact_name, kept)) or "1 AS one"
        for batch in numbered(batches(database, f"SELECT {columns} FROM {table.sql} AS t")):
            for cases in cases_in(Table.of(batch, context), self._plan):
                self._count(cases)
                self._comparison.run(self._python, cases)
                checksum += _checksum(cases)
        if not self._result.rows:
            raise no_rows(context)
        for query in self._queries:
            with self._comparison.running(query.name):
                results = query.results(self._source_for(query, table))
                rows, total = self._compare_returned(query, results, table)
                # A query as DATA may give other rows each time, as one that takes a sample does.
                if not self._is_query and (rows, total) != (self._result.rows, checksum):
                    theirs = f"the {counted(self._result.rows, 'row')} of the table"
                    raise EngineError(f"the {rows:,} that it returns are not {theirs}")

    def _source_for(self, query: SqlExport, table: Remote) -> str | None:
        """Give the rows that stand in for a query's table, unless it is to run just as it is."""
        if self._is_query:
            return table.sql
        if (where := self._options.where) is None:
            return None
        return remote(query.database, f"SELECT * FROM {query.sql.table}", self._book, where).sql

    def _count(self, cases: Cases) -> None:
        self._result.rows += len(cases)
        self._counts.add(cases)

    def _advice(self) -> str | None:
        """Say what a run on the user's engine leaves unproven, or how to get past its failure."""
        if not self._remote or self._is_query:
            ran = (
                f"`{self._queries[0].origin}` was not run on a table of yours, and may fail on one"
            )
            return f"{ran}: give a table's name as DATA to find out"
        if [self._result.vouches_for(query.name) for query in self._queries] == [False, True]:
            return f"ship the second query, and verify that alone with {mention('sql', 'FILE')}"
        return None


def _urls(options: VerifyOptions, text: str | None) -> list[str]:
    """Name the databases to run on: the user's, or those in memory that suit the SQL."""
    if options.db:
        return [options.db]
    if text is not None:
        for dialect in (SQLITE, DUCKDB):
            if f"compiled by rulegen, for {dialect.title}." in text:
                return [f"{dialect.name}://"]
        message = f"`{options.sql}` does not say that it is for SQLite or DuckDB"
        raise RulegenError(message, f"name the engine to run it on, with {mention('db', 'URL')}")
    if find_spec("duckdb"):
        return ["sqlite://", "duckdb://"]
    note("engine absent", "DuckDB is not installed, so the SQL runs on SQLite alone")
    return ["sqlite://"]


def _checksum(cases: Cases) -> int:
    return sum(hash(repr(values)) for values in cases.values)
