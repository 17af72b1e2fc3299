"""Groups a decision's rules as a tree, in which neighbours that share a condition sit under it."""

from collections.abc import Sequence
from typing import NamedTuple

from rulegen.model.expressions import Expression, names_in, terms
from rulegen.model.statements import Decision

# Past this depth, rules are listed with all their remaining conditions.
_MAX_DEPTH = 40


class Fork(NamedTuple):
    """Holds the conditions that neighbouring `rules` share. With no `forks`, it is one rule."""

    conditions: tuple[Expression, ...]
    rules: range
    forks: tuple["Fork", ...] = ()


def outline(decision: Decision) -> tuple[Fork, ...]:
    parts = [terms(rule.condition) if rule.condition else [] for rule in decision.rules]
    return _forks([dict.fromkeys(each) for each in parts], 0, 0)


def _forks(parts: Sequence[dict[Expression, None]], first: int, depth: int) -> tuple[Fork, ...]:
    forks, start = [], 0
    while start < len(parts):
        shared, end = list(parts[start]), start + 1
        while end < len(parts) and depth < _MAX_DEPTH:
            if not (still := [part for part in shared if part in parts[end]]):
                break
            shared, end = still, end + 1
        below: tuple[Fork, ...] = ()
        if end - start > 1:
            rest = [dict.fromkeys(p for p in each if p not in shared) for each in parts[start:end]]
            below = _forks(rest, first + start, depth + 1)
        if _is_split(below):
            forks.append(Fork(tuple(shared), range(first + start, first + end), below))
        else:
            for fork in below:
                own = {*shared, *fork.conditions}
                as_written = parts[fork.rules.start - first]
                forks.append(fork._replace(conditions=tuple(p for p in as_written if p in own)))
        start = end
    return tuple(forks)


def _is_split(forks: Sequence[Fork]) -> bool:
    """Tell whether forks are one node's branches: all test one attribute, or the last tests none.

    Other rules share a condition by chance, and it alone says little about their cases.
    """
    tested = [set(names_in(*fork.conditions)) for fork in forks]
    return not tested or not tested[-1] or bool(set.intersection(*tested))
