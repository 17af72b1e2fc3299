"""Writes a rule book as a workbook: a sheet for each decision, and some for all the rest."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rulegen.interchange.table import tabulate
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.phrasing import (
    CellPhrasing,
    fits_a_cell,
    phrase_outcome,
    phrase_value,
)
from rulegen.interchange.workbook.cells.text import spell_list
from rulegen.interchange.workbook.drawing import Role, SheetColumn, SheetPlan, SheetRow, draw
from rulegen.language.measured import print_measured
from rulegen.language.printer import (
    evidence_words,
    print_any_test,
    print_bounds,
    print_declaration,
    print_expression,
    print_statement,
    print_with_comments,
)
from rulegen.language.spelling import in_backticks
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Logic, Name
from rulegen.model.fingerprint import is_stale
from rulegen.model.statements import (
    Comments,
    Decision,
    Fitted,
    Grade,
    Implication,
    Input,
    Let,
    Pca,
    Statement,
    Test,
    TestCase,
)
from rulegen.model.text import name_key
from rulegen.model.types import Type

_VALUES_IN_A_CELL = 1_000  # characters; a longer list goes on in the rows below
_POLICY_HINTS = {
    "first": "The first row that fits gives the outcome.",
    "unique": "Only one row should fit a case, and it gives the outcome.",
    "sum": "The outcomes of all the rows that fit are added up.",
    "min": "The least outcome of the rows that fit is given.",
    "max": "The greatest outcome of the rows that fit is given.",
    "all": "The outcomes of all the rows that fit are listed.",
}


def write_book(book: RuleBook) -> bytes:
    """Give the bytes of a workbook that reads back as the same rules."""
    writer = _WorkbookWriter(book)
    others = writer.inputs(), writer.calculations(), writer.outcomes(), writer.tests()
    sheets = [*map(writer.decision, book.decisions), *others]
    if (about := writer.about()).rows:
        sheets.append(about)
    file = io.BytesIO()
    draw(sheets, file, book.source)
    return file.getvalue()


class _WorkbookWriter:
    """Plans what goes in the rows and columns of each sheet."""

    def __init__(self, book: RuleBook) -> None:
        self._book = book
        members = (name for name in book.derived if name.member is not None)
        self._members = {name_key(spell(n)) for n in members for spell in (str, print_expression)}
        ranks = list(map(_rank, book.statements))
        # Sheets lose the order of a file whose kinds of statement are mixed.
        self._order = {id(s): str(at) for at, s in enumerate(book.statements, 1)}
        self._order = {} if ranks == sorted(ranks) else self._order
        pairs = pairwise(book.statements)
        self._after_blank = {
            id(later)
            for earlier, later in pairs
            if _has_blank_above(later.comments) and _rank(earlier) == _rank(later) != 2
        }

    def decision(self, decision: Decision) -> SheetPlan:
        book, table = self._book, tabulate(decision, fits_a_cell)
        phrasings = [CellPhrasing(name.type, book) for name in table.columns]
        rows: list[SheetRow] = []
        for cells, remainder, rule in table.rows:
            label = layout.spell_label(rule.label) if rule.label else ""
            others = Logic("and", remainder) if remainder[1:] else next(iter(remainder), None)
            texts = [
                layout.ELSE if rule.condition is None else label,
                *(each.phrase(tests) for each, tests in zip(phrasings, cells, strict=True)),
                print_expression(others, book) if others else "",
                *(phrase_outcome(outcome, book) for outcome in rule.outcomes),
                " ".join(evidence_words(rule.evidence)) if rule.evidence else "",
            ]
            has_gap = bool(rows) and _has_blank_above(rule.comments)
            rows.append(SheetRow(texts, *layout.comment_cells(rule.comments), has_gap=has_gap))
        outcomes = (
            SheetColumn(
                layout.spell_outcome_header(layout.spell_name_cell(output.name), decision.policy),
                "outcome",
                [phrase_value(value, output.type) for value in output.type.outcomes],
                _POLICY_HINTS[decision.policy],
                is_numeric=output.type.kind == "number",
            )
            for output in decision.outputs
        )
        evidence = layout.STALE_EVIDENCE if is_stale(book, decision) else layout.EVIDENCE
        columns = [
            SheetColumn(layout.RULE, "name"),
            *map(self._condition_column, table.columns, phrasings),
            SheetColumn(layout.OTHER_CONDITIONS, "condition", is_optional=bool(table.columns)),
            *outcomes,
            SheetColumn(evidence, "record", is_optional=True, is_numeric=True),
        ]
        return SheetPlan(decision.name, columns, rows, is_decision=True)

    def inputs(self) -> SheetPlan:
        rows: list[SheetRow] = []
        for input in self._book.inputs:
            limits = print_bounds(input.bounds) if input.bounds else ""
            word = "whole " * input.is_whole + _type_word(input.type)
            more = ["yes" * input.is_required, spell_list(input.missing)]
            cells = [layout.spell_name_cell(input.name), word, limits, *more]
            rows += _with_values(self._row(input, cells), input.type)
        name, type, values, required, missing = layout.INPUTS.headers
        columns = [
            SheetColumn(name, "name"),
            SheetColumn(type, choices=layout.INPUT_TYPES),
            SheetColumn(values),
            SheetColumn(required, choices=("yes", "no")),
            SheetColumn(missing),
        ]
        return SheetPlan(layout.INPUTS.name, columns, rows)

    def calculations(self) -> SheetPlan:
        rows = []
        for each in self._book.statements:
            if isinstance(each, Let):
                formula = print_expression(each.expression, self._book)
                rows.append(self._row(each, [layout.spell_name_cell(each.name), formula]))
            elif isinstance(each, Pca | Grade):
                # The comments on a block's lines stay beside them.
                inner = replace(each, comments=each.comments._replace(above=()))
                lines = print_with_comments(inner, print_statement(each, self._book), "")
                text = "\n".join(filter(None, (*lines, _record(each))))
                rows.append(self._row(each, [layout.FITTED, text])._replace(comment=""))
        name, calculation = layout.CALCULATIONS.headers
        columns = [SheetColumn(name, "name"), SheetColumn(calculation, widest=90)]
        return SheetPlan(layout.CALCULATIONS.name, columns, rows)

    def outcomes(self) -> SheetPlan:
        rows: list[SheetRow] = []
        for decision in self._book.decisions:
            for at, output in enumerate(decision.outputs):
                cells = [layout.spell_name_cell(output.name), _type_word(output.type), ""]
                row = (
                    SheetRow([*cells, ""])
                    if at
                    else self._row(decision, [*cells, _record(decision)])
                )
                rows += _with_values(row, output.type)
        name, type, values, record = layout.OUTCOMES.headers
        columns = [
            SheetColumn(name, "name"),
            SheetColumn(type, choices=layout.OUTCOME_TYPES),
            SheetColumn(values),
            SheetColumn(record, "record", is_optional=True),
        ]
        return SheetPlan(layout.OUTCOMES.name, columns, rows)

    def tests(self) -> SheetPlan:
        book = self._book
        cases = [test for test in book.tests if isinstance(test, TestCase)]
        expected = {name for test in cases for name, _ in test.expected.values}
        expected |= {output.attribute for output in book.outputs}
        given = [Name(input.name, input.type) for input in book.inputs]
        results = [name for name in book.attributes if name in expected]
        rows = []
        for test in book.tests:
            values = (
                dict(test.case.values + test.expected.values) if isinstance(test, TestCase) else {}
            )
            cells = [
                phrase_value(values[n], n.type) if n in values else "" for n in (*given, *results)
            ]
            # A bare outcome would change its meaning if a decision were added.
            named = replace(test, outcome=None) if isinstance(test, Implication) else test
            claim = "" if isinstance(test, TestCase) else print_any_test(named, book)
            rows.append(self._row(test, [*cells, claim, f"test {print_any_test(test, book)}"]))

        def column(name: Name, header: str, role: Role) -> SheetColumn:
            choices = [phrase_value(value, name.type) for value in name.type.outcomes]
            return SheetColumn(header, role, choices, is_numeric=name.type.kind == "number")

        columns = [
            *(column(name, self._header(name), "condition") for name in given),
            *(column(n, layout.spell_outcome_header(self._header(n)), "outcome") for n in results),
            SheetColumn(layout.CLAIM),
            SheetColumn(layout.AS_WRITTEN, "hidden", is_optional=True),
        ]
        return SheetPlan(layout.TESTS.name, columns, rows)

    def about(self) -> SheetPlan:
        book, rows = self._book, []
        if version := book.version:
            cells = [layout.VERSION, str(version.number)]
            rows.append(SheetRow(cells, *layout.comment_cells(version.comments)))
        for item, lines in ((layout.OPENING, book.header), (layout.CLOSING, book.footer)):
            if text := layout.spell_comments(lines).strip("\n"):
                rows.append(SheetRow([item, text]))
        item, text = layout.ABOUT.headers
        columns = [SheetColumn(item, "name"), SheetColumn(text, widest=100)]
        return SheetPlan(layout.ABOUT.name, columns, rows)

    def _row(self, statement: Statement, cells: list[str]) -> SheetRow:
        order, has_gap = self._order.get(id(statement), ""), id(statement) in self._after_blank
        return SheetRow(cells, *layout.comment_cells(statement.comments), order, has_gap)

    def _header(self, name: Name) -> str:
        if name.member is not None:
            return print_expression(name)
        is_taken = name_key(name.name) in self._members
        return in_backticks(name.name) if is_taken else layout.spell_name_cell(name.name)

    def _condition_column(self, name: Name, phrasing: CellPhrasing) -> SheetColumn:
        definition = self._book.definition(name.name)
        if isinstance(definition, Input):
            hint = print_declaration(definition)
        elif isinstance(definition, Let):
            hint = print_expression(definition.expression, self._book)
        else:
            hint = ""
        choices = phrasing.choices()
        return SheetColumn(self._header(name), "condition", choices, hint)


def _rank(statement: Statement) -> int:
    """Number the sheets that hold the statements, in the order in which they are read back."""
    kinds = (Input, Let | Pca | Grade, Decision, Test)
    return next(rank for rank, kind in enumerate(kinds) if isinstance(statement, kind))


def _has_blank_above(comments: Comments) -> bool:
    return comments.above[:1] == ("",)


def _type_word(type: Type) -> str:
    return (
        "exact " * type.exact + "ordered " * type.ordered + ("list" if type.values else type.kind)
    )


def _record(definition: Fitted) -> str:
    """Print the `measured` line with its comments, if there is one."""
    measured = definition.measured
    lines = print_with_comments(measured, print_measured(measured), "") if measured else ()
    return "\n".join(lines).strip("\n")


def _with_values(row: SheetRow, type: Type) -> Iterator[SheetRow]:
    """Put a list's values in the third cell of a row, and any that do not fit in rows below."""
    for values in _chunks(type.values):
        yield row._replace(
            cells=[*row.cells[:2], spell_list(values) or row.cells[2], *row.cells[3:]]
        )
        row = SheetRow([""] * len(row.cells))


def _chunks(values: Iterable[str]) -> list[Sequence[str]]:
    chunks: list[list[str]] = [[]]
    size = 0
    for value in values:
        if size and size + len(value) > _VALUES_IN_A_CELL:
            chunks.append([])
            size = 0
        chunks[-1].append(value)
        size += len(value) + 2
    return [*chunks]
