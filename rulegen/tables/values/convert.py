"""Converts a column's cells to a declared type, or raises an error that points at a cell."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import polars as pl

from rulegen.model.columns import Column, Numbers, Texts, without
from rulegen.model.floats import widened
from rulegen.model.reading import BOOLEAN_WORDS, Reading
from rulegen.model.text import SPACES, fold, trim
from rulegen.model.types import DAY_SECONDS, Type, as_number
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.options import mention
from rulegen.tables.values import dates, locale_hints, numbers
from rulegen.tables.values.formulas import unescaped
from rulegen.tables.values.raw_column import RawColumn, first
from rulegen.tables.values.texts import encoded, holds_single_values, is_infinite_date, is_text

_SAMPLE_ROWS = 100
_reading = lru_cache(maxsize=1024)(Reading)  # every batch of a file needs the same ones


def convert(raw: RawColumn, type: Type, missing: tuple[str, ...] = ()) -> Column:
    """Convert a column's cells to `type`, given any codes that mean `missing` in it alone.

    Infinities and 32-bit floats stay as they are.
    """
    dtype = raw.cells.dtype
    if not holds_single_values(raw.cells):
        kind = dtype.ext_name() if isinstance(dtype, pl.BaseExtension) else dtype.base_type()
        raise RulegenError(
            f"column {shown(raw.name)} holds `{kind}` cells, not single values",
            help="rules read numbers, booleans, dates and text; "
            f"{mention('ignore')} leaves a column out of learning",
            place=raw.context.name,
        )
    if type.is_textual:
        column, reading = _texts(raw, type), _reading(type, missing)
        return column.map_words(reading.spelled) if reading.replaced else column
    reading = _reading(type, (*raw.missing, *missing))
    if missing or reading.blank_keys:
        raw = replace(raw, missing=(*raw.missing, *missing, *reading.blank_keys))
    readers = {"number": _numbers, "boolean": _booleans, "date": _dates, "date time": _date_times}
    values = readers[type.kind](raw)
    return without(values, reading.blank_values)


def refuse_near_misses(raw: RawColumn, column: Texts, reading: Reading) -> None:
    """Raise an error at the first row whose value is nearly a listed one."""
    meant = list(map(reading.near_miss, column.words))
    if any(meant) and (rows := np.array([*map(bool, meant), False])[column.codes]).any():
        row = int(rows.argmax())
        code = column.codes[row]
        raise RulegenError(
            f"{shown(column.words[code])} in column {shown(raw.name)} is not listed; "
            f"did you mean {shown(str(meant[code]))}?",
            help="correct the cells or, if it is another value, add it to the input",
            place=raw.context.place(int(raw.lines[row])),
        )


def _texts(raw: RawColumn, type: Type) -> Texts:
    if raw.cells.dtype.is_numeric():
        _refuse_equal_codes(raw, type)
    column = encoded(raw.cells, raw.missing)
    if not raw.context.is_escaped:
        return column
    # An apostrophe that the rule file lists was in the data before it was scored.
    words = zip(column.words, unescaped(column.words), strict=True)
    return Texts(column.codes, tuple(old if type.find(old) else trim(new) for old, new in words))


def _refuse_equal_codes(raw: RawColumn, type: Type) -> None:
    by_value: dict[str, str] = {}
    for value in type.values:
        if value.removeprefix("-").isdecimal():
            twin = by_value.setdefault(value.lstrip("0").replace("-0", "-"), value)
            if twin != value:
                raise RulegenError(
                    f"column {shown(raw.name)} holds numbers, "
                    f"which cannot tell {shown(twin)} from {shown(value)}",
                    help="give the column as text",
                    place=raw.context.name,
                )


def _numbers(raw: RawColumn) -> Numbers:
    cells = raw.cells
    if cells.dtype.is_decimal():
        values = cells.cast(pl.String).cast(pl.Float64)  # a direct cast may round twice
    elif cells.dtype == pl.Duration:
        values = cells.dt.total_days(fractional=True)
    elif cells.dtype in (pl.Float64, pl.Float32):
        values = cells
    elif cells.dtype.is_float():
        return widened(cells.to_numpy())
    elif cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        values = cells.cast(pl.Float64)
    else:
        values = _written_numbers(raw)
    return floats_of(values)


def floats_of(cells: pl.Series) -> Numbers:
    """Give stored numbers as floats, with NaN for null."""
    floats = cells if cells.dtype.is_float() else cells.cast(pl.Float64)
    if floats.has_nulls():
        # `to_numpy` is ten times as slow over nulls, and `fill_null` would hang in a fork.
        floats = floats.zip_with(floats == floats, pl.Series([np.nan], dtype=floats.dtype))
    return floats.to_numpy()


def _plain_numbers(raw: RawColumn, text: pl.Series) -> pl.Series | None:
    """Cast `text`, which stands for the cells, if each is a plain number or else a blank."""
    values = text.cast(pl.Float64, strict=False)
    if values.null_count() > text.null_count():
        others = raw.cells.filter(values.is_null())
        if raw.cleaned(others.head(_SAMPLE_ROWS)).count() or raw.cleaned(others.unique()).count():
            return None
    return values


def _written_numbers(raw: RawColumn) -> pl.Series:
    cells, is_string = raw.cells, raw.cells.dtype == pl.String
    if is_string and any(cell and cell != trim(cell) for cell in cells.head(5).to_list()):
        cells = cells.str.strip_chars(SPACES)  # as in `1, 2, 3`
    values = _plain_numbers(raw, cells) if is_string else None
    if values is not None and locale_hints.has_decimal_points(raw, cells):
        return values
    mark = locale_hints.decimal_mark(raw)
    if is_string and mark == "comma" and "," not in "".join(raw.missing):
        has_thousands = cells.str.contains(".", literal=True).any()
        plain = cells.str.replace(",", ".", literal=True)
        if not has_thousands and (values := _plain_numbers(raw, plain)) is not None:
            return values
    text = raw.text
    values = text.cast(pl.Float64, strict=False)
    if mark == "comma" or values.null_count() > text.null_count():
        infinite = values.set(values.is_finite().fill_null(False), None)
        values = numbers.read_numbers(text, mark).fill_null(infinite)
        if (row := first(values.is_null() & text.is_not_null())) is not None:
            if numbers.is_number(text.slice(row, 1)).all():
                help = (
                    f"the column's numbers are read with a decimal {mark}; see {mention('decimal')}"
                )
                raise raw.refusal(row, f"is not a number with a decimal {mark}", help)
            raise raw.refusal(row, "is not a number", _advice())
        _check_units(raw, values)
    return values


def _check_units(raw: RawColumn, values: pl.Series) -> None:
    units = numbers.units(raw.text)
    example = first(units.is_not_null())
    if example is None:
        return
    differs = units != units[example]
    if units[example] == "%":
        differs |= units.is_null() & (values != 0)
        reading = f"{raw.describe(example)} is read as {values[example]:g}, and so on"
        in_general = f"the percentages in column {shown(raw.name)} are read as shares: 5% as 0.05"
        raw.context.note_once(raw.name, "percent", reading, in_general)
    if (row := first(differs)) is not None:
        fault = f"is not in the same unit as {shown(raw.text[example])}"
        raise raw.refusal(row, fault, "write the whole column in one unit")


def _booleans(raw: RawColumn) -> Numbers:
    if raw.cells.dtype == pl.Boolean:
        return raw.cells.cast(pl.Float64).to_numpy()
    column = raw.words
    truths: list[float | None] = [BOOLEAN_WORDS.get(fold(word)) for word in column.words]
    return _decode(raw, column, truths, "is not true or false")


def _dates(raw: RawColumn) -> Numbers:
    if raw.cells.dtype in (pl.Date, pl.Datetime):
        finite = raw.cells.set(is_infinite_date(raw.cells), None)
        return finite.dt.date().to_physical().cast(pl.Float64).to_numpy()
    column = raw.part_of_words(dates.without_time) if is_text(raw.cells) else raw.words
    days = [dates.read_date(word) for word in column.words]
    fault = "is not a date like 2024-01-31"
    if None in days:
        order = locale_hints.date_order(raw, column.words)
        days = [dates.read_date(word, order) for word in column.words]
        if any(
            not day and dates.readings(word) for word, day in zip(column.words, days, strict=True)
        ):
            fault = f"is not a date in the order {order}, in which the column is read"
    values = _decode(raw, column, [as_number(day) if day else None for day in days], fault)
    short_years = (
        (word, day)
        for word, day in zip(column.words, days, strict=True)
        if day and f"{day.year:04}" not in word
    )
    if example := min(short_years, default=None):
        reading = f"{shown(example[0])} in column {shown(raw.name)} is read as {example[1]}"
        span = f"two-digit years run from {dates.FIRST_SHORT_YEAR} to {dates.FIRST_SHORT_YEAR + 99}"
        raw.context.note_once(
            raw.name, "years", f"{reading}: {span}", f"in column {shown(raw.name)}, {span}"
        )
    return values


def _date_times(raw: RawColumn) -> Numbers:
    midnights = _dates(raw) * DAY_SECONDS
    if raw.cells.dtype == pl.Datetime:
        stored: Numbers = dates.stored_seconds(raw.cells).cast(pl.Float64).to_numpy()
        return midnights + stored
    if not is_text(raw.cells):
        return midnights
    column = raw.part_of_words(lambda words: dates.clocks(words).fill_null("00:00"))
    seconds: list[float | None] = list(map(dates.read_clock, column.words))
    return midnights + _decode(raw, column, seconds, "is not a date time like 2024-01-31 17:30")


def _decode(raw: RawColumn, column: Texts, meanings: list[float | None], fault: str) -> Numbers:
    """Give each row the value of its word, and raise an error for a word that has none."""
    values: Numbers = np.array([*meanings, None], dtype=np.float64)[column.codes]
    if None in meanings and (bad := np.flatnonzero(np.isnan(values) & (column.codes >= 0))).size:
        raise raw.refusal(int(bad[0]), fault, _advice())
    return values


def _advice() -> str:
    return (
        f"correct the cell, or give its text to {mention('missing')} if it stands for a blank; "
        f"to learn from the column as categories, name it with {mention('categorical')}"
    )
