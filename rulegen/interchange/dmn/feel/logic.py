"""Builds conditions with their constants worked out, and simplifies those that only decide.

FEEL and the rule language share three-valued `and`, `or` and `not`. A rule asks only whether its
condition is true, so there `false` and unknown need not be told apart.
"""

from collections.abc import Iterable
from dataclasses import replace

from rulegen.model.expressions import (
    FALSE,
    OPPOSITE,
    TRUE,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Not,
    all_of,
    any_of,
    children,
    terms,
)
from rulegen.model.functions import TEXT_TESTS
from rulegen.model.types import BOOLEAN

UNKNOWN = Constant(None, BOOLEAN)
# `missing` cannot stand beside `and` or `or`, so it is spelled as this.
_UNKNOWN_OPERAND = Call("if", (TRUE, UNKNOWN, TRUE), BOOLEAN)


def truth(holds: bool) -> Constant:
    return TRUE if holds else FALSE


def joined(operator: str, conditions: Iterable[Expression]) -> Expression:
    """Join conditions with `and` or `or`."""
    parts, decisive = list(conditions), operator == "or"
    if len(parts) == 1:
        return parts[0]
    if any(isinstance(part, Constant) and part.value is decisive for part in parts):
        return truth(decisive)
    if all(isinstance(part, Constant) for part in parts):
        return UNKNOWN if UNKNOWN in parts else truth(not decisive)
    return (any_of if decisive else all_of)(_UNKNOWN_OPERAND if p == UNKNOWN else p for p in parts)


def negated(condition: Expression) -> Expression:
    match condition:
        case Constant(value):
            return UNKNOWN if value is None else truth(not value)
        case Not(operand):
            return operand
        case Compare(operator):
            return replace(condition, operator=OPPOSITE[operator])
        case In() | Includes() | IsMissing():
            return replace(condition, negated=not condition.negated)
        case Logic(operator, operands):
            return joined("or" if operator == "and" else "and", map(negated, operands))
    return Not(condition)


def missing(value: Expression) -> Expression:
    return truth(value.value is None) if isinstance(value, Constant) else IsMissing(value)


def present(value: Expression) -> Expression:
    return negated(missing(value))


def when_true(condition: Expression) -> Expression:
    """Give a plainer condition that is true for the same cases, with no needless test of blanks."""
    match condition:
        case Constant(value):
            return truth(value is True)
        case Logic("or", operands):
            return joined("or", map(when_true, operands))
        case Logic(_, operands):
            return _without_guards(joined("and", map(when_true, operands)))
        case Compare("=", left, Constant(True)) if left.type == BOOLEAN:
            return when_true(left)
        case Compare("=", left, Constant(False)) if left.type == BOOLEAN:
            return when_true(negated(left))
    return FALSE if condition == _UNKNOWN_OPERAND else condition


def unless_true(condition: Expression) -> Expression:
    """Give the condition that is true wherever another is false or unknown."""
    match condition := when_true(condition):
        case Logic(operator, operands):
            return joined("or" if operator == "and" else "and", map(unless_true, operands))
        case Constant() | IsMissing() | Includes():
            return negated(condition)
    operands = children(condition) if isinstance(condition, Between) else _needed_by(condition)
    return joined("or", [*map(missing, operands), negated(condition)])


def _without_guards(conjunction: Expression) -> Expression:
    parts = terms(conjunction)
    guards = [part for part in parts if isinstance(part, IsMissing) and part.negated]
    if not guards:
        return conjunction
    blanks = set(map(negated, guards))
    rest = (
        joined("or", (each for each in terms(part, "or") if blanks.isdisjoint(terms(each))))
        for part in parts
    )
    parts = terms(joined("and", rest))
    implied = {present(subject) for part in parts for subject in _needed_by(part)}
    return joined("and", (part for part in dict.fromkeys(parts) if part not in implied))


def _needed_by(condition: Expression) -> tuple[Expression, ...]:
    """List operands that must be present for a condition to be true."""
    match condition:
        case Compare(_, left, right):
            return (left, right)
        case In(subject) | Between(subject) | Not(subject):
            return (subject,)
        case Call(function, (text, *_)) if function in TEXT_TESTS:
            return (text,)
    return (condition,)
