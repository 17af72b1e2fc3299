"""Looks at a table's cells, to learn which columns a simple query reads rightly."""

from dataclasses import replace

from rulegen.model.reading import read_date_time
from rulegen.model.statements import Input
from rulegen.model.text import trim
from rulegen.plan.steps import Plan
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import one_line, shown
from rulegen.support.options import mention
from rulegen.tables.database.connection import Database
from rulegen.tables.database.probe import ColumnProbe
from rulegen.tables.database.remote import Remote
from rulegen.targets.sql.cells import CellReader
from rulegen.targets.sql.schema import NATIVE, ODD_CAPITALS, Schema, Storage, may_keep_collation

# A column with more different texts than this is read as if some of them were awkward.
_MOST_TEXTS = 100_000
_HOLDS: dict[Storage | None, str] = {
    "integer": "whole numbers",
    "decimal": "decimals",
    "long decimal": "decimals",
    "single": "floats",
    "double": "floats",
    "boolean": "booleans",
    "date": "dates",
    "date time": "times",
    "text": "text",
    "enum": "text",
    None: "values of other types",
}


def inspected(database: Database, table: Remote, plan: Plan, schema: Schema) -> Schema:
    """Add a table's columns to a schema, and mark those that are tidy.

    If the schema is plain, refuse a table that is not as the inputs declare.
    """
    found = table.schema(plan)
    columns, problems = {}, []
    for input in plan.inputs:
        name, storage, _ = column = found.column(input)
        probe = ColumnProbe(database, table, name)
        if database.engine == "sqlite":
            storage = _sqlite_storage(probe, input, schema.is_plain)
        cells = _InputCells(probe, input, storage, schema.capitals)
        if schema.is_plain and (fault := cells.fault()):
            help = f"leave out {mention('plain')}, and the query reads the column as it is"
            problems.append(Problem(f"column {shown(name)} {fault}", help, table.outline.source))
        is_tidy = schema.is_plain or cells.is_tidy()
        columns[input.name] = column._replace(storage=storage, is_tidy=is_tidy)
    if problems:
        raise RulegenError.of(problems)
    return replace(schema, columns=columns, names=found.names)


def _sqlite_storage(probe: ColumnProbe, input: Input, is_plain: bool) -> Storage | None:
    """Give the kind of a SQLite column. To a plain query, its text may be dates."""
    if not is_plain:
        return probe.sqlite_storage(if_blank=None)
    expected = "integer" if input.type.kind == "boolean" else NATIVE[input.type.kind][0]
    storage = probe.sqlite_storage(if_blank=expected)
    return expected if input.type.is_temporal and storage == "text" else storage


class _InputCells:
    """Holds one column's cells to what their input declares.

    `capitals` are those of the `ODD_CAPITALS` that the query folds.
    """

    def __init__(
        self, probe: ColumnProbe, input: Input, storage: Storage | None, capitals: str
    ) -> None:
        self._probe, self._input, self._storage = probe, input, storage
        self._dialect, self._reader = probe.spell.dialect, CellReader(probe.spell)
        self._odd_capitals = set(ODD_CAPITALS) - set(capitals)

    def is_tidy(self) -> bool:
        """Tell whether every cell is read rightly by a trim and a fold or a cast, or as 0 or 1."""
        probe, type, storage = self._probe, self._input.type, self._storage
        if type.kind == "boolean" and storage == "integer":
            return self._truth_fault() is None
        if type.kind == "number" and storage == "text":
            is_odd = f"trim({probe.sql}) <> '' AND NOT ({self._reader.is_decimal(probe.sql)})"
            return not self._input.reading.blank_keys and probe.first(is_odd) is None
        if not (type.is_textual and storage in NATIVE["text"]):
            return False
        texts = list(probe.texts(most=_MOST_TEXTS))
        if len(texts) == _MOST_TEXTS or any(map(self._is_awkward, texts)):
            return False
        return self._collation_fault() is None

    def fault(self) -> str | None:
        """Say how the column is not what a plain query takes it for."""
        type, storage = self._input.type, self._storage
        if storage not in NATIVE[type.kind] or not self._can_be_listed():
            kind = "text" if type.is_textual else f"a {type.kind}"
            declared = "a list of words" if type.values else kind
            return f"holds {_HOLDS[storage]}, but is declared {declared}"
        if storage in NATIVE["text"]:
            faults = filter(None, map(self._text_fault, self._probe.texts()))
            return next(faults, None) or self._collation_fault()
        if type.is_temporal and self._dialect.types.date == self._dialect.types.text:
            return self._date_text_fault()
        if type.kind == "boolean" and storage == "integer":
            return self._truth_fault()
        present = self._reader.present(self._probe.sql, storage)
        odd = None if present == self._probe.sql else self._probe.first(f"{present} IS NULL")
        return None if odd is None else f"{_holds(odd)} for a blank, and not NULL"

    def _can_be_listed(self) -> bool:
        """Tell whether a column of booleans or whole numbers can hold any of a list's values."""
        reading = self._input.reading
        if not reading.type.values or self._storage in NATIVE["text"]:
            return True
        if self._storage == "boolean":
            return any(map(reading.listed, ("true", "false")))
        words = [*reading.type.values, *reading.replaced]
        return any(word.lstrip("-").partition(".")[0].isdigit() for word in words)

    def _truth_fault(self) -> str | None:
        odd = self._probe.first(f"{self._probe.sql} NOT IN (0, 1)")
        return None if odd is None else f"{_holds(odd)}, which is neither true nor false"

    def _text_fault(self, text: str) -> str | None:
        input, reading = self._input, self._input.reading
        is_respelled_code = reading.is_blank(text) and text not in input.missing
        if not trim(text) or (input.type.values and is_respelled_code):
            return f"{_holds(text)} for a blank, and not NULL"
        if (meant := reading.listed(text) or reading.near_miss(text)) not in (None, text):
            return f"{_holds(text)}, which the rules spell {shown(str(meant))}"
        if text != trim(text):
            return f"{_holds(text)}, with spaces around it"
        if self._is_awkward(text):
            return f"{_holds(text)}, with a character that engines read differently"
        return None

    def _collation_fault(self) -> str | None:
        """Find an unlisted text that the collation takes for a listed one, as `é` for `e`."""
        probe, type = self._probe, self._input.type
        if self._storage != "text" or not may_keep_collation(type):
            return None
        cell = (self._dialect.trim_text or "{0}").format(probe.sql)
        listed = ", ".join(map(probe.spell.text, type.values))
        odd = next((t for t in probe.texts(f"{cell} IN ({listed})") if not type.find(t)), None)
        return odd and f"{_holds(odd)}, which its collation takes for a listed value"

    def _date_text_fault(self) -> str | None:
        """Find text that does not sort as its date does, in an engine that has no other dates."""
        has_time = self._input.type.kind == "date time"
        for text in self._probe.texts():
            time = read_date_time(text.lower())
            if time is None or text != str(time if has_time else time.date()):
                example = "2024-01-31" + " 17:30:00" * has_time
                return f"{_holds(text)}, which is not written like {example}"
        return None

    def _is_awkward(self, text: str) -> bool:
        """Tell whether a text is another spelling of a listed value, or has unusual characters."""
        reading = self._input.reading
        is_respelled = reading.replaced.get(reading.type.key(text)) or reading.near_miss(text)
        has_capitals = not reading.type.exact and not self._odd_capitals.isdisjoint(text)
        return bool(is_respelled) or has_capitals or text.strip() != trim(text)


def _holds(text: str) -> str:
    return f'holds "{one_line(text)}"'
