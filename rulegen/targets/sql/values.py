"""Keeps the values that a query names, each worked out once for a row, in successive steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from rulegen.model.types import Type
from rulegen.plan.steps import Plan
from rulegen.plan.terms import Slot
from rulegen.targets.naming import identifiers
from rulegen.targets.sql.dialect import Dialect

CELLS, INPUTS = 0, 1  # the first two levels

_LONGEST_NAME = 44  # in bytes, which leaves room for a suffix within PostgreSQL's 63


@dataclass(frozen=True, eq=False)
class Fragment:
    """Holds a piece of SQL and the named values that it refers to."""

    sql: str
    needs: tuple["NamedValue", ...] = ()
    height: int = 0  # how many values are written out inside it, one within another


@dataclass(frozen=True, eq=False)
class NamedValue:
    """Names a value in the step at `level`. One with no type says which rule fired."""

    name: str
    fragment: Fragment
    type: Type | None
    level: int


class Inlining(NamedTuple):
    """Says which values are written out where they are used, for fewer steps and a longer query.

    Only every `stride`-th value in a chain gets a name, and none of up to `longest` characters.
    Without `positions`, the rule that fired always gets one.
    """

    stride: int = 1
    longest: int = 0
    positions: bool = True


class NamedValues:
    """Gives names to SQL, and tracks which of them the expression being written refers to.

    Each name ends in `_`, and is none of those `taken`. `refer` gives a named value's SQL.
    A value that is `shown`, by its slot and role, has the name of the added column that it is.
    """

    def __init__(
        self,
        plan: Plan,
        dialect: Dialect,
        taken: Iterable[str],
        refer: Callable[[NamedValue], str],
        inlining: Inlining,
        shown: Mapping[tuple[Slot, str], str],
    ) -> None:
        self._shown = shown
        self.named: list[NamedValue] = []
        self._dialect, self._refer, self._inlining = dialect, refer, inlining
        self._stems = _stems(plan, dialect.ascii_names)
        self._taken = {name.lower() for name in taken}
        self._used: dict[Fragment, None] = {}

    def use(self, fragment: Fragment) -> str:
        """Give a fragment's SQL, as part of the expression that is being written."""
        self._used[fragment] = None
        return fragment.sql

    def finish(self, sql: str) -> Fragment:
        """End the expression that is being written."""
        used, self._used = self._used, {}
        needs = dict.fromkeys(named for fragment in used for named in fragment.needs)
        return Fragment(sql, tuple(needs), max((each.height for each in used), default=0))

    def apart(self, write: Callable[[], Fragment]) -> Fragment:
        """Write another expression in the middle of this one."""
        waiting, self._used = self._used, {}
        fragment, self._used = write(), waiting
        return fragment

    def name(
        self, slot: Slot, role: str, sql: str, type: Type | None, level: int | None = None
    ) -> Fragment:
        """End an expression and name it, for its slot and `role`, unless it is written out.

        Without a `level`, it goes in the first step that can work it out.
        """
        if level is None and type and type.is_textual and self._dialect.ignores_case:
            sql = self._dialect.to_text.format(sql)
        fragment, (stride, longest, positions) = self.finish(sql), self._inlining
        is_skipped = level is None and fragment.height + 1 < stride and (type or positions)
        shown = self._shown.get((slot, role))
        if not shown and (is_skipped or (type and len(sql) <= longest)):
            return replace(fragment, sql=f"({sql})", height=fragment.height + 1)
        if level is None:
            level = 1 + max([INPUTS, *(named.level for named in fragment.needs)])
        named = NamedValue(shown or self._fresh(slot, role), fragment, type, level)
        self.named.append(named)
        return Fragment(self._refer(named), (named,))

    def _fresh(self, slot: Slot, role: str) -> str:
        stem = f"{self._stems[slot]}_{role}".rstrip("_")
        names = (f"{stem}_{n}_" if n > 1 else f"{stem}_" for n in count(1))
        name = next(name for name in names if name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name


def by_level(values: Iterable[NamedValue]) -> dict[int, list[NamedValue]]:
    levels = defaultdict(list)
    for named in values:
        levels[named.level].append(named)
    return dict(sorted(levels.items()))


def _stems(plan: Plan, ascii_only: bool) -> dict[Slot, str]:
    def shortened(slot: Slot) -> Slot:
        label = "".join(c for c in slot.label if ord(c) <= 0xFFFF)  # all that MySQL allows
        return replace(slot, label=label.encode()[:_LONGEST_NAME].decode(errors="ignore"))

    return identifiers((shortened(step.slot) for step in plan.steps), lambda _: False, ascii_only)
