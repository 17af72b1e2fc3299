"""Looks at a table's cells, to learn which columns a simple query reads rightly."""

from collections.abc import Iterator
from dataclasses import replace

from rulegen.model.reading import read_date_time
from rulegen.model.statements import Input
from rulegen.model.text import trim
from rulegen.plan.steps import Plan
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import one_line, shown
from rulegen.support.options import mention
from rulegen.tables.database.connection import BATCH_ROWS, Database
from rulegen.tables.database.remote import Remote
from rulegen.targets.sql.cells import CellReader
from rulegen.targets.sql.schema import NATIVE, ODD_CAPITALS, Schema, Storage
from rulegen.targets.sql.spelling import Spelling

# A column with more different texts than this is read as if some of them were awkward.
_MOST_TEXTS = 100_000
_SQLITE_TYPES: dict[frozenset[str], Storage] = {
    frozenset({"integer"}): "integer",
    frozenset({"real"}): "double",
    frozenset({"integer", "real"}): "double",
    frozenset({"text"}): "text",
}
_SQLITE_EXPECTED: dict[str, Storage] = {"number": "double", "boolean": "integer"}
_HOLDS = {"integer": "whole numbers", "single": "floats", "double": "floats", "boolean": "booleans"}
_HOLDS |= {"decimal": "decimals", "long decimal": "decimals", "text": "text", "enum": "text"}
_HOLDS |= {"date": "dates", "date time": "times"}


def inspected(database: Database, table: Remote, plan: Plan, schema: Schema) -> Schema:
    """Add a table's columns to a schema, and mark those that are tidy.

    If the schema is plain, refuse a table that is not as the inputs declare.
    """
    found = table.schema(plan)
    schema = replace(schema, columns=found.columns, names=found.names)
    is_plain, columns, problems = schema.is_plain, {}, []
    for input in plan.inputs:
        cells = _Inspector(database, table, input, schema)
        if is_plain and (fault := cells.fault()):
            help = f"leave out {mention('plain')}, and the query reads the column as it is"
            message = f"column {shown(cells.column.name)} {fault}"
            problems.append(Problem(message, help, table.outline.source))
        columns[input.name] = cells.column._replace(is_tidy=is_plain or cells.is_tidy())
    if problems:
        raise RulegenError.of(problems)
    return replace(schema, columns=columns)


