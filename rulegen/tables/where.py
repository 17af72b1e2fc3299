"""Works out an expression for each row of a table, and picks the rows that meet a condition."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from rulegen.language.parser import parse_expression
from rulegen.language.spelling import spell_name
from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Mask, Numbers
from rulegen.model.expressions import Name
from rulegen.model.reading import BOOLEAN_WORDS
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input, Let, Statement, defines
from rulegen.model.types import BOOLEAN, NUMBER, TEXT, Type
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.values.texts import as_text

_VALUE = ""  # a name that no rule file can hold
_SAMPLE_ROWS = 100


class RowExpression:
    """Works out, for each row, an option's expression over a book's attributes and the columns.

    `keyword` names the option, for messages. A column that the book does not declare has the type
    in `known`, or else the one that its cells in `table` show.
    """

    def __init__(
        self,
        text: str,
        table: Table,
        book: RuleBook,
        keyword: str,
        type: Type | None = None,
        known: Mapping[str, Type] | None = None,
    ) -> None:
        statements = _statements_for(text, table, book, keyword, known or {})
        columns = [s for s in statements if isinstance(s, Input) and s not in book.inputs]
        flags = [column.name for column in columns if _is_flag(column, table)]
        names = [name for statement in statements for name in defines(statement)]
        # The other columns are known by name only, so that a slip gets its "did you mean".
        names += [Name(name, TEXT) for name in table.names]
        expression = parse_expression(text, names, mention(keyword).strip("`"), type, flags)
        # An expression sees invalid values as they are, so that it can pick them or leave them out.
        decisions = [output.name for output in book.outputs]
        book = RuleBook((*statements, Let(_VALUE, expression)))
        self.type, self.plan = expression.type, lower(book, [_VALUE], validated=decisions)

    def values(self, table: Table, given: Mapping[str, Column] | None = None) -> Column:
        return run_plan(self.plan, table, given).columns[_VALUE]


class Where(RowExpression):
    """Picks rows by a condition."""

    def __init__(
        self, condition: str, table: Table, book: RuleBook | None, keyword: str = "where"
    ) -> None:
        super().__init__(condition, table, book or RuleBook(), keyword, BOOLEAN)

    def rows(self, table: Table, given: Mapping[str, Column] | None = None) -> Mask:
        return np.asarray(self.truth(table, given) == 1)

    def truth(self, table: Table, given: Mapping[str, Column] | None = None) -> Numbers:
        """Give 1 where the condition is true, 0 where it is false, and NaN where it is unknown."""
        return np.asarray(self.values(table, given))


def undeclared_columns(book: RuleBook, table: Table, expression: str) -> list[str]:
    """List the columns in an expression whose types depend on their cells."""
    columns = _columns_in(expression, table)
    return [column for column in columns if not book.definition(column) or book.output(column)]


def _columns_in(expression: str, table: Table) -> list[str]:
    return list(dict.fromkeys(filter(None, map(table.find, names_mentioned(expression)))))


def _statements_for(
    text: str, table: Table, book: RuleBook, keyword: str, known: Mapping[str, Type]
) -> list[Statement]:
    """Give the book's statements, with an input for each other column that an expression names."""
    recorded = _recorded_decisions(text, table, book)
    for output in (o for d in recorded if d.policy == "all" for o in d.outputs):
        _refuse_in(text, output.name, keyword)
    statements: list[Statement] = []
    for each in book.statements:
        is_recorded = isinstance(each, Decision) and each in recorded
        statements += _as_inputs(cast(Decision, each), table) if is_recorded else [each]
    undeclared = (column for column in _columns_in(text, table) if not book.definition(column))
    return statements + [Input(c, known.get(c) or table.infer(c)) for c in undeclared]


def _recorded_decisions(text: str, table: Table, book: RuleBook) -> list[Decision]:
    """List the decisions for which an expression means the column of what really happened."""
    columns = _columns_in(text, table)
    used = book.needed_for(name for name in names_mentioned(text) if not table.find(name))
    named = (book.decision_of(o) for o in book.outputs if table.find(o.name) in columns)
    return [decision for decision in named if decision not in used]


def _refuse_in(condition: str, name: str, keyword: str) -> None:
    if re.search(rf"\bin\s+`?{re.escape(name)}(?!\w)", condition, re.IGNORECASE):
        raise RulegenError(
            f"in {mention(keyword)}, `{name}` is the table's own column, which is plain text",
            help=f'write `contains({spell_name(name)}, "…")`, or rename the column',
        )


def _as_inputs(decision: Decision, table: Table) -> list[Input]:
    """Declare the columns that are named like a decision's outputs."""
    inputs = []
    for output in decision.outputs:
        type = replace(output.attribute.type, items=None)
        cells = _sample(table, output.name) if type.values else []
        if cells and not any(map(type.find, cells)):  # It holds other things.
            type = table.infer(table.require(output.name))
        inputs.append(Input(output.name, type, unlabelled_of(output)))
    return inputs


def _is_flag(input: Input, table: Table) -> bool:
    """Tell whether a column holds booleans, or 1 and 0, as a loader may make of yes and no."""
    is_binary = input.type == NUMBER and set(_sample(table, input.name)) <= BOOLEAN_WORDS.keys()
    return is_binary or input.type == BOOLEAN


def _sample(table: Table, name: str) -> list[str]:
    column = table.find(name)
    cells = table.cells(column).drop_nulls().head(_SAMPLE_ROWS) if column else None
    return [] if cells is None else as_text(cells).drop_nulls().to_list()
