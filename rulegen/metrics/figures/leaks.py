"""Finds inputs that may make a decision look better than it will do on new cases.

Such an input is known only after the outcome, or says when a row was recorded.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.figures.importance import Labels, importance_of, together, weighted_entropy
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Input
from rulegen.model.types import Value

FEWEST_ROWS = 30  # With fewer labelled rows, chance cannot be ruled out.
_DECISIVE = 0.8  # An input that removes this share of the label's entropy all but decides it.
_FEWEST_ABSENT = 15  # A group of one class would by chance hold this many rows of the others,
_MOST_PRESENT = 0.05  # and it holds at most this share of that number.
_BLANKS_RECALL, _VALUES_RECALL = 0.2, 0.9  # The group holds at least this share of its class.
_TOP_RULES, _TOP_SHARE = 3, 0.1  # A test of time matters in these rules, or with this importance.

# A number tells the time if its name and its threshold match one of these pairs.
_GROWING_NUMBERS = (
    (r"\b(year|yr|fy|date|cohort|vintage)\b|年", r"(19|20)\d\d(\d\d){0,2}"),
    (r"\b(month|period)\b", r"(19|20)\d\d[01]\d"),
    (r"\b(id|no|nr|num|number|seq|sequence|serial|timestamp)$|[号號]$", r"\d{3,}"),
    (r"^(invoice|order|ticket|receipt|batch|transaction)$", r"\d{3,}"),
)
_NOT_GROWING = re.compile(r"birth|出生|\b(born|dob|per|size|count|total|amount|income|phone)\b")


class Leak(NamedTuple):
    """Names an input that gives away the class `label`, or every class if that is None.

    `is_blank` is True if a blank in it gives the class away, and False if any value does.
    """

    attribute: str
    label: Value = None
    is_blank: bool | None = None


class TimeTest(NamedTuple):
    """Holds a rule's `test` of an input that grows with time: all later cases pass it, or none."""

    attribute: str
    rule: str
    test: e.Expression
    passes_later: bool


def leaks_in(book: RuleBook, decision: Decision, counts: Counts) -> tuple[Leak, ...]:
    """Find the tested inputs that give the label away, with one finding for each."""
    if not _can_judge(decision, counts):
        return ()
    labels, rows = counts.labels_by_rule(len(decision.rules)), counts.labelled().rows
    found: dict[str, Leak] = {}
    for leak in (
        *_deciding_alone(decision, counts),
        *_by_blanks(counts, together(labels), rows),
        *_by_first_rules(decision, labels, rows),
    ):
        if isinstance(book.definition(leak.attribute), Input):
            found.setdefault(leak.attribute, leak)
    return tuple(found.values())


def time_tests(book: RuleBook, decision: Decision, counts: Counts) -> tuple[TimeTest, ...]:
    """Find the first test of each date, year or running number that the rules lean on."""
    if not _can_judge(decision, counts):
        return ()
    shares = {each.attribute: each.share for each in importance_of(counts, decision)}
    found: dict[str, TimeTest] = {}
    for position, (id, rule) in enumerate(zip(decision.rule_ids, decision.rules, strict=True)):
        tests = _tests_of_time(id, rule.condition or e.TRUE)
        for test in sorted(tests, key=lambda test: test.passes_later):  # a range's end comes first
            matters = position < _TOP_RULES or shares.get(test.attribute, 0) >= _TOP_SHARE
            if matters and isinstance(book.definition(test.attribute), Input):
                found.setdefault(test.attribute, test)
    return tuple(found.values())


def _can_judge(decision: Decision, counts: Counts) -> bool:
    labelled = counts.labelled()
    has_classes = decision.attribute.type.outcomes
    return bool(has_classes and labelled.weight and labelled.rows >= FEWEST_ROWS)


