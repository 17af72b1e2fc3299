"""Translates the rows of a decision's sheet into rules."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from rulegen.interchange.draft import DraftRow, PlacedText
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.conditions import ANY_WORDS, ELSE_WORDS, ConditionReader
from rulegen.interchange.workbook.cells.text import CellError, masked
from rulegen.interchange.workbook.cells.values import Content, ValueReader, read_expression
from rulegen.interchange.workbook.reading.columns import (
    AttributeColumn,
    AttributeFinder,
    DecisionSheet,
)
from rulegen.interchange.workbook.reading.declarations import Declaration, names_read
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.plain import note_word_for_the_rest, refuse_lost_plus
from rulegen.interchange.workbook.reading.records import SheetRecord
from rulegen.language.printer import print_expression
from rulegen.language.spelling import in_backticks
from rulegen.model.book import RuleBook
from rulegen.model.text import fold
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.formatting import shown
from rulegen.support.notes import note

_EVIDENCE = re.compile(r"\[?([0-9.e+-]+\s+(?:of\s+[0-9.e+-]+|cases?))\]?", re.IGNORECASE)
_OR = re.compile(r"\bor\b", re.IGNORECASE)
_UNIT = re.compile(r"\((?:in )?(\w+)\)$")
_WORDS = re.compile(r"[^\W\d][\w /]*|.* per [\w ]*")
_NO_LIMIT = (*ANY_WORDS, "+", "∞", "no limit", "unlimited", "and over", "and above", "or more")


def translate(
    sheet: DecisionSheet,
    heading: Declaration,
    outline: RuleBook,
    inferred: set[str],
    problems: CellProblems,
) -> Declaration:
    """Give a decision's `heading` a rule for each record of its sheet.

    The `outline` has only the declarations, of which some were `inferred` from the cells.
    """
    reader = _SheetReader(sheet, outline, inferred, problems)
    rows = [reader.row(record) for record in sheet.records]
    if rows and sheet.policy in ("first", "unique") and not any(row.is_else for row in rows):
        rows[-1] = rows[-1]._replace(is_else=not (rows[-1].tests or rows[-1].label))
    if heading.gives[0] in inferred and any(row.evidence for row in rows):
        rows = [row._replace(evidence=None) for row in rows]
        why = f"only the sheet `{layout.OUTCOMES.name}` could show that it still holds"
        note("evidence left out", f"{sheet.table.sheet.place}: left out the evidence, since {why}")
    return heading._replace(reads=reader.names_read(), rows=rows)


class _SheetReader:
    """Translates the records of one sheet, with a reader for each column's cells."""

    def __init__(
        self, sheet: DecisionSheet, book: RuleBook, inferred: set[str], problems: CellProblems
    ) -> None:
        self._sheet, self._book, self._inferred, self._problems = sheet, book, inferred, problems
        self._attributes = AttributeFinder(book.attributes)
        self._reads: list[str] = []
        self._values: list[ValueReader] = []
        self._expressions: list[str] = []
        self._conditions = {c.at: read for c in sheet.conditions if (read := self._tests(c))}
        if (others := sheet.fixed.get(layout.OTHER_CONDITIONS)) is not None:
            self._conditions[others] = _remembered(self._other_conditions)
        self._outcomes = {column.at: self._outcomes_of(column) for column in sheet.outcomes}

    def names_read(self) -> tuple[str, ...]:
        """List the names that the rows so far depend on."""
        calculations = [text for values in self._values for text in values.calculations]
        texts = dict.fromkeys((*calculations, *self._expressions))
        return (*self._reads, *(name for text in texts for name in names_read(text)))

    def row(self, record: SheetRecord) -> DraftRow:
        cells = record.cells
        tests = [
            test
            for at, read in self._conditions.items()
            if at in cells and (test := self._read(cells[at], read))
        ]
        outcomes = []
        for at, read in self._outcomes.items():
            cell = record.at(at)
            outcomes.append(self._read(cell, read) or PlacedText("missing", cell.place))
        label = record.at(self._sheet.fixed.get(layout.RULE))
        is_else = fold(label.text) in layout.ELSE_LABELS
        if is_else and tests:
            help = "clear its conditions, or give it another name"
            self._problems.add(label, f"the row `{label.text}` has conditions", help)
        words = (fold(cells[at].text) for at in self._conditions if at in cells)
        is_else = is_else or (not tests and any(word in ELSE_WORDS for word in words))
        name = layout.read_name_cell(label.text)
        evidence = record.at(self._sheet.fixed.get(layout.EVIDENCE))
        return DraftRow(
            tests,
            outcomes,
            PlacedText(in_backticks(name), label.place) if name and not is_else else None,
            self._read(evidence, _evidence) if evidence.text else None,
            record.comments,
            is_else,
        )

    def _read(self, cell: SheetCell, read: Callable[[Content], str | None]) -> PlacedText | None:
        with self._problems.at(cell):
            if not cell.flaw and (text := read(cell.value)):
                return PlacedText(text, cell.place)
        return None

    def _tests(self, column: AttributeColumn) -> Callable[[Content], str | None] | None:
        name = self._attributes.find(column.name)
        if name is None:
            if self._sheet.cells(column):
                self._problems.add(column.header, f"unknown column {shown(column.name)}")
            return None
        self._reads.append(name.name)
        subject = in_backticks(name.name) if name.member is None else print_expression(name)
        related = [each for each in self._sheet.conditions if each.name == column.name]
        cells = (cell.value for each in related for cell in self._sheet.cells(each))
        is_inferred = name.name in self._inferred
        values = ValueReader(name.type, cells, has_units=is_inferred)
        self._values.append(values)
        if unit := _UNIT.search(column.name):
            values.expect_unit(unit[1], column.name)
        if column.bound:
            return partial(_limit, f"{subject} {column.bound}", values)
        if is_inferred and name.type == TEXT:
            note_word_for_the_rest(self._sheet.cells(column))
        elif is_inferred and name.type == NUMBER:
            refuse_lost_plus(self._sheet.cells(column), self._problems)
        return _remembered(ConditionReader(subject, values, calculates=not is_inferred).read)

    def _outcomes_of(self, column: AttributeColumn) -> Callable[[Content], str | None]:
        output = self._book.output(layout.read_name_cell(column.name))
        assert output
        values = ValueReader(output.type, (cell.value for cell in self._sheet.cells(column)))
        self._values.append(values)

        def read(content: Content) -> str:
            if content == "":
                raise CellError("this row has no outcome", "give one, or write `missing` for none")
            is_word = _WORDS.fullmatch(str(content)) and not values.is_missing(content)
            if is_word and output.name in self._inferred:  # such as `Free` or `£2 per kg`
                return _word_as_outcome(values, content)
            return values.timed(values.outcome(content))

        return _remembered(read)

    def _other_conditions(self, content: Content) -> str | None:
        if fold(str(content)) in ("-", "*", "else"):
            return None
        self._expressions.append(condition := read_expression(str(content)))
        return f"({condition})" if _OR.search(masked(condition)) else condition


def _word_as_outcome(values: ValueReader, content: Content) -> str:
    try:
        return values.value(content)
    except CellError as error:
        if not values.type.is_numeric:
            raise
        help = "write `0` for nothing to pay, `missing` for no number, or a rate like `1.2 * kg`"
        raise CellError(error.message, help) from None


def _remembered(read: Callable[[Content], str | None]) -> Callable[[Content], str | None]:
    return lru_cache(maxsize=None, typed=True)(read)


def _limit(comparison: str, values: ValueReader, content: Content) -> str | None:
    """Read one end of a range."""
    is_open = isinstance(content, str) and fold(content) in _NO_LIMIT
    return None if is_open else f"{comparison} {values.value(content)}"


def _evidence(content: Content) -> str:
    if not (found := _EVIDENCE.fullmatch(str(content))):
        help = "leave it as it was, or empty; `rulegen measure` counts it"
        raise CellError("evidence is written `41 of 44`, or `44 cases`", help)
    return found[1]
