"""Declares what the headers of the decisions' sheets name, and makes each sheet's `decide` line."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from rulegen.interchange.draft import PlacedText
from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.values import Content
from rulegen.interchange.workbook.reading.columns import AttributeColumn, DecisionSheet, is_declared
from rulegen.interchange.workbook.reading.declarations import Declaration
from rulegen.interchange.workbook.reading.grid import CellProblems
from rulegen.interchange.workbook.reading.inference import infer_input, infer_outcome
from rulegen.language.printer import print_type
from rulegen.language.spelling import in_backticks
from rulegen.model.statements import Comments
from rulegen.model.text import name_key
from rulegen.model.types import Type

_Column = tuple[DecisionSheet, AttributeColumn]


class Undeclared(NamedTuple):
    """Holds the inputs and outcomes that only a header names, with types taken from their cells."""

    inputs: list[Declaration]
    outcomes: list[Declaration]


def infer_undeclared(sheets: list[DecisionSheet], declared: set[str]) -> Undeclared:
    """Declare each name that a header has and the keys in `declared` lack."""
    decided = [(sheet, column) for sheet in sheets for column in sheet.outcomes]
    tested = [(sheet, c) for sheet in sheets for c in sheet.conditions if sheet.cells(c)]
    known = declared | {_key(column) for _, column in decided}
    return Undeclared(
        _inferred(tested, known, infer_input, "input "),
        _inferred(decided, declared, lambda _, cells: infer_outcome(cells), ""),
    )


def with_headings(
    sheets: list[DecisionSheet], outcomes: list[Declaration], problems: CellProblems
) -> list[tuple[DecisionSheet, Declaration]]:
    """Pair each sheet with its `decide` line. Decisions and outputs take the outcomes' order."""
    places: dict[str, tuple[int, AttributeColumn]] = {}
    declared = {name_key(outcome.gives[0]) for outcome in outcomes}
    for at, sheet in enumerate(sheets):
        for column in sheet.outcomes:
            if (first := places.setdefault(_key(column), (at, column))[1]) is not column:
                message = f"`{column.name}` is already decided at {first.header.place}"
                problems.add(column.header, message, "rename or delete one of the two")
            elif _key(column) not in declared:
                message = f"`{column.name}` is an input or a calculation, so no rule can give it"
                problems.add(column.header, message, "give the outcome another name")
    by_sheet: dict[int, list[tuple[AttributeColumn, Declaration]]] = {}
    for outcome in outcomes:
        (name,) = outcome.gives
        if place := places.get(name_key(name)):
            by_sheet.setdefault(place[0], []).append((place[1], outcome))
        else:
            help = f"head its column `{layout.ARROW} {name}`, or delete this row"
            problems.add(outcome.parts[0], f"no sheet decides `{name}`", help)
    return [
        (
            sheets[at]._replace(outcomes=[column for column, _ in pairs]),
            _heading([outcome for _, outcome in pairs], sheets[at]),
        )
        for at, pairs in by_sheet.items()
    ]


def _key(column: AttributeColumn) -> str:
    return name_key(layout.read_name_cell(column.name))


def _inferred(
    columns: list[_Column],
    declared: Collection[str],
    infer: Callable[[str, list[Content]], Type],
    opener: str,
) -> list[Declaration]:
    """Declare each new name once, from the cells of all the columns that it heads."""
    found: dict[str, tuple[AttributeColumn, list[Content]]] = {}
    for sheet, column in columns:
        if not is_declared(column.name, declared):
            contents = found.setdefault(_key(column), (column, []))[1]
            contents += (cell.value for cell in sheet.cells(column))
    inferred = []
    for column, contents in found.values():
        name = layout.read_name_cell(column.name)
        text = f"{opener}{in_backticks(name)}: {print_type(infer(name, contents))}"
        inferred.append(Declaration((PlacedText(text, column.header.place),), (name,)))
    return inferred


def _heading(outcomes: list[Declaration], sheet: DecisionSheet) -> Declaration:
    """Join the declarations of a decision's outcomes, with one part for each."""
    first, *others = outcomes
    parts = (PlacedText("".join(p.text for p in o.parts), o.parts[-1].place) for o in outcomes)
    more = (line for o in others for line in (*o.comments.above, o.comments.beside) if line)
    return first._replace(
        parts=tuple(parts),
        gives=tuple(outcome.gives[0] for outcome in outcomes),
        comments=Comments(
            (*first.comments.above, *more, *sheet.table.titles), beside=first.comments.beside
        ),
        policy=sheet.policy,
        measured=next((outcome.measured for outcome in outcomes if outcome.measured), None),
    )