def _deciding_alone(decision: Decision, counts: Counts) -> Iterator[Leak]:
    """Yield the most important input if it predicts the label with no help from the others."""
    labels = counts.labels_by_rule(len(decision.rules))
    for name, _, explained in importance_of(counts, decision)[:1]:
        groups: dict[tuple[e.Expression, ...], list[Labels]] = {}
        for rule, its_labels in zip(decision.rules, labels, strict=False):
            parts = e.terms(rule.condition) if rule.condition else []
            own = tuple(part for part in parts if any(n.name == name for n in e.names_in(part)))
            groups.setdefault(own, []).append(its_labels)
        left = sum(weighted_entropy(together(group)) for group in groups.values())
        if explained >= _DECISIVE and left <= (1 - _DECISIVE) * weighted_entropy(together(labels)):
            yield Leak(name)


def _by_blanks(counts: Counts, whole: Labels, rows: int) -> Iterator[Leak]:
    """Yield the inputs that are filled in for only one class, or blank for only one."""
    for name in counts.missing:
        blank = {label: counts.missing_by_label.get((name, label), 0.0) for label in whole}
        filled = {label: whole[label] - blank[label] for label in whole}
        for is_blank, group in ((False, filled), (True, blank)):
            if (label := _only_class(group, whole, rows, _BLANKS_RECALL)) is not None:
                yield Leak(name, label, is_blank)


def _by_first_rules(decision: Decision, labels: Sequence[Labels], rows: int) -> Iterator[Leak]:
    """Yield the input that the first rules test alone, if its values mark out one class.

    A cut on a measurement does not count, since distinct classes often lie apart. A cut at 0 does.
    """
    conditions = [rule.condition for rule in decision.rules if rule.condition]
    names = e.names_in(*conditions[:1])
    leading = list(takewhile(lambda condition: e.names_in(condition) == names, conditions))
    constants = (part for part in e.walk(*leading) if isinstance(part, e.Constant))
    if len(names) != 1 or any(each.type.has_order and each.value for each in constants):
        return
    whole, by_class = together(labels), dict[Value, list[Labels]]()
    for group in filter(None, (*labels[: len(leading)], together(labels[len(leading) :]))):
        by_class.setdefault(max(group, key=group.__getitem__), []).append(group)
    for groups in by_class.values():
        if (label := _only_class(together(groups), whole, rows, _VALUES_RECALL)) is not None:
            yield Leak(names[0].name, label)


def _only_class(group: Labels, whole: Labels, rows: int, recall: float) -> Value:
    """Name the class that a group is made of, if it holds much of it and that is no chance."""
    label = max(group, key=group.__getitem__)
    size, total = sum(group.values()), sum(whole.values())
    by_chance = size * (1 - whole[label] / total)
    is_pure = size - group[label] <= _MOST_PRESENT * by_chance
    is_large = by_chance * rows / total >= _FEWEST_ABSENT and group[label] >= recall * whole[label]
    return label if is_pure and is_large else None


def _tests_of_time(rule: str, condition: e.Expression) -> Iterator[TimeTest]:
    for part in e.walk(condition):
        match part:
            case e.Compare(operator, e.Name() as name, e.Constant(value)):
                passes_later = operator in (">", ">=", "!=")
            case e.Compare(
                operator, e.Call("year" | "date", (e.Name() as name,)), e.Constant(value)
            ):
                passes_later = operator in (">", ">=", "!=")
            case e.Between(e.Name() as name, _, e.Constant(value)):
                passes_later = False
            case _:
                continue
        if _grows_with_time(name, value):
            yield TimeTest(name.name, rule, part, passes_later)


def _grows_with_time(name: e.Name, threshold: Value) -> bool:
    """Tell from its type, name and threshold whether an input is later or higher in new cases."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.name).replace("#", " no")
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    if _NOT_GROWING.search(words):
        return False
    return name.type.is_temporal or (
        isinstance(threshold, float)
        and any(
            re.search(named, words) and re.fullmatch(digits, f"{threshold:.0f}")
            for named, digits in _GROWING_NUMBERS
        )
    )
