"""Refuses a plain table that is laid out for the eye, and would be misread as rows of tests."""

from itertools import dropwhile

from rulegen.interchange.workbook.cells.conditions import ANY_WORDS, ELSE_WORDS
from rulegen.interchange.workbook.cells.values import plain_numbers
from rulegen.interchange.workbook.layout import ARROW
from rulegen.interchange.workbook.reading.columns import AttributeColumn, DecisionSheet
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.inference import infer_input
from rulegen.model.text import fold
from rulegen.model.types import TEXT
from rulegen.support.formatting import shown


def refuse_lookalikes(sheet: DecisionSheet, problems: CellProblems) -> None:
    """Refuse a column that may hold no tests, and an empty cell that may mean "as above"."""
    if column := _needless_column(sheet):
        help = (
            "head a column of remarks `Notes`; or else, on every sheet, "
            f"put `{ARROW}` before the header of each outcome"
        )
        message = f"{shown(column.name)} could be a test, a remark or one more outcome"
        problems.add(column.header, message, help)
    if cell := _possible_ditto(sheet):
        help = "merge it with the cell above or repeat that value, or else write `any`"
        problems.add(cell, "this empty cell could mean any value, or the one above", help)


def _needless_column(sheet: DecisionSheet) -> AttributeColumn | None:
    """Find a column that is not needed to tell the rows apart, and looks like no test.

    That is one of prices, as in a grid of weights by zones, or of words about a key, as in a
    catalogue.
    """
    for at, column in enumerate(sheet.conditions[1:], 1):
        earlier = sheet.conditions[:at]
        keys = {tuple(fold(record.at(c.at).text) for c in earlier) for record in sheet.records}
        if column.bound or len(keys) < len(sheet.records):
            continue
        if _holds_amounts(sheet, column):
            return column
        is_about_key = all(_holds_words(sheet, c) for c in (*earlier, column))
        if is_about_key and (column is sheet.conditions[-1] or not _repeats(sheet, column)):
            return column
    return None


def _repeats(sheet: DecisionSheet, column: AttributeColumn) -> bool:
    """Tell whether a column has few values for its rows, as categories do and remarks do not."""
    return 2 * len({fold(cell.text) for cell in sheet.cells(column)}) <= len(sheet.records)


def _holds_amounts(sheet: DecisionSheet, column: AttributeColumn) -> bool:
    """Tell whether most cells are single numbers, and have cents or the outcomes are numbers."""
    numbers = [cell for cell in sheet.cells(column) if plain_numbers(cell.text)]
    return 2 * len(numbers) > len(sheet.records) and (
        not all(cell.text.isdigit() for cell in numbers)
        or any(plain_numbers(cell.text) for cell in sheet.cells(sheet.outcomes[0]))
    )


def _holds_words(sheet: DecisionSheet, column: AttributeColumn) -> bool:
    """Tell whether each of three rows or more has some text of its own in a column."""
    cells = list(filter(_is_value, sheet.cells(column)))
    is_full = len(cells) == len(sheet.records) > 2
    return is_full and infer_input(column.name, (cell.value for cell in cells)) == TEXT


def _possible_ditto(sheet: DecisionSheet) -> SheetCell | None:
    """Find an empty cell between two values of the first column, if another column has none."""
    first, *others = sheet.conditions
    records = sheet.records[:-1]  # the last may be the `else`
    if first.bound or not any(all(c.at in record.cells for record in records) for c in others):
        return None
    cells = [record.at(first.at) for record in sheet.records]
    rest = list(dropwhile(lambda cell: cell.text, cells))
    is_between = len(rest) < len(cells) and any(_is_value(cell) for cell in rest)
    return rest[0] if is_between else None


def _is_value(cell: SheetCell) -> bool:
    return fold(cell.text) not in ("", *ANY_WORDS, *ELSE_WORDS)