class _Inspector:
    """Asks the engine about the cells of one input's column."""

    def __init__(self, database: Database, table: Remote, input: Input, schema: Schema) -> None:
        self._database, self._table, self._input = database, table, input
        self._schema, column = schema, schema.column(input)
        self._spell = Spelling(table.dialect)
        self._sql = f"t.{self._spell.exact_name(column.name)}"
        self._rows = f"{table.sql} t WHERE {self._sql} IS NOT NULL"
        self._capitals = {letter for letter in ODD_CAPITALS if letter not in schema.capitals}
        self.column = (
            column._replace(storage=self._held()) if database.engine == "sqlite" else column
        )

    def is_tidy(self) -> bool:
        """Tell whether every cell is read rightly by a trim and a fold or a cast, or as 0 or 1."""
        type, storage = self._input.type, self.column.storage
        if type.kind == "boolean" and storage == "integer":
            return self._first(f"{self._sql} NOT IN (0, 1)") is None
        if type.kind == "number" and storage == "text":
            is_decimal = CellReader(self._spell).is_decimal(self._sql)
            is_odd = f"trim({self._sql}) <> '' AND NOT ({is_decimal})"
            return not self._input.reading.blank_keys and self._first(is_odd) is None
        if not (type.is_textual and storage in NATIVE["text"]):
            return False
        texts = list(self._texts(_MOST_TEXTS))
        return len(texts) < _MOST_TEXTS and not any(map(self._is_awkward, texts))

    def fault(self) -> str | None:
        """Say how the column is not what a plain query takes it for."""
        type, storage = self._input.type, self.column.storage
        if type.is_temporal and storage == "text" and self._database.engine == "sqlite":
            return self._date_fault()
        if storage not in NATIVE[type.kind] or not self._can_be_listed():
            declared = (
                "a list of words"
                if type.values
                else "text"
                if type.is_textual
                else f"a {type.kind}"
            )
            held = _HOLDS.get(storage or "", "values of other types")
            return f"holds {held}, but is declared {declared}"
        if storage in NATIVE["text"]:
            return next(filter(None, map(self._text_fault, self._texts())), None)
        if type.kind == "boolean" and storage == "integer":
            odd = self._first(f"{self._sql} NOT IN (0, 1)")
            return odd and f"holds {shown(odd)}, which is neither true nor false"
        present = CellReader(self._spell).present(self._sql, storage)
        odd = None if present == self._sql else self._first(f"{present} IS NULL")
        return None if odd is None else f"holds {shown(odd)} for a blank, and not NULL"

    def _can_be_listed(self) -> bool:
        """Tell whether a column of booleans or whole numbers can hold any of a list's values."""
        reading, storage = self._input.reading, self.column.storage
        if not reading.type.values or storage in NATIVE["text"]:
            return True
        words = [*reading.type.values, *reading.replaced]
        return (
            any(map(reading.listed, ("true", "false")))
            if storage == "boolean"
            else any(word.lstrip("-").partition(".")[0].isdigit() for word in words)
        )

    def _text_fault(self, text: str) -> str | None:
        input, reading, cell = self._input, self._input.reading, f'holds "{one_line(text)}"'
        if not trim(text) or (
            input.type.values and reading.is_blank(text) and text not in input.missing
        ):
            return f"{cell} for a blank, and not NULL"
        if (meant := reading.listed(text) or reading.near_miss(text)) not in (None, text):
            return f"{cell}, which the rules spell {shown(str(meant))}"
        if text != trim(text):
            return f"{cell}, with spaces around it"
        return (
            f"{cell}, with a character that engines read differently"
            if self._is_awkward(text)
            else None
        )

    def _date_fault(self) -> str | None:
        """Find text that does not sort as its date does, in an engine that has no other dates."""
        type = self._input.type
        self.column = self.column._replace(storage=NATIVE[type.kind][0])
        for text in self._texts():
            time = read_date_time(text.lower())
            if time is None or text != str(time if type.kind == "date time" else time.date()):
                example = "2024-01-31" + " 17:30:00" * (type.kind == "date time")
                return f"holds {shown(text)}, which is not written like {example}"
        return None

    def _is_awkward(self, text: str) -> bool:
        """Tell whether a text is another spelling of a listed value, or has unusual characters."""
        reading = self._input.reading
        is_respelled = reading.replaced.get(reading.type.key(text)) or reading.near_miss(text)
        has_capitals = not reading.type.exact and not self._capitals.isdisjoint(text)
        return bool(is_respelled) or has_capitals or text.strip() != trim(text)

    def _held(self) -> Storage | None:
        """Give the kind of a SQLite column from its values, since it may hold any."""
        sql = f"SELECT DISTINCT typeof({self._sql}) FROM {self._rows} AND trim({self._sql}) <> ''"
        types = frozenset(type for (type,) in self._database.rows(sql))
        if types or not self._schema.is_plain:
            return _SQLITE_TYPES.get(types)
        return _SQLITE_EXPECTED.get(self._input.type.kind, "text")

    def _texts(self, most: int | None = None) -> Iterator[str]:
        """Yield the column's different texts."""
        dialect = self._table.dialect
        sql = f"SELECT DISTINCT {dialect.to_text.format(self._sql)} AS cell FROM {self._rows}"
        with self._database.query(
            dialect.first_rows.format("cell", f"({sql}) t", most) if most else sql
        ) as result:
            while batch := result.fetch(BATCH_ROWS):
                yield from (text for (text,) in batch)

    def _first(self, test: str) -> str | None:
        """Give the text of the first cell that passes a test."""
        dialect, rows = (
            self._table.dialect,
            f"{self._rows} AND {test}",
        )
        found = self._database.rows(
            dialect.first_rows.format(dialect.to_text.format(self._sql), rows, 1)
        )
        return str(found[0][0]) if found else None
