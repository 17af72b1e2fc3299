"""Says what a query may take for granted about its table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulegen.language.printer import print_book
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.types import Kind, Type

# The kinds of column that a query can read without asking for the type. A decimal is long if a
# double may not hold all its digits, and an enum is whatever else needs a cast to be text.
Storage = Literal[
    "integer",
    "decimal",
    "long decimal",
    "single",
    "double",
    "boolean",
    "date",
    "date time",
    "text",
    "enum",
]

# The columns that hold each type of input as it is. The first is what a plain query expects.
NATIVE: dict[Kind, tuple[Storage, ...]] = {
    "number": ("double", "single", "integer", "decimal", "long decimal"),
    "boolean": ("boolean", "integer"),
    "date": ("date", "date time"),
    "date time": ("date time", "date"),
    "text": ("text", "enum"),
    "listed": ("text", "enum", "boolean", "integer"),
}
DOUBLE_DIGITS = 15
ODD_CAPITALS = "\u0130\u212a"  # the dotted I and the Kelvin sign, which fold to ASCII letters

_TYPE_NAMES: dict[Storage, str] = {
    "integer": r"u?(tiny|small|big|huge)?int(eger|\d+)?",
    "decimal": r"(decimal|numeric)\((\d|1[0-5]),.*",
    "long decimal": r"(decimal|(big)?numeric)(\(.*)?",
    "single": "real|float(32)?",
    "double": "double|float64",
    "boolean": "bool(ean)?",
    "date": "date(32)?",
    "date time": r"(timestamp|datetime)(64|_ntz|_[mn]?s)?(\(.*\))?( with time zone)?",
    "text": r"varchar(\(.*\))?|string",
    "enum": r"(enum\d*|char)\(.*|uuid",
}


class StoredColumn(NamedTuple):
    """Describes a column by its name as the engine stores it, and by its type if that is known.

    It `is_tidy` if its cells were looked at, and none of them takes more than a plain reading.
    """

    name: str
    storage: Storage | None = None
    is_tidy: bool = False


@dataclass(frozen=True)
class Schema:
    """Holds each input's column and, if it was seen, the `table` and the `names` of its columns.

    With `is_plain`, the query trusts each column to have its declared type and spelling. `capitals`
    are those of the `ODD_CAPITALS` that the rules use: text with any other is not tidy.
    """

    columns: Mapping[str, StoredColumn] = field(default_factory=dict)
    names: Sequence[str] | None = None
    is_plain: bool = False
    capitals: str = ""
    table: str | None = None

    @classmethod
    def for_rules(cls, book: RuleBook, is_plain: bool) -> "Schema":
        """Describe a table that has not been seen, whose text may be spelled as the rules' is."""
        text = print_book(book)
        return cls(is_plain=is_plain, capitals="".join(c for c in ODD_CAPITALS if c in text))

    def column(self, input: Input) -> StoredColumn:
        expected = NATIVE[input.type.kind][0] if self.is_plain else None
        return self.columns.get(input.name) or StoredColumn(input.name, expected, self.is_plain)


def may_keep_collation(type: Type) -> bool:
    """Tell whether a type is a list whose values no collation takes for one another."""
    return bool(type.values) and not type.exact and "".join(type.values).isascii()


def storage_named(type: str) -> Storage | None:
    """Find the kind of column that has a type of this name, as DuckDB, Spark and others give it."""
    name = type.lower()
    while wrapped := re.fullmatch(r"(?:nullable|lowcardinality)\((.*)\)", name):
        name = wrapped[1]
    found = (kind for kind, names in _TYPE_NAMES.items() if re.fullmatch(names, name, re.DOTALL))
    return next(found, None)
