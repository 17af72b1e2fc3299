"""Settles how to read `1,234` and `03/04/2024` from the rest of their column, or refuses to guess.

Another column settles nothing by itself, since a table's columns often come from different systems.
"""

from collections.abc import Iterable
from typing import cast

import polars as pl

from rulegen.support.options import mention
from rulegen.tables.options import DateOrder, DecimalMark
from rulegen.tables.values import dates, numbers
from rulegen.tables.values.raw_column import RawColumn, first
from rulegen.targets.python.runtime.numbers import BOTH_MARKS, customary_mark

_SAMPLE_ROWS = 100


def has_decimal_points(raw: RawColumn, cells: pl.Series) -> bool:
    """Tell whether any point in the `cells`, all plain numbers, is surely a decimal point."""
    mark = raw.context.options.decimal or raw.context.marks.get(raw.name)
    top = cells.head(_SAMPLE_ROWS)
    top = raw.cleaned(top) if raw.missing else top  # a code for missing says nothing of the mark
    if not mark and top.str.contains("[.,]").any():
        mark = numbers.detect_mark(top)
    if mark:
        raw.context.marks[raw.name] = mark
        return mark == "point"
    return not cells.str.contains(".", literal=True).any()


def decimal_mark(raw: RawColumn) -> DecimalMark:
    stated = raw.context.options.decimal
    if not stated and raw.name in raw.context.marks:
        return raw.context.marks[raw.name]
    text = raw.unfiltered()
    marked = text.filter(text.str.contains("[.,]"))
    mark = numbers.detect_mark(marked.head(_SAMPLE_ROWS)) or numbers.detect_mark(marked)
    if stated:  # it is for the columns that it fits, so that a table may hold both kinds
        mark = stated if mark is None or numbers.fits(marked, stated).any() else mark
        raw.context.marks[raw.name] = mark
        return mark
    row = None if mark or marked.is_empty() else first(numbers.is_ambiguous(raw.text))
    if row is None and mark is None:
        return "point"  # no cell has a mark, so a later batch is still free to show one
    if mark is None:
        whole = pl.concat([text, *(cells.unique() for cells in raw.in_all_batches())])
        mark = numbers.detect_mark(whole) or _customary_mark(raw, whole)
    if mark == "comma" and raw.context.separator is None:
        # Here `1.234` may be a typed number among text, whatever mark the text uses.
        row = first(raw.text.str.contains(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"))
        mark = mark if row is None else None
    if mark is None:
        raise raw.refusal(
            row or 0,
            "is ambiguous: its mark may be a decimal mark or separate thousands",
            f"say which is the decimal mark: {mention('decimal', 'point')} or "
            f"{mention('decimal', 'comma')}",
        )
    raw.context.marks[raw.name] = mark
    return mark


def date_order(raw: RawColumn, spellings: Iterable[str]) -> DateOrder:
    if known := raw.context.options.dates or raw.context.orders.get(raw.name):
        return known
    order = _order_in(raw.unfiltered())
    if order is None:
        ambiguous = next((text for text in spellings if len(dates.readings(text)) > 1), None)
        if ambiguous is None:
            return "dmy"  # either order gives the same dates
        order = next(filter(None, map(_order_in, raw.in_all_batches())), None)
        if order is None and "." not in ambiguous:
            raise raw.refusal(
                first(raw.text.str.starts_with(ambiguous)) or 0,
                "is ambiguous: the day or the month may come first",
                f"say which: {mention('dates', 'dmy')} or {mention('dates', 'mdy')}",
            )
    return raw.context.orders.setdefault(raw.name, order or "dmy")


def _customary_mark(raw: RawColumn, text: pl.Series) -> DecimalMark | None:
    others = [cells for cells in raw.other_columns() if numbers.is_number(cells).all()]
    mark = customary_mark(
        lambda form: text.str.contains(form).any(),
        raw.context.separator,
        set(filter(None, map(numbers.detect_mark, others))),
        any(cells.str.contains(BOTH_MARKS).any() for cells in others),
    )
    return cast(DecimalMark | None, mark)


def _order_in(text: pl.Series) -> DateOrder | None:
    candidates = text.filter(text.str.contains("^[0-9]{1,2}[-/.]"))
    return dates.detect_order(dates.without_time(candidates).unique(maintain_order=True))
