"""Works out from its header what each column of a decision's sheet is for."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple, cast

from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.plain import read_bound
from rulegen.interchange.workbook.reading.records import HeadedSheet, SheetRecord
from rulegen.interchange.workbook.reading.totals import without_totals
from rulegen.language.printer import print_expression
from rulegen.model.expressions import Name
from rulegen.model.statements import Policy
from rulegen.model.text import name_key
from rulegen.support.errors import nearest
from rulegen.support.formatting import shown

_ONE_VALUE = re.compile(r"[^\w<>≤≥]{0,2}[0-9][0-9.,]*\W?|[0-9]{4}-[0-9]{2}-[0-9]{2}")


class AttributeColumn(NamedTuple):
    """Describes a column of tests or of outcomes. One with a `bound` holds ends of ranges."""

    at: int
    header: SheetCell
    name: str
    bound: str | None = None


class DecisionSheet(NamedTuple):
    """Holds the records of a decision's sheet, and its columns by what they are for."""

    table: HeadedSheet
    records: list[SheetRecord]
    conditions: list[AttributeColumn]
    outcomes: list[AttributeColumn]
    policy: Policy
    fixed: dict[str, int]  # the columns of labels, other conditions and evidence
    is_plain: bool

    def cells(self, column: AttributeColumn) -> list[SheetCell]:
        return [record.cells[column.at] for record in self.records if column.at in record.cells]


class AttributeFinder:
    """Finds the attribute that a header names."""

    def __init__(self, names: Iterable[Name]) -> None:
        every = list(names)
        self._plain = {name_key(name.name): name for name in every if name.member is None}
        self._members = {
            name_key(spelled): name
            for name in every
            if name.member is not None
            for spelled in (str(name), print_expression(name))
        }

    def find(self, header: str) -> Name | None:
        member = self._members.get(name_key(header))
        return member or self._plain.get(name_key(layout.read_name_cell(header)))


def read_columns(
    table: HeadedSheet, declared: Collection[str], problems: CellProblems
) -> DecisionSheet:
    """Sort a sheet's columns. If no header has an arrow, the last attribute is the outcome.

    `declared` has the keys of the names that the workbook declares.
    """
    marked = {at: layout.read_outcome_header(cell.text) for at, cell in table.headers.items()}
    is_plain = not any(marked.values())
    fixed: dict[str, int] = {}
    comments: list[int] = []
    conditions, outcomes = [], []
    for at, cell in table.headers.items():
        is_attribute = name_key(layout.read_name_cell(cell.text)) in declared
        role = layout.role_of(cell.text, is_attribute)
        if role == layout.RULE and is_plain and at != min(table.headers):
            role = None  # such as an outcome called `Label`
        if outcome := marked[at]:
            outcomes.append(AttributeColumn(at, cell, outcome[0]))
        elif role == layout.COMMENT and not (is_attribute and comments):
            comments.append(at)
        elif not role:
            conditions.append(AttributeColumn(at, cell, cell.text))
        elif role == layout.COMMENT or fixed.setdefault(role, at) != at:
            help = "an attribute with that name goes in backticks"
            problems.add(cell, f"two columns are headed `{role}`", help)
    if is_plain:
        if not conditions[1:]:
            help = "it needs a column to test and then one of outcomes; mark that one `→ NAME`"
            raise table.headers[min(table.headers)].error("this table is too narrow", help)
        outcomes.append(conditions.pop())
    unknown = [column for column in conditions if not is_declared(column.name, declared)]
    # What a declared attribute's column holds is a test, even if it is the word `Total`.
    captions = {fixed.get(layout.RULE, -1), *(column.at for column in unknown)}
    tests = {fixed.get(layout.OTHER_CONDITIONS, -1), *(column.at for column in conditions)}
    records = table.records(comments, problems)
    records = list(without_totals(records, tests, captions, outcomes[-1].at, problems))
    sheet = DecisionSheet(table, records, conditions, outcomes, "first", fixed, is_plain)
    policy = _policy(outcomes, [(marked[each.at] or ("", None))[1] for each in outcomes], problems)
    for column in unknown:
        _check_new(column, sheet, declared, problems)
    bounded = _with_bounds(sheet, unknown, problems)
    return sheet._replace(policy=policy, conditions=[bounded.get(c.at, c) for c in conditions])


def is_declared(header: str, declared: Collection[str]) -> bool:
    """Tell whether a header names a declared attribute, or a membership of one."""
    owners = (layout.read_name_cell(header[: dot.start()]) for dot in re.finditer(r"\.", header))
    return any(name_key(name) in declared for name in (layout.read_name_cell(header), *owners))


def _policy(
    outcomes: list[AttributeColumn], words: list[str | None], problems: CellProblems
) -> Policy:
    stated = [(column, word) for column, word in zip(outcomes, words, strict=True) if word]
    for column, word in stated[1:]:
        if word != stated[0][1]:
            message = f"`({word})` differs from the `({stated[0][1]})` of another outcome"
            problems.add(column.header, message, "a sheet has one policy")
    return cast(Policy, stated[0][1] if stated else "first")


def _check_new(
    column: AttributeColumn, sheet: DecisionSheet, declared: Collection[str], problems: CellProblems
) -> None:
    """Refuse an undeclared column that may be something other than a new input."""
    message = f"unknown column {shown(column.name)}"
    help = f"if it is a new input, add it to the sheet `{layout.INPUTS.name}`"
    known = [*declared, *layout.FIXED_HEADERS.values()] if declared else []
    if meant := nearest(layout.read_name_cell(column.name), known, likeness=0.8):
        problems.add(column.header, f"{message}; did you mean `{meant}`?", help)
    elif column.at > min(outcome.at for outcome in sheet.outcomes):
        help = (
            "for a new input, move it left of the outcome; "
            f"for an outcome, put `{layout.ARROW}` before it; for remarks, head it `Comment`"
        )
        problems.add(column.header, message, help)


def _with_bounds(
    sheet: DecisionSheet, columns: list[AttributeColumn], problems: CellProblems
) -> dict[int, AttributeColumn]:
    """Find the pairs of columns, such as `Min age` and `Max age`, that hold the ends of ranges."""
    ends: dict[str, list[AttributeColumn]] = {}
    before = None
    for column in columns:
        bound, cells = read_bound(" ".join(column.name.split())), sheet.cells(column)
        values = sum(bool(_ONE_VALUE.fullmatch(cell.text)) for cell in cells)
        if bound and values and 2 * values >= len(cells):
            sign, name = bound
            if not name and before and before.at == column.at - 1:
                name = before.name  # as in `Weight from` and then just `to`
            before = column._replace(name=name, bound=sign)
            ends.setdefault(name_key(name), []).append(before)
    paired: dict[int, AttributeColumn] = {}
    for key, found in ends.items():
        if key and sorted(str(column.bound)[0] for column in found) == ["<", ">"]:
            name = re.sub(r"^\((.*)\)$", r"\1", found[0].name)  # as in `From (kg)`
            paired |= {column.at: column._replace(name=name) for column in found}
            continue
        for column in found:
            header = column.header.text
            help = (
                "for a range, head two columns like `Min age` and `Max age`, or write tests like "
                "`<= 5` under the attribute's own name; for an attribute, put the name in backticks"
            )
            problems.add(column.header, f"{shown(header)} could be an attribute or a limit", help)
    return paired
