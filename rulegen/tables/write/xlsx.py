"""Writes a table as a workbook, with numbers and dates only where a sheet keeps them exactly."""

from collections.abc import Iterable
from datetime import date
from typing import Any, BinaryIO

import polars as pl

from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.options import mention
from rulegen.tables.values import numbers
from rulegen.tables.values.texts import as_text
from rulegen.tables.write.notation import Notation
from rulegen.tables.write.workbook import (
    LONGEST_CELL,
    MOST_COLUMNS,
    MOST_DIGITS,
    MOST_ROWS,
    new_workbook,
    write_cell,
)

_DAYS = date(1900, 3, 1), date(9999, 12, 31)  # that a spreadsheet has


def write_workbook(frames: Iterable[pl.DataFrame], file: BinaryIO, notation: Notation) -> None:
    frame = _gathered(frames)
    with new_workbook(file) as book:
        _fill(book, frame, notation)


def _fill(book: Any, frame: pl.DataFrame, notation: Notation) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    bold = book.add_format({"bold": True})
    columns, styles = [], []
    for position, cells in enumerate(frame):
        values, number_format = _for_sheet(cells, notation)
        columns.append(values)
        styles.append(book.add_format({"num_format": number_format}))
        widest = max(map(len, [cells.name, *as_text(values.head(100)).drop_nulls()]))
        sheet.set_column(position, position, min(widest + 3, 50))
        write_cell(sheet, 0, position, cells.name, bold)
    for row, record in enumerate(pl.DataFrame(columns).iter_rows(), 1):
        for position, value in enumerate(record):
            if value is not None:
                write_cell(sheet, row, position, value, styles[position])


def _gathered(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    parts, rows = [], 0
    for frame in frames:
        parts.append(frame)
        rows += frame.height
        if rows > MOST_ROWS or frame.width > MOST_COLUMNS:
            raise RulegenError(
                f"a sheet holds at most {MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns",
                help=f"write CSV or Parquet, or keep less with {mention('where')} and "
                f"{mention('keep')}",
            )
    return pl.concat(parts, how="vertical_relaxed")


def _for_sheet(cells: pl.Series, notation: Notation) -> tuple[pl.Series, str]:
    """Return the values to write and their format, as text if a sheet would change them."""
    dtype = cells.dtype
    if dtype == pl.Boolean:
        return cells, "General"
    if dtype.is_float():
        return cells.set(~cells.is_finite().fill_null(False), None), "General"
    if dtype == pl.Date and cells.is_between(*_DAYS).all():
        return cells, "yyyy-mm-dd"
    if dtype == pl.Datetime and cells.dt.date().is_between(*_DAYS).all():
        return cells.dt.replace_time_zone(None), "yyyy-mm-dd hh:mm:ss"
    text = as_text(cells)
    plain = _with_decimal_points(text, notation) if dtype == pl.String else text
    if number_format := _number_format(plain.filter(plain != "")):
        return plain.cast(pl.Float64, strict=False), number_format
    if (text.str.len_chars() > LONGEST_CELL).any():
        raise RulegenError(
            f"column {shown(cells.name)} has a cell of over {LONGEST_CELL:,} characters, "
            "the most that a sheet holds",
            help=f"write CSV or Parquet, or leave the column out with {mention('keep')}",
        )
    return text, "@"


def _with_decimal_points(text: pl.Series, notation: Notation) -> pl.Series:
    """Turn decimal commas into points. A mark that may separate thousands makes it no number."""
    may_have_commas = notation.has_decimal_commas or notation.separator == ";"
    if not (may_have_commas and numbers.fits(text.filter(text != ""), "comma").all()):
        return text
    return text.str.replace_many({".": "?", ",": "." if notation.has_decimal_commas else "?"})


def _number_format(text: pl.Series) -> str | None:
    """Return a number format that shows every cell just as it is written, if there is one."""
    if text.is_empty() or not text.str.contains(r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$").all():
        return None
    if (text.str.count_matches("[0-9]") > MOST_DIGITS).any():
        return None
    decimals = text.str.extract(r"\.([0-9]+)$").str.len_chars().fill_null(0).unique()
    if len(decimals) == 1:
        return ("0." + "0" * int(decimals[0])).rstrip(".")
    return None if text.str.contains(r"\.[0-9]+0$").any() else "General"
