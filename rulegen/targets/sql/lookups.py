"""Gives a decision's columns from the rule that fired, which the query works out only once."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isqrt

from rulegen.model.expressions import Constant
from rulegen.model.statements import Evidence
from rulegen.plan.terms import Atom
from rulegen.targets.sql.syntax.layout import case
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.values import Fragment

NULL = "NULL"

_SHORT_LOOKUP = 24
_FEW_DIGITS = 6


@dataclass
class FiredRule:
    """Holds the SQL that says which rule fired, and the literal that it gives for each rule.

    Those `keys` are the rules' ids, or else count from 1. Where the query joins a table of the
    rules, `table` collects the columns that it needs.
    """

    fragment: Fragment
    keys: Sequence[str]
    by_id: bool
    table: dict[str, Sequence[str]] = field(default_factory=dict)

    def column(self, name: str, values: Sequence[str]) -> str:
        """Find or add the column of the table of rules that has these values, and give its name."""
        if found := next((own for own, its in self.table.items() if its == values), None):
            return found
        name = f"{name}_{len(self.table)}" if name in self.table else name
        self.table[name] = values
        return name

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """List the rows of the table of rules. A case that no rule decides finds none."""
        return [row for row in zip(*self.table.values(), strict=True) if row[0] != NULL]


def lookup(
    fired: FiredRule, options: Sequence[Atom], values: Sequence[str], spell: Spelling
) -> str:
    """Write the SQL that gives the fired rule's entry in `values`, which spell the `options`."""
    dialect, key = spell.dialect, fired.fragment.sql
    if fired.by_id:
        return (
            key if values == fired.keys else _by_id(key, dict(zip(fired.keys, values, strict=True)))
        )
    constants = [option for option in options if isinstance(option, Constant)]
    if dialect.pick and len(constants) == len(options):
        if dialect.pick_json and len(options) > _SHORT_LOOKUP:
            # An array is indexed at once only if its items are of one width and none is NULL.
            if constants[0].type.is_textual:
                texts = json.dumps([each.value for each in constants], ensure_ascii=False)
                return dialect.pick_json.format(spell.text(texts), key)
            values = values[:-1] if values[-1] == NULL else values  # as is all past the end
        return dialect.pick.format(", ".join(values), key)
    arms = list(enumerate(values, 1))
    if len(arms) <= _SHORT_LOOKUP:
        return _by_position(key, arms)
    # An engine tries the arms in turn, so a long list is looked up in two moves.
    size = isqrt(len(arms))
    runs = [arms[start : start + size] for start in range(0, len(arms), size)]
    return case("CASE", [f"WHEN {key} <= {r[-1][0]} THEN {_by_position(key, r)}" for r in runs])


def ratio(counts: Evidence, spell: Spelling) -> str:
    """Write a rule's confidence or score with a few digits, or else as its two counts."""
    part, total = counts
    if len(repr(part / total)) <= _FEW_DIGITS:
        return spell.number(part / total)
    return f"{spell.number(part, beside_double=True)} / {spell.number(total)}"


def _by_id(key: str, values: dict[str, str]) -> str:
    otherwise = values.pop(NULL) if NULL in values else values.popitem()[1]
    arms = [
        f"WHEN {id} THEN {value}" for id, value in values.items() if {value, otherwise} != {NULL}
    ]
    return _switch(key, arms, otherwise)


def _by_position(key: str, values: list[tuple[int, str]]) -> str:
    commonest, _ = Counter(value for _, value in reversed(values)).most_common(1)[0]
    arms = [f"WHEN {at} THEN {value}" for at, value in values if value != commonest]
    return _switch(key, arms, commonest)


def _switch(key: str, arms: list[str], otherwise: str) -> str:
    if not arms:
        return otherwise
    return " ".join([f"CASE {key}", *arms, *[f"ELSE {otherwise}"] * (otherwise != NULL), "END"])
