"""Writes a plan as the text of a query."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from rulegen.plan.predicates import Member
from rulegen.plan.steps import Plan, simple_predicates_in
from rulegen.support.errors import RulegenError
from rulegen.support.templating import render
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.schema import Schema, StoredColumn
from rulegen.targets.sql.shapes import can_hold, candidates, shown_values, step_count, widest_step
from rulegen.targets.sql.steps import QuerySteps
from rulegen.targets.sql.subqueries import Subqueries, shares_joins
from rulegen.targets.sql.syntax.layout import indented, wrapped
from rulegen.targets.sql.syntax.spelling import SHORT_LIST, Quoting, Spelling
from rulegen.targets.sql.values import CELLS, INPUTS, Fragment, NamedValue, NamedValues, by_level

# Stand-ins that no text can hold, while the query is laid out: for its table, which may be a
# user's own query, and for a line break in a name.
_TABLE, _LINE_BREAK = "\ud802", "\ud801"
_FEW_LONG_LISTS = 2
_WITH_STEPS = ("chain", "rule tables")
_TEMPLATES = {"chain": "chain", "nested": "nested", "rule tables": "rule_tables"}


class SelectItem(NamedTuple):
    """Names one column that the query returns."""

    name: str
    fragment: Fragment


class Query:
    """Writes a plan's `SELECT`, as simply as the `schema` of its table allows.

    `prefix` goes before the name of each added column. No value is named like the `table`.
    """

    def __init__(
        self,
        plan: Plan,
        dialect: Dialect,
        schema: Schema,
        *,
        quoting: Quoting = "always",
        is_view: bool = False,
        prefix: str = "",
        table: str = "",
    ) -> None:
        self.plan, self.schema, self._prefix = plan, schema, prefix
        # A reviewer expects `IN`, and a few long lists cost little that way.
        if schema.is_plain and _long_lists(plan) <= _FEW_LONG_LISTS:
            dialect = replace(dialect, position=None)
        self.dialect = dialect
        self.spell = Spelling(dialect, quoting)
        added = [prefix + output.name for output in plan.outputs]
        own = schema.names or [input.name for input in plan.inputs]
        self.width, taken = len(own), [table, *own, *added]
        self.spell.require_distinct([*(input.name for input in plan.inputs), *added])
        for self._shape, inlining in candidates(plan, dialect, schema, is_view):
            shown = {} if schema.names else shown_values(self._shape, plan, is_view)
            self._shown = {key: prefix + name for key, name in shown.items()}
            values = NamedValues(plan, dialect, taken, self._refer, inlining, self._shown)
            self.steps = QuerySteps(plan, schema, self.spell, self._shape, values, self._column)
            if self._fits(values.named):
                return
        raise RulegenError(
            f"too many values are each worked out from the one before for `{dialect.name}`",
            "shorten the longest chain of `let`s and decisions, or split the file in two",
        )

    def added(self) -> list[SelectItem]:
        """List the columns that `score` adds."""
        return [SelectItem(self._prefix + o.name, self.steps.output(o)) for o in self.plan.outputs]

    def select(
        self,
        source: str,
        added: Sequence[SelectItem],
        keep: Sequence[str] | None = None,
        where: Fragment | None = None,
        wrap: bool = False,
    ) -> str:
        """Write the query over the table `source`, with all its columns or those in `keep`.

        With `wrap`, long lines are broken, for people to read.
        """
        dialect, named = self.dialect, self.steps.values.named
        returned = (self.width if keep is None else len(keep)) + len(added)
        self.require_columns(returned, dialect.max_columns, "the query")
        carried, kept = self._row(keep)
        shown, fired = set(self._shown.values()), self.steps.fired.values()
        added = [item for item in added if item.name not in shown]
        text = render(
            f"sql/{_TEMPLATES.get(self._shape, 'joined')}.j2",
            dialect=dialect,
            shape=self._shape,
            source=_TABLE,
            carried=carried,
            kept=kept,
            added=[item._replace(name=_unbroken(self.spell.name(item.name))) for item in added],
            where=where,
            is_explained=not (self.schema.is_plain or self.schema.names),
            # DuckDB takes the first of two columns of one name, and a table may have any.
            is_row_last=self.schema.names is None and self._shape == "chain",
            levels=by_level(named),
            by_level=by_level,
            fired={need: rule for rule in fired for need in rule.fragment.needs},
            subqueries=Subqueries(self.plan, named, self.spell),
            step_name=self._step_names(source).__getitem__,
            name=lambda name: _unbroken(self.spell.own_name(name)),
            text=self.spell.text,
            indented=indented,
        )
        text = wrapped(text, dialect) if wrap else text
        text = text.rstrip().replace(_LINE_BREAK, "\n").replace(_TABLE, source)
        if (most := dialect.max_length) and len(text) > most:
            raise RulegenError(
                f"the query has {len(text):,} characters, and {dialect.title} allows {most:,}",
                "split the rule file in two",
            )
        return text

    def require_columns(self, count: int, most: int | None, holder: str) -> None:
        """Refuse to write a `holder`, such as a view, with more columns than the engine allows."""
        if most and count > most:
            raise RulegenError(
                f"{holder} needs {count:,} columns, and {self.dialect.title} allows {most:,}",
                "split the rule file in two: each decision adds three or four to the table's own",
            )

    def _fits(self, named: Sequence[NamedValue]) -> bool:
        """Tell whether the shape can hold these values. Refuse them if no other is any wider."""
        dialect, shape = self.dialect, self._shape
        if (steps := step_count(shape, named)) > dialect.max_steps:
            return False
        width = widest_step(shape, named, self.width)
        if shape == "chain" and dialect.largest_chain:
            return steps <= dialect.largest_chain[0] and width <= dialect.largest_chain[1]
        if shape == (dialect.other_shape or "chain"):
            self.require_columns(width, dialect.max_columns, "a step of the query")
        is_narrow = width <= (dialect.max_columns or width)
        return is_narrow and can_hold(shape, named, list(self._shown.values()))

    def _row(self, keep: Sequence[str] | None) -> tuple[str, str]:
        """Give the table's columns that the steps carry along, and those that are returned."""
        named, names = self.steps.values.named, self.schema.names
        is_chained = self._shape in ("chain", "nested") and named
        if keep is None and is_chained and self.dialect.all_but:
            carried, kept = self.dialect.all_but
            own = (self.spell.own_name(value.name) for value in named)
            return carried, kept.format(", ".join(own))
        keep = names if keep is None and is_chained else keep
        kept = "t.*" if keep is None else self._listed(keep)
        if keep is None or keep == names:
            return "t.*", kept
        read = (column.name for column in self.schema.columns.values())
        return (self._listed(list(dict.fromkeys([*keep, *read]))) if names else "") or "t.*", kept

    def _listed(self, names: Sequence[str]) -> str:
        written = {name: _unbroken(self.spell.exact_name(name)) for name in names}
        # SQLite takes a quoted name that it cannot find for a text, unless it follows its table's.
        return ", ".join(sql if sql == name else f"t.{sql}" for name, sql in written.items())

    def _column(self, column: StoredColumn) -> str:
        write = self.spell.name if self.schema.names is None else self.spell.exact_name
        return f"t.{_unbroken(write(column.name))}"

    def _refer(self, named: NamedValue) -> str:
        name = _unbroken(self.spell.own_name(named.name))
        match self._shape:
            case "chain" | "nested" | "apply":
                return name
            case "rule tables":
                return name if named.type else f"{name}.id"
            case "subquery":
                return name if named.type or shares_joins(self.plan) else f"{name}.value"
        return f"{_step_name(named.level)}.{name}"

    def _step_names(self, source: str) -> dict[int, str]:
        """Name the steps. A common table expression must not hide a table that `source` reads."""
        words = set(re.findall(r"\w+", source.lower())) if self._shape in _WITH_STEPS else set()
        return {
            level: next(name for n in count() if (name := _step_name(level) + "_" * n) not in words)
            for level in by_level(self.steps.values.named)
        }


def _long_lists(plan: Plan) -> int:
    tests = set(simple_predicates_in(*plan.steps))
    return sum(isinstance(test, Member) and len(test.values) > SHORT_LIST for test in tests)


def _step_name(level: int) -> str:
    return {CELLS: "cells", INPUTS: "inputs"}.get(level, f"step_{level - INPUTS}")


def _unbroken(name: str) -> str:
    return name.replace("\n", _LINE_BREAK)
