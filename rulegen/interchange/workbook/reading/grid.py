"""Loads a workbook's sheets as rows of cells that know their places."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

import python_calamine as calamine
from xlsxwriter.utility import xl_rowcol_to_cell

from rulegen.interchange.draft import PlacedText
from rulegen.interchange.workbook.cells.text import CellError
from rulegen.interchange.workbook.cells.values import Content
from rulegen.language.spelling import spell_constant
from rulegen.model.text import trim
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import shown
from rulegen.support.limits import MAX_PROBLEMS, MAX_UNPACKED_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES
from rulegen.tables.read.sheet_xml import UNCALCULATED
from rulegen.tables.read.workbook import (
    Corners,
    load_sheet,
    merged_ranges,
    open_workbook,
    refusing_damage,
)


class SheetCell(NamedTuple):
    """Holds what a cell shows, which is "" if it is empty. A merged cell is one of these.

    Its `flaw` says why it has no value that rules can use.
    """

    content: Content
    sheet: str
    row: int
    column: int
    flaw: CellError | None = None

    @property
    def text(self) -> str:
        return trim(self.content) if isinstance(self.content, str) else spell_constant(self.content)

    @property
    def value(self) -> Content:
        """Give the content, without the spaces around text."""
        return trim(self.content) if isinstance(self.content, str) else self.content

    @property
    def place(self) -> str:
        return f"{self.sheet}, cell {xl_rowcol_to_cell(self.row, self.column)}"

    def error(self, message: str, help: str | None = None) -> RulegenError:
        return RulegenError(message, help, self.place)


Row = dict[int, SheetCell]  # the cells that are not empty, by column


@dataclass(frozen=True)
class Sheet:
    """Holds a sheet's rows by their number from 0, leaving out those that are empty."""

    name: str
    place: str
    rows: dict[int, Row]
    is_hidden: bool


class CellProblems:
    """Collects what is wrong with cells, so that one run reports it all.

    As a context, it raises them together when its block ends.
    """

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}

    @contextmanager
    def at(self, cell: SheetCell) -> Iterator[None]:
        """Run a block that reads a cell, and record any failure against that cell."""
        try:
            yield
        except CellError as error:
            self.add(cell, error.message, error.help)

    def add(self, cell: SheetCell | PlacedText, message: str, help: str | None = None) -> None:
        self._found[Problem(message, help, cell.place)] = None
        if len(self._found) >= MAX_PROBLEMS:
            raise RulegenError.of([*self._found, Problem("too many errors; stopping here")])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._found and not failure:
            raise RulegenError.of(self._found)


def load_sheets(path: Path) -> list[Sheet]:
    """Load every worksheet, unless the workbook is too large or is damaged."""
    with refusing_damage(str(path)):
        _refuse_large(path)
        workbook = open_workbook(path)
        sheets = []
        for index, about in enumerate(workbook.sheets_metadata):
            if about.typ == calamine.SheetTypeEnum.WorkSheet:
                place = f"{path}, sheet {shown(about.name)}"
                rows = _rows(load_sheet(workbook, path, index, place), place)
                is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
                sheets.append(Sheet(about.name, place, rows, is_hidden))
    return sheets


def _refuse_large(path: Path) -> None:
    help = "keep the rules in a workbook of their own"
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise RulegenError(
            f"the workbook is over {MAX_WORKBOOK_BYTES // 10**6} MB", help, str(path)
        )
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_WORKBOOK_BYTES:
            message = f"the workbook unpacks to over {MAX_UNPACKED_WORKBOOK_BYTES // 10**6} MB"
            raise RulegenError(message, help, str(path))
        if damaged := archive.testzip():  # so the sizes that it states are true
            raise zipfile.BadZipFile(f"{damaged} is damaged")


def _rows(sheet: calamine.CalamineSheet, place: str) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    stored: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for number, contents in enumerate(stored):
        cells = (_cell(each, place, number, at) for at, each in enumerate(contents) if each != "")
        rows[number] = {cell.column: cell for cell in cells if cell.value != ""}
    for corners in merged_ranges(sheet):
        _spread(rows, corners, (sheet.end or (0, 0))[1])
    return {number: row for number, row in rows.items() if row}


def _spread(rows: dict[int, Row], corners: Corners, last_column: int) -> None:
    """Put a merged cell in each position that it covers."""
    (top, left), (bottom, right) = corners
    cell = rows.get(top, {}).get(left)
    for number in range(top, min(bottom + 1, len(rows))):
        for column in range(left, min(right, last_column) + 1):
            if cell:
                rows[number][column] = cell
            else:
                rows[number].pop(column, None)


def _cell(content: Any, sheet: str, row: int, column: int) -> SheetCell:
    flaw = None
    if isinstance(content, str):
        if content.startswith(UNCALCULATED):
            help = "type the value itself, or recalculate the workbook in a spreadsheet and save it"
            flaw = CellError("this formula was never calculated", help)
    elif isinstance(content, calamine.CellError):
        help = "if it is text that starts with `=`, `+` or `-`, put it in double quotes"
        content, flaw = content.value, CellError(f"this formula gives {content.value}", help)
    elif isinstance(content, time | timedelta):
        help = "write a number of hours, or put text in double quotes"
        content, flaw = str(content), CellError(f"this cell holds the time {content}", help)
    elif not isinstance(content, bool | date):
        # A formula's result is taken as it is shown: 0.1 + 0.2 is 0.3.
        shown_as = float(f"{content:.15g}")
        content = shown_as if shown_as == float(f"{content:.12g}") else float(content)
    return SheetCell(content, sheet, row, column, flaw)
