"""Reads the sheet of tests: a case in each row, or a claim about every case."""

from contextlib import suppress
from dataclasses import replace

from rulegen.interchange.draft import PlacedText
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.text import unquoted
from rulegen.interchange.workbook.cells.values import ValueReader, straightened
from rulegen.interchange.workbook.reading.columns import AttributeFinder
from rulegen.interchange.workbook.reading.declarations import Declaration, order_of
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.records import HeadedSheet, SheetRecord
from rulegen.language.cases import spell_case_name
from rulegen.language.parser import parse_test
from rulegen.language.source import LINE_BREAK
from rulegen.language.spelling import quote
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name
from rulegen.model.statements import Input, Test, TestCase
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import shown

_OWN_HEADERS = (layout.CLAIM, layout.COMMENT_ABOVE, layout.ORDER, layout.AS_WRITTEN)


def read_tests(
    sheet: HeadedSheet | None, book: RuleBook, problems: CellProblems
) -> list[Declaration]:
    if sheet is None:
        return []
    attributes = AttributeFinder(book.attributes)
    columns: dict[int, Name] = {}
    comments = []
    for at, cell in sheet.headers.items():
        header = (layout.read_outcome_header(cell.text) or (cell.text,))[0]
        name = attributes.find(header)
        role = layout.role_of(cell.text, is_attribute=bool(name))
        is_filled = any(at in row for number, row in sheet.sheet.rows.items() if number > sheet.top)
        if role == layout.COMMENT:
            comments.append(at)
        elif name and not role:
            columns[at] = name
        elif is_filled and role not in _OWN_HEADERS:  # an empty one may be of a deleted input
            meant = nearest(header, map(str, book.attributes))
            help = f"did you mean `{meant}`?" if meant else "a test names inputs and outcomes"
            problems.add(cell, f"unknown column {shown(cell.text)}", help)
    claim, order, written = map(sheet.column, (layout.CLAIM, layout.ORDER, layout.AS_WRITTEN))
    records = sheet.records(comments, problems)
    readers = {
        at: ValueReader(name.type, (record.at(at).value for record in records))
        for at, name in columns.items()
    }
    tests = []
    for record in records:
        if (cell := record.at(claim)).text:
            for beside in sorted(columns.keys() & record.cells)[:1]:
                help = "put the case and the claim in rows of their own"
                problems.add(record.at(beside), "this row also has a claim", help)
            parts = [PlacedText(f"test {_one_line(straightened(cell.text))}", cell.place)]
        else:
            parts = _case(record, columns, readers, book, problems)
        test = Declaration((*parts,), comments=record.comments, order=order_of(record, order))
        tests.append(test._replace(as_written=record.at(written).text))
    return tests


def with_tests_as_written(book: RuleBook, tests: list[Declaration]) -> RuleBook:
    """Give each test that was not edited the form that it had in the rule file."""
    texts = (test.as_written for test in tests)
    statements = (
        _as_written(s, next(texts, ""), book) if isinstance(s, Test) else s for s in book.statements
    )
    return replace(book, statements=tuple(statements))


def _as_written(test: Test, text: str, book: RuleBook) -> Test:
    """Give a test in the form that it had in the rule file, if it still says the same."""
    with suppress(RulegenError):
        if text and _meaning(earlier := parse_test(text, book)) == _meaning(test):
            return replace(earlier, comments=test.comments, span=test.span)
    return test


def _meaning(test: Test) -> object:
    return (test.case.as_dict(), test.expected.as_dict()) if isinstance(test, TestCase) else test


def _one_line(claim: str) -> str:
    """Join the lines of a claim, but for those inside a name."""
    return "`".join(
        p if at % 2 else LINE_BREAK.sub(" ", p) for at, p in enumerate(claim.split("`"))
    )


def _case(
    record: SheetRecord,
    columns: dict[int, Name],
    readers: dict[int, ValueReader],
    book: RuleBook,
    problems: CellProblems,
) -> list[PlacedText]:
    given: list[PlacedText] = []
    expected: list[PlacedText] = []
    filled = {at: record.cells[at] for at in columns if at in record.cells}
    for at, cell in filled.items():
        definition = book.definition(columns[at].name)
        input = definition if isinstance(definition, Input) else None
        side, value = given if input else expected, "?"
        with problems.at(cell):
            value = _value(cell, readers[at], input)
        pair = f"{', ' * bool(side)}{spell_case_name(columns[at])} = {value}"
        side.append(PlacedText(pair, cell.place))
    first = record.first
    if not expected:
        help = f"fill in a column with `{layout.ARROW}`, or write `missing` there for no outcome"
        problems.add(first, "this test expects nothing", help)
    return [PlacedText("test ", first.place), *given, PlacedText(" → ", first.place), *expected]


def _value(cell: SheetCell, values: ValueReader, input: Input | None) -> str:
    if values.is_missing(cell.value):
        return "?"
    if input and input.reading.is_blank(code := unquoted(cell.text)):
        return quote(code)
    return values.value(cell.value)
