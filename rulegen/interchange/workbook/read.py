"""Reads a workbook as a rule book.

The declarations are parsed first, since what a cell means depends on the type of its column.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rulegen.interchange.draft import Draft, DraftRow, Snippet
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.values import Content
from rulegen.interchange.workbook.reading import declarations
from rulegen.interchange.workbook.reading.columns import (
    AttributeColumn,
    DecisionSheet,
    is_declared,
    read_columns,
)
from rulegen.interchange.workbook.reading.contents import Contents, sort_sheets
from rulegen.interchange.workbook.reading.decisions import translate
from rulegen.interchange.workbook.reading.declarations import Declaration
from rulegen.interchange.workbook.reading.grid import Problems, load_sheets
from rulegen.interchange.workbook.reading.inference import infer_input, infer_outcome
from rulegen.interchange.workbook.reading.ordering import in_file_order
from rulegen.interchange.workbook.reading.row_order import check_row_order
from rulegen.interchange.workbook.reading.tests import as_written, read_tests
from rulegen.language.printer import print_type
from rulegen.language.spelling import in_backticks
from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import is_stale
from rulegen.model.statements import Comments, Test
from rulegen.model.text import name_key
from rulegen.model.types import Type
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing
from rulegen.support.notes import note
from rulegen.support.options import mention_call


class _Table(NamedTuple):
    """Holds a decision's sheet, its `decide` line and, once they are translated, its rules."""

    sheet: DecisionSheet
    heading: Declaration
    rows: list[DraftRow]


def read_book(path: Path) -> RuleBook:
    contents = sort_sheets(load_sheets(path))
    if not contents.decisions and not contents.others:
        help = "a table has a row of headers, and the outcome in its last column"
        raise RulegenError("this workbook holds no table of rules", help, str(path))
    book = _WorkbookReader(contents, str(path)).book()
    for decision in (each for each in book.decisions if is_stale(book, each)):
        remedy = mention_call("measure", "update", "RULES DATA")
        message = f"the evidence of `{decision.name}` is stale; count it again with {remedy}"
        note("stale evidence", message, decision=decision.name)
    return book


