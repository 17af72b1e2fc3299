"""Reads one value as people type it, or as a spreadsheet has retyped it, into the rule language."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from rulegen.interchange.workbook.cells.text import (
    QUOTED,
    AmbiguousCell,
    CellError,
    masked,
    unquoted,
)
from rulegen.language.literals import unknown_value
from rulegen.language.spelling import quote, spell_constant, spell_number
from rulegen.language.syntax.lexer import OPENERS, tokenize
from rulegen.model.functions import PUBLIC_FUNCTIONS
from rulegen.model.reading import BOOLEAN_WORDS, Reading, read_date_time
from rulegen.model.text import day_part, fold
from rulegen.model.types import DATE_TIME, Type
from rulegen.support.formatting import shown
from rulegen.tables.options import DateOrder
from rulegen.tables.write.workbook import MOST_DIGITS
from rulegen.targets.python.runtime import numbers

Content = str | float | bool | date  # what a cell holds

NO_VALUE = "(missing)"  # for a list in which `missing` is a value

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_CURRENCY = re.compile(numbers.CURRENCY)
_WITH_UNIT = re.compile(r"(.*[0-9])\s*([^\W\d_]+[23²³]?\.?|°[CF]?)")
_MAGNITUDES = ("k", "m", "mn", "mm", "b", "bn", "thousand", "million", "billion", "lakh", "crore")
_HAS_DECIMAL_POINTS = re.compile(rf"[0-9],000|[0-9]\.[0-9]{{1,2}}\b|{numbers.POINT_CURRENCY}")
_MONTH = r"\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_LIKE_A_DATE = re.compile(rf"[0-9][-/.年] ?[0-9]+[-/.月] ?[0-9]|[0-9].*{_MONTH}|{_MONTH}.*[0-9]")
_THREE_NUMBERS = re.compile(r"[0-9]+[-/.][0-9]+[-/.][0-9]+")
# These are never taken for calculations.
_MISTYPED_VALUE = re.compile(r'[0-9.,]+(?:[-–/:][0-9.,]+)+|\W?[0-9][0-9.,%]* ?\w*|\W*|"[^"]*"')
LIKE_A_RANGE = re.compile(r"[0-9.]+\s*[-–]\s*[0-9.]+")
_CALCULATED_TEXT = re.compile(rf"`.*`|(?:{'|'.join(PUBLIC_FUNCTIONS)})\(.*\)", re.DOTALL)
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "–": "-", "×": "*", "÷": "/"})
_PUNCTUATION = str.maketrans("‘’“”–—\u00a0", "''\"\"-- ")


class ValueReader:
    """Reads the values of one column, which must agree on their decimal mark and their unit.

    `cells` are all of the column's. Its `calculations` gather what was read that is no value.
    """

    def __init__(self, type: Type, cells: Iterable[Content] = (), has_units: bool = False) -> None:
        self.type = type
        self.texts = [cell for cell in dict.fromkeys(cells) if isinstance(cell, str)]
        self.calculations: list[str] = []
        self._has_units = has_units
        self._first_seen: dict[str, tuple[str, str]] = {}

    def outcome(self, content: Content) -> str:
        """Read a value, `missing` or a calculation."""
        if self.is_missing(content):
            return "missing"
        if not isinstance(content, str) or not self.type.is_textual:
            return self.operand(content)
        if is_calculated_text(content) and not self.type.find(content):
            return self._calculation(content)
        return self.value(content)

    def is_missing(self, content: Content) -> bool:
        """Tell whether a cell says that there is no value."""
        word = fold(content) if isinstance(content, str) else ""
        if word == "missing" and self.type.find(word):
            raise ambiguous_word(word, f"no value, which is then written `{NO_VALUE}`")
        return word in ("missing", NO_VALUE)

    def operand(self, content: Content) -> str:
        """Read a value or, for a type other than text, a calculation."""
        if not isinstance(content, str) or self.type.is_textual:
            return self.value(content)
        try:
            return self.value(content)
        except AmbiguousCell:
            raise
        except CellError:
            if _MISTYPED_VALUE.fullmatch(content) or LIKE_A_RANGE.fullmatch(content):
                raise
        return self._calculation(content.removeprefix("="))

    def value(self, content: Content) -> str:
        """Read a fixed value of the column's type."""
        if self.type.is_textual:
            return quote(self._listed(content) if self.type.values else as_text(content))
        if self.type.kind == "boolean":
            word = fold(as_text(content))
            if word not in BOOLEAN_WORDS:
                raise CellError(f"{shown(word)} is not true or false", "write `true` or `false`")
            return spell_constant(BOOLEAN_WORDS[word])
        return self._date(content) if self.type.is_temporal else self._number(content)

    def expect_unit(self, unit: str, text: str) -> None:
        """Take the unit in a header or a cell as the column's, or refuse a second one."""
        self._agree("unit", fold(unit).rstrip(".").removesuffix("s"), text)

    def timed(self, value: str) -> str:
        """Give a date its midnight, if the column is of date times."""
        return f"{value}T00:00" if self.type == DATE_TIME and day_part(value) == value else value

    @cached_property
    def has_decimal_points(self) -> bool:
        """Tell whether the column shows that a comma among digits marks thousands."""
        return any(map(_HAS_DECIMAL_POINTS.search, self.texts))

    def _calculation(self, text: str) -> str:
        self.calculations.append(expression := read_expression(text))
        return expression

    def _listed(self, content: Content) -> str:
        if isinstance(content, float):  # it may have been typed as `07`, `1.50` or `15%`
            alike = self._by_number.get(content, [])
            if alike[1:]:
                message = f"the number {spell_number(content)} could be {' or '.join(alike)}"
                raise AmbiguousCell(message, "put the value in double quotes")
            text = alike[0] if alike else as_text(content)
        elif isinstance(content, date) and self.type.find(content.isoformat()):
            text = content.isoformat()
        else:
            text = as_text(content)
        found = self._reading.listed(text) or self.type.find(text.translate(_PUNCTUATION))
        if found is None:
            message, help = unknown_value(text, self.type)
            raise CellError(message, f"{help}; to add one, list it with those")
        return found

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self.type)

    @cached_property
    def _by_number(self) -> dict[float, list[str]]:
        found: dict[float, list[str]] = {}
        for value in self.type.values:
            if number := plain_numbers(value).get("point"):
                found.setdefault(float(number), []).append(value)
        return found

    def _number(self, content: Content) -> str:
        if isinstance(content, date):
            raise _retyped_as_date(content)
        text = spell_number(content) if isinstance(content, float) else str(content)
        number = text if isinstance(content, float) else self._typed_number(text)
        if "%" in text or abs(float(number)) > 1:  # beside `5%`, 0.07 is a share, but 7 may be 7%
            self._agree("scale", "percent" * ("%" in text), text)
        return number

    def _typed_number(self, text: str) -> str:
        if _PLAIN_NUMBER.fullmatch(text):
            if "." in text and len(text.rpartition(".")[2]) == 3:
                self._agree("decimal mark", "point", text)
            return text
        if self._has_units and not plain_numbers(text) and (parts := _WITH_UNIT.fullmatch(text)):
            if fold(parts[2]) in _MAGNITUDES and plain_numbers(parts[1]):
                help = "write the number in full, and put any unit in the header"
                raise AmbiguousCell(f"`{parts[2]}` in {shown(text)} may multiply it", help)
            number = self._typed_number(parts[1])
            self.expect_unit(parts[2], text)
            return number
        plain = plain_numbers(text)
        if not plain or re.match("0[0-9]", text):
            help = "write it like `1200` or `-0.5`; a column of text has its numbers in quotes"
            raise CellError(f"{shown(text)} is not a number", help)
        if currency := _CURRENCY.search(text):
            self._agree("currency", currency[0], text)
        has_two_readings = len(set(plain.values())) > 1
        if has_two_readings and not self.has_decimal_points:
            help = f"write `{plain['point']}` or `{plain['comma']}`"
            raise AmbiguousCell(f"{shown(text)} could be either of two numbers", help)
        mark, number = next(iter(plain.items()))
        if has_two_readings or mark == "comma":
            self._agree("decimal mark", mark, text)
        keeps_its_digits = _PLAIN_NUMBER.fullmatch(number) and "%" not in text
        return number if keeps_its_digits else spell_number(float(number))

    def _agree(self, aspect: str, used: str, text: str) -> None:
        first, example = self._first_seen.setdefault(aspect, (used, text))
        if used != first:
            message = f"{shown(text)} and {shown(example)} above it may not have the same {aspect}"
            raise AmbiguousCell(message, "write them as plain numbers, like `1200` or `0.5`")

    def _date(self, content: Content) -> str:
        if isinstance(content, date):
            return spell_constant(content)
        text = fold(as_text(content))
        if len(text) > len("2024-01") and (time := read_date_time(text)):
            return spell_constant(time if ":" in text else time.date())
        days = self._days(text) if _LIKE_A_DATE.search(text) else []
        help = "write year-month-day, like `2024-01-31`"
        if days[1:]:
            raise AmbiguousCell(f"{shown(text)} could be {days[0]} or {days[1]}", help)
        if not days:
            raise CellError(f"{shown(text)} is not a date", help)
        return days[0].isoformat()

    def _days(self, text: str) -> list[date]:
        """List the days that a text may stand for, given the order that its column shows."""
        from rulegen.tables.values import dates  # loads Polars

        if len(days := dates.readings(text)) > 1 and len(self._date_orders) == 1:
            days = {day for order in self._date_orders if (day := dates.read_date(text, order))}
        return sorted(days)

    @cached_property
    def _date_orders(self) -> set[DateOrder]:
        from rulegen.tables.values.dates import detect_order

        written = (day for text in self.texts for day in _THREE_NUMBERS.findall(text))
        return {order for day in written if (order := detect_order([day]))}


