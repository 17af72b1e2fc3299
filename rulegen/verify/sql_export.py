"""Runs one query on cases, or on its own table, and picks the added columns from its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.tables.database.connection import Database, EngineError
from rulegen.tables.database.source import batches
from rulegen.targets.sql.schema import Schema
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.verify import loading
from rulegen.verify.cases import NUMBERING
from rulegen.verify.comparison import Answer
from rulegen.verify.sql_text import SqlText

_INLINE_ROWS = 200
_LONGEST_NAME = 63  # in bytes, at which PostgreSQL cuts one


@dataclass(frozen=True)
class SqlExport:
    """Holds a query and its engine.

    `origin` is the command or file that it is from, and `added` names the columns that it should
    add. `columns` spells, in SQL, those columns of its table that are not named as their inputs.
    Cases are loaded as a table if the database `is_own`, in memory, or else go into the query.
    A query that was written for one table has that table's `schema`.
    """

    name: str
    origin: str
    sql: SqlText
    database: Database
    is_own: bool
    added: Sequence[str]
    columns: Mapping[str, str]
    schema: Schema | None = None

    def answers(self, cells: pl.DataFrame) -> list[Answer]:
        """Run the query on cases. Inline, they are halved to single out any that stop it."""
        if self.is_own:
            return self._run(cells)
        if cells.height <= _INLINE_ROWS:
            try:
                return self._run(cells)
            except EngineError as error:
                self._run(cells.clear(1).with_columns(pl.lit(0).alias(NUMBERING)))
                if cells.height == 1:
                    return [error.problems[0].message]
        parts = cells.iter_slices(min(_INLINE_ROWS, (cells.height + 1) // 2))
        return [answer for part in parts for answer in self.answers(part)]

    def results(self, source: str | None) -> Iterator[pl.DataFrame]:
        """Run the query as it is, or with `source` in place of its table."""
        try:
            yield from batches(
                self.database, self.sql.reading(source) if source else self.sql.query
            )
        except RulegenError as error:
            raise EngineError(error.problems[0].message) from None

    def results_for(self, cells: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Run the query on rows that have all its table's columns, a few at a time."""
        names = list(map(Spelling(self.database.dialect).exact_name, cells.columns))
        for part in cells.iter_slices(_INLINE_ROWS):
            yield from self.results(loading.inline(self.database, part, names))

    def added_to(self, result: pl.DataFrame) -> list[tuple[Any, ...]]:
        """Pick the added columns from the query's result, by their names."""
        return result[returned(result, self.added)].rows()

    def _run(self, cells: pl.DataFrame) -> list[Answer]:
        spell = Spelling(self.database.dialect)
        names = [self.columns.get(name) or spell.name(name) for name in cells.columns]
        source = (loading.loaded if self.is_own else loading.inline)(self.database, cells, names)
        result = pl.concat(self.results(source), how="vertical_relaxed")
        if name_key(result.columns[0]) != NUMBERING:
            raise EngineError("it must return its table's columns first, as `SELECT *` does")
        if result.height != cells.height or set(result.to_series()) != set(cells[NUMBERING]):
            raise EngineError("it does not return each of its table's rows once")
        added = returned(result, self.added)
        if others := [shown(name) for name in result.columns[cells.width :] if name not in added]:
            raise EngineError(f"it returns {listing(others)}, which the rules do not give")
        return list(self.added_to(result.sort(result.to_series())))


def returned(result: pl.DataFrame, names: Sequence[str]) -> list[str]:
    """Find how a query's result spells some columns, all of which it must have."""
    own = {name_key(name): name for name in result.columns}
    found = {}
    for name in names:
        cut = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
        found[name] = (
            name if name in result.schema else own.get(name_key(name), own.get(name_key(cut), ""))
        )
    if absent := [shown(name) for name in names if not found[name]]:
        raise EngineError(f"it does not return {listing(absent)}")
    return list(found.values())
