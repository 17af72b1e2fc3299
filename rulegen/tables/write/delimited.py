"""Writes rows as CSV, to a file that a spreadsheet may open or to standard output."""

import io
from collections.abc import Container, Iterable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO

import polars as pl

from rulegen.support.files import standard_output
from rulegen.support.formatting import counted, shown, visible
from rulegen.support.notes import note
from rulegen.tables.values.formulas import escaped, formula_rows, suspect_columns
from rulegen.tables.values.texts import is_text
from rulegen.tables.write.cells import flat
from rulegen.tables.write.notation import Notation

_TIME = "%Y-%m-%d %H:%M:%S%.f"


class CsvWriter:
    """Writes one table as CSV, a frame at a time.

    If it `escapes`, a cell or a name that starts like a formula gets an apostrophe. It need not
    search the `numeric` columns, whose every cell has been read as a number or a blank.
    """

    def __init__(self, notation: Notation, escapes: bool, numeric: Container[str] = ()) -> None:
        self._notation, self._escapes, self._numeric = notation, escapes, numeric
        self._has_header = False
        self._escaped_cells, self._example = 0, ""

    def write_all(self, frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
        # Given the file itself, some versions of Polars say nothing of a full disk.
        file.writelines(map(self.as_bytes, frames))

    def as_bytes(self, frame: pl.DataFrame) -> bytes:
        buffer = io.BytesIO()
        if not self._has_header:  # as a row, since two names may be the same once they are escaped
            self._write(pl.DataFrame([frame.columns], orient="row"), buffer, ())
            self._has_header = True
        self._write(flat(frame), buffer, self._numeric)
        return buffer.getvalue()

    def report(self) -> None:
        """Note the cells that were escaped."""
        if cells := self._escaped_cells:
            note(
                "formulas escaped",
                f"put an apostrophe before {counted(cells, 'cell')} that a spreadsheet would "
                f"run as a formula, such as {shown(self._example)}; no other format needs that",
                cells=cells,
            )

    def _write(self, rows: pl.DataFrame, buffer: io.BytesIO, numeric: Container[str]) -> None:
        # A spreadsheet takes a time for text if it has a `T`.
        rows = rows.with_columns(pl.selectors.datetime(time_zone=None).dt.to_string(_TIME))
        if self._escapes:
            texts = (c.cast(pl.String) for c in rows if is_text(c) and c.name not in numeric)
            rows = rows.with_columns(map(self._escaped, suspect_columns(list(texts))))
        rows.write_csv(
            buffer,
            include_header=False,
            separator=self._notation.separator,
            decimal_comma=self._notation.has_decimal_commas,
        )

    def _escaped(self, text: pl.Series) -> pl.Series:
        if (rows := formula_rows(text)).is_empty():
            return text
        self._escaped_cells += len(rows)
        self._example = self._example or text[rows[0]]
        return escaped(text, rows)


def print_csv(pieces: Iterable[bytes], hold_back: bool) -> None:
    with standard_output() as stream, ExitStack() as stack:
        if hold_back:
            held = stack.enter_context(TemporaryFile())
            held.writelines(pieces)
            held.seek(0)
            pieces = held
        if stream.isatty() or not hasattr(stream, "buffer"):  # a terminal or a notebook
            stream.writelines(visible(piece.decode(), keep="\t\n") for piece in pieces)
        else:
            stream.buffer.writelines(pieces)
