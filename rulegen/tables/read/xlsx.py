"""Reads a sheet of a workbook, with every cell as the text that it stands for."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import python_calamine as calamine

from rulegen.model.text import name_key, trim
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.context import Batch, ReadContext
from rulegen.tables.read.layout import SAMPLE_ROWS, Layout, Record, find_layout, no_rows
from rulegen.tables.read.sheet_xml import UNCALCULATED
from rulegen.tables.read.summaries import without_summaries
from rulegen.tables.read.workbook import load_sheet, merged_ranges, open_workbook, refusing_damage
from rulegen.tables.values.raw_column import first


def read_sheet(path: Path, context: ReadContext) -> Batch:
    with refusing_damage(context.name):
        sheet = _choose_sheet(path, context)
    mark = "," if context.options.decimal == "comma" else "."  # or 1.234 would pass for thousands
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _text(cell, mark) for cell in row] for row in stored]
    merged = merged_ranges(sheet)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    layout = _layout(rows, (context.options.header_row or 1) - 1, context)
    depths = [end[0] for start, end in merged if start[0] + 1 == layout.header_line <= end[0]]
    if depths and not context.options.no_header:  # a header of several rows ends with the names
        layout = _layout(rows, max(depths), context)
    start = layout.header_line - context.options.no_header
    for (top, left), (bottom, right) in merged:
        for row in rows[max(top, start) : bottom + 1]:
            if sum(map(bool, row)) > 1:  # and is not a heading or a note
                row[left : right + 1] = [row[left] for _ in row[left : right + 1]]
    schema = {str(position): pl.String for position in range(layout.width)}
    frame = pl.DataFrame(rows[start:], schema, orient="row").select(pl.all().replace("", None))
    batch = layout.tidy(Batch(frame, np.arange(start, len(rows)) + 1, 1.0))
    [batch] = without_summaries([batch].__iter__, context)
    for cells in batch.frame:
        if (at := first(cells.str.starts_with(UNCALCULATED))) is not None:
            context.faults[trim(cells.name)] = RulegenError(
                f"the formula in cell {cells[at].split()[-1]} was never calculated",
                help="open the workbook in a spreadsheet, recalculate it and save it",
                place=context.place(batch.lines[at]),
            )
    return batch


def _layout(rows: list[list[str]], skipped: int, context: ReadContext) -> Layout:
    sample = enumerate(rows[skipped : skipped + SAMPLE_ROWS], skipped + 1)
    return find_layout([Record(line, cells) for line, cells in sample], context)


def _text(cell: Any, mark: str) -> str:
    if type(cell) is timedelta:
        cell /= timedelta(days=1)
    if type(cell) is float:
        return str(int(cell)) if cell.is_integer() else repr(cell).replace(".", mark)
    return cell.value if type(cell) is calamine.CellError else str(cell).lower()


def _choose_sheet(path: Path, context: ReadContext) -> calamine.CalamineSheet:
    workbook = open_workbook(path)
    names, wanted = workbook.sheet_names, context.options.sheet

    def load(index: int) -> calamine.CalamineSheet:
        return load_sheet(workbook, path, index, context.name)

    if wanted is not None:
        choices = {str(index + 1): index for index in range(len(names))}
        choices |= {name_key(name): index for index, name in enumerate(names)}
        if name_key(str(wanted)) not in choices:
            help = f"the sheets are {listing(map(shown, names))}"
            raise RulegenError(f"no sheet {shown(str(wanted))}", help=help, place=context.name)
        return load(choices[name_key(str(wanted))])
    states = enumerate(sheet.visible for sheet in workbook.sheets_metadata)
    sheets = (load(index) for index, state in states if state == calamine.SheetVisibleEnum.Visible)
    filled = (sheet for sheet in sheets if sheet.width)
    sheet = next(filled, None)
    if sheet is None:
        raise no_rows(context)
    if sheet.width == 1 or sheet.height == 1:  # a cover, if a real table follows
        sheet = next((later for later in filled if later.width > 1 and later.height > 1), sheet)
    if others := listing(shown(name) for name in names if name != sheet.name):
        message = f"read the sheet {shown(sheet.name)}; {mention('sheet')} picks {others}"
        note("sheet chosen", f"{context.name}: {message}")
    return sheet
