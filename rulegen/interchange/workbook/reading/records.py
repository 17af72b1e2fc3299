"""Finds the header of a sheet, and the records below it with their comments."""

from collections.abc import Collection
from typing import NamedTuple

from rulegen.interchange.draft import as_comments
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.reading.grid import CellProblems, Row, Sheet, SheetCell
from rulegen.model.statements import Comments
from rulegen.model.text import name_key

HEADER_ROWS = 50  # a header is looked for in this many of the rows that are not empty


class SheetRecord(NamedTuple):
    """Holds a row that states something, with the comments on it and in the rows just above it."""

    cells: Row
    comments: Comments
    sheet: str
    row: int

    def at(self, column: int | None) -> SheetCell:
        """Give the cell in a column, which is an empty one if the sheet has no such column."""
        found = None if column is None else self.cells.get(column)
        return found or SheetCell("", self.sheet, self.row, column or 0)

    @property
    def first(self) -> SheetCell:
        """Give the place of the row's first cell."""
        return SheetCell("", self.sheet, self.row, min(self.cells))


class HeadedSheet(NamedTuple):
    """Holds a sheet and its headers by column. Its table has the rows from `start` to `end`."""

    sheet: Sheet
    headers: Row
    top: int
    start: int
    end: int

    @property
    def titles(self) -> tuple[str, ...]:
        """Give the rows above the header as comments."""
        rows = (row for number, row in self.sheet.rows.items() if number < self.top)
        return tuple(line for row in rows for line in _row_as_comments(row))

    @property
    def footnotes(self) -> tuple[str, ...]:
        """Give the rows below the table as comments."""
        rows = (row for number, row in self.sheet.rows.items() if number >= self.end)
        return tuple(line for row in rows for line in _row_as_comments(row))

    def column(self, header: str) -> int | None:
        """Find the column that has one of the fixed headers."""
        found = [at for at, cell in self.headers.items() if name_key(cell.text) == name_key(header)]
        if found[1:]:
            help = "an attribute with that name goes in backticks"
            raise self.headers[found[1]].error(f"two columns are headed `{header}`", help)
        return found[0] if found else None

    def records(
        self, comment_columns: Collection[int], problems: CellProblems
    ) -> list[SheetRecord]:
        """List the table's rows. One that only has a comment passes it on to the next."""
        above_at = self.column(layout.COMMENT_ABOVE)
        hidden = {self.column(layout.ORDER), self.column(layout.AS_WRITTEN)}
        above: list[str] = []
        records: list[SheetRecord] = []
        last = None
        for number, row in self.sheet.rows.items():
            if not self.start <= number < self.end:
                continue
            above += [""] * (last is not None and number > last + 1)
            last = number
            if all(at in row and row[at].content == h.content for at, h in self.headers.items()):
                continue  # the header again, as on a printed page
            if self._is_heading(row):
                above += _row_as_comments(row)
                continue
            beside = [line for at in comment_columns if at in row for line in _comments(row[at])]
            above += _comments(row[above_at]) if above_at in row else ()
            stated = [at for at in row if at != above_at and at not in comment_columns]
            self._check(row, problems)
            if beside[1:] or hidden.issuperset(stated):
                above, beside = above + beside, []
            if not hidden.issuperset(stated):
                comments = Comments(tuple(above), beside=beside[0] if beside else None)
                records.append(SheetRecord(row, comments, self.sheet.place, number))
                above = []
        if records and any(above):
            kept = records[-1].comments
            kept = kept._replace(above=(*kept.above, *filter(None, above)))
            records[-1] = records[-1]._replace(comments=kept)
        return records

    def _is_heading(self, row: Row) -> bool:
        """Tell whether a row is one cell that is merged across the whole table."""
        first = next(iter(row.values()))
        is_one_cell = len(row) > 1 and all(cell is first for cell in row.values())
        return is_one_cell and all(
            at in row or layout.role_of(header.text) for at, header in self.headers.items()
        )

    def _check(self, row: Row, problems: CellProblems) -> None:
        for at in row:
            if at not in self.headers:
                help = "give the column a header, such as `Comment`, or clear the cell"
                problems.add(row[at], "this cell is in a column that has no header", help)
            elif flaw := row[at].flaw:
                problems.add(row[at], flaw.message, flaw.help)


def with_header(sheet: Sheet, number: int) -> HeadedSheet:
    """Take the row with this number as the header of all the rows below it."""
    return HeadedSheet(
        sheet, dict(sorted(sheet.rows[number].items())), number, number + 1, max(sheet.rows) + 1
    )


def _row_as_comments(row: Row) -> tuple[str, ...]:
    cells = {cell.column: cell.text for _, cell in sorted(row.items())}
    return as_comments(" ".join(cells.values()))


def _comments(cell: SheetCell) -> tuple[str, ...]:
    return as_comments(cell.content if isinstance(cell.content, str) else cell.text)