class _WorkbookReader:
    def __init__(self, contents: Contents, source: str) -> None:
        self._source, self._others = source, contents.others
        self._problems = problems = Problems()
        sheet = contents.others.get
        self._about = declarations.read_about(sheet(layout.ABOUT), problems)
        self._inputs = declarations.read_inputs(sheet(layout.INPUTS), problems)
        self._calculations = declarations.read_calculations(sheet(layout.CALCULATIONS), problems)
        self._outcomes = declarations.read_outcomes(sheet(layout.OUTCOMES), problems)
        problems.raise_any()
        sheets = [read_columns(table, self._declared(), problems) for table in contents.decisions]
        problems.raise_any()
        self._inferred: dict[str, Type] = {}
        self._outcomes += self._infer(sheets, lambda each: each.outcomes, infer_outcome)
        for each in self._infer(sheets, lambda each: each.conditions, infer_input):
            self._inputs.append(
                each._replace(parts=(each.parts[0]._replace(text="input "), *each.parts))
            )
        self._tables = self._with_headings(sheets)
        problems.raise_any()

    def book(self) -> RuleBook:
        declared = self._parsed([])
        self._tables = [self._translated(table, declared) for table in self._tables]
        tests = read_tests(self._others.get(layout.TESTS), declared, self._problems)
        self._problems.raise_any()
        book = self._parsed([test for test, _ in tests])
        for table in (table for table in self._tables if table.sheet.is_plain):
            self._check_row_order(table, book)
        self._problems.raise_any()
        if self._inferred:
            shown = (f"`{name}` as {_described(type)}" for name, type in self._inferred.items())
            note("types inferred", f"{self._source}: from their cells, took {listing(shown)}")
        texts = (text for _, text in tests)
        statements = (
            as_written(each, next(texts, ""), book) if isinstance(each, Test) else each
            for each in book.statements
        )
        closing = self._about.closing
        closing += tuple(line for table in self._tables for line in table.sheet.table.footnotes)
        footer = ("", *closing) if closing else ()
        header = self._about.opening or book.header
        return replace(book, statements=tuple(statements), header=header, footer=footer)

    def _declared(self) -> set[str]:
        every = (*self._inputs, *self._calculations, *self._outcomes)
        return {name_key(name) for each in every for name in each.gives}

    def _infer(
        self,
        sheets: list[DecisionSheet],
        columns_of: Callable[[DecisionSheet], list[AttributeColumn]],
        infer: Callable[[Iterable[Content]], Type],
    ) -> list[Declaration]:
        """Declare each name that heads some of these columns, and that no sheet declares."""
        declared = self._declared()
        found: dict[str, tuple[AttributeColumn, list[Content]]] = {}
        for sheet in sheets:
            for column in (c for c in columns_of(sheet) if not is_declared(c.name, declared)):
                key = name_key(layout.read_name_cell(column.name))
                cells = (cell.value for cell in sheet.cells(column))
                found.setdefault(key, (column, []))[1].extend(cells)
        inferred = []
        for column, contents in found.values():
            if contents or infer is infer_outcome:
                name = layout.read_name_cell(column.name)
                self._inferred[name] = type = infer(contents)
                text = f"{in_backticks(name)}: {print_type(type)}"
                inferred.append(Declaration((Snippet(text, column.header.place),), (name,)))
        return inferred

    def _with_headings(self, sheets: list[DecisionSheet]) -> list[_Table]:
        """Pair each sheet with its outcomes' declarations, whose order is that of the decisions."""
        places: dict[str, tuple[int, AttributeColumn]] = {}
        for at, sheet in enumerate(sheets):
            for column in sheet.outcomes:
                key = name_key(layout.read_name_cell(column.name))
                if (first := places.setdefault(key, (at, column))[1]) is not column:
                    message = f"`{column.name}` is already decided at {first.header.place}"
                    self._problems.add(column.header, message, "rename or delete one of the two")
        by_sheet: dict[int, list[tuple[AttributeColumn, Declaration]]] = {}
        for outcome in self._outcomes:
            if (key := name_key(outcome.gives[0])) not in places:
                help = f"head its column `{layout.ARROW} {outcome.gives[0]}`, or delete this row"
                message = f"no sheet decides `{outcome.gives[0]}`"
                raise RulegenError(message, help, outcome.parts[0].place)
            by_sheet.setdefault(places[key][0], []).append((places[key][1], outcome))
        for key in places.keys() - {name_key(outcome.gives[0]) for outcome in self._outcomes}:
            column = places[key][1]
            message = f"`{column.name}` is an input or a calculation, so no rule can give it"
            self._problems.add(column.header, message, "give the outcome another name")
        tables = []
        for at, pairs in by_sheet.items():
            sheet = sheets[at]._replace(outcomes=[column for column, _ in pairs])
            tables.append(_Table(sheet, _heading([each for _, each in pairs], sheet), []))
        return tables

    def _translated(self, table: _Table, declared: RuleBook) -> _Table:
        rows, reads = translate(table.sheet, declared, set(self._inferred), self._problems)
        is_declared = table.heading.gives[0] not in self._inferred
        if not is_declared and any(row.evidence for row in rows):
            rows = [row._replace(evidence=None) for row in rows]
            why = f"without the sheet `{layout.OUTCOMES.name}`, nothing shows that it still holds"
            note(
                "evidence left out",
                f"{table.sheet.table.sheet.place}: left out the evidence: {why}",
            )
        return _Table(table.sheet, table.heading._replace(reads=tuple(reads)), rows)

    def _parsed(self, tests: list[Declaration]) -> RuleBook:
        tables = {id(table.heading): table for table in self._tables}
        headings = [table.heading for table in self._tables]
        ordered = in_file_order(self._inputs, self._calculations, headings, tests)
        draft = Draft(self._source)
        for each in (*filter(None, [self._about.version]), *ordered):
            if table := tables.get(id(each)):
                draft.add_table(each.parts, table.rows, table.sheet.policy, each.comments)
            else:
                draft.add(*each.parts, comments=each.comments)
            if each.measured:
                draft.add(each.measured)
        return draft.book()

    def _check_row_order(self, table: _Table, book: RuleBook) -> None:
        output = book.output(table.heading.gives[0])
        assert output
        pairs = sorted(
            zip(table.rows, table.sheet.records, strict=True), key=lambda p: p[0].is_else
        )
        check_row_order(output, [record.first for _, record in pairs], book, self._problems)


def _heading(outcomes: list[Declaration], sheet: DecisionSheet) -> Declaration:
    """Join the declarations of a decision's outcomes, with a snippet for each."""
    first, *others = outcomes
    parts = (
        Snippet("".join(p.text for p in each.parts), each.parts[-1].place) for each in outcomes
    )
    more = (
        line for each in others for line in (*each.comments.above, each.comments.beside) if line
    )
    above = (*first.comments.above, *more, *sheet.table.titles)
    return first._replace(
        parts=tuple(parts),
        gives=tuple(each.gives[0] for each in outcomes),
        comments=Comments(above, beside=first.comments.beside),
        measured=next((each.measured for each in outcomes if each.measured), None),
    )


def _described(type: Type) -> str:
    return "a list" if type.values else type.kind
