"""Evaluates, merges and negates a learner's conditions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from math import inf

import numpy as np

from rulegen.learning.data.examples import (
    Categorical,
    ClassRule,
    Examples,
    OneOf,
    Ordered,
    Range,
    Selector,
)
from rulegen.model.columns import Indices, Mask


def is_missing(attribute: int) -> Range:
    """Make the condition that passes only the blanks of an ordered attribute."""
    return Range(attribute, inf, -inf, missing=True)


def passes(condition: Selector, examples: Examples, rows: Indices | slice = slice(None)) -> Mask:
    attribute = examples.attributes[condition.attribute]
    if isinstance(condition, OneOf):
        assert isinstance(attribute, Categorical)
        accepted = np.zeros(len(attribute.levels) + 1, dtype=bool)
        accepted[list(condition.codes)] = True
        accepted[-1] = condition.missing
        return accepted.take(attribute.codes[rows])
    assert isinstance(attribute, Ordered)
    values = attribute.values[rows]
    inside = (values > condition.low) & (values <= condition.high)
    return inside | np.isnan(values) if condition.missing else inside


class Coverage:
    """Finds the rows that pass a rule's conditions. Rules share many, so each one is cached."""

    def __init__(self, examples: Examples) -> None:
        self._count = len(examples.labels)
        self._bits = lru_cache(1000)(lambda condition: np.packbits(passes(condition, examples)))

    def rows(self, conditions: Iterable[Selector]) -> Indices:
        bits = reduce(np.bitwise_and, map(self._bits, conditions))
        return np.flatnonzero(np.unpackbits(bits, count=self._count).view(bool))


def overlaps(rules: Sequence[ClassRule], examples: Examples) -> tuple[Mask, Indices]:
    """Sort the rows into cells, in each of which the same rules are true.

    Give the truth of each [rule, cell], with `else` last, and the cell of each row.
    """
    coverage, rows = Coverage(examples), len(examples.labels)
    covers, cells = np.ones((1, 1), bool), np.zeros(rows, np.intp)
    for rule in reversed(rules):
        cells *= 2
        cells[coverage.rows(rule.conditions)] += 1
        is_used = np.bincount(cells) > 0
        used, cells = np.flatnonzero(is_used), (is_used.cumsum() - 1).take(cells)
        covers = np.vstack((used % 2 == 1, covers[:, used // 2]))
    return covers, cells


def merged(conditions: Iterable[Selector]) -> tuple[Selector, ...]:
    """Combine the conditions so that each attribute has only one."""
    by_attribute: dict[int, Selector] = {}
    for condition in conditions:
        earlier = by_attribute.get(condition.attribute)
        by_attribute[condition.attribute] = _both(earlier, condition) if earlier else condition
    return tuple(by_attribute.values())


def contradict(conditions: Iterable[Selector]) -> bool:
    """Tell whether no case can pass all of these conditions."""
    return any(
        not (each.missing or (each.codes if isinstance(each, OneOf) else each.low < each.high))
        for each in merged(conditions)
    )


def opposites(condition: Selector, examples: Examples) -> list[Selector]:
    """List simple conditions that together pass exactly the rows that this one does not."""
    index = condition.attribute
    if isinstance(condition, OneOf):
        attribute = examples.attributes[index]
        assert isinstance(attribute, Categorical)
        others = frozenset(range(len(attribute.levels))) - condition.codes
        found: list[Selector] = [OneOf(index, others)] if others else []
        return found if condition.missing else [*found, OneOf(index, frozenset(), missing=True)]
    if condition.low >= condition.high:
        found = [Range(index)]
    else:
        sides = Range(index, high=condition.low), Range(index, low=condition.high)
        found = [side for side in sides if side.low < side.high]
    return found if condition.missing else [*found, is_missing(index)]


def _both(one: Selector, other: Selector) -> Selector:
    missing = one.missing and other.missing
    if isinstance(one, OneOf) and isinstance(other, OneOf):
        return OneOf(one.attribute, one.codes & other.codes, missing)
    assert isinstance(one, Range) and isinstance(other, Range)
    return Range(one.attribute, max(one.low, other.low), min(one.high, other.high), missing)
