"""Finds the table on a sheet that someone typed, and what may be unclear in it."""

import re
from itertools import islice, pairwise

from rulegen.interchange.workbook.cells.values import plain_numbers
from rulegen.interchange.workbook.reading.grid import CellProblems, Row, Sheet, SheetCell
from rulegen.interchange.workbook.reading.records import HEADER_ROWS, HeadedSheet
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.notes import note

_BOUNDS = {
    ">=": r"from|min\.?|minimum|start|lower(?: bound| limit)?|at least",
    ">": "over|above|more than",
    "<=": r"(?:but )?not over|up to|to|max\.?|maximum|end|until|upper(?: bound| limit)?|at most",
    "<": "under|below|less than",
}
_BOUND_HEADERS = {
    sign: re.compile(rf"(?i)(?:{words})(?:[ _]+(.+))?|(.+?)[ _]+\(?(?:{words})\)?( *\(.*\))?")
    for sign, words in _BOUNDS.items()
}
_LIKE_A_NAME = re.compile(r"(?![<>≤≥=$£€]|[0-9]+\W).*[^\W\d_].*|[#%]", re.DOTALL)
_LIKE_THE_REST = re.compile(r"others?|default|elsewhere|rest of .*", re.IGNORECASE)
_UP_TO = r"[0-9%]\s*(?:[-–]|\.\.|and\b)|\bto\b|<|\bunder|\bbelow|\bless than"
_UPPER_END = re.compile(rf"(?i)(?:{_UP_TO})\s*[$£€]?([0-9](?:[0-9.,]*[0-9])?%?)")
_OPEN_END = re.compile(
    rf"(?is)(?!.*(?:{_UP_TO})\W*[0-9]).*(?:[+>≥]|over|above|more|least|from|up$).*"
)
_NEEDS_HEADERS = "a table starts with a row that names each column, with the outcome last"
_NO_GRID = f"{_NEEDS_HEADERS}; for a grid with bands along the top, give each of its cells a row"


def find_table(sheet: Sheet) -> HeadedSheet | None:
    """Find the header below any titles, or give None if the sheet has no rows of several cells."""
    wide = [(number, row) for number, row in sheet.rows.items() if len(set(row.values())) > 1]
    sample = list(islice(wide, 2 * HEADER_ROWS))
    if not sample:
        return None
    rival = None  # a row that was passed over as a title, though it may be the header
    for at, (number, row) in enumerate(sample[:HEADER_ROWS]):
        headers, start = _with_second_level(sheet, number)
        below = [other for later, other in sample[at + 1 :] if later >= start]
        covers = 2 * sum(headers.keys() >= other.keys() for other in below) >= len(below)
        is_apart, unfit = number + 1 not in sheet.rows, _first_unfit(headers)
        if next(iter(row.values())).text.endswith(":") and (is_apart or unfit or not covers):
            continue  # as in `Valid from:`
        if not covers or (is_apart and (unfit or (below[1:] and not _first_unfit(below[0])))):
            is_close = covers or (not is_apart and len(below[0]) == len(headers) + 1)
            rival = row if is_close and not unfit else None
            continue
        if unfit:
            help = _NO_GRID if unfit.column > min(headers) else _NEEDS_HEADERS
            raise unfit.error(f"{shown(unfit.text)} stands where a header should", help)
        if rival and not _heads_values(headers, below):
            help = "delete a title, or name every column in the row just above the first rule"
            raise next(iter(rival.values())).error("this row could be a title or the header", help)
        if start > max(sheet.rows):
            raise next(iter(row.values())).error("no rule follows this header", _NEEDS_HEADERS)
        _refuse_second_table(headers)
        return HeadedSheet(sheet, headers, number, start, _end(sheet, wide[-1][0]))
    raise RulegenError("no row of headers was found", _NEEDS_HEADERS, sheet.place)


def read_bound(header: str) -> tuple[str, str] | None:
    """Give the comparison and the attribute in a header such as `Min age` or `Weight to`."""
    for sign in ("<=", "<", ">=", ">"):
        if found := _BOUND_HEADERS[sign].fullmatch(header):
            return sign, "".join(found.groups(""))
    return None


def note_word_for_the_rest(cells: list[SheetCell]) -> None:
    """Note a text such as `Other`, which fits only itself, though more may be meant."""
    if cell := next((cell for cell in cells if _LIKE_THE_REST.fullmatch(cell.text)), None):
        message = f"{shown(cell.text)} fits only that value; for any other, write `otherwise`"
        note("one value", f"{cell.place}: {message}", place=cell.place)


def refuse_lost_plus(cells: list[SheetCell], problems: CellProblems) -> None:
    """Refuse a bare number just above a column's bands, since LibreOffice saves `65+` as 65."""
    texts = [cell.text for cell in cells if isinstance(cell.content, str)]
    written = (end for text in texts for end in _UPPER_END.findall(text))
    ends = [float(number) for end in written for number in plain_numbers(end).values()]
    numbers = [cell for cell in cells if isinstance(cell.content, float)]
    if not ends or not numbers or any(map(_OPEN_END.fullmatch, texts)):
        return
    top = max(float(cell.text) for cell in numbers)
    step = 1 if top > 1 else 0.01  # as from `0-49%` to 50%
    if 0 <= round(top - max(ends), 9) <= step:
        for cell in (cell for cell in numbers if cell.content == top):
            help = f"write `>= {cell.text}`, or `is {cell.text}` for that value alone"
            message = f"the spreadsheet may have dropped the `+` of `{cell.text}+`"
            problems.add(cell, message, help)


def _is_name(cell: SheetCell) -> bool:
    return isinstance(cell.content, str) and bool(_LIKE_A_NAME.fullmatch(cell.text))


def _first_unfit(headers: Row) -> SheetCell | None:
    return next((cell for cell in headers.values() if not _is_name(cell)), None)


def _heads_values(headers: Row, below: list[Row]) -> bool:
    """Tell whether some header stands over nothing but numbers, dates and tests of them."""
    columns = ([row[at] for row in below if at in row] for at in headers)
    return any(cells and not any(map(_is_name, cells)) for cells in columns)


def _with_second_level(sheet: Sheet, number: int) -> tuple[Row, int]:
    """Give the headers and the row after them. Those under a merged cell are the real ones."""
    upper, lower = sheet.rows[number], sheet.rows.get(number + 1, {})
    spans = {cell for at, cell in upper.items() if at != cell.column}
    if not lower or (not spans and not any(lower.get(at) is cell for at, cell in upper.items())):
        return dict(sorted(upper.items())), number + 1
    headers = upper | lower
    for at, cell in lower.items():
        if upper.get(at) in spans and (bound := read_bound(cell.text)) and not bound[1]:
            headers[at] = cell._replace(content=f"{upper[at].text} {cell.text}")
    return dict(sorted(headers.items())), number + 2


def _refuse_second_table(headers: Row) -> None:
    for count, (left, right) in enumerate(pairwise(headers), 1):
        if right > left + 1 and 1 < count < len(headers) - 1:
            help = "give each table a sheet, or delete the empty column"
            raise headers[right].error("a second table may start here", help)


def _end(sheet: Sheet, last_full: int) -> int:
    """Find where footnotes start: the lone sentences after the last full row and an empty one."""
    end = last_full
    while end in sheet.rows:
        end += 1
    words = (n for n, row in sheet.rows.items() if any(" " not in c.text for c in row.values()))
    return max(end, max(words, default=0) + 1)
