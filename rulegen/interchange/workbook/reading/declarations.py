"""Reads the sheets of inputs, calculations and outcomes, and the one about the file."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rulegen.interchange.draft import DraftRow, PlacedText, as_comments
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.conditions import ConditionReader
from rulegen.interchange.workbook.cells.text import CellError, read_list
from rulegen.interchange.workbook.cells.values import ValueReader, read_expression, straightened
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.records import HeadedSheet, SheetRecord
from rulegen.language.spelling import in_backticks, quote, read_name
from rulegen.language.syntax.lexer import NAMES, tokenize
from rulegen.model.statements import Comments, Policy
from rulegen.model.text import fold, name_key
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, NUMBER, Type
from rulegen.support.errors import nearest
from rulegen.support.formatting import listing, shown


class Declaration(NamedTuple):
    """Holds a statement as text, with the names that it gives and those that it reads.

    An outcome's `parts` are only its `NAME: TYPE`. `order` is its place in the file, if known.
    """

    parts: tuple[PlacedText, ...]
    gives: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    comments: Comments = Comments()
    order: float | None = None
    measured: PlacedText | None = None
    as_written: str = ""  # a test's text in the rule file
    policy: Policy | None = None  # only a decision has one
    rows: Sequence[DraftRow] = ()


class About(NamedTuple):
    """Holds what opens and closes the rule file."""

    opening: tuple[str, ...] = ()
    closing: tuple[str, ...] = ()
    version: tuple[Declaration, ...] = ()


class _Entry(NamedTuple):
    """Holds a row's cells in the order of its sheet's own headers."""

    cells: list[SheetCell]
    comments: Comments
    order: float | None


def read_inputs(sheet: HeadedSheet | None, problems: CellProblems) -> list[Declaration]:
    inputs = []
    for entry, name, parts in _typed(sheet, layout.INPUTS, layout.INPUT_TYPES, problems):
        required, codes = entry.cells[3:]
        with problems.at(required):
            is_required = required.text and ValueReader(BOOLEAN).value(required.value) == "true"
            parts += [PlacedText(" required", required.place)] * bool(is_required)
        with problems.at(codes):
            if listed := ", ".join(map(quote, read_list(codes.text))):
                parts.append(PlacedText(f" missing {listed}", codes.place))
        opener = parts[0]._replace(text="input ")
        inputs.append(Declaration((opener, *parts), (name,), (), entry.comments, entry.order))
    return inputs


def read_outcomes(sheet: HeadedSheet | None, problems: CellProblems) -> list[Declaration]:
    outcomes = []
    for entry, name, parts in _typed(sheet, layout.OUTCOMES, layout.OUTCOME_TYPES, problems):
        cell = entry.cells[3]
        record = PlacedText(straightened(cell.text), cell.place) if cell.text else None
        if record and [token.type for token in tokenize(record.text)[:1]] != ["MEASURED"]:
            problems.add(cell, "this is no record of measuring", "undo the change to this cell")
        outcomes.append(Declaration((*parts,), (name,), (), entry.comments, entry.order, record))
    return outcomes


def read_calculations(sheet: HeadedSheet | None, problems: CellProblems) -> list[Declaration]:
    calculations = []
    for (name, formula), comments, order in _entries(sheet, layout.CALCULATIONS, problems):
        with problems.at(formula):
            if name.text == layout.FITTED:
                calculations.append(_block(formula)._replace(comments=comments, order=order))
            elif not (name.text and formula.text):
                message = "a calculation needs a name and what to calculate"
                problems.add(formula if name.text else name, message)
            else:
                given = layout.read_name_cell(name.text)
                expression = read_expression(formula.text.removeprefix("="))
                head = PlacedText(f"let {in_backticks(given)} = ", name.place)
                parts = head, PlacedText(expression, formula.place)
                calculations.append(
                    Declaration(parts, (given,), names_read(expression), comments, order)
                )
    return calculations


def read_about(sheet: HeadedSheet | None, problems: CellProblems) -> About:
    about = About()
    for (item, text), comments, _ in _entries(sheet, layout.ABOUT, problems):
        if name_key(item.text) == name_key(layout.VERSION):
            parts = (PlacedText(f"version {text.text}", text.place),)
            about = about._replace(version=(Declaration(parts, comments=comments),))
        elif name_key(item.text) == name_key(layout.CLOSING):
            about = about._replace(closing=about.closing + as_comments(text.text))
        else:
            about = about._replace(opening=about.opening + as_comments(text.text))
    return about


def names_read(expression: str) -> tuple[str, ...]:
    """List the words of an expression that may name attributes, and not functions or grades."""
    tokens = tokenize(expression)
    kinds = ["", *(token.type for token in tokens), ""]
    return tuple(
        read_name(token)
        for token, before, after in zip(tokens, kinds, kinds[2:], strict=False)
        if token.type in NAMES and before != "DOT" and after != "LPAR"
    )


def order_of(record: SheetRecord, column: int | None) -> float | None:
    """Give a record's position in the rule file, if its hidden column has one."""
    text = record.at(column).text
    return float(text) if text.isascii() and text.isdecimal() else None


