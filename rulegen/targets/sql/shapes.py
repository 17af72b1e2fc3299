"""Chooses how a query names the values that it works out, without returning them.

chain        Each step is a common table expression that adds columns to the row. The last `SELECT`
             must leave them out again, so it needs the table's columns or a way to say "all but".
nested       The same as subqueries, for standard SQL, in which those columns may have to stay.
rule tables  Each decision is a small table of its rules, joined on the `CASE` that picks one.
             A sum before it is a step that adds its own column. Other values are written out
             where they are used.
The others join each step to the row, in the engine's own way: see `templates/sql/joined.j2`.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rulegen.plan.steps import Plan
from rulegen.plan.terms import Slot
from rulegen.targets.sql.dialect import Dialect, Shape
from rulegen.targets.sql.schema import Schema
from rulegen.targets.sql.values import CELLS, Inlining, NamedValue, by_level

# Past this, writing values out in place of naming them would make the query grow too fast.
_LONGEST_STRIDE = 5
_SHORT_VALUE, _LONG_VALUE = 160, 4000  # in characters
_MOST_RULE_TABLES = 16


def candidates(
    plan: Plan, dialect: Dialect, schema: Schema, is_view: bool
) -> Iterator[tuple[Shape, Inlining]]:
    """Yield the ways to write a query, with the most readable first."""
    is_known, other = schema.names is not None, dialect.other_shape
    # A fence would keep a filter on a view from reaching the table's index.
    if other != "nested" and (is_known or dialect.all_but) and not (is_view and dialect.fence):
        yield "chain", Inlining()
    longest_list = max((len(step.rules) - 1 for step in plan.decisions.values()), default=0)
    if schema.is_plain and dialect.most_joined_rules >= max(longest_list, 1):
        yield "rule tables", Inlining(longest=_SHORT_VALUE)
    longest = _LONG_VALUE if other == "nested" and not is_known else 0
    for stride in range(1, _LONGEST_STRIDE + 1):
        yield other or "chain", Inlining(stride, longest, other not in ("subquery", "nested"))


def step_count(shape: Shape, named: Sequence[NamedValue]) -> int:
    """Count the steps that an engine must follow, one from another."""
    return len(by_level(value for value in named if value.type or shape != "subquery"))


def widest_step(shape: Shape, named: Sequence[NamedValue], table_width: int) -> int:
    """Count the columns of the widest step."""
    widest = max(map(len, by_level(named).values()), default=0)
    match shape:
        case "chain" | "nested":
            return table_width + len(named)
        case "apply":
            return len(named)
        case "subquery":  # a step passes on the columns of those before it
            return max(widest, sum(value.level != CELLS for value in named))
    return widest + (shape == "fenced")


def shown_values(shape: Shape, plan: Plan, is_view: bool) -> dict[tuple[Slot, str], str]:
    """Name the added columns that are returned from their own steps, by their slots and roles."""
    decided = {step.slot for step in plan.decisions.values()}
    if shape == "nested":
        shown = [each for each in plan.outputs if each.field == "rule" or each.slot not in decided]
    elif shape == "rule tables" and not is_view:
        shown = list(takewhile(lambda each: each.slot not in decided, plan.outputs))
    else:
        return {}
    return {(each.slot, "rule" if each.slot in decided else ""): each.name for each in shown}


def can_hold(shape: Shape, named: Sequence[NamedValue], shown: Sequence[str]) -> bool:
    """Tell whether a shape can name these values, and return the `shown` ones in their order."""
    if shape != "rule tables":
        return True
    values = [value for level in by_level(named).values() for value in level if value.type]
    rules = [value for value in named if not value.type]
    is_before_rules = all(need.type for value in values for need in value.fragment.needs)
    is_shown = [value.name for value in values] == list(shown)
    return is_shown and is_before_rules and len(rules) <= _MOST_RULE_TABLES
