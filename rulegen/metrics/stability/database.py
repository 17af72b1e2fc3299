"""Counts an input's bands inside a database, which sends back only cuts and totals."""

from collections.abc import Sequence

import polars as pl

from rulegen.metrics.stability.bands import (
    FEWEST_ROWS,
    MOST_CATEGORIES,
    NEARLY,
    PARTS,
    BandWeights,
    InputBand,
    Quantiles,
    banding,
)
from rulegen.model.book import RuleBook
from rulegen.model.columns import values_of
from rulegen.model.expressions import Name, number
from rulegen.model.statements import Decision, Input, Let, Statement
from rulegen.model.types import NUMBER, Value
from rulegen.plan.lower import lower
from rulegen.support.templating import render
from rulegen.tables.database.connection import Database
from rulegen.tables.database.remote import Remote
from rulegen.tables.database.source import batches
from rulegen.tables.table import Table
from rulegen.targets.sql.query import SelectItem

_LIMITS = {"parts": PARTS, "nearly": NEARLY, "most": MOST_CATEGORIES, "fewest_rows": FEWEST_ROWS}


class DatabaseBands:
    """Counts bands with one query for each question. It is a `BandCounter`."""

    def __init__(self, database: Database, table: Remote, weight: str | None) -> None:
        self._database, self._table, self._weight = database, table, weight

    def quantiles(self, input: Input) -> Quantiles:
        frequent, *deciles = self._values(input, "quantiles")
        return Quantiles(frequent, [value for column in deciles for value in column])

    def common_values(self, input: Input) -> Sequence[Value]:
        return self._values(input, "common_values")[0]

    def weigh(self, input: Input, bands: Sequence[InputBand]) -> BandWeights:
        sql = self._sql(input, banding(bands, f"{input.name} band"), "band_weights")
        rows = self._database.rows(sql)
        weights = {int(band): float(weight) for band, weight, _ in rows}
        squares = sum(float(squares) for _, _, squares in rows)
        return BandWeights([weights.get(at, 0.0) for at in range(len(bands))], squares)

    def _values(self, input: Input, question: str) -> list[list[Value]]:
        """Fetch columns of the input's values, without their blanks."""
        sql = self._sql(input, Let(f"{input.name} value", Name(input.name, input.type)), question)
        frame = pl.concat(batches(self._database, sql), how="vertical_relaxed")
        found = Table(frame.to_dict(), range(1, frame.height + 1), self._table.outline.context)
        columns = (values_of(found.column(name, input.type), input.type) for name in found.names)
        return [[value for value in column if value is not None] for column in columns]

    def _sql(self, input: Input, value: Let | Decision, question: str) -> str:
        """Write a query of `templates/sql/bands.j2`, over each row's `value` and weight."""
        weight, columns = f"{input.name} weight", {}
        weighing: Statement = Let(weight, number(1))
        if self._weight is not None:
            weighing, columns = (
                Input(weight, NUMBER),
                {weight: self._table.outline.require(self._weight)},
            )
        book = RuleBook((input, value, weighing))
        plan = lower(book, [value.name, weight], self._table.dialect.max_depth)
        query = self._table.query(plan, columns)
        added = query.added()
        items = [SelectItem("val", added[0].fragment), SelectItem("weight", added[-1].fragment)]
        cases = query.select(self._table.sql, items, keep=[])
        return render(
            "sql/bands.j2", question=question, cases=cases, name=query.spell.name, **_LIMITS
        )
