"""Picks the rows of a table that meet a condition."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rulegen.language.parser import parse_condition
from rulegen.language.spelling import spell_name
from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Mask, Numbers
from rulegen.model.expressions import Name
from rulegen.model.statements import Input, Let, Statement, defines
from rulegen.model.types import TEXT
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table

_CONDITION = ""  # a name that no rule file can hold


class Where:
    """Picks rows by a condition on a book's attributes and the table's other columns.

    `keyword` names the option that gave the condition, for messages.
    """

    def __init__(
        self, condition: str, table: Table, book: RuleBook | None, keyword: str = "where"
    ) -> None:
        book = book or RuleBook()
        mentioned = names_mentioned(condition)
        columns = dict.fromkeys(filter(None, map(table.find, mentioned)))
        # A column named like a decision says what really happened, and that is what is meant.
        used = book.needed_for(name for name in mentioned if not table.find(name))
        named = (book.decision_of(o) for o in book.outputs if table.find(o.name) in columns)
        recorded = [decision for decision in named if decision not in used]
        for output in (o for d in recorded if d.policy == "all" for o in d.outputs):
            _refuse_in(condition, output.name)
        statements = [
            each for s in book.statements for each in (_as_inputs(s) if s in recorded else [s])
        ]
        statements += [Input(c, table.infer(c)) for c in columns if not book.definition(c)]
        names = [name for statement in statements for name in defines(statement)]
        # The other columns are known by name only, so that a slip gets its "did you mean".
        names += [Name(name, TEXT) for name in table.names]
        place = mention(keyword).strip("`")
        statements.append(Let(_CONDITION, parse_condition(condition, names, place)))
        # A condition sees invalid values as they are, so that it can pick them or leave them out.
        decisions = [output.name for output in book.outputs]
        self.plan = lower(RuleBook(tuple(statements)), [_CONDITION], validated=decisions)

    def rows(self, table: Table, given: Mapping[str, Column] | None = None) -> Mask:
        return np.asarray(self.truth(table, given) == 1)

    def truth(self, table: Table, given: Mapping[str, Column] | None = None) -> Numbers:
        """Give 1 where the condition is true, 0 where it is false, and NaN where it is unknown."""
        return np.asarray(run_plan(self.plan, table, given).columns[_CONDITION])


def _refuse_in(condition: str, name: str) -> None:
    if re.search(rf"\bin\s+`?{re.escape(name)}(?!\w)", condition, re.IGNORECASE):
        raise RulegenError(
            f"in {mention('where')}, `{name}` is the table's own column, which is plain text",
            help=f'write `contains({spell_name(name)}, "…")`, or rename the column',
        )


def _as_inputs(decision: Statement) -> list[Statement]:
    return [Input(name.name, replace(name.type, items=None)) for name in defines(decision)]
