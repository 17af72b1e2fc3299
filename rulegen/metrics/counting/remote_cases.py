"""Groups rows that stay in a database by some keys, and fetches only their sums."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulegen.metrics.counting.counts import Tally, require_few_groups, tally_of
from rulegen.metrics.counting.facts import Facts
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input, Let, Statement
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, NUMBER, Type, Value
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.templating import render
from rulegen.tables.database.connection import Database
from rulegen.tables.database.remote import Remote
from rulegen.targets.sql.query import Query, SelectItem
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.values import Fragment

_MOST_SUMS = 1200  # in one query, since engines limit its columns
# The added columns begin with this, so that they differ from the table's own.
_PREFIX = "_counted_"

Keys = tuple[Value, ...]


class Sum(NamedTuple):
    """Adds up the product of some columns, or counts rows, among all rows or some.

    It keeps the rows `where` one column is true, or those in which one is `blank`.
    """

    factors: tuple[str, ...] = ()
    where: str | None = None
    blank: str | None = None


class Extension:
    """Adds to a rule book what is to be counted, and inputs for the columns that this reads."""

    def __init__(self, book: RuleBook, table: Remote, statements: Iterable[Statement] = ()) -> None:
        self._table, self._statements = table, [*book.statements, *statements]
        self._taken = {name_key(attribute.name) for attribute in book.attributes}
        self._columns: dict[str, str] = {}

    def read(self, column: str, type: Type, missing: tuple[str, ...] = ()) -> e.Name:
        name = self._unused(column)
        self._columns[name] = self._table.outline.require(column)
        self._statements.append(Input(name, type, missing))
        return e.Name(name, type)

    def query(
        self, counted: Mapping[str, e.Expression], decision: str | None = None, check: bool = False
    ) -> tuple[Query, dict[str, tuple[Fragment, Type]]]:
        """Build the query for the expressions, and as `rule` the position of the one that fired.

        With `check`, the decision gives no outcome for an invalid case.
        """
        lets = {name: Let(self._unused(name), each) for name, each in counted.items()}
        wanted = [*filter(None, [decision]), *(let.name for let in lets.values())]
        book = RuleBook((*self._statements, *lets.values()))
        plan = lower(book, wanted, self._table.dialect.max_depth, validated=wanted[:check])
        query = self._table.query(plan, self._columns)
        added = dict(query.added())
        columns = {name: (added[let.name], let.expression.type) for name, let in lets.items()}
        if decision:
            step = plan.decisions.get(decision)
            columns["rule"] = query.steps.position(step.slot) if step else Fragment("1"), NUMBER
        return query, columns

    def _unused(self, name: str) -> str:
        while name_key(name) in self._taken:
            name += "_"
        self._taken.add(name_key(name))
        return name


@dataclass(frozen=True)
class RemoteCases:
    """Holds a table in its engine, and the `types` of the columns that have been added to it.

    Each of the `steps` that led to it has a name, since an engine limits how deep queries nest.
    """

    database: Database
    table: Remote
    types: Mapping[str, Type]
    steps: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, database: Database, table: Remote, facts: Facts) -> "RemoteCases":
        """Add a column for each of the facts, under its keyword."""
        cases = cls(database, table, {})
        for name, expression in facts.expressions.items():
            query = cases.table.query(expression.plan)
            cases = cases.extended(query, {name: (query.added()[0].fragment, expression.type)})
        if "by" in cases.types:
            groups = cases._sql([], [], distinct=cases._named("by"))
            require_few_groups(database.rows(groups)[0][0])
        return cases

    def extended(
        self, query: Query, columns: Mapping[str, tuple[Fragment, Type]], is_last: bool = False
    ) -> "RemoteCases":
        """Add some of a query's columns. After the last ones, the table's own are dropped."""
        added = [SelectItem(_PREFIX + name, fragment) for name, (fragment, _) in columns.items()]
        keep = [_PREFIX + name for name in self.types] if is_last else None
        sql = f"(\n{query.select(self.table.sql, added, keep)}\n)"
        types = {**self.types, **{name: type for name, (_, type) in columns.items()}}
        table = self.table.widened(sql, [name for name, _ in added])
        return replace(self, types=types).over(table)

    def parted(self, left: str, right: str) -> tuple["RemoteCases", "RemoteCases"]:
        """Give the rows in which two columns are the same, or both blank, and then the others."""
        one, other = self._named(left), self._named(right)
        test = f"CASE WHEN {one} = {other} OR {one} IS NULL AND {other} IS NULL THEN 1 ELSE 0 END"
        same, rest = (f"(SELECT * FROM {self.table.sql} AS t WHERE {test} = {n})" for n in (1, 0))
        return self.over(replace(self.table, sql=same)), self.over(replace(self.table, sql=rest))

    def over(self, table: Remote) -> "RemoteCases":
        """Go on to a table that a query makes of this one."""
        name = self._named(f"step_{len(self.steps)}")
        return replace(self, table=replace(table, sql=name), steps=(*self.steps, (name, table.sql)))

    def sums(self, keys: Sequence[str], sums: Iterable[Sum]) -> dict[Keys, dict[Sum, float]]:
        """Work out the sums for each group. A key that is no column has the value None."""
        present, wanted = [key for key in keys if key in self.types], list(dict.fromkeys(sums))
        found: dict[Keys, dict[Sum, float]] = {}
        for start in range(0, len(wanted), _MOST_SUMS):
            some = wanted[start : start + _MOST_SUMS]
            for row in self.database.rows(self._sql(present, some)):
                cells = dict(zip(present, row, strict=False))
                own = found.setdefault(tuple(self._value(k, cells.get(k)) for k in keys), {})
                for each, number in zip(some, row[len(present) :], strict=True):
                    own[each] = own.get(each, 0.0) + float(number or 0)
        return found

    def tally_sums(self, where: str | None = None, **columns: str) -> dict[str, Sum]:
        """Give the sum for each field of a `Tally`: those of the facts, and of more `columns`."""
        weight = ("weight",) * ("weight" in self.types)
        factors = {"rows": (), "weight": weight, "squares": weight * 2}
        for field, column in {"amount": "amount", "profit": "profit", **columns}.items():
            if column in self.types:
                factors[field] = (*weight, column)
        return {field: Sum(each, where) for field, each in factors.items()}

    def _sql(self, keys: Sequence[str], sums: Sequence[Sum], distinct: str = "") -> str:
        return render(
            "sql/counts.j2",
            steps=self.steps,
            cases=self.table.sql,
            distinct=distinct,
            keys=list(map(self._named, keys)),
            sums=[(list(map(self._named, each.factors)), self._test(each)) for each in sums],
        )

    def _test(self, each: Sum) -> str | None:
        if each.where:
            return f"{self._named(each.where)} = {self.table.dialect.booleans[True]}"
        return each.blank and f"{self._named(each.blank)} IS NULL"

    def _named(self, column: str) -> str:
        return Spelling(self.table.dialect).exact_name(_PREFIX + column)

    def _value(self, key: str, cell: object) -> Value:
        if cell is None or isinstance(cell, str):
            return cell
        return bool(cell) if self.types[key] == BOOLEAN else float(cell)  # type: ignore[arg-type]


def tally_from(found: Mapping[Sum, float], fields: Mapping[str, Sum]) -> Tally:
    return tally_of({field: found[each] for field, each in fields.items()})


def weight_columns(extension: Extension, column: str | None) -> dict[str, e.Expression]:
    """Express each row's weight, and whether that is blank or negative."""
    if column is None:
        return {}
    weight = extension.read(column, NUMBER)
    is_bad = e.Call("coalesce", (e.Compare("<", weight, e.number(0)), e.TRUE), BOOLEAN)
    return {"weight": weight, "bad_weight": is_bad}


def require_weights(bad_rows: float, column: str | None, table: Remote) -> None:
    if bad_rows:
        message = f"column `{column}` has a blank or negative weight"
        raise RulegenError(message, place=table.outline.source)
