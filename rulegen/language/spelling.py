"""Spells single names and values, and reads them back."""

import json
import re
from datetime import date, datetime
from decimal import Decimal
from unicodedata import normalize

from rulegen.model.types import Numeral
from rulegen.support.formatting import printable

RESERVED = (
    *("input", "let", "decide", "pca", "grade", "measured", "test", "if", "then", "else"),
    *("and", "or", "not", "in", "is", "between", "missing", "true", "false"),
)
TYPE_NAMES = ("number", "boolean", "date", "text")
TYPE_MODIFIERS = ("required", "whole", "exact", "ordered")
# These words are special only in their place, in the statement that they are listed under.
CONTEXTUAL = {
    "decide": ("unique", "sum", "min", "max", "all"),
    "pca": ("of", "center", "scale"),
    "grade": ("of", "scale", "fuzziness"),
    "test": ("rises", "falls", "with"),
}

_RESERVED = re.compile("|".join(RESERVED), re.IGNORECASE)
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def is_identifier(text: str) -> bool:
    return text.isidentifier() or normalize("NFC", text).isidentifier()


def is_word(text: str) -> bool:
    """Say whether `text` reads back as itself with no quotes or backticks."""
    return text.isidentifier() and normalize("NFC", text) == text and not _RESERVED.fullmatch(text)


def spell_name(name: str) -> str:
    return name if is_word(name) else in_backticks(name)


def in_backticks(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def read_name(written: str) -> str:
    if written.startswith("`"):
        return written[1:-1].replace("``", "`")
    return normalize("NFC", written)


def quote(text: str) -> str:
    """Put text in double quotes, with JSON's escapes for the characters that cannot be seen."""
    return printable(json.dumps(text, ensure_ascii=False), lambda c: json.dumps(c)[1:-1])


def escape(text: str) -> str:
    """Spell text as it stands between double quotes."""
    return quote(text)[1:-1]


def spell_listed(value: str) -> str:
    return value if is_word(value) or _NUMBER.fullmatch(value) else quote(value)


def spell_column(name: str) -> str:
    """Spell the name of a table's column, as a `measured` line does."""
    return name if is_word(name) else quote(name)


def spell_number(number: float) -> str:
    """Spell a number as it was written, or else as the shortest decimal that reads back as it."""
    if isinstance(number, Numeral):
        return number.text
    digits = Decimal(repr(float(number))).normalize()
    if number == 0 or 1e-6 <= abs(number) < 1e16:
        return f"{digits:f}"
    return f"{digits:e}".replace("e+", "e")


def spell_constant(value: float | bool | date | str | None) -> str:
    """Spell a value as it is written in an expression, with text always in quotes."""
    match value:
        case None:
            return "missing"
        case bool():
            return "true" if value else "false"
        case datetime():
            return value.isoformat(timespec="seconds" if value.second else "minutes")
        case date():
            return value.isoformat()
        case str():
            return quote(value)
    return spell_number(value)
