"""Finds rules that can be true together, which DMN's `UNIQUE` and `ANY` call an error."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Between, Compare, Constant, Expression, In, Name, terms
from rulegen.model.statements import Decision
from rulegen.model.types import as_number

# The solver would take seconds on more rules.
MOST_RULES_SOLVED = 500

# An end of a range is a value, and 1 if it is just above that value or -1 if just below.
_End = tuple[Any, int]
_Range = tuple[_End, _End]


class _Extent(NamedTuple):
    """Holds a rule's position and, for some attributes, ranges outside which it is not true."""

    position: int
    ranges: dict[Name, list[_Range]]


def overlapping(book: RuleBook, decision: Decision, may_agree: bool = False) -> list[list[int]]:
    """Give the positions of the rules that are not proved to be true only by themselves.

    Each rule is a group of its own, unless rules with the same outcomes `may_agree`.
    """
    conditions = [rule.condition for rule in decision.rules if rule.condition]
    extents = [_Extent(at, _ranges(condition)) for at, condition in enumerate(conditions)]
    suspects = sorted(set(_not_apart(extents)))
    by_outcome: dict[Hashable, list[int]] = defaultdict(list)
    for at in suspects:
        by_outcome[decision.rules[at].outcomes if may_agree else at].append(at)
    groups = list(by_outcome.values()) if len(by_outcome) > 1 else []
    if not groups or len(suspects) > MOST_RULES_SOLVED:
        return groups
    return _solved(RuleBook(tuple(book.needed_for([decision.name]))), conditions, groups)


def _not_apart(rules: list[_Extent]) -> Iterator[int]:
    """Split the rules wherever an attribute's ranges leave a gap, and yield those left together."""
    pending = [rules] if rules[1:] else []
    seen = set()  # rules that list several values may meet in several parts
    while pending:
        rows = pending.pop()
        shared = (name for name in rows[0].ranges if all(name in row.ranges for row in rows))
        splits = (_split(rows, name) for name in shared)
        parts = next((each for each in splits if max(map(len, each)) < len(rows)), None)
        if parts is None:
            yield from (row.position for row in rows)
        for part in parts or ():
            if part[1:] and (key := frozenset(row.position for row in part)) not in seen:
                seen.add(key)
                pending.append(part)


def _split(rows: list[_Extent], name: Name) -> list[list[_Extent]]:
    parts: list[dict[int, _Extent]] = []
    reach = None
    ranges = ((ends, row) for row in rows for ends in row.ranges[name])
    for (low, high), row in sorted(ranges, key=lambda pair: pair[0]):
        if reach is None or low > reach:
            parts.append({})
        parts[-1][row.position] = row
        reach = high if reach is None else max(reach, high)
    return [list(part.values()) for part in parts]


def _ranges(condition: Expression) -> dict[Name, list[_Range]]:
    found: dict[Name, list[_Range]] = {}
    for test in terms(condition):
        match test:
            case Compare("=", Name() as name, key):
                found |= _points(name, (key,))
            case In(Name() as name, keys, False):
                found |= _points(name, keys)
            case Compare(sign, Name() as name, limit) if sign != "!=":
                _narrow(found, name, sign, limit)
            case Between(Name() as name, first, last):
                _narrow(found, name, ">=", first)
                _narrow(found, name, "<=", last)
    return found


def _points(name: Name, keys: tuple[Expression, ...]) -> dict[Name, list[_Range]]:
    """Give a range of one value for each key, if they are all constants."""
    values = [_comparable(name, key) for key in keys]
    return {} if None in values else {name: [((value, 0), (value, 0)) for value in values]}


def _narrow(found: dict[Name, list[_Range]], name: Name, sign: str, limit: Expression) -> None:
    if isinstance(value := _comparable(name, limit), float):
        end = value, (sign == ">") - (sign == "<")
        found[name] = [
            (low, min(high, end)) if "<" in sign else (max(low, end), high)
            for low, high in found.get(name, [((-inf, 0), (inf, 0))])
        ]


def _comparable(name: Name, operand: Expression) -> str | float | None:
    """Give a constant in the form in which it is compared with an attribute."""
    if not isinstance(operand, Constant) or operand.value is None:
        return None
    if isinstance(operand.value, str):
        return name.type.key(operand.value)
    return float(as_number(operand.value)) if operand.type == name.type else None


def _solved(
    book: RuleBook, conditions: list[Expression], groups: list[list[int]]
) -> list[list[int]]:
    """Keep the groups of conditions that a case may meet together with some other group."""
    from rulegen.solver.circuit import FALSE
    from rulegen.solver.reachability import Reachability

    reach = Reachability(book, (conditions[at] for group in groups for at in group))
    circuit, solve = reach.solver.circuit, reach.solver.sat.solve
    matches = [circuit.any(reach.truth(conditions[at]) for at in group) for group in groups]
    above, below = (
        list(accumulate(each, lambda *pair: circuit.any(pair), initial=FALSE))
        for each in (matches, matches[::-1])
    )
    clashes = [
        circuit.all([own, circuit.any([above[at], below[-2 - at]])])
        for at, own in enumerate(matches)
    ]
    if solve([circuit.any(clashes)]) is False:
        return []
    return [group for at, group in enumerate(groups) if solve([clashes[at]]) is not False]
