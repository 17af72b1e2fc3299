"""Turns a learner's conditions into expressions of the rule language."""

from collections.abc import Iterable
from functools import cache
from math import inf

import numpy as np

from rulegen.learning.data.conditions import merged
from rulegen.learning.data.examples import (
    UNLISTED,
    Categorical,
    Examples,
    OneOf,
    Ordered,
    Range,
    Selector,
    subject_of,
)
from rulegen.learning.data.thresholds import Threshold, between
from rulegen.model.columns import Numbers
from rulegen.model.expressions import (
    FALSE,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    IsMissing,
    Name,
    Not,
    all_of,
    any_of,
)
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, DAY_SECONDS, from_number


class Phrasing:
    """Writes each condition in the shortest way that splits the examples as it does.

    If it `leaves_no_gaps`, conditions that share out the examples also share out all other cases.
    """

    def __init__(self, examples: Examples, leaves_no_gaps: bool = False) -> None:
        self._leaves_no_gaps = leaves_no_gaps
        self._attributes = examples.attributes
        self.one = cache(self._phrase)
        self._known_values = cache(self._sort_known_values)

    def all_of(self, conditions: Iterable[Selector]) -> Expression:
        return all_of(map(self.one, merged(conditions)))

    def _phrase(self, condition: Selector) -> Expression:
        attribute = self._attributes[condition.attribute]
        if isinstance(condition, OneOf):
            assert isinstance(attribute, Categorical)
            known = _membership(attribute, condition.codes, self._leaves_no_gaps)
        else:
            known = self._comparisons(condition)
        may_be_blank = self._leaves_no_gaps or self._has_blanks(condition.attribute)
        if not (condition.missing and may_be_blank):
            return known
        if known == IsMissing(subject_of(attribute), negated=True):
            return all_of([])
        return any_of([known, IsMissing(subject_of(attribute))])

    def _comparisons(self, condition: Range) -> Expression:
        name = subject_of(self._attributes[condition.attribute])
        values = self._known_values(condition.attribute)
        start, stop = np.searchsorted(values, (condition.low, condition.high), side="right")
        if start >= stop:
            return FALSE
        if name.type == BOOLEAN and stop - start < len(values):
            return name if values[start] else Not(name)
        if name.type.ordered:
            return _stretch(name, values, start, stop, self._leaves_no_gaps)
        if (
            name.type.kind == "number"
            and not self._leaves_no_gaps
            and _is_one_step(values, start, stop)
        ):
            return Compare("=", name, Constant(float(values[stop] - 1), name.type))
        bounds = []
        if start > 0:
            low = _cut(name, values[start - 1], values[start])
            bounds.append(_compare(name, ">=" if low.strict else ">", low))
        if stop < len(values):
            high = _cut(name, values[stop - 1], values[stop])
            bounds.append(_compare(name, "<" if high.strict else "<=", high))
        return all_of(bounds) if bounds else IsMissing(name, negated=True)

    def _has_blanks(self, index: int) -> bool:
        attribute = self._attributes[index]
        if isinstance(attribute, Categorical):
            return bool(attribute.codes.min() < 0)
        return len(self._known_values(index)) < len(attribute.values)

    def _sort_known_values(self, index: int) -> Numbers:
        attribute = self._attributes[index]
        assert isinstance(attribute, Ordered)
        values = np.sort(attribute.values)
        return values[: np.searchsorted(values, inf)]


def _stretch(
    name: Name | Call, ranks: Numbers, start: int, stop: int, leaves_no_gaps: bool
) -> Expression:
    """Test for the values of an `ordered` list in `ranks[start:stop]`, which are sorted."""
    first = ranks[start - 1] + 1 if leaves_no_gaps and start > 0 else ranks[start]
    low, high = (Constant(name.type.values[int(r)], name.type) for r in (first, ranks[stop - 1]))
    is_one_of_two = len(name.type.values) == 2 and stop - start < len(ranks)
    if low == high and (is_one_of_two or (start > 0 and stop < len(ranks))):
        return Compare("=", name, low)
    bounds = [Compare(">=", name, low)] if start > 0 else []
    bounds += [Compare("<=", name, high)] if stop < len(ranks) else []
    return all_of(bounds) if bounds else IsMissing(name, negated=True)


def _is_one_step(values: Numbers, start: int, stop: int) -> bool:
    """Tell whether the range holds just one whole number, as `x > 6 and x <= 7` does."""
    if start == 0 or stop == len(values):
        return False
    return bool(values[stop] - values[start - 1] == 2 and not (values % 1).any())


def _in_reading_order(level: str | bool) -> tuple[float, str]:
    """Sort numeric codes by their value, so that 5 comes before 10, and words after them."""
    text = str(level)
    return float(text) if text.isdecimal() else inf, text


def _cut(subject: Name | Call, below: float, above: float) -> Threshold:
    if isinstance(subject, Call):  # "from 17" is how people speak of hours, and not "after 16"
        return Threshold((below + above + 1) // 2, strict=True)
    return between(below, above, subject.type)


def _compare(subject: Name | Call, operator: str, threshold: Threshold) -> Compare:
    at, type = threshold.at, subject.type
    if type == DATE_TIME and at % DAY_SECONDS == 0:  # `<` and `>=` need no midnight spelled out
        at, type = at / DAY_SECONDS, DATE
    return Compare(operator, subject, Constant(from_number(at, type), type))


def _membership(attribute: Categorical, codes: frozenset[int], is_exact: bool) -> Expression:
    """Test for these codes. Unless it `is_exact`, unlisted values go whichever way is shorter."""
    name, levels = attribute.name, attribute.levels
    has_unlisted, codes = UNLISTED in codes, codes - {UNLISTED}
    if not codes:
        return FALSE
    if len(codes) == len(levels):
        return IsMissing(name, negated=True)
    if name.type.kind == "boolean":
        return name if levels[min(codes)] else Not(name)
    negated = has_unlisted if is_exact else len(levels) - len(codes) < len(codes)
    named = set(range(len(levels))) - codes if negated else codes
    listed = sorted((levels[code] for code in named), key=_in_reading_order)
    options = tuple(Constant(level, name.type) for level in listed)
    if len(options) == 1:
        return Compare("!=" if negated else "=", name, options[0])
    return In(name, options, negated)
