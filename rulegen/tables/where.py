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
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input, Let, Statement, defines
from rulegen.model.types import BOOLEAN, TEXT, Type, listed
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
        mentioned = names_mentioned(text)
        columns = dict.fromkeys(filter(None, map(table.find, mentioned)))
        # A column named like a decision says what really happened, and that is what is meant.
        used = book.needed_for(name for name in mentioned if not table.find(name))
        named = (book.decision_of(o) for o in book.outputs if table.find(o.name) in columns)
        recorded = [decision for decision in named if decision not in used]
        for output in (o for d in recorded if d.policy == "all" for o in d.outputs):
            _refuse_in(text, output.name, keyword)
        statements: list[Statement] = []
        for each in book.statements:
            is_recorded = isinstance(each, Decision) and each in recorded
            statements += _as_inputs(cast(Decision, each), table) if is_recorded else [each]
        undeclared = (column for column in columns if not book.definition(column))
        statements += [Input(c, (known or {}).get(c) or table.infer(c)) for c in undeclared]
        statements = [
            _as_compared(each, text, table)
            if isinstance(each, Input) and each not in book.inputs
            else each
            for each in statements
        ]
        names = [name for statement in statements for name in defines(statement)]
        # The other columns are known by name only, so that a slip gets its "did you mean".
        names += [Name(name, TEXT) for name in table.names]
        expression = parse_expression(text, names, mention(keyword).strip("`"), type)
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
    columns = dict.fromkeys(filter(None, map(table.find, names_mentioned(expression))))
    return [column for column in columns if not book.definition(column) or book.output(column)]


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


def _as_compared(input: Input, text: str, table: Table) -> Input:
    """Read a column that a loader made booleans, or 1 and 0, as yes and no if it is compared so."""
    test = rf"(?<!\w){re.escape(input.name)}`?\s*(!?=|(not\s+)?in\s*\()\s*\"?(yes|no)\b"
    if input.type.is_textual or not re.search(test, text, re.IGNORECASE):
        return input
    as_words = replace(input, type=listed("yes", "no"))
    return as_words if all(map(as_words.reading.listed, _sample(table, input.name))) else input


def _sample(table: Table, name: str) -> list[str]:
    column = table.find(name)
    cells = table.cells(column).drop_nulls().head(_SAMPLE_ROWS) if column else None
    return [] if cells is None else as_text(cells).drop_nulls().to_list()
