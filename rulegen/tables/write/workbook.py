"""Writes an xlsx workbook in which text stays text: never a formula, a link or a lost zero."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any, BinaryIO

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
MOST_DIGITS = 15  # that a spreadsheet keeps of a number


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[Any]:
    """Give an XlsxWriter workbook to fill from the top row down, and then write it to `file`."""
    import xlsxwriter

    buffer = io.BytesIO()
    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(buffer, {"constant_memory": True, "tmpdir": folder})
        try:
            yield book
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            # Its half-made archive must close now: at exit it would print a traceback.
            clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
    file.write(buffer.getbuffer())


def write_cell(sheet: Any, row: int, column: int, value: object, style: Any) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif value.startswith("<r>") and value.endswith("</r>"):
        # xlsxwriter would take this for its own XML.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)
