"""Has the user's engine score its own table, so that the columns have their real names and types.

Each answer is held to the inputs that come back with it, so their order is of no account.
A checksum of those inputs shows that they are the table's.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from rulegen.model.book import RuleBook
from rulegen.plan.steps import Plan
from rulegen.support.formatting import counted
from rulegen.tables.context import numbered
from rulegen.tables.database.connection import Database, EngineError
from rulegen.tables.database.remote import Remote, remote
from rulegen.tables.database.source import batches
from rulegen.tables.read.layout import no_rows
from rulegen.tables.table import Table
from rulegen.targets.sql.schema import Schema
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.verify.assumptions import as_in_table
from rulegen.verify.cases import Cases, cases_in
from rulegen.verify.comparison import Comparison
from rulegen.verify.options import VerifyOptions
from rulegen.verify.sql_export import SqlExport, returned


class InPlaceRun:
    """Runs queries on a table of a database, and records in a `comparison` what they get wrong."""

    def __init__(
        self,
        book: RuleBook,
        plan: Plan,
        options: VerifyOptions,
        database: Database,
        table: Remote,
        comparison: Comparison,
    ) -> None:
        self._book, self._plan, self._options = book, plan, options
        self._database, self._table, self._comparison = database, table, comparison
        self._context = replace(table.outline.context, options=replace(options, db=database.place))
        self._columns = table.outline.require_all(input.name for input in plan.inputs)
        self._rows = self._checksum = 0

    def cases(self) -> Iterator[Cases]:
        """Yield the table's rows, and keep their count and checksum for `run`."""
        table = self._table
        columns = ", ".join(map(Spelling(table.dialect).exact_name, self._columns)) or "1 AS one"
        for batch in numbered(batches(self._database, f"SELECT {columns} FROM {table.sql} AS t")):
            for cases in cases_in(Table.of(batch, self._context), self._plan):
                self._rows += len(cases)
                self._checksum += _checksum(cases)
                yield cases
        if not self._rows:
            raise no_rows(self._context)

    def run(self, query: SqlExport) -> None:
        """Run a query on the table, once its `cases` have been read."""
        with self._comparison.running(query.name):
            rows, checksum = self._compare(query, query.results(self._source_for(query)))
            # A query as DATA may give other rows each time, as one that takes a sample does.
            if not self._options.is_query and (rows, checksum) != (self._rows, self._checksum):
                theirs = f"the {counted(self._rows, 'row')} of the table"
                raise EngineError(f"the {rows:,} that it returns are not {theirs}")

    def run_on(self, query: SqlExport, schema: Schema, cases: Cases) -> None:
        """Run a query that was written for the table on other cases, in that table's types."""
        with self._comparison.running(query.name):
            results = query.results_for(as_in_table(cases, schema))
            rows, _ = self._compare(query, results, cases.place)
            if rows != len(cases):
                raise EngineError("it does not return each of its table's rows once")

    def _source_for(self, query: SqlExport) -> str | None:
        """Give the rows that stand in for a query's table, unless it is to run just as it is."""
        if self._options.is_query:
            return self._table.sql
        if (where := self._options.where) is None:
            return None
        return remote(self._database, f"SELECT * FROM {query.sql.table}", self._book, where).sql

    def _compare(
        self,
        query: SqlExport,
        results: Iterator[pl.DataFrame],
        place: Callable[[int], str] | None = None,
    ) -> tuple[int, int]:
        """Hold each answer to the inputs that come back with it. Give their count and checksum."""
        rows = checksum = 0
        for batch in numbered(results):
            returned(batch.frame, self._columns)
            answers = query.added_to(batch.frame)
            for cases in cases_in(Table.of(batch, self._context), self._plan):
                placed = replace(cases, place=place or cases.place)
                self._comparison.compare(query.name, placed, answers[cases.first :][: len(cases)])
                rows, checksum = rows + len(cases), checksum + _checksum(cases)
        return rows, checksum


def _checksum(cases: Cases) -> int:
    return sum(hash(repr(values)) for values in cases.values)
