"""Runs the exported Python and SQL beside the evaluator."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.text import name_key
from rulegen.plan.lower import scoring_plan
from rulegen.support.errors import RulegenError
from rulegen.support.files import read_text
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.database.connection import Database, EngineError, connect
from rulegen.tables.database.remote import Remote, outline, remote
from rulegen.tables.load import read
from rulegen.tables.options import is_file, is_named
from rulegen.tables.polars_guards import require_working_threads
from rulegen.tables.table import Table
from rulegen.targets.sql.engines import DUCKDB, SQLITE
from rulegen.verify.assumptions import as_declared
from rulegen.verify.cases import Cases, cases_in, generated_cases
from rulegen.verify.comparison import Answer, Comparison
from rulegen.verify.in_place import InPlaceRun
from rulegen.verify.misreading import InputCounts
from rulegen.verify.options import VerifyOptions
from rulegen.verify.python_export import PythonExport, ScriptRefusalError
from rulegen.verify.queries import QueryChoice, as_compiled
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
    """Gives each export the data and the generated cases, and gathers what they get wrong."""

    def __init__(
        self,
        book: RuleBook,
        options: VerifyOptions,
        databases: Sequence[Database],
        file: SqlText | None,
    ) -> None:
        self._book, self._options = book, options
        self._plan = plan = scoring_plan(book, options.derived, reasons=options.reasons)
        table = _remote_data(databases[0], book, options, file)
        self._choices = [QueryChoice(book, plan, options, each, table, file) for each in databases]
        self._queries = [query for choice in self._choices for query in choice.exports()]
        self._python = PythonExport(book, options.compiling, plan.outputs)
        self._result = Verification([self._python.name, *(query.name for query in self._queries)])
        self._comparison, self._counts = Comparison(plan, self._result), InputCounts(plan)
        self._in_place = (
            InPlaceRun(book, plan, options, databases[0], table, self._comparison)
            if table
            else None
        )

    def run(self) -> Verification:
        result, options = self._result, self._options
        if self._in_place:
            self._run_in_place(self._in_place)
        elif options.data is not None:
            self._run_on_table(read(options.data, replace(options, db=None), self._book))
        if result.rows:
            picked = set(map(name_key, names_mentioned(options.where or "")))
            inputs = {input.name for input in self._plan.inputs if name_key(input.name) in picked}
            result.misread = self._counts.misread(may_be_blank=inputs)
        self._run_on_generated()
        if self._in_place and not options.is_query:
            result.shipped = {query.name: query.origin for query in self._queries}
        result.advice = self._advice() if options.db else None
        return result

    def _run_in_place(self, in_place: InPlaceRun) -> None:
        for cases in in_place.cases():
            self._count(cases)
            self._comparison.run(self._python, cases)
        for query in self._queries:
            in_place.run(query)

    def _run_on_table(self, table: Table) -> None:
        scripted = self._script_answers(table)
        for cases in cases_in(table, self._plan, self._options.data):
            self._count(cases)
            self._run_on(cases, scripted and scripted[cases.first : cases.first + len(cases)])

    def _script_answers(self, table: Table) -> list[Answer] | None:
        """Run the script on DATA itself, if that is a CSV file."""
        if table.context.separator is None or not is_file(self._options.data):
            return None
        name, whole = self._python.name, table.parent or table
        with self._comparison.running(name, f"{_AS_SCRIPT}: "):
            try:
                answers = self._python.script_answers(Path(self._options.data).read_bytes())
            except ScriptRefusalError as error:
                self._result.refusals.append(Refusal(name, table.source, error.problems[0].message))
                return None
            if len(answers) != len(whole):
                raise EngineError(f"it gave {len(answers):,} rows for {len(whole):,}")
            return answers if table.rows is None else [answers[row] for row in table.rows]
        return None

    def _run_on_generated(self) -> None:
        has_failed = self._queries[0].name in self._result.failures
        literals = None if has_failed else self._choices[0].gained_literals()
        cases = generated_cases(self._book, self._plan, literals)
        self._result.generated, scripted = len(cases), None
        with self._comparison.running(self._python.name, f"{_AS_SCRIPT}: "):
            scripted = self._python.script_answers(cases.cells.write_csv().encode())
        self._run_on(cases, scripted)

    def _run_on(self, cases: Cases, scripted: Sequence[Answer] | None) -> None:
        comparison, name = self._comparison, self._python.name
        differing = comparison.run(self._python, cases)
        if scripted:
            comparison.compare(
                name, cases, scripted, f", {_AS_SCRIPT}", known=differing, is_csv=True
            )
        for query in self._queries:
            if query.schema and self._in_place:
                self._in_place.run_on(query, query.schema, cases)
            else:
                comparison.run(query, as_declared(cases) if self._options.plain else cases)

    def _count(self, cases: Cases) -> None:
        self._result.rows += len(cases)
        self._counts.add(cases)

    def _advice(self) -> str | None:
        """Say what a run on the user's engine leaves unproven, or how to get past its failure."""
        if not self._in_place or self._options.is_query:
            origin = self._queries[0].origin
            unproven = f"`{origin}` was not run on a table of yours, and may fail on one"
            return f"{unproven}: give a table's name as DATA to find out"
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


def _remote_data(
    database: Database, book: RuleBook, options: VerifyOptions, file: SqlText | None
) -> Remote | None:
    """Find DATA in the user's database, if it is there. Without DATA, take the file's table."""
    data = options.data
    if options.db and data is None and file:
        table = remote(database, f"SELECT * FROM {file.table}", book, options.where)
        return replace(table, outline=outline(table.outline.names, file.table))
    if options.db and is_named(data) and data != "-" and not is_file(data):
        return remote(database, str(data), book, options.where)
    return None
