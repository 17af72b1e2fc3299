"""Reads a workbook as a rule book.

The declarations are parsed first, since what a cell means depends on the type of its column.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rulegen.interchange.draft import Draft
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.reading import declarations
from rulegen.interchange.workbook.reading.columns import read_columns
from rulegen.interchange.workbook.reading.contents import sort_sheets
from rulegen.interchange.workbook.reading.decisions import translate
from rulegen.interchange.workbook.reading.declarations import Declaration
from rulegen.interchange.workbook.reading.grid import CellProblems, load_sheets
from rulegen.interchange.workbook.reading.headings import (
    Undeclared,
    infer_undeclared,
    with_headings,
)
from rulegen.interchange.workbook.reading.lookalikes import refuse_lookalikes
from rulegen.interchange.workbook.reading.ordering import in_file_order
from rulegen.interchange.workbook.reading.row_order import check_row_order
from rulegen.interchange.workbook.reading.tests import read_tests, with_tests_as_written
from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import is_stale
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing
from rulegen.support.notes import note
from rulegen.support.options import mention_call


def read_book(path: Path) -> RuleBook:
    """Read a workbook that rulegen wrote, edited or not, or one of plain tables."""
    tables, others = sort_sheets(load_sheets(path))
    if not tables and not others:
        help = "a table has a row of headers, and the outcome in its last column"
        raise RulegenError("this workbook holds no table of rules", help, str(path))
    with CellProblems() as problems:
        about = declarations.read_about(others.get(layout.ABOUT), problems)
        inputs = declarations.read_inputs(others.get(layout.INPUTS), problems)
        calculations = declarations.read_calculations(others.get(layout.CALCULATIONS), problems)
        outcomes = declarations.read_outcomes(others.get(layout.OUTCOMES), problems)
    declared = {name_key(n) for each in (*inputs, *calculations, *outcomes) for n in each.gives}
    with CellProblems() as problems:
        sheets = [read_columns(table, declared, problems) for table in tables]
        for sheet in sheets:
            if sheet.is_plain:
                refuse_lookalikes(sheet, problems)
    new = infer_undeclared(sheets, declared)
    with CellProblems() as problems:
        headed = with_headings(sheets, outcomes + new.outcomes, problems)
    fixed = about.version, inputs + new.inputs, calculations

    outline = _parsed(path, *fixed, [heading for _, heading in headed])
    inferred = {each.gives[0] for each in (*new.inputs, *new.outcomes)}
    with CellProblems() as problems:
        decisions = [translate(*pair, outline, inferred, problems) for pair in headed]
        tests = read_tests(others.get(layout.TESTS), outline, problems)
    book = with_tests_as_written(_parsed(path, *fixed, decisions, tests), tests)
    with CellProblems() as problems:
        for (sheet, _), decision in zip(headed, decisions, strict=True):
            if sheet.is_plain:
                check_row_order(sheet, decision, book, problems)
    _give_notes(book, new)
    closing = about.closing + tuple(line for table in tables for line in table.footnotes)
    footer = ("", *closing) if closing else ()
    return replace(book, header=about.opening or book.header, footer=footer)


def _parsed(path: Path, *sheets: Sequence[Declaration]) -> RuleBook:
    draft = Draft(str(path))
    for each in in_file_order(*sheets):
        if each.policy:
            draft.add_table(each.parts, each.rows, each.policy, each.comments)
        else:
            draft.add(*each.parts, comments=each.comments)
        if each.measured:
            draft.add(each.measured)
    return draft.book()


def _give_notes(book: RuleBook, new: Undeclared) -> None:
    """Tell the user which types were inferred, and which evidence is stale."""
    kinds = {name.name: "list" if name.type.values else name.type.kind for name in book.attributes}
    found = [
        f"the {role} `{each.gives[0]}` ({kinds[each.gives[0]]})"
        for role, inferred in (("outcome", new.outcomes), ("input", new.inputs))
        for each in inferred
    ]
    if found:
        note("types inferred", f"{book.source}: from the cells, declared {listing(found)}")
    for decision in (each for each in book.decisions if is_stale(book, each)):
        remedy = mention_call("measure", "update", "RULES DATA")
        message = f"the evidence of `{decision.name}` is stale; count it again with {remedy}"
        note("stale evidence", message, decision=decision.name)
