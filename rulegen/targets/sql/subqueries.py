"""Arranges named values for SQLite, where each result brings along the steps that it needs.

Only the position of each fired rule is joined to the row. SQLite joins at most 64 tables, so in a
file of many decisions several positions share one join, as the items of a JSON array.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from rulegen.plan.steps import Plan
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.values import Fragment, NamedValue

_MOST_JOINS = 32  # the other half is left for a query that uses this one as a view


def shares_joins(plan: Plan) -> bool:
    """Tell whether a plan has too many decisions to give each a join of its own."""
    return len(plan.decisions) > _MOST_JOINS


class Subqueries:
    """Gives the joins of a query, and the named values that each of its subqueries must hold."""

    def __init__(self, plan: Plan, named: Sequence[NamedValue], spell: Spelling) -> None:
        self._order = {value: at for at, value in enumerate(named)}
        self._spell, self._is_shared = spell, shares_joins(plan)
        positions = [value for value in named if not value.type]
        size = ceil(len(positions) / _MOST_JOINS) or 1
        groups = (positions[at : at + size] for at in range(0, len(positions), size))
        self._groups = {group[0].name: group for group in groups}
        self._join_of = {value: join for join, group in self._groups.items() for value in group}

    def joins(self) -> Iterator[tuple[str, Fragment]]:
        """Yield each join's name, and what it works out: one position, or an array of several."""
        for join, group in self._groups.items():
            names = ", ".join(self._spell.own_name(value.name) for value in group)
            shared = Fragment(f"json_array(json_array({names}))", tuple(group))
            yield join, shared if self._is_shared else group[0].fragment

    def needed_by(self, fragment: Fragment, join: str | None) -> list[NamedValue]:
        """List the named values behind a fragment, back to the table and to the other joins."""
        needed: dict[NamedValue, NamedValue] = {}
        pending = list(fragment.needs)
        while pending:
            value = pending.pop()
            if value in needed:
                continue
            if value.type or self._join_of[value] == join:
                needed[value] = value
                pending.extend(value.fragment.needs)
            elif self._is_shared:
                needed[value] = self._taken_from_join(value)
        return [needed[value] for value in sorted(needed, key=self._order.__getitem__)]

    def _taken_from_join(self, position: NamedValue) -> NamedValue:
        join = self._join_of[position]
        index = self._groups[join].index(position)
        sql = f"json_extract({self._spell.own_name(join)}.value, '$[{index}]')"
        return replace(position, fragment=Fragment(sql))