def _block(cell: SheetCell) -> Declaration:
    """Read a `pca` or `grade` block, which stands whole in one cell."""
    tokens = tokenize(text := straightened(cell.text))
    if not tokens[1:] or tokens[0].type not in ("PCA", "GRADE"):
        raise CellError("this is no `pca` or `grade` block", "give a calculation its own name")
    is_grade = tokens[0].type == "GRADE"
    rows = [name for name, following in pairwise(tokens) if following.type == "COLON"]
    body = tokens[1 + is_grade :]
    body = body[: next((at for at, t in enumerate(body) if t.type == "COLON"), len(body))]
    reads = [*body[1:2], *(name for comma, name in pairwise(body) if comma.type == "COMMA")]
    gives = tokens[1:2] if is_grade else rows
    return Declaration(
        (PlacedText(text, cell.place),), tuple(map(read_name, gives)), tuple(map(read_name, reads))
    )


def _entries(
    sheet: HeadedSheet | None, kind: layout.SheetKind, problems: CellProblems
) -> list[_Entry]:
    if sheet is None:
        return []
    known = (*kind.headers, layout.COMMENT_ABOVE, layout.ORDER)
    comments = []
    for at, cell in sheet.headers.items():
        if layout.role_of(cell.text) == layout.COMMENT:
            comments.append(at)
        elif name_key(cell.text) not in map(name_key, known):
            help = f"this sheet has {listing((*kind.headers, layout.COMMENT))}"
            problems.add(cell, f"unknown column {shown(cell.text)}", help)
    columns, order = list(map(sheet.column, kind.headers)), sheet.column(layout.ORDER)
    return [
        _Entry(list(map(record.at, columns)), record.comments, order_of(record, order))
        for record in sheet.records(comments, problems)
    ]


def _typed(
    sheet: HeadedSheet | None,
    kind: layout.SheetKind,
    types: tuple[str, ...],
    problems: CellProblems,
) -> Iterator[tuple[_Entry, str, list[PlacedText]]]:
    """Yield each row that declares a name, with that name and the text of its `NAME: TYPE`."""
    groups: list[tuple[_Entry, list[SheetCell]]] = []
    for entry in _entries(sheet, kind, problems):
        name, type, values, *others = entry.cells
        if name.text:
            groups.append((entry, [values]))
        elif groups and not any(cell.text for cell in (type, *others)):
            groups[-1][1].append(values)  # a long list goes on in the rows below
        else:
            problems.add(name, "this row has no name")
    for entry, cells in groups:
        name, type = entry.cells[:2]
        given = layout.read_name_cell(name.text)
        word = " ".join(fold(type.text).split()) or "list" * bool(cells[0].text)
        if word not in types:
            meant = nearest(word, types)
            help = f"did you mean `{meant}`?" if meant else f"the types are {listing(types)}"
            problems.add(type, f"unknown type {shown(word)}" if word else "no type is given", help)
            continue
        parts = [PlacedText(f"{in_backticks(given)}: ", name.place)]
        parts.append(PlacedText(word.removesuffix("list"), type.place))
        for at, cell in enumerate(cells):
            with problems.at(cell):
                parts.append(PlacedText(", " * bool(at) + _values(cell, word), cell.place))
        yield entry, given, parts


def _values(cell: SheetCell, type: str) -> str:
    """Read the values of a list, or the limits of a number or a date."""
    if type.endswith("list"):
        if not (items := read_list(cell.text)):
            raise CellError("a list needs its values", "write them with commas between")
        return ", ".join(map(quote, items))
    if not cell.text:
        return ""
    kinds: dict[str, Type] = {each.kind: each for each in (NUMBER, DATE, DATE_TIME)}
    if limited := kinds.get(type.removeprefix("whole ")):
        values = ValueReader(limited, [cell.value])
        test = ConditionReader("", values, calculates=False).read(cell.value) or ""
        if found := re.fullmatch(r" between (\S+) and (\S+)", test):
            return f" between {values.timed(found[1])} and {values.timed(found[2])}"
    help = "a number or a date takes limits, like `between 0 and 120`; other values need a `list`"
    raise CellError(f"{shown(cell.text)} does not fit the type `{type}`", help)
