"""Lists the thresholds and amounts that a refit has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from rulegen.language.printer import print_expression
from rulegen.model.statements import Decision
from rulegen.model.types import Value
from rulegen.refitting.numbers import RuleText, WrittenNumber


class MovedNumber(NamedTuple):
    """Describes a number that moved, in a rule of the decision `name` or in the `let` so named.

    A threshold has the `subject` that it tests and an `operator`. An amount has neither, and
    a bound or offset of a ramp has only the subject.
    """

    name: str
    rule: str | None
    subject: str | None
    operator: str | None
    old: Value
    new: Value


def changes_between(old: RuleText, new: RuleText) -> tuple[MovedNumber, ...]:
    """Compare two texts that differ only in their numbers, and list the changes in order."""
    changes = []
    pairs = zip(_described(old), _described(new), strict=True)
    for (was, subject, operator), (now, _, _) in sorted(pairs, key=lambda pair: pair[0][0].span):
        if was.value != now.value:
            name, at = was.place
            owner = old.book.definition(name)
            rule = owner.rule_ids[at] if isinstance(owner, Decision) and at is not None else None
            values = was.constant.value, now.constant.value
            changes.append(MovedNumber(name, rule, subject, operator, *values))
    return tuple(changes)


def _described(rules: RuleText) -> Iterator[tuple[WrittenNumber, str | None, str | None]]:
    """Yield each number that may move, with its subject and its operator."""
    for each in rules.thresholds:
        yield each, print_expression(each.subject, rules.book), each.operator
    for ramp in rules.ramps:
        yield from ((each, print_expression(ramp.input), None) for each in ramp.constants)
    yield from ((each, None, None) for each in rules.amounts)
