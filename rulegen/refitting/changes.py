"""Lists the thresholds and amounts that a refit has changed."""

from typing import NamedTuple

from rulegen.language.printer import print_expression
from rulegen.model.statements import Decision
from rulegen.model.types import Value
from rulegen.refitting.numbers import RuleText, WrittenThreshold


class MovedNumber(NamedTuple):
    """Describes a number that moved, in a rule of the decision `name` or in the `let` so named.

    A threshold has the `subject` that it tests and an `operator`. An amount has neither.
    """

    name: str
    rule: str | None
    subject: str | None
    operator: str | None
    old: Value
    new: Value


def changes_between(old: RuleText, new: RuleText) -> tuple[MovedNumber, ...]:
    """Compare two texts that differ only in their numbers, and list the changes in order."""
    pairs = zip([*old.thresholds, *old.amounts], [*new.thresholds, *new.amounts], strict=True)
    changes = []
    for was, now in sorted(pairs, key=lambda pair: pair[0].span):
        if was.value != now.value:
            name, at = was.place
            owner = old.book.definition(name)
            rule = owner.rule_ids[at] if isinstance(owner, Decision) and at is not None else None
            subject = operator = None
            if isinstance(was, WrittenThreshold):
                subject, operator = print_expression(was.subject, old.book), was.operator
            changes.append(
                MovedNumber(name, rule, subject, operator, was.constant.value, now.constant.value)
            )
    return tuple(changes)
