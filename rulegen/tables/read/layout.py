"""Finds the table in a grid of cells: its header, and the rows and columns that are not data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl

from rulegen.model.text import SPACES, name_key, trim
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.context import Batch, ReadContext
from rulegen.tables.values import numbers
from rulegen.tables.values.raw_column import first
from rulegen.tables.values.texts import trimmed

SAMPLE_ROWS = 200
_LONGEST_PREAMBLE = 30


@dataclass
class Record:
    line: int
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if trim(cell)]


@dataclass
class Layout:
    """Holds a header cell for each column of a grid, and the record at which the data starts."""

    context: ReadContext
    header: Sequence[str]
    header_line: int
    start: int
    _names: dict[int, str] | None = None

    @property
    def width(self) -> int:
        return len(self.header)

    def tidy(self, grid: Batch) -> Batch:
        """Name the columns of a batch of data, and drop its empty rows and columns."""
        if self._names is None:
            self._names = self._name_columns(grid.frame)
        for position in set(range(self.width)) - set(self._names):
            if (row := first(trimmed(grid.frame[:, position]).is_not_null())) is not None:
                raise RulegenError(
                    f"{shown(grid.frame[row, position])} is in column {position + 1}, "
                    "which has no name",
                    help="name the column in the header, or remove the cell",
                    place=self.context.place(grid.lines[row]),
                )
        columns = [grid.frame[:, position].alias(name) for position, name in self._names.items()]
        batch = grid._replace(frame=pl.DataFrame(columns))
        if self.width == 1:  # here an empty line is a missing value
            return batch
        self._refuse_second_header(batch)
        return _without_empty_rows(batch, self.context)

    def _name_columns(self, grid: pl.DataFrame) -> dict[int, str]:
        names = {
            position: cell if trim(cell) else f"column_{position + 1}"
            for position, cell in enumerate(self.header)
            if trim(cell) or trimmed(grid[:, position]).count()
        }
        place = self.context.place(self.header_line)
        # An unnamed first column is only a frame's index.
        if unnamed := [shown(names[at]) for at in names if at and not trim(self.header[at])]:
            note(
                "header",
                f"{place}: the header gives no name for {listing(unnamed)}; see "
                f"{mention('header_row')}",
            )
        return dict(zip(names, distinct_names(names.values(), self.context, place), strict=True))

    def _refuse_second_header(self, batch: Batch) -> None:
        names = batch.frame.columns
        for row in (batch.frame[:, 0] == names[0]).arg_true():
            if list(batch.frame.row(row)) == names:
                place = self.context.place(batch.lines[row])
                raise RulegenError("the header is repeated", help="remove this row", place=place)


def find_layout(sample: Sequence[Record], context: ReadContext) -> Layout:
    """Find the header and the start of the data in a sample of a file's first records."""
    options = context.options
    rows = [index for index, record in enumerate(sample) if record.filled]
    if not rows:
        raise no_rows(context)
    width = usual_width([sample[index] for index in rows])
    at = rows[0] if options.header_row else _first_of_table(sample, rows, width, options.no_header)
    top = sample[at]
    if at != rows[0]:
        above = shown(sample[rows[0]].cells[sample[rows[0]].filled[0]])
        note(
            "title skipped",
            f"{context.name}: skipped {above} above the table, which starts on line {top.line}",
            f"{context.name}: skipped what is above the table, which starts on line {top.line}",
            line=top.line,
        )
    if options.no_header:
        names = [f"column_{position + 1}" for position in range(len(top.cells))]
        return Layout(context, names, top.line, at)
    if 2 * _count_data_cells(top, sample[at + 1 :]) > len(top.filled):
        note(
            "header",
            f"{context.place(top.line)} is read as the header; if it is data, add "
            f"{mention('no_header', True)}",
        )
    # The header and the rows may differ by empty cells at their ends.
    below = [record for record in sample[at + 1 :] if record.filled]
    width = usual_width(below) if below else len(top.cells)
    is_padding = width > top.filled[-1] and all(r.filled[-1] < len(top.cells) for r in below)
    header = [*top.cells, *[""] * width][: width if is_padding else len(top.cells)]
    return Layout(context, header, top.line, at + 1)