def plain_numbers(text: str) -> dict[str, str]:
    """Spell a number plainly, once for each decimal mark that it could have."""
    readings = numbers.number_readings([text]).items()
    return {mark: plain[text] for mark, plain in readings if text in plain}


def is_calculated_text(text: str) -> bool:
    """Tell whether a cell of text is a name in backticks or a call, and so is no fixed value."""
    return bool(_CALCULATED_TEXT.fullmatch(text))


def ambiguous_word(word: str, meaning: str) -> AmbiguousCell:
    """Make the error for a cell that is both a listed value and a word of the notation."""
    message = f"{shown(word)} is a listed value, but could also mean {meaning}"
    return AmbiguousCell(message, f"write {quote(word)}, with the quotes, for the value")


def read_expression(text: str) -> str:
    """Straighten the signs and quotes of an expression, and make sure that it is only one."""
    text = straightened(text)
    outside = masked(text)
    kinds = {token.type for token in tokenize(text)}
    if "#" in QUOTED.sub("", text):
        raise CellError(f"{shown(text)} has a `#`", "a comment goes in the Comment column")
    if kinds & {*OPENERS, "THEN", "LSQB"} or re.search(r"[,()]", re.sub(r"\(_*\)", "", outside)):
        help = "check its brackets and commas; a name such as `test` goes in backticks"
        raise CellError(f"{shown(text)} is not one condition or calculation", help)
    return text


def straightened(text: str) -> str:
    """Undo a spreadsheet's corrections to text of the rule language, but not inside its quotes."""
    pieces: list[str] = []
    end = 0
    for found in QUOTED.finditer(text):
        inside = found[0] if found[0][0] == "`" else f'"{found[0][1:-1]}"'
        pieces += (text[end : found.start()].translate(_SIGNS), inside)
        end = found.end()
    return "".join(pieces) + text[end:].translate(_SIGNS)


def as_text(content: Content) -> str:
    """Give the text that was typed, unless the spreadsheet has retyped it beyond recovery."""
    if isinstance(content, date):
        raise _retyped_as_date(content)
    if isinstance(content, float) and abs(content) >= 10**MOST_DIGITS:
        message = f"the spreadsheet keeps only {MOST_DIGITS} digits of the number {content:.0f}"
        raise AmbiguousCell(message, "type it again, in double quotes")
    return unquoted(content) if isinstance(content, str) else spell_constant(content)


def _retyped_as_date(day: date) -> AmbiguousCell:
    message = f"this cell holds the date {spell_constant(day)}, but its column is not of dates"
    help = "a spreadsheet turns `1-2` into a date; write `1 to 2`, or put text in double quotes"
    return AmbiguousCell(message, help)
