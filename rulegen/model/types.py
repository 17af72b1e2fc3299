"""Defines the types of the language and the values that they hold."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Literal

from rulegen.model.text import fold, trim

Kind = Literal["number", "boolean", "date", "date time", "text", "listed"]

# None is missing. A listed value is a str in its declared spelling, and a date time a `datetime`.
Value = float | bool | date | str | None

DAY_SECONDS = 86_400

_MIDNIGHT = datetime(1970, 1, 1)
_EPOCH = _MIDNIGHT.toordinal()
_DECIMAL = re.compile(r"(-?)0*([0-9]+)(?:\.0+|(\.[0-9]*[1-9])0*)?")
_DAY = re.compile("([0-9]{4}-[0-9]{2}-[0-9]{2})(?: 00:00:00)?")


class Numeral(float):
    """A number from a rule file, which remembers its `text` so that it is printed as it was.

    `is_joined` marks one that follows a comma so closely that it may be part of the number before.
    """

    text: str
    is_joined = False

    def __new__(cls, text: str) -> "Numeral":
        numeral = super().__new__(cls, text)
        numeral.text = text
        return numeral

    def __reduce__(self) -> tuple[object, ...]:
        return Numeral, (self.text,), vars(self)


@dataclass(frozen=True)
class Type:
    """Describes a type. A listed one has `values`, and in an `exact` one letter case counts.

    The text that `decide all` gives joins outcomes of the type `items`.
    """

    kind: Kind
    values: tuple[str, ...] = ()
    exact: bool = False
    items: "Type | None" = None
    ordered: bool = False  # its listed values rise from left to right
    listed_by: str = field(default="", compare=False, repr=False)  # the attribute that lists them

    def __hash__(self) -> int:
        # A list may hold thousands of values, and every expression that uses it hashes it.
        return hash((self.kind, len(self.values)))

    @property
    def is_textual(self) -> bool:
        return self.kind in ("text", "listed")

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "date time")

    @property
    def is_numeric(self) -> bool:
        """Tell whether its values are held as floats that rise as the values do."""
        return self.kind in ("number", "date", "date time")

    @property
    def has_order(self) -> bool:
        """Tell whether its values can be compared with `<`."""
        return self.is_numeric or self.ordered

    @property
    def outcomes(self) -> tuple[Value, ...]:
        """List every value of a listed or boolean type, in order. Other types list none."""
        return (True, False) if self.kind == "boolean" else self.values

    def key(self, text: str) -> str:
        """Give the form in which text of this type is compared."""
        return trim(text) if self.exact else fold(trim(text))

    def find(self, text: str) -> str | None:
        """Find the listed value that `text` stands for."""
        return self._by_key.get(self.key(text))

    def keys_of(self, value: str) -> tuple[str, ...]:
        """List every key that stands for `value`: the code `07` also arrives as `7` or `7.0`."""
        own = self.key(value)
        return (own, *(a for a in aliases(value) if a != own and self._by_key.get(a) == value))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        by_alias = {alias: value for value in reversed(self.values) for alias in aliases(value)}
        return by_alias | {self.key(value): value for value in self.values}


NUMBER = Type("number")
BOOLEAN = Type("boolean")
DATE = Type("date")
DATE_TIME = Type("date time")
TEXT = Type("text")


def listed(*values: str, exact: bool = False, ordered: bool = False) -> Type:
    return Type("listed", values, exact, ordered=ordered)


def as_number(value: float | bool | date) -> float:
    """Give a value as a number: days since 1970 for a date, seconds for a date time, or 1 or 0."""
    if isinstance(value, datetime):
        return (value - _MIDNIGHT).total_seconds()
    return float(value.toordinal() - _EPOCH if isinstance(value, date) else value)


def from_number(number: float, type: Type) -> Value:
    """Undo `as_number`, taking NaN as missing."""
    if number != number:
        return None
    if type.kind == "date":
        return date.fromordinal(int(number) + _EPOCH)
    if type.kind == "date time":
        return _MIDNIGHT + timedelta(seconds=int(number))
    return bool(number) if type.kind == "boolean" else float(number)


# The first and the last value of each temporal type.
CALENDAR_ENDS: dict[Type, tuple[date, date]] = {
    DATE: (date.min, date.max),
    DATE_TIME: (datetime.min, datetime.max.replace(microsecond=0)),
}


def calendar_range(type: Type) -> tuple[float, float]:
    """Give the first and the last value of a temporal type, as numbers."""
    first, last = CALENDAR_ENDS[type]
    return as_number(first), as_number(last)


def aliases(value: str) -> tuple[str, ...]:
    """List the ways in which a column of numbers or of times may spell a code."""
    if number := _DECIMAL.fullmatch(value):
        whole = number[1] + number[2]
        return (whole + number[3],) if number[3] else (whole, f"{whole}.0")
    return (day[1], f"{day[1]} 00:00:00") if (day := _DAY.fullmatch(value)) else ()
