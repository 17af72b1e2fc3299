"""Chooses the SQL to run on a database: the user's file, or what `compile` writes."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

from rulegen.model.book import RuleBook
from rulegen.model.outputs import output_name, reason_name
from rulegen.model.text import name_key
from rulegen.plan.steps import Plan
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import flag_of, given, mention
from rulegen.tables.database.connection import Database
from rulegen.tables.database.export import query_for
from rulegen.tables.database.remote import Remote
from rulegen.targets.export import export_sql
from rulegen.targets.options import SqlOptions
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.verify.options import VerifyOptions
from rulegen.verify.sql_export import SqlExport
from rulegen.verify.sql_text import SqlText


@dataclass(frozen=True)
class QueryChoice:
    """Gives one database's queries. `table` is DATA, if it is there, and `file` the user's SQL."""

    book: RuleBook
    plan: Plan
    options: VerifyOptions
    database: Database
    table: Remote | None
    file: SqlText | None

    def exports(self) -> Iterator[SqlExport]:
        """Yield the user's file, or else each query that `compile` may write for the table."""
        title, compiling = self.database.title, self._compiling
        if self.file:
            query = self._query_of(self.file)
            yield self._export(title, str(self.options.sql), self.file, query)
            return
        # Built in any case, since it refuses a table that has a column which the query adds.
        query = query_for(self.database, self.table, self.book, compiling) if self.table else None
        query = None if self.options.is_query else query
        if not (query and self.options.plain):
            yield self._export(title, self._command(compiling), self._compiled(compiling))
        if query:
            command = self._command(replace(compiling, dialect=None, db="URL"))
            text = self._compiled(compiling, query)
            yield self._export(f"{title} (compiled for the table)", command, text, query)

    def gained_literals(self) -> list[str | float] | None:
        """If the user's file is not what `compile` writes, give the literals that it has gained."""
        if self.file is None:
            return None
        compiled = self._compiled(self._compiling, self._query_of(self.file))
        if not (place := self.file.first_difference(compiled)):
            return None
        message = f"from {place} on, the query is not what `compile` writes for these rules"
        note("query changed", f"{message}, so it is also tried on cases made from its own values")
        return self.file.literals_not_in(compiled)

    @property
    def _compiling(self) -> SqlOptions:
        options = replace(self.options.compiling, dialect=self.database.dialect.name)
        if self.file:
            return replace(options, view="view" if self.file.is_view else None)
        is_table = self.table and not self.options.is_query
        return replace(options, table=str(self.options.data)) if is_table else options

    def _query_of(self, file: SqlText) -> Query | None:
        """Build anew the query of a file that was compiled for one table."""
        if not file.is_for_table:
            return None
        if self.table is None:
            help = f"give {mention('db', 'URL')}, and that table or no DATA"
            raise RulegenError(f"`{self.options.sql}` was compiled for one table", help)
        return query_for(self.database, self.table, self.book, self._compiling)

    def _compiled(self, options: SqlOptions, query: Query | None = None) -> SqlText:
        return SqlText(export_sql(self.book, options, query), self.database.dialect)

    def _export(
        self, name: str, origin: str, sql: SqlText, query: Query | None = None
    ) -> SqlExport:
        options, spell = self.options, Spelling(self.database.dialect)
        added = [spell.allowed_name(options.prefix + output.name) for output in self.plan.outputs]
        inputs = [input.name for input in self.plan.inputs]
        if self.table:
            names = map(spell.exact_name, self.table.outline.require_all(inputs))
            columns = dict(zip(inputs, names, strict=True))
        else:
            columns = {i: own for i in inputs if self.file and (own := self.file.spelling_of(i))}
        schema = query.schema if query else None
        return SqlExport(name, origin, sql, self.database, not options.db, added, columns, schema)

    def _command(self, options: SqlOptions) -> str:
        """Write the `compile` command that has these options."""
        words = ["rulegen", "compile", self.book.source, flag_of("to"), "sql"]
        for name in sorted(given(options, SqlOptions)):
            value = getattr(options, name)
            words += [flag_of(name)] if value is True else [flag_of(name), str(value)]
        return shlex.join(words)


def as_compiled(sql: SqlText, book: RuleBook, options: VerifyOptions) -> VerifyOptions:
    """Add to the options the `prefix`, `derived`, `reasons` and `plain` that a file shows."""
    aliases, prefix = sql.aliases(), options.prefix
    if book.decisions and not prefix:
        outcome = output_name(book.decisions[0].name, "outcome")
        ending = (name[: -len(outcome)] for name in aliases if name.endswith(outcome))
        prefix = min(ending, key=len, default="")
    keys = set(map(name_key, aliases))

    def has(name: object) -> bool:
        return name_key(f"{prefix}{name}") in keys

    sums = [decision.name for decision in book.decisions if decision.policy == "sum"]
    ranks = takewhile(lambda rank: any(has(reason_name(name, rank)) for name in sums), count(1))
    derived = options.derived or any(map(has, book.derived))
    reasons = options.reasons or max(ranks, default=0)
    return replace(options, prefix=prefix, derived=derived, reasons=reasons, plain=sql.is_plain)
