"""Opens a workbook, and loads its sheets as a spreadsheet shows them."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from rulegen.support.errors import RulegenError
from rulegen.tables.read.sheet_xml import repaired_copy

Corners = tuple[tuple[int, int], tuple[int, int]]  # the first and the last row and column


@contextmanager
def refusing_damage(place: str) -> Iterator[None]:
    """Turn a failure to read a workbook into an error that says what to do."""
    try:
        yield
    except (calamine.CalamineError, zipfile.BadZipFile, KeyError, ParseError, zlib.error) as error:
        help = "save it as xlsx, with no password"
        raise RulegenError(f"cannot read this workbook: {error}", help, place) from error


def open_workbook(path: Path) -> calamine.CalamineWorkbook:
    with path.open("rb") as file:  # a path would be judged by its name, and not its contents
        return calamine.load_workbook(file)


def load_sheet(
    workbook: calamine.CalamineWorkbook, path: Path, index: int, place: str
) -> calamine.CalamineSheet:
    repaired = repaired_copy(path, index, place)
    book = calamine.load_workbook(repaired) if repaired else workbook
    with suppress(calamine.MergedCellsNotSupported):
        return book.get_sheet_by_index(index, load_merged_cells=True)
    return book.get_sheet_by_index(index, load_merged_cells=False)


def merged_ranges(sheet: calamine.CalamineSheet) -> list[Corners]:
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        return sheet.merged_cell_ranges
    return []
