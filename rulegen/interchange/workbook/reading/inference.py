"""Infers the type of a column that no sheet declares, from its cells."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime

from rulegen.interchange.workbook.cells.conditions import ANY_WORDS, ELSE_WORDS, ConditionReader
from rulegen.interchange.workbook.cells.text import QUOTED, AmbiguousCell, CellError, is_quoted
from rulegen.interchange.workbook.cells.values import (
    Content,
    ValueReader,
    as_text,
    is_calculated_text,
)
from rulegen.language.spelling import in_backticks
from rulegen.model.text import fold
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, NUMBER, TEXT, Type, listed

_MOST_LISTED = 50  # outcomes with more values are free text
_HAS_DIGIT = re.compile("[0-9]")
_LONG_ID = re.compile("[0-9]{16,}")
_CODE = re.compile(r"\S*[0-9]\S*")
_MONTH = re.compile("[12][0-9]{3}-[01][0-9]")
_WHOLE = re.compile(r"[\w, ]+")
_COMPARISON = re.compile(r"[<>≤≥]|between|[0-9]\w*\s*(?:[-–+]|to )|^(?:over|under|up to) ", re.I)
_TIME = re.compile("T[0-9]{2}:")

_Read = Callable[[Content], str | None]


def infer_input(name: str, cells: Iterable[Content]) -> Type:
    """Infer a type from a column of tests. Words are free text, so that a case may have others."""
    stated = _stated(cells, ("missing", "not missing", *ANY_WORDS, *ELSE_WORDS))

    def reader(type: Type, has_units: bool = False) -> _Read:
        values = ValueReader(type, stated, has_units)
        return ConditionReader(in_backticks(name), values, calculates=False).read

    for words in (("yes", "no"), ("y", "n")):
        if stated and _words(stated) <= set(words):
            return listed(*words)
    return NUMBER if _are_bands(stated, reader(NUMBER, True)) else _typed(stated, reader) or TEXT


def infer_outcome(cells: Iterable[Content]) -> Type:
    """Infer a type from a column of outcomes. A few words make a list."""
    stated = _stated(cells, ("missing",))
    if type := _typed(stated, lambda type: ValueReader(type, stated).value):
        return type
    values: dict[str, str] = {}
    for cell in stated:
        with suppress(CellError):  # it is reported when its row is read
            values.setdefault(TEXT.key(as_text(cell)), as_text(cell))
    is_list = 0 < len(values) <= _MOST_LISTED and not any(map(is_calculated_text, values))
    return listed(*values.values()) if is_list and not {"", "missing"} & set(values) else TEXT


def _are_bands(cells: list[Content], read: _Read) -> bool:
    """Tell whether a column has ranges of numbers, and is not mostly of codes such as `A-12`."""
    texts = [cell for cell in cells if isinstance(cell, str) and not _MONTH.fullmatch(cell)]
    numbers = _readings([*texts], read)
    codes = sum(text not in numbers and bool(_CODE.fullmatch(text)) for text in texts)
    return codes <= len(numbers) and any(map(_COMPARISON.search, numbers.values()))


def _typed(cells: list[Content], reader: Callable[[Type], _Read]) -> Type | None:
    """Give the type of cells that are meant as booleans, dates or numbers, even if some are not."""
    if not cells or any(isinstance(cell, str) and is_quoted(cell) for cell in cells):
        return None
    if _words(cells) <= {"true", "false"}:
        return BOOLEAN
    days = _readings(cells, reader(DATE))
    numbers = _readings(cells, reader(NUMBER)).keys() - days.keys()
    numbers = {cell for cell in numbers if not _MONTH.fullmatch(str(cell))}
    is_dated = any(isinstance(c, date) or re.search("[<>]|between", days[c]) for c in days)
    if len(days) > len(numbers) and (2 * len(days) > len(cells) or is_dated):
        has_time = any(isinstance(c, datetime) or _TIME.search(days[c]) for c in days)
        return DATE_TIME if has_time else DATE
    if not numbers or any(isinstance(cell, str) and _LONG_ID.fullmatch(cell) for cell in cells):
        return None
    others = [cell for cell in cells if cell not in numbers]
    codes = sum(isinstance(cell, str) and bool(_CODE.fullmatch(cell)) for cell in others)
    are_amounts = codes <= len(numbers) and not all(map(_is_whole, numbers))
    is_mostly = len(numbers) > len(others) > codes
    return NUMBER if are_amounts or is_mostly or not others else None


def _is_whole(cell: Content) -> bool:
    """Tell whether a cell has only whole numbers, with no currency, as codes may have."""
    return cell.is_integer() if isinstance(cell, float) else bool(_WHOLE.fullmatch(str(cell)))


def _stated(cells: Iterable[Content], ignored: tuple[str, ...]) -> list[Content]:
    distinct = {(type(cell), cell): cell for cell in cells}.values()  # in Python, True equals 1
    return [c for c in distinct if not (isinstance(c, str) and fold(c) in ignored)]


def _words(cells: list[Content]) -> set[str]:
    return {fold(str(cell)) for cell in cells}


def _readings(cells: list[Content], read: _Read) -> dict[Content, str]:
    """Map each cell that is meant as the reader's type to its reading or, if unclear, itself.

    The column's name is taken out of a reading.
    """
    found = {}
    for cell in cells:
        if not isinstance(cell, str) or _HAS_DIGIT.search(cell):
            try:
                found[cell] = QUOTED.sub("", read(cell) or "")
            except AmbiguousCell:
                if isinstance(cell, str):
                    found[cell] = cell
            except CellError:
                pass
    return found
