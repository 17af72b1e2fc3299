"""Draws sheets of text with XlsxWriter: their names, colours, widths and drop-down lists.

Every cell has the format of text, so that a spreadsheet retypes nothing that is typed into it.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib.resources import files
from itertools import count, zip_longest
from math import ceil
from typing import Any, BinaryIO, Literal, NamedTuple

from rich.cells import cell_len
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from rulegen.interchange.workbook import layout
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import one_line, shown
from rulegen.tables.write.workbook import (
    LONGEST_CELL,
    MOST_COLUMNS,
    MOST_ROWS,
    new_workbook,
    write_cell,
)

Role = Literal["name", "plain", "condition", "outcome", "record", "comment", "hidden"]

_SLATE, _BLUE, _GREEN, _GREY = "#44546A", "#2F5597", "#38761D", "#595959"
_HEADER_COLOURS = {"condition": _BLUE, "outcome": _GREEN}
_TEXT = {"num_format": "@", "text_wrap": True, "valign": "top"}
_BORDER = {"border": 1, "border_color": "#D9D9D9"}
_STYLES: dict[str, dict[str, object]] = {
    "name": {"bold": True, "font_color": _SLATE},
    "outcome": {"bg_color": "#EEF6EA"},
    "record": {"font_color": _GREY},
    "comment": {"font_color": _GREY, "italic": True},
}
# These are Excel's limits.
_LONGEST_SHEET_NAME, _LONGEST_HINT, _LONGEST_INLINE_LIST = 31, 255, 255
_ROWS_FOR_WIDTH = 1_000
_MARGIN = 4  # characters
_LINE, _TALLEST_ROW = 15, 400  # points
_GUIDE_WIDTHS = (22, 100)


class SheetColumn(NamedTuple):
    """Describes a column. An optional one is left out if all its cells are empty."""

    header: str
    role: Role = "plain"
    choices: Sequence[str] = ()
    hint: str = ""  # shown when the header is selected
    is_optional: bool = False
    is_numeric: bool = False
    widest: int = 50


class SheetRow(NamedTuple):
    """Holds a row's own cells, and those that any sheet may have. It may follow an empty row."""

    cells: list[str]
    comment_above: str = ""
    comment: str = ""
    order: str = ""
    has_gap: bool = False


class SheetPlan(NamedTuple):
    """Holds all that goes on one sheet."""

    name: str
    columns: list[SheetColumn]
    rows: list[SheetRow]
    is_decision: bool = False


_SHARED_COLUMNS = (
    SheetColumn(layout.COMMENT, "comment"),
    SheetColumn(layout.COMMENT_ABOVE, "comment", is_optional=True),
    SheetColumn(layout.ORDER, "hidden", is_optional=True),
)


def draw(plans: Sequence[SheetPlan], file: BinaryIO, source: str) -> None:
    """Write the planned sheets to a file, and then the page of help and the drop-down lists."""
    with new_workbook(file) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # the same rules, the same bytes
        writer = _SheetWriter(workbook, source)
        for plan, name in zip(plans, _sheet_names(plans), strict=True):
            writer.table(plan, name)
        writer.guide()
        writer.long_lists()


def _sheet_names(plans: Sequence[SheetPlan]) -> Iterator[str]:
    """Name the sheets within Excel's rules. A decision is known by its header, and not by this."""
    taken = {"history", *(kind.name.casefold() for kind in layout.SHEET_KINDS)}
    for plan in plans:
        stem = " ".join(
            re.sub(r"[][:*?/\\'\U00010000-\U0010ffff]", " ", one_line(plan.name)).split()
        )
        endings = (f" {number}" if number > 1 else "" for number in count(1))
        names = (
            (stem or "Rules")[: _LONGEST_SHEET_NAME - len(end)].strip() + end for end in endings
        )
        name = (
            next(n for n in names if n.casefold() not in taken) if plan.is_decision else plan.name
        )
        taken.add(name.casefold())
        yield name


def _width(column: SheetColumn, cells: list[str]) -> int:
    lines = (line for text in (*cells, *column.choices[:20]) for line in text.split("\n"))
    least = max(cell_len(column.header) + 2, 28 if column.role == "comment" else 8)
    return min(max([least, *map(cell_len, lines)]), column.widest)


def _fit_row(sheet: Any, number: int, cells: list[tuple[str, int]], padding: int = 0) -> None:
    """Make a row as tall as its texts need at their widths, which not every spreadsheet does."""
    heights = (
        sum(ceil(cell_len(line) / width) or 1 for line in text.split("\n"))
        for text, width in cells
        if 2 * len(text) > width or "\n" in text
    )
    if (lines := max(heights, default=1)) > 1 or padding:
        sheet.set_row(number, min(lines * _LINE + padding, _TALLEST_ROW))


