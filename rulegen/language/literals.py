"""Reads one number, date, text or listed value, or says what to write instead."""

import json
import re
from collections.abc import Callable
from datetime import date, datetime
from math import isfinite

from rulegen.language.references import value_symbol
from rulegen.language.source import ErrorReported, Node, Source
from rulegen.language.spelling import quote, spell_listed, spell_number
from rulegen.model import reading
from rulegen.model.text import fold, trim
from rulegen.model.types import Numeral, Type
from rulegen.support.errors import nearest
from rulegen.support.formatting import listing
from rulegen.support.spans import Span

Location = Node | Span

_NUMBER = re.compile(r"[+-]?([0-9]+)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_number(source: Source, where: Location, written: str) -> float:
    parts = _NUMBER.fullmatch(written)
    if not parts:
        raise source.error(where, f"`{written}` is not a number", "write it like `1200` or `-0.5`")
    number = Numeral(written)
    if not isfinite(number):
        raise source.error(where, f"`{written}` is too large", "numbers go up to about 1e308")
    if len(parts[1]) > 1 and parts[1].startswith("0"):
        help = f"write `{spell_number(float(number))}`"
        if len(parts[1]) == 3:
            help += "; thousands have no separator, so 1,000 is `1000`"
        raise source.error(where, "a number cannot have a leading zero", help)
    return number


def read_date(source: Source, where: Location, written: str) -> date:
    try:
        if _ISO_DATE.fullmatch(written):
            return date.fromisoformat(written)
    except ValueError:
        pass
    help = "write year-month-day, like `2024-01-31`; to subtract, put spaces around `-`"
    raise source.error(where, f"`{written}` is not a date", help)


def read_date_time(source: Source, where: Location, written: str) -> datetime:
    if time := reading.read_date_time(fold(written)):
        return time
    help = "write it like `2024-01-31T17:30`, or `2024-01-31T17:30:05`, with hours up to 23"
    raise source.error(where, f"`{written}` is not a date time", help)


def read_string(source: Source, where: Location, written: str, keep_spaces: bool = False) -> str:
    try:
        text: str = json.loads(written, strict=False)
    except ValueError:
        raise source.error(where, "unknown escape", r"write a backslash as `\\`") from None
    text = text if keep_spaces else trim(text)
    if UNSTORABLE.search(text):
        raise source.error(where, "this text holds a character that databases cannot store")
    if not text:
        raise source.error(where, "blank text is missing", "test for it with `is missing`")
    return text


def read_listed(
    source: Source,
    where: Location,
    text: str,
    type: Type,
    spell: Callable[[str], str] = spell_listed,
) -> str:
    """Read one of a type's values. `spell` writes a value as this place needs it."""
    value = type.find(text)
    if value is None and source.is_full:
        raise ErrorReported
    if value is None:
        meant = nearest(text, type.values)
        raise source.error(where, *unknown_value(text, type), meant and spell(meant))
    source.refer(where, value_symbol(value, type), spell)
    return value


def unknown_value(text: str, type: Type) -> tuple[str, str]:
    """Word the message and the help for a value that is not in a list."""
    message = f"unknown value {quote(text)}"
    if meant := nearest(text, type.values):
        message += f"; did you mean {quote(meant)}?"
    return message, f"the values are {listing(map(spell_listed, type.values))}"
