"""Parses dates such as `2024-03-04`, `04/03/2024`, `4 Mar 2024` and `2024年3月4日`."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

import polars as pl

from rulegen.model.text import TIME_OF_DAY, seconds_into_day
from rulegen.tables.options import DateOrder
from rulegen.tables.values.texts import is_infinite_date

MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:letters]: str(number)
    for number, name in enumerate(MONTHS.split(), 1)
    for letters in (3, 4, len(name))
}
_YEAR, _DAY = "(?P<y>[0-9]{4}|[0-9]{2})", "(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?"
_UNAMBIGUOUS = (
    re.compile("(?P<y>[0-9]{4})[-/.年](?P<m>[0-9]{1,2}|[a-z]+)[-/.月](?P<d>[0-9]{1,2})日?"),
    re.compile("(?P<y>[0-9]{4})(?P<m>[0-9]{2})(?P<d>[0-9]{2})"),
    re.compile(f"{_DAY}[-/ ]?(?P<m>[a-z]+)[.]?,?[-/ ]?{_YEAR}"),
    re.compile(f"(?P<m>[a-z]+)[.]?[- ]{_DAY},?[- ]{_YEAR}"),
)
# `1.2.10` is a version, not a date.
_THREE_NUMBERS = re.compile(
    r"([0-9]{1,2})[-/]([0-9]{1,2})[-/]([0-9]{4}|[0-9]{2})"
    r"|([0-9]{1,2})\. ?([0-9]{1,2})\. ?([0-9]{4})|([0-9]{2})\.([0-9]{2})\.([0-9]{2})"
)
FIRST_SHORT_YEAR = 1969
# Cheap to test on a whole column, and true of every date that is not just digits.
ROUGH_SHAPE = (
    "(?i)^(?:[0-9]{1,4}[-/.年] ?[0-9]{1,2}[-/.月] ?[0-9]{1,4}日?"
    f"|[-/ 0-9dhnrst]*(?:{'|'.join(_MONTH_NUMBERS)})[-/ .,0-9dhnrst]*[0-9])$"
)


def without_time(text: pl.Series) -> pl.Series:
    return text.str.replace(f"(?i){TIME_OF_DAY}$", "")


def clocks(text: pl.Series) -> pl.Series:
    """Give the time of day that ends each text, less any fraction of a second, or else null."""
    found = text.str.extract_all(f"(?i){TIME_OF_DAY}$").list.first()  # quicker than `extract`
    return found.str.replace("[.,][0-9]+", "")


@lru_cache(maxsize=1 << 17)  # Every batch of a file has the same seconds of the day.
def read_clock(clock: str) -> int | None:
    """Give the seconds past midnight of one of the `clocks`, or None if no clock shows it."""
    return seconds_into_day(clock.lower())


def stored_seconds(times: pl.Series) -> pl.Series:
    """Give the whole seconds past midnight that each stored date time shows."""
    return times.set(is_infinite_date(times), None).dt.time().to_physical() // 10**9


@lru_cache(maxsize=1 << 14)  # Every batch of a file has the same few days.
def read_date(text: str, order: DateOrder | None = None) -> date | None:
    """Parse a date, or return None. A form like `03/04/2024` needs the `order`."""
    if re.fullmatch("[0-9]{4}-[0-9]{2}", text):  # a month stands for its first day
        return _date(text[:4], text[5:], "1")
    for pattern in _UNAMBIGUOUS:
        if match := pattern.fullmatch(text.lower()):
            return _date(match["y"], match["m"], match["d"])
    if order and (match := _THREE_NUMBERS.fullmatch(text)):
        parts = dict(zip(order, filter(None, match.groups()), strict=True))
        return _date(parts["y"], parts["m"], parts["d"])
    return None


def readings(text: str) -> set[date]:
    """Return the dates that `text` may stand for, with the day or the month first."""
    return {day for day in (read_date(text, "dmy"), read_date(text, "mdy")) if day}


def detect_order(cells: Iterable[str]) -> DateOrder | None:
    """Return the day and month order of the first cell that is a date in only one order."""
    for text in cells:
        day_first, month_first = read_date(text, "dmy"), read_date(text, "mdy")
        if bool(day_first) != bool(month_first):
            return "dmy" if day_first else "mdy"
    return None


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) == 2:
        year = str(FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100)
    try:
        return date(int(year), int(_MONTH_NUMBERS.get(month, month)), int(day))
    except ValueError:
        return None