class _SheetWriter:
    """Adds sheets to one workbook, and shares its formats and long lists among them."""

    def __init__(self, workbook: Any, source: str) -> None:
        self._workbook, self._source = workbook, source
        self._formats: dict[object, Any] = {}
        self._lists: list[Sequence[str]] = []

    def table(self, plan: SheetPlan, name: str) -> None:
        rows: list[Sequence[str]] = []
        for row in plan.rows:
            rows += [()] * row.has_gap + [(*row.cells, row.comment, row.comment_above, row.order)]
        every = (*plan.columns, *_SHARED_COLUMNS)
        kept = [
            (at, column)
            for at, column in enumerate(every)
            if not column.is_optional or any(row and row[at] for row in rows)
        ]
        if len(kept) > MOST_COLUMNS or len(rows) > MOST_ROWS:
            message = f"{shown(name)} needs over {MOST_COLUMNS:,} columns or {MOST_ROWS:,} rows"
            raise RulegenError(message, "that is the most that a sheet holds", self._source)
        sheet = self._sheet(name)
        sheet.freeze_panes(1, int(every[0].role == "name"))
        sheet.repeat_rows(0)
        if plan.is_decision:
            sheet.set_tab_color(_GREEN)
        styles, widths = [], []
        for position, (at, column) in enumerate(kept):
            cells = [row[at] for row in rows[:_ROWS_FOR_WIDTH] if row]
            widths.append(_width(column, cells))
            styles.append(self._column(sheet, position, column, widths[-1]))
        visible = [(at, w) for (at, c), w in zip(kept, widths, strict=True) if c.role != "hidden"]
        _fit_row(sheet, 0, [(every[at].header, width) for at, width in visible], padding=7)
        for number, texts in enumerate(rows, 1):
            _fit_row(sheet, number, [(texts[at], width) for at, width in visible if texts])
            for position, (at, _) in enumerate(kept if texts else ()):
                self._write(sheet, number, position, texts[at], styles[position])

    def guide(self) -> None:
        sheet = self._sheet(layout.GUIDE.name)
        sheet.hide_gridlines(2)
        for position, width in enumerate(_GUIDE_WIDTHS):
            sheet.set_column(position, position, width + _MARGIN)
        title = self._format(bold=True, font_size=16, font_color=_SLATE)
        self._write(sheet, 0, 0, layout.GUIDE.headers[0], title)
        heading = self._format(bold=True, font_color="#FFFFFF", bg_color=_SLATE)
        line = {**_TEXT, "bottom": 1, "bottom_color": "#D9D9D9"}
        styles = self._format(**line, bold=True, font_color=_BLUE), self._format(**line)
        number = 0
        guide = files("rulegen.templates").joinpath("workbook/guide.txt").read_text("utf-8")
        for section, *entries in map(str.splitlines, guide.split("\n\n")):
            number += 2
            sheet.write_row(number, 0, (section, ""), heading)
            for entry in entries:
                number += 1
                texts = entry.split(" | ")
                _fit_row(sheet, number, list(zip(texts, _GUIDE_WIDTHS, strict=True)), padding=4)
                for position, text in enumerate(texts):
                    self._write(sheet, number, position, text, styles[position])

    def long_lists(self) -> None:
        """Hide a sheet with the drop-down lists that are too long or odd to be given in place."""
        if self._lists:
            sheet = self._sheet(layout.CHOICES.name)
            sheet.hide()
            style = self._format(**_TEXT)
            self._write(sheet, 0, 0, layout.CHOICES.headers[0], style)
            for number, choices in enumerate(zip_longest(*self._lists), 1):
                for position, choice in enumerate(choices):
                    if choice:
                        self._write(sheet, number, position, choice, style)

    def _sheet(self, name: str) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def _column(self, sheet: Any, position: int, column: SheetColumn, width: int) -> Any:
        """Set up a column and write its header, and give the style of its cells."""
        aligned = {"align": "right" if column.is_numeric else "left", "indent": 1}
        options = {"hidden": column.role == "hidden"}
        empty = self._format(**_TEXT, **aligned)
        sheet.set_column(position, position, width + _MARGIN, empty, options)
        colours = {"bg_color": _HEADER_COLOURS.get(column.role, _SLATE), "font_color": "#FFFFFF"}
        header = self._format(
            **_TEXT | {"valign": "vcenter"}, **aligned, **colours, **_BORDER, bold=True
        )
        self._write(sheet, 0, position, column.header, header)
        if hint := one_line(column.hint):
            hint = hint if len(hint) <= _LONGEST_HINT // 2 else hint[: _LONGEST_HINT // 2] + "…"
            sheet.data_validation(
                0, position, 0, position, {"validate": "any", "input_message": hint}
            )
        if column.choices:
            sheet.data_validation(1, position, MOST_ROWS, position, self._drop_down(column))
        wrapped = {"text_wrap": column.role != "hidden"}
        return self._format(**_TEXT | wrapped, **aligned, **_BORDER, **_STYLES.get(column.role, {}))

    def _drop_down(self, column: SheetColumn) -> dict[str, object]:
        """Offer a column's choices. Other text is allowed, as it may be a test or a new value."""
        choices = list(column.choices)
        source: object = choices
        is_plain = all(re.fullmatch(r"[^\W\d][\w ]*", choice) for choice in choices)
        if not is_plain or len(",".join(choices).encode()) > _LONGEST_INLINE_LIST:
            if choices not in self._lists:
                self._lists.append(choices)
            at = self._lists.index(choices)
            source = f"='{layout.CHOICES.name}'!{xl_range_abs(1, at, len(choices), at)}"
        return {
            "validate": "list",
            "source": source,
            "show_error": column.role != "condition",
            "error_type": "warning",
            "error_message": "This is not in the list. Keep it?",
        }

    def _write(self, sheet: Any, row: int, column: int, text: str, style: Any) -> None:
        if not text:
            sheet.write_blank(row, column, None, style)
        elif len(text) > LONGEST_CELL // 2 and len(text.encode("utf-16-le")) > 2 * LONGEST_CELL:
            where = f"cell {xl_rowcol_to_cell(row, column)} of the sheet {shown(sheet.name)}"
            message = f"{where} needs over {LONGEST_CELL:,} characters, the most that a cell holds"
            raise RulegenError(message, f"split what starts {shown(text)}", self._source)
        else:
            write_cell(sheet, row, column, text, style)

    def _format(self, **properties: object) -> Any:
        key = tuple(sorted(properties.items()))
        if key not in self._formats:
            self._formats[key] = self._workbook.add_format(properties)
        return self._formats[key]
