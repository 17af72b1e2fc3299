"""Sorts a workbook's sheets into decisions and the other kinds, by their headers."""

from itertools import islice
from typing import NamedTuple

from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.reading.grid import Row, Sheet
from rulegen.interchange.workbook.reading.plain import find_table
from rulegen.interchange.workbook.reading.records import HEADER_ROWS, HeadedSheet, with_header
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing
from rulegen.support.notes import note


class SortedSheets(NamedTuple):
    """Holds the sheets that are read, each with its header found."""

    decisions: list[HeadedSheet]
    others: dict[layout.SheetKind, HeadedSheet]


def sort_sheets(sheets: list[Sheet]) -> SortedSheets:
    """Find what each sheet is. Only if no header marks an outcome are plain tables looked for."""
    contents = SortedSheets([], {})
    unmarked = []
    for sheet in sheets:
        for number, row in islice(sheet.rows.items(), HEADER_ROWS):
            if kind := _kind(sheet, row):
                if kind in contents.others:
                    message = f"this is a second sheet like `{kind.name}`"
                    raise RulegenError(message, "delete one of the two", sheet.place)
                contents.others[kind] = with_header(sheet, number)
                break
            if _marks_outcome(row):
                contents.decisions.append(with_header(sheet, number))
                break
        else:
            unmarked += [sheet] * bool(sheet.rows)
    are_plain = not contents.decisions and layout.GUIDE not in contents.others
    for sheet in unmarked:
        if are_plain and not sheet.is_hidden and (table := find_table(sheet)):
            contents.decisions.append(table)
        else:
            _pass_over(sheet, are_plain)
    return contents


def _marks_outcome(row: Row) -> bool:
    return any(layout.read_outcome_header(cell.text) for cell in row.values())


def _kind(sheet: Sheet, row: Row) -> layout.SheetKind | None:
    """Recognise a header. A sheet that was renamed must still have all of its own headers."""
    found = {name_key(cell.text) for cell in row.values()}
    for kind in layout.SHEET_KINDS:
        is_named = name_key(sheet.name) == name_key(kind.name)
        if kind == layout.TESTS and is_named and _marks_outcome(row):
            return kind
        has_headers = found >= set(map(name_key, kind.headers[: 2 if is_named else None]))
        if has_headers and (kind == layout.TESTS or not _marks_outcome(row)):
            return kind
    return None


def _pass_over(sheet: Sheet, are_plain: bool) -> None:
    """Say that a sheet is not read, or refuse it if it has the name of one that must be."""
    for kind in (layout.INPUTS, layout.CALCULATIONS, layout.OUTCOMES, layout.TESTS):
        if name_key(sheet.name) == name_key(kind.name) and not are_plain:
            help = f"its first row should have {listing(kind.headers)}"
            raise RulegenError("this sheet has lost its headers", help, sheet.place)
    why = "it is hidden" if sheet.is_hidden else "it has no table"
    why = why if are_plain else f"no header marks an outcome, as in `{layout.ARROW} price`"
    note("sheet left out", f"{sheet.place}: left out, since {why}", sheet=sheet.name)