def usual_width(records: Sequence[Record]) -> int:
    widths = Counter(len(record.cells) for record in records)
    return max(widths, key=lambda width: (widths[width], width))


def distinct_names(names: Iterable[str], context: ReadContext, place: str) -> list[str]:
    given = list(names)
    taken, seen, distinct = set(map(name_key, given)), set(), []
    for name in given:
        if name_key(name) in seen:
            if not context.options.rename_duplicates:
                raise RulegenError(
                    f"two columns are named {shown(name)}",
                    help=f"add {mention('rename_duplicates', True)} to read it as "
                    f"{shown(trim(name) + '_2')}"
                    f", or {mention('no_header', True)} if this row is data",
                    place=place,
                )
            numbered = (f"{trim(name)}_{number}" for number in count(2))
            name = next(new for new in numbered if name_key(new) not in taken)
            taken.add(name_key(name))
        seen.add(name_key(name))
        distinct.append(name)
    return distinct


def no_rows(context: ReadContext) -> RulegenError:
    return RulegenError("the table has no rows", place=context.name)


def _first_of_table(sample: Sequence[Record], rows: list[int], width: int, is_data: bool) -> int:
    """Find the table's first record, skipping sparse title rows above a likely header."""
    used = len(
        {position for i in rows if len(sample[i].cells) == width for position in sample[i].filled}
    )
    titles = 0
    for index in rows[:_LONGEST_PREAMBLE]:
        record = sample[index]
        filled = len(record.filled)
        if is_data:
            is_title = len(record.cells) == 1 and width > 2
        else:
            has_gap_below = any(not r.filled for r in sample[index + 1 : index + 6])
            is_comment = record.cells[0].startswith("#") and len(record.cells) != width
            is_indexed = record.filled == list(range(1, width))
            is_sparse = 2 * filled <= used and not is_indexed
            is_title = is_sparse or is_comment or (has_gap_below and filled < used - 1)
        if not is_title:
            is_header = filled > titles and not _count_data_cells(record, sample[index + 1 :])
            return index if is_data or is_header else rows[0]
        titles = max(titles, min(filled, used - 1))
    return rows[0]


def _count_data_cells(record: Record, below: Sequence[Record]) -> int:
    """Count a record's cells that are unlike names: numbers, or values that recur below."""
    cells = pl.Series([trim(record.cells[position]) for position in record.filled])
    are_numbers = numbers.is_number(cells) & ~cells.str.contains("^(?:19|20)[0-9]{2}$")
    others = [
        r.cells for r in below if len(r.cells) == len(record.cells) and r.cells != record.cells
    ]
    return sum(
        is_number or any(other[position] == record.cells[position] for other in others)
        for position, is_number in zip(record.filled, are_numbers, strict=True)
    )


def _without_empty_rows(batch: Batch, context: ReadContext) -> Batch:
    leading = batch.frame[:, 0]  # Every space sorts outside this range, which is quick to test.
    rows = (~((leading >= "!") & (leading < "\x7f")).fill_null(False)).arg_true()
    for cells in batch.frame.iter_columns():
        candidates = cells if len(rows) == len(cells) else cells.gather(rows)
        rows = rows.filter(~candidates.str.contains(f"[^{SPACES}]").fill_null(False))
        if rows.is_empty():
            return batch
    is_kept = np.ones(batch.frame.height, dtype=bool)
    is_kept[rows.to_numpy()] = False
    where = context.place(batch.lines[rows[0]])
    context.note_once(
        "", "rows left out", f"{where}: empty rows are left out, starting with this one"
    )
    return Batch(batch.frame.filter(pl.Series(is_kept)), batch.lines[is_kept], batch.done)
