"""Finds rules that can be true together, which DMN's `UNIQUE` and `ANY` call an error."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from math import inf
from typing import Any

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Between, Compare, Constant, Expression, Name, terms
from rulegen.model.statements import Decision
from rulegen.model.types import Value, as_number

# The solver would take seconds on a longer table.
_MOST_RULES_SOLVED = 500

# An end of a range is a value, and 1 if it is just above that value or -1 if just below.
_End = tuple[Any, int]
_Ranges = dict[Name, tuple[_End, _End]]


def overlap_in(
    book: RuleBook, decision: Decision, may_agree: bool = False
) -> tuple[str, ...] | None:
    """Give the ids of rules that are true for one case, none if there are none, or None if unsure.

    If they `may_agree`, rules that have the same outcomes do not count.
    """
    conditions = [rule.condition for rule in decision.rules if rule.condition]
    if _are_apart(list(map(_ranges, conditions))):
        return ()
    if len(conditions) > _MOST_RULES_SOLVED:
        return None
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for at, rule in enumerate(decision.rules[: len(conditions)]):
        groups[rule.outcomes if may_agree else at].append(at)
    needed = RuleBook(tuple(book.needed_for([decision.name])))
    found = _solved(needed, conditions, list(groups.values()))
    return None if found is None else tuple(decision.rule_ids[at] for at in found)


def _are_apart(rules: list[_Ranges]) -> bool:
    """Split the rules wherever an attribute's ranges leave a gap, until each rule is alone."""
    pending = [rules] if rules[1:] else []
    while pending:
        rows = pending.pop()
        shared = (name for name in rows[0] if all(name in row for row in rows))
        groups = next((found for name in shared if (found := _split(rows, name))[1:]), None)
        if groups is None:
            return False
        pending += (group for group in groups if group[1:])
    return True


def _split(rows: list[_Ranges], name: Name) -> list[list[_Ranges]]:
    groups: list[list[_Ranges]] = []
    reach = None
    for row in sorted(rows, key=lambda row: row[name]):
        low, high = row[name]
        if reach is None or low > reach:
            groups.append([])
        groups[-1].append(row)
        reach = high if reach is None else max(reach, high)
    return groups


def _ranges(condition: Expression) -> _Ranges:
    """Give, for some attributes, a range outside which the condition is not true."""
    found: _Ranges = {}
    for test in terms(condition):
        match test:
            case Compare(sign, Name() as name, Constant() as limit) if sign != "!=":
                limits = [(sign, limit)]
            case Between(Name() as name, Constant() as first, Constant() as last):
                limits = [(">=", first), ("<=", last)]
            case _:
                continue
        for sign, limit in limits:
            if isinstance(limit.value, str) and sign == "=":
                found[name] = ((name.type.key(limit.value), 0),) * 2
            elif limit.type == name.type and not isinstance(limit.value, str | None):
                low, high = found.get(name, ((-inf, 0), (inf, 0)))
                end = as_number(limit.value), (sign == ">") - (sign == "<")
                found[name] = (
                    low if "<" in sign else max(low, end),
                    high if ">" in sign else min(high, end),
                )
    return found


def _solved(
    book: RuleBook, conditions: list[Expression], groups: list[list[int]]
) -> list[int] | None:
    """Find a case that meets conditions in two groups, and give their positions."""
    from rulegen.solver.circuit import FALSE
    from rulegen.solver.reachability import Reachability

    reach = Reachability(book, conditions)
    circuit, earlier, clashes = reach.solver.circuit, FALSE, []
    for group in groups:
        matches = circuit.any(reach.truth(conditions[at]) for at in group)
        clashes.append(circuit.all([earlier, matches]))
        earlier = circuit.any([earlier, matches])

    def met_by(case: Mapping[str, Value]) -> list[int]:
        met = (
            [at for at in each if reach.lowered.is_true(conditions[at], case)] for each in groups
        )
        return sorted(positions[0] for positions in met if positions)

    case, is_decided = reach.solver.find(
        [circuit.any(clashes)], lambda c: len(met_by(c)) > 1, False
    )
    return met_by(case) if case is not None else [] if is_decided else None
